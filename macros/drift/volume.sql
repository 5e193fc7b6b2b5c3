{% macro volume_rule() %}
  {{ return({
    'axis': 'volume',
    'judges': ['row_count_drift', 'freshness_drift'],
    'findings': {
      'row_count_changed': {
        'example': 'Rows fell from 12,000 to 5,000',
        'severity': 'High from half, medium from a tenth. A doubling that time does not explain is medium; growth '
          ~ 'is low, and quiet if it came in periods of the usual size',
        'advice': 'Look for a partial or repeated load.',
      },
      'stale_data': {
        'example': 'A table that was fresh has had no row for days, its newest row is older than it was, or it '
          ~ 'skipped a week',
        'severity': 'Medium: reports show old numbers',
        'advice': 'Check the loader.',
        'shows_values': true,
      },
    },
  }) }}
{% endmacro %}


{# Volume axis: row counts that fell, grew or spiked. #}
{% macro row_count_drift(survey) %}
  {% set found, usual_growth = [], dex.growth_in_usual_periods(survey) %}
  {% for before, now in dex.measured_pairs(survey) if now.rows != before.rows %}
    {% set severity, symptom = dex.grade_row_change(before, now, dex.settings_of(survey, now.identifier)) %}
    {% set is_expected = symptom == 'rows_grew' and dex.grew_as_expected(survey, before, now, usual_growth) %}
    {% do found.append(dex.row_count_finding(before, now, severity, symptom)) if severity and not is_expected %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# [severity, symptom]; both none for a change too small to tell. #}
{% macro grade_row_change(before, now, settings) %}
  {% if not before.rows %}
    {{ return(['low', 'rows_grew']) }}
  {% endif %}
  {% set change = (now.rows - before.rows) / before.rows %}
  {% if -change >= settings.rows_fall_high %}
    {{ return(['high', 'rows_fell']) }}
  {% elif -change >= settings.rows_fall_medium %}
    {{ return(['medium', 'rows_fell']) }}
  {% elif -change >= settings.rows_fall_low %}
    {{ return(['low', 'rows_dipped']) }}
  {% elif change + 1 >= settings.rows_spike and not dex.growth_is_usual(before, now) %}
    {{ return(['medium', 'rows_spiked']) }}
  {% elif change >= settings.rows_growth %}
    {{ return(['low', 'rows_grew']) }}
  {% endif %}
  {{ return([none, none]) }}
{% endmacro %}


{% macro row_count_finding(before, now, severity, symptom) %}
  {% set change = (now.rows - before.rows) / before.rows if before.rows else none %}
  {% if now.rows %}
    {% set verb = 'fell' if now.rows < before.rows else 'rose' %}
    {% set share = ' (' ~ dex.percent(change | abs) ~ ')' if change else '' %}
    {% set detail = 'Rows ' ~ verb ~ ' from ' ~ dex.counted(before.rows) ~ ' to ' ~ dex.counted(now.rows) ~ share %}
  {% else %}
    {% set detail = 'It is empty; it held ' ~ dex.counted(before.rows, 'row') %}
  {% endif %}
  {% set data = {
    'row_count_before': before.rows,
    'row_count_after': now.rows,
    'change_fraction': dex.to_places(change, 6) if change else none,
  } %}
  {{ return(dex.finding(
    'row_count_changed', severity, now.identifier, detail ~ '.', data, symptom=symptom, variant=symptom,
  )) }}
{% endmacro %}


{# Growth is no spike when it is a handful of rows, or when the time that the data moved on explains it. #}
{% macro growth_is_usual(before, now) %}
  {# A business may grow, so rows may come at up to twice their past pace. #}
  {% set handful, most_pace = 10, 2 %}
  {% set gained = now.rows - before.rows %}
  {% if gained < handful %}
    {{ return(true) }}
  {% elif not (now.clock and now.clock.last) %}
    {{ return(false) }}
  {% endif %}
  {% set covered = dex.hours_between(before.clock.first, before.clock.last) %}
  {% set advance = dex.hours_between(before.clock.last, now.clock.last) %}
  {{ return(covered > 0 and gained / before.rows <= most_pace * advance / covered) }}
{% endmacro %}
