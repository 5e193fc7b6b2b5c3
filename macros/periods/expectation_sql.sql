{# The CTEs that give each of the `points` an expectation, and end in `scored`. All of it rests on medians, so that an
   earlier incident does not spoil it.

   usual     the median of the history's periods at the same place in the cycle: the rhythm
   recent    how far the nine periods before lay from their usual: the trend. It is the median of three medians of
             three, which three bad periods in a row cannot move, and which any warehouse's windows can compute
   spread    how far the history lay from its own expectation, as a standard deviation
   z         the surprise, in spreads #}
{% macro expectation_sql(plan) -%}
  {%- set series = 'partition by facet, label' -%}
  {%- set in_order = series ~ ' order by period' -%}
  {%- set last_three = in_order ~ ' rows between 3 preceding and 1 preceding' -%}
  {%- set last_nine = in_order ~ ' rows between 9 preceding and 1 preceding' -%}
  {#- Three quarters of a normal distribution lie within 1.15 standard deviations. -#}
  {%- set quantile, quantile_in_deviations = 0.75, 1.15 -%}
  {#- A median fits the few periods that it is made of better than it fits a new one. -#}
  {%- set unseen = (1 + 2.5 * plan.cycle / plan.since) ** 0.5 -%}

slotted as (
  select
    points.*,
    row_number() over ({{ series }}, slot, is_history order by observed) as slot_rank,
    count(*) over ({{ series }}, slot, is_history) as slot_size
  from points
),
with_rhythm as (
  select
    facet, facet_input, kind, label, period, n_rows, n_total, is_history, observed, noise,
    avg(case when is_history = 1 and 2 * slot_rank between slot_size and slot_size + 2 then observed end)
      over ({{ series }}, slot) as usual
  from slotted
),
smoothed as (
  select
    with_rhythm.*,
    case when count(*) over ({{ last_three }}) = 3 then
      sum(observed - usual) over ({{ last_three }})
      - min(observed - usual) over ({{ last_three }})
      - max(observed - usual) over ({{ last_three }})
    end as median_1
  from with_rhythm
  where usual is not null
),
lagged as (
  select
    smoothed.*,
    coalesce(min(median_1) over ({{ in_order }} rows between 3 preceding and 3 preceding), median_1) as median_2,
    coalesce(min(median_1) over ({{ in_order }} rows between 6 preceding and 6 preceding), median_1) as median_3
  from smoothed
),
with_trend as (
  select
    facet, facet_input, kind, label, period, n_rows, n_total, is_history, observed, noise, usual,
    usual + coalesce(greatest(least(median_1, median_2), least(greatest(median_1, median_2), median_3)), 0) as expected
  from lagged
),
ranked as (
  select
    with_trend.*,
    row_number() over ({{ series }}, is_history order by abs(observed - expected)) as miss_rank,
    sum(is_history) over ({{ series }}) as history_size,
    sum(is_history * n_rows) over ({{ series }}) as history_rows,
    avg(case when is_history = 1 then n_total end) over ({{ series }}) as usual_total,
    min(observed - expected) over ({{ last_nine }}) as lowest_miss,
    max(observed - expected) over ({{ last_nine }}) as highest_miss
  from with_trend
),
with_spread as (
  select
    ranked.*,
    {{ dex.to_places(unseen / quantile_in_deviations, 4) }} * max(
      case when is_history = 1 and miss_rank <= {{ quantile }} * history_size + 1 then abs(observed - expected) end
    ) over ({{ series }}) as spread
  from ranked
  where history_size >= {{ dex.period_units()[plan.unit].least // 2 }}
),
with_deviation as (
  select
    with_spread.*,
    {#- Never less than chance gives, unless the history shows that rows are not left to chance. A period with few
        rows is noisier than the history was. #}
    greatest(
      1e-9,
      {#- A scale that moves far more than chance gives has a cause of its own, such as weather, with a long tail. #}
      case when kind = 'scale' and spread > 3 * noise then 1.5 * spread else 0 end,
      case when kind = 'rows' then spread else spread * sqrt(greatest(1, usual_total / n_total)) end,
      case
        when kind = 'rows' then case
          when spread < 0.25 * exp(-expected / 2) then 0.25 * exp(-expected / 2)
          else 2 / (1 / noise + exp(expected / 2))
        end
        when kind in ('scale', 'level') then 0.5 * noise
        {#- What the whole history never had is less likely than the arcsine makes it. #}
        when kind in ('presence', 'case', 'repeats') and history_rows = 0 then 0.6 * noise
        {#- Among many rare values, one will now and then have a handful of rows. #}
        when kind in ('value', 'prefix', 'length') and observed > expected and expected < 2 * noise then 1.5 * noise
        {#- The arcsine overstates how unlikely it is to have none. #}
        when n_rows = 0 then 1.4 * noise
        else noise
      end
    ) as deviation
  from with_spread
),
scored as (
  select
    facet, facet_input, kind, label, period, n_rows, n_total, is_history, observed, noise, usual, expected, deviation,
    usual_total,
    case
      {#- The end of an incident is no surprise. #}
      when 2 * abs(observed - usual) < abs(observed - expected) and 2 * case
        when observed > expected then -lowest_miss else highest_miss
      end > abs(observed - expected) then 0
      else (observed - expected) / deviation
    end as z
  from with_deviation
)
{%- endmacro %}
