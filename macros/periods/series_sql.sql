{# The one grouped scan of a relation: its rows, counted by period and by the value of each input. #}
{% macro cells_sql(survey, relation, plan) -%}
  {%- set dialect, inputs = survey.dialect, plan.inputs -%}
  {%- set time = dex.clock_sql(survey, dex.time_column(survey, relation, relation.clock)).time -%}
  {#- A value with under a thousandth of a period's rows is counted with the other rare ones at once. So is one that
      a period has only once, in a column whose values seldom repeat. -#}
  {%- set least_cell = (plan.usual_rows // 1000) | int -%}

  select
    period,
    inputs.n as own_input,
    case inputs.n
      {%- for input in inputs %} when {{ loop.index0 }} then word_{{ loop.index0 }}{% endfor %}
    end as word,
    case inputs.n
      {%- for input in inputs %}{% if input.number %} when {{ loop.index0 }} then number_{{ loop.index0 }}{% endif %}
      {%- endfor %} when -1 then {{ dialect.float % 0 }}
    end as amount,
    count(*) as cell_rows,
    case inputs.n
      {%- for input in inputs %}{% if input.seldom_repeats %} when {{ loop.index0 }} then {{ [least_cell, 2] | max }}
      {%- endif %}{% endfor %} when -1 then 0 else {{ least_cell }}
    end as least_cell
  from (
    select
      {{ dex.period_sql(dialect, plan, time) }} as period
      {%- for input in inputs %},
      {{ input.word }} as word_{{ loop.index0 }}
      {%- if input.number %}, {{ input.number }} as number_{{ loop.index0 }}{% endif %}
      {%- endfor %}
    from {{ relation.sql }}
    where {{ time }} >= {{ dex.time_literal(dialect, plan.origin) }}
      and {{ time }} < {{ dex.time_literal(dialect, dex.period_start(plan, plan.last + 1)) }}
  ) as timed
  cross join {{ dex.numbers_sql(dialect, inputs | length) }} as inputs
  group by 1, 2, 3, 4
{%- endmacro %}


{# The CTEs that turn the probes' scans into series. Each probe's inputs are numbered on from `stride` times its place.
   They end in `points`: for each facet, label and period, an `observed` value on a scale where noise is even, and the
   `noise` that chance alone would give it. #}
{% macro series_sql(dialect, probes, stride, plan) -%}
  {%- set kinds, facets = dex.facet_kinds(), [] -%}
  {%- for probe in probes -%}
    {%- set first_input = loop.index0 * stride -%}
    {%- for input in probe.rows_go_to.inputs -%}
      {%- set first_facet = (first_input + loop.index0) * kinds | length -%}
      {%- for kind in input.kinds -%}
        {%- do facets.append(first_facet + kinds.index(kind)) -%}
      {%- endfor -%}
    {%- endfor -%}
  {%- endfor -%}
  {#- A label has a series of its own if it has this share of all rows, or that share of one period's. -#}
  {%- set common_share, peak_share, peak_rows = 0.004, 0.05, 3 -%}

cells as (
  {%- for probe in probes %}
  select period, {{ loop.index0 * stride }} + own_input as input_number, word, amount, cell_rows, least_cell
  from ({{ probe.sql }}) as scanned
  {{ 'union all' if not loop.last }}
  {%- endfor %}
),
facets as (
  select
    n as facet,
    {{ dex.whole_quotient_sql(dialect, 'n', kinds | length) }} as facet_input,
    case mod(n, {{ kinds | length }})
      {%- for kind in kinds %} when {{ loop.index0 }} then '{{ kind }}'{% endfor %}
    end as kind
  from {{ dex.numbers_sql(dialect, facets[-1] + kinds | length) }} as numbers
  where n in ({{ facets | join(', ') }})
),
labelled as (
  select
    period, facet, facet_input, kind, cell_rows,
    case
      when kind in ('rows', 'scale', 'level') then ''
      when kind = 'repeats' then case when cell_rows > 1 then 'repeated' else '' end
      when kind = 'presence' then case
        when word is null then 'null' when trim(word) = '' then 'blank'
        when amount = 0 then 'zero' when amount < 0 then 'negative' else ''
      end
      {%- for kind in ['case', 'length', 'prefix'] %}
      when kind = '{{ kind }}' then {{ dex.shape_label_sql(dialect, kind, 'word') }}
      {%- endfor %}
      when cell_rows < least_cell then ''
      else coalesce({{ dialect.text % 'amount' }}, word)
    end as label,
    case when kind = 'scale' and amount <> 0 then ln(abs(amount)) when kind = 'level' then amount end as x
  from cells inner join facets on facets.facet_input = cells.input_number
  where kind in ('rows', 'repeats', 'presence')
    or (trim(word) <> '' and (kind not in ('scale', 'level') or amount <> 0 or (kind = 'level' and amount = 0)))
),
counted as (
  select
    period, facet, facet_input, kind, label,
    sum(cell_rows) as label_rows,
    sum(cell_rows * x) as sum_x,
    sum(cell_rows * x * x) as sum_xx
  from labelled
  group by 1, 2, 3, 4, 5
),
totalled as (
  select counted.*, sum(label_rows) over (partition by facet, period) as facet_rows
  from counted
),
weighed as (
  select
    totalled.*,
    case
      when sum(label_rows) over (partition by facet, label)
        >= {{ common_share }} * sum(label_rows) over (partition by facet) then label
      when max(case when label_rows >= {{ peak_rows }} then {{ dialect.float % 'label_rows' }} / facet_rows end)
        over (partition by facet, label) >= {{ peak_share }} then label
      when kind in ('presence', 'repeats') then label
      else ''
    end as series_label
  from totalled
),
folded as (
  select
    period, facet, facet_input, kind, series_label,
    sum(label_rows) as series_rows,
    max(facet_rows) as period_rows,
    sum(sum_x) / sum(label_rows) as mean_x,
    sum(sum_xx) / sum(label_rows) as mean_xx
  from weighed
  group by 1, 2, 3, 4, 5
),
filled as (
  select
    series.facet as facet, series.facet_input as facet_input, series.kind as kind, series.series_label as label,
    periods.n as period, mean_x, mean_xx,
    {{ dialect.float % 'coalesce(series_rows, 0)' }} as n_rows,
    {{ dialect.float % 'max(coalesce(period_rows, 0)) over (partition by series.facet, periods.n)' }} as n_total
  from (select distinct facet, facet_input, kind, series_label from folded) as series
  cross join {{ dex.numbers_sql(dialect, plan.last + 1) }} as periods
  left join folded
    on folded.facet = series.facet and folded.series_label = series.series_label and folded.period = periods.n
),
points as (
  select
    facet, facet_input, kind, label, period, n_rows, n_total,
    case when period < {{ plan.since }} then 1 else 0 end as is_history,
    mod(period, {{ plan.cycle }}) as slot,
    case
      when kind = 'rows' then ln(n_rows + 1)
      when kind in ('scale', 'level') then mean_x
      else asin(sqrt(n_rows / n_total))
    end as observed,
    case
      when kind = 'rows' then 1 / sqrt(n_rows + 1)
      when kind in ('scale', 'level') then sqrt(abs(mean_xx - mean_x * mean_x) / n_total)
      else 0.5 / sqrt(n_total)
    end as noise
  from filled
  where kind = 'rows' or (n_total > 0 and not (kind in ('presence', 'repeats') and label = ''))
)
{%- endmacro %}


{# A subquery with one column, `n`, that counts from 0 to below `count`. #}
{% macro numbers_sql(dialect, count) %}
  {% if dialect.numbers %}
    {{ return('(' ~ dialect.numbers % count ~ ')') }}
  {% endif %}
  {% set digits = '(select 0 as digit union all select ' ~ range(1, 10) | join(' union all select ') ~ ')' %}
  {% set terms, tables = [], [] %}
  {% for place in range((count - 1) | string | length) %}
    {% do terms.append(10 ** place ~ ' * d' ~ place ~ '.digit') %}
    {% do tables.append(digits ~ ' as d' ~ place) %}
  {% endfor %}
  {% set number = terms | join(' + ') %}
  {% set places = tables | join(' cross join ') %}
  {{ return('(select ' ~ number ~ ' as n from ' ~ places ~ ' where ' ~ number ~ ' < ' ~ count ~ ')') }}
{% endmacro %}


{# The label of the text `word` in the facet `case`, `length` or `prefix`. Redshift compares text without its
   trailing blanks: https://docs.aws.amazon.com/redshift/latest/dg/r_Character_types.html #}
{% macro shape_label_sql(dialect, kind, word) -%}
  {%- if kind == 'case' -%}
  case
    when length({{ word }}) <> length(trim({{ word }})) then 'padded'
    when upper({{ word }}) = lower({{ word }}) then 'without letters'
    when {{ word }} = upper({{ word }}) then 'in upper case'
    when {{ word }} = lower({{ word }}) then 'in lower case'
    else 'in mixed case'
  end
  {%- elif kind == 'length' -%}
  {{ dialect.text % ('length(' ~ word ~ ')') }}
  {%- else -%}
  case
    when substring({{ word }}, 1, 1) between '0' and '9' then '0'
    when substring({{ word }}, 2, 1) between '0' and '9' then substring({{ word }}, 1, 1)
    else substring({{ word }}, 1, 2)
  end
  {%- endif -%}
{%- endmacro %}
