{% macro future_rows_rule() %}
  {{ return({
    'axis': 'volume',
    'judges': ['future_row_drift'],
    'stages': ['list_future_counts'],
    'findings': {
      'future_rows': {
        'example': '`created_at` is more than a day in the future in 4,100 rows',
        'severity': 'Medium: those rows are missing from their true period. Low for a stray row or two in a large'
          ~ ' table',
        'advice': 'Check how the loader reads times: milliseconds taken for seconds, or day and month swapped.',
      },
    },
  }) }}
{% endmacro %}


{# Volume axis: rows dated in the future, in the clock or in a time column that had none. #}
{% macro future_row_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) %}
    {% if now.clock and now.clock.future %}
      {% set known = dex.future_rows_before(survey, before) %}
      {% if known is none %}
        {% set why = 'The baseline had some, and did not count them. A new snapshot would.' %}
        {% do survey.suppressed.update({'future rows of ' ~ now.identifier: why}) %}
      {% elif now.clock.future > known %}
        {% do found.append(dex.future_finding(now, now.clock.column, now.clock, known)) %}
      {% endif %}
    {% endif %}
    {% for column in now.columns.values() | selectattr('future') %}
      {% do found.append(dex.future_finding(now, column.name, column, 0)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# How many of the clock's rows were in the future at the baseline; none if it had some that it did not count. #}
{% macro future_rows_before(survey, before) %}
  {% if before.clock.future is number %}
    {{ return(before.clock.future) }}
  {% endif %}
  {% set had_far_years = modules.re.match('\\+?\\d{5}', before.columns[before.clock.column].max | string) %}
  {% set had_near_days = dex.is_future(before.clock.last, dex.time_measured(survey, before)) %}
  {{ return(none if had_near_days or (had_far_years and not before.clock.expression) else 0) }}
{% endmacro %}


{% macro future_finding(relation, name, measured, known) %}
  {% set large_table = 1000 %}
  {% set is_stray = measured.future - known <= dex.stray_future_rows() and relation.rows >= large_table %}
  {% set is_far = modules.re.match('\\+?\\d{5}', measured.furthest) %}
  {% set detail = name ~ ' is more than a day in the future in ' ~ dex.counted(measured.future)
    ~ ' of ' ~ dex.counted(relation.rows, 'row')
    ~ (', up from ' ~ dex.counted(known) if known else '') ~ '.'
    ~ (' Some are past the year 9999, as when milliseconds are read as seconds.' if is_far else '') %}
  {% set data = {'future_rows_before': known, 'future_rows_after': measured.future, 'row_count': relation.rows} %}
  {% set severity = 'low' if is_stray else 'medium' %}
  {{ return(dex.finding('future_rows', severity, relation.identifier, detail, data, column=name)) }}
{% endmacro %}


{# So few are typing mistakes, and no fault of a loader. #}
{% macro stray_future_rows() %}
  {{ return(2) }}
{% endmacro %}
