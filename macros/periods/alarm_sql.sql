{# The CTEs that pick, from the `scored` points, the few series that hold an alarm. They end in `reported`. An alarm
   needs both a surprise past the check's `bars` and a size that matters. #}
{% macro alarm_sql(dialect, plan, bars, sensitivity, stride) -%}
  {%- set series = 'partition by facet, label' -%}
  {#- A facet that surprised in more of its history than this, as a batch number does, changes by nature. -#}
  {%- set restless_share = 0.09 -%}
  {#- Even so, a scale that passes the history's record by this factor is a fault. -#}
  {%- set unheard_of = 3 -%}
  {#- A surprise must pass the history's own record by this factor, but a record at most doubles the bar. -#}
  {%- set record_margin, most_raise = 1.15, 2 -%}
  {#- Weather and business have heavier tails than a load does. -#}
  {%- set wandering_raise = 1.3 -%}
  {#- The logarithm of a fall by two fifths, which ordinary trade seldom makes. -#}
  {%- set steep_fall = 0.5 -%}
  {%- set most_series, history_shown = 16, 28 -%}

sized as (
  select
    scored.*,
    case when {{ dex.size_matters_sql(plan, sensitivity) }} then abs(z) else 0 end as surprise,
    case
      when kind = 'rows' and expected - observed >= {{ steep_fall }} and period >= {{ plan.due }}
        then {{ bars.newest_rows }}
      when kind = 'rows' then {{ bars.rows }}
      when kind = 'scale' and period >= {{ plan.due }} then {{ bars.newest_scale }}
      when period >= {{ plan.due }} then {{ bars.newest }}
      else {{ bars.older }}
    end as bar
  from scored
),
compared as (
  select
    sized.*,
    max(case when surprise >= {{ bars.older }} then 1 else 0 end) over (partition by facet, period) as facet_surprised,
    max(is_history * surprise)
      over (partition by facet, case when kind = 'presence' then label else '' end) as facet_record,
    {#- A number wanders when its periods, or its trend, differ by a good part of what its rows do. #}
    greatest(
      {{ dex.excess_variance_sql('observed', 0.06, 1.8) }},
      {{ dex.excess_variance_sql('expected', 0.03, 0.6) }}
    ) as wander
  from sized
),
qualified as (
  select
    compared.*,
    avg(case when is_history = 1 then {{ dialect.float % 'facet_surprised' }} end)
      over (partition by facet) as restlessness
  from compared
  where case
    when wander > 0 then kind = 'level' or (kind = 'presence' and label = 'null')
    else kind <> 'level'
  end
),
alarmed as (
  select
    qualified.*,
    case
      when is_history = 1 then 0
      {%- if plan.holidays %}
      when period in ({{ plan.holidays | join(', ') }}) then 0
      {%- endif %}
      {#- A period that is still filling has fewer rows, and another mix of them. #}
      when period > {{ plan.due }} and (kind in ('hour', 'level') or (kind in ('rows', 'value') and z < 0)) then 0
      when kind = 'rows' then case when surprise >= bar then surprise else 0 end
      when kind = 'scale' and surprise >= {{ unheard_of }} * greatest(facet_record, bar) then surprise
      when restlessness > {{ restless_share }} then 0
      when surprise < case when kind = 'level' then {{ wandering_raise }} else 1 end * bar then 0
      when surprise < least({{ record_margin }} * facet_record, {{ most_raise }} * bar) then 0
      else surprise
    end as alarm
  from qualified
),
strongest as (
  select
    alarmed.*,
    max(alarm) over ({{ series }}) as series_alarm,
    max(alarm) over (partition by facet) as facet_alarm
  from alarmed
  where period >= {{ plan.since - history_shown }}
),
ranked_series as (
  select
    strongest.*,
    dense_rank() over (
      partition by {{ dex.whole_quotient_sql(dialect, 'facet_input', stride) }}
      order by case when series_alarm = facet_alarm then 0 else 1 end, series_alarm desc, facet, label
    ) as series_rank
  from strongest
  where series_alarm > 0
),
reported as (
  select * from ranked_series where series_rank <= {{ most_series }}
)
{%- endmacro %}


{# The variance of a level between periods, as a share of that within them, less `least` and what chance gives a
   period's rows. Each period counts for at most 1, so that an earlier incident weighs little. #}
{% macro excess_variance_sql(level, least, by_chance) -%}
  avg(case when kind = 'level' and is_history = 1 then case
    when noise > 0 then least(1, power(({{ level }} - usual) / noise, 2) / n_total) - {{ by_chance }} / n_total
    when {{ level }} <> usual then 1
    else 0
  end end) over (partition by facet_input) - {{ least }}
{%- endmacro %}


{# Whether a point is far enough from its expectation for anyone to care. Shares are held as arcsines of their roots. #}
{% macro size_matters_sql(plan, sensitivity) -%}
  {%- set share, usual_share = 'n_rows / n_total', 'power(sin(greatest(0, least(1.5708, expected))), 2)' -%}
  {%- set rise = '(' ~ share ~ ' - ' ~ usual_share ~ ')' -%}
  {%- set least = {
    'rows_fall': 0.16,
    'rows_rise': 0.4,
    'of_a_usual_period': 0.5 if plan.outages_only else 0.08,
    'scale': 0.22,
    'level': 0.25,
    'any_share': 0.15,
    'doubled_gap': 0.02,
    'doubled_share': 0.06,
    'vanished_share': 0.015,
  } -%}
  {%- for name, size in least.items() -%}
    {%- do least.update({name: size / sensitivity}) -%}
  {%- endfor -%}
  {%- set least_rows = 2.5 -%}
  {#- In an outage, three quarters of an hour's rows or more are missing. -#}
  {%- set outage = 1.39 -%}
  case
    {#- A night's few rows can double or vanish, and change no total. Only CASE is sure to keep exp() from a
        level, which could overflow it: the sides of AND run in any order. #}
    when case when kind = 'rows' then abs(exp(observed) - exp(expected)) end
      < {{ least.of_a_usual_period }} * usual_total then false
    when kind <> 'rows' and n_total < {{ least.of_a_usual_period }} * usual_total and period <= {{ plan.due }}
      then false
    {%- if plan.outages_only %}
    when kind = 'rows' then expected - observed >= {{ outage }}
    {%- endif %}
    when kind = 'rows' then expected - observed >= {{ least.rows_fall }} or observed - expected >= {{ least.rows_rise }}
    when kind = 'scale' then abs(observed - expected) >= {{ least.scale }}
    when kind = 'level' then abs(observed - expected) >= {{ least.level }} * abs(expected)
    when abs({{ rise }}) * n_total < {{ least_rows }} then false
    when abs({{ rise }}) >= {{ least.any_share }} then true
    when {{ rise }} > 0 then {{ share }} >= 1.5 * {{ usual_share }} and {{ rise }} >= case
      when kind = 'presence' then {{ least.doubled_gap }} else {{ least.doubled_share }}
    end
    {#- A storm or a closure leaves a small segment a few rows. A feed that failed leaves none. #}
    when n_rows = 0 then kind = 'value' and {{ usual_share }} >= {{ least.vanished_share }}
    else kind = 'value' and -{{ rise }} >= {{ least.doubled_share }} and 3 * {{ share }} <= {{ usual_share }}
  end
{%- endmacro %}
