{# When a fault began. A window is {start, end, unit, ongoing}: the times that hold the fault, `end` excluded. #}

{# The window that the finding itself names, or none. #}
{% macro known_window(lead) %}
  {% set data = lead.data %}
  {% if lead.code == 'stale_data' and data.gap_start %}
    {{ return({'start': dex.parse_time(data.gap_start), 'unit': 'day', 'ongoing': false}) }}
  {% elif lead.code == 'stale_data' and data.latest_after %}
    {% set newest = dex.parse_time(data.latest_after) %}
    {% set is_date = dex.is_midnight(data.latest_after) %}
    {% set start = newest + modules.datetime.timedelta(days=1) if is_date else newest %}
    {{ return({'start': start, 'unit': 'day' if is_date else 'hour', 'ongoing': true}) }}
  {% elif not (data.first and data.last and (lead.incident or data.period_days)) %}
    {{ return(none) }}
  {% endif %}
  {% set unit = data.period_unit or 'day' %}
  {{ return({
    'start': dex.parse_time(data.first),
    'end': dex.period_start({'unit': unit, 'origin': dex.parse_time(data.last)}, 1),
    'unit': unit,
    'ongoing': data.get('ongoing', false),
  }) }}
{% endmacro %}


{# The column that dates a case's rows: the baseline's clock, or the one that a snapshot would choose. Else none. #}
{% macro clock_of_case(survey, relation, symptom) %}
  {% set before = survey.baseline.get('relations', {}).get(relation.identifier) %}
  {% if before and before.clock %}
    {% set clock = before.clock %}
  {% else %}
    {% set unmeasured = {} %}
    {% for name, column in relation.columns.items() if name not in symptom.own %}
      {% do unmeasured.update({name: dict(column, nulls=0)}) %}
    {% endfor %}
    {% set clock = dex.choose_clock(dict(survey, suppressed={}), dict(relation, columns=unmeasured, rows=0)) %}
  {% endif %}
  {% set column = dex.time_column(survey, relation, clock) if clock else none %}
  {{ return(column if column and dex.is_readable_time(column) else none) }}
{% endmacro %}


{# The stage that sums a symptom by day, for each case that its finding does not date, or may date too late. #}
{% macro list_onsets(survey) %}
  {% set probes, dialect = [], survey.dialect %}
  {% for case in survey.cases if case.clock and dex.needs_days(case) %}
    {% set time = dex.clock_sql(survey, case.clock) %}
    {% set horizon = dex.time_literal(dialect, dex.future_horizon(dex.utc_now())) %}
    {% set sql %}
      select {{ dex.packed_sql(dialect, ['dex_day', 'count(*)', 'sum(dex_x)', 'sum(dex_x * dex_x)']) }} as payload
      from (
        select
          {{ dex.period_sql(dialect, dex.day_calendar(), time.time) }} as dex_day,
          {{ dex.measure_sql(dialect, case.symptom) }} as dex_x
        from {{ case.symptom.source }}
        where {{ time.real }} and {{ time.time }} <= {{ horizon }}
          {%- if case.window %} and {{ dex.window_sql(survey, case).read }}{% endif %}
      ) as dated
      where dex_x is not null
      group by dex_day
    {% endset %}
    {% set kinds = {'day': 'count', 'n': 'count', 'x': 'float', 'xx': 'float'} %}
    {% if case.clock.name not in case.symptom.own %}
      {% do probes.append(dex.case_probe(survey, case, 'days', kinds, sql)) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro needs_days(case) %}
  {% set may_be_late = case.window and case.lead.incident and case.window.unit != 'hour' %}
  {{ return(case.symptom.measure != 'count' and (may_be_late or not case.window)) }}
{% endmacro %}


{% macro day_calendar() %}
  {{ return({'unit': 'day', 'origin': modules.datetime.datetime(1900, 1, 1)}) }}
{% endmacro %}


{# The window in which the summed days show the fault; none if no stretch of them stands out from the rest. #}
{% macro measured_window(survey, case) %}
  {% set days = case.days.get('rows', []) | sort(attribute='day') %}
  {% set whole, is_test = dex.sum_of_days(days), case.symptom.measure == 'test' %}
  {% if days | length < 2 or (is_test and not whole.x) %}
    {{ return(none) }}
  {% endif %}

  {# The line between bad days and good starts at the mean, and then moves to between the two. #}
  {% set direction = -1 if case.lead.data.get('factor', 1) < 1 and not is_test else 1 %}
  {% set found = namespace(line=whole.x / whole.n, run=[], inside=none, outside=none) %}
  {% for _ in range(3) %}
    {% set found.run = dex.worst_run(days, found.line, direction) %}
    {% set found.inside = dex.sum_of_days(found.run) %}
    {% set found.outside = {'n': whole.n - found.inside.n, 'x': whole.x - found.inside.x} %}
    {% if not found.inside.n or not found.outside.n %}
      {{ return(none) }}
    {% endif %}
    {% set bad, good = found.inside.x / found.inside.n, found.outside.x / found.outside.n %}
    {% set found.line = [(bad * good) ** 0.5, 1e-9] | max if is_test else (bad + good) / 2 %}
  {% endfor %}

  {% set start = dex.period_start(dex.day_calendar(), found.run[0].day) %}
  {% set surprise = dex.run_surprise(found.inside, found.outside, whole, is_test) %}
  {# Too few bad rows to surprise still have a date, if they all came on one day or since the baseline. #}
  {% set came_together = found.run | length == 1 or dex.is_after_baseline(survey, case, start) %}
  {% set holds_all = is_test and not found.outside.x %}
  {% if surprise < dex.chance_bar((days | length) ** 2) and not (holds_all and came_together) %}
    {{ return(none) }}
  {% endif %}
  {# Rare bad rows leave clean days between them, so a few clean rows at the end prove nothing. #}
  {% set rows_since = days | selectattr('day', 'gt', found.run[-1].day) | map(attribute='n') | sum %}
  {% set least_missed = 3 %}
  {{ return({
    'start': start,
    'end': dex.period_start(dex.day_calendar(), found.run[-1].day + 1),
    'unit': 'day',
    'ongoing': rows_since * (found.inside.x / found.inside.n if is_test else 1) < least_missed,
  }) }}
{% endmacro %}


{% macro sum_of_days(days) %}
  {{ return({
    'n': days | map(attribute='n') | sum,
    'x': days | map(attribute='x') | sum,
    'xx': days | map(attribute='xx') | sum,
  }) }}
{% endmacro %}


{# The consecutive days that together lie furthest beyond `line` (Kadane's algorithm). #}
{% macro worst_run(days, line, direction) %}
  {% set run = namespace(start=0, excess=0, most=0, first=0, end=0) %}
  {% for day in days %}
    {% if run.excess <= 0 %}
      {% set run.start = loop.index0 %}
      {% set run.excess = 0 %}
    {% endif %}
    {% set run.excess = run.excess + direction * (day.x - line * day.n) %}
    {% if run.excess > run.most %}
      {% set run.most = run.excess %}
      {% set run.first = run.start %}
      {% set run.end = loop.index %}
    {% endif %}
  {% endfor %}
  {{ return(days[run.first:run.end]) }}
{% endmacro %}


{% macro run_surprise(inside, outside, whole, is_test) %}
  {% if is_test %}
    {{ return(dex.table_surprise(inside.x, inside.n - inside.x, outside.x, outside.n - outside.x)) }}
  {% endif %}
  {% set variance = [whole.xx / whole.n - (whole.x / whole.n) ** 2, 1e-12] | max %}
  {{ return((inside.x / inside.n - outside.x / outside.n) ** 2 / variance / (1 / inside.n + 1 / outside.n)) }}
{% endmacro %}


{% macro is_after_baseline(survey, case, time) %}
  {% set clock = survey.baseline.get('relations', {}).get(case.symptom.identifier, {}).get('clock') %}
  {{ return(clock and clock.last and time >= dex.period_floor('day', dex.parse_time(clock.last))) }}
{% endmacro %}
