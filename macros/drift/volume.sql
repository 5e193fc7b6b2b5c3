{% macro volume_rule() %}
  {{ return({
    'axis': 'volume',
    'judges': ['row_count_drift', 'freshness_drift'],
    'findings': {
      'row_count_changed': {
        'example': 'Rows fell from 12,000 to 5,000',
        'severity': 'High from half, medium from a tenth. A doubling that time does not explain is medium; growth '
          ~ 'is low',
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
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows != before.rows %}
    {% set settings = dex.settings_of(survey, now.identifier) %}
    {% set change = (now.rows - before.rows) / before.rows if before.rows else none %}
    {% set severity, symptom =
      ['low', 'rows_grew'] if change is none
      else ['high', 'rows_fell'] if -change >= settings.rows_fall_high
      else ['medium', 'rows_fell'] if -change >= settings.rows_fall_medium
      else ['low', 'rows_dipped'] if -change >= settings.rows_fall_low
      else ['medium', 'rows_spiked'] if change + 1 >= settings.rows_spike and not dex.growth_is_usual(before, now)
      else ['low', 'rows_grew'] if change >= settings.rows_growth
      else [none, none]
    %}
    {% if severity %}
      {% set detail = 'It is empty; it held ' ~ dex.counted(before.rows, 'row') if not now.rows
        else 'Rows ' ~ ('fell' if now.rows < before.rows else 'rose') ~ ' from ' ~ dex.counted(before.rows) ~ ' to ' ~ dex.counted(now.rows)
          ~ (' (' ~ dex.percent(change | abs) ~ ')' if change else '') %}
      {% do found.append(dex.finding(
        'row_count_changed', severity, now.identifier, detail ~ '.',
        {'row_count_before': before.rows, 'row_count_after': now.rows, 'change_fraction': change | round(6) if change else none},
        symptom=symptom, variant=symptom,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Growth is no spike when it is a handful of rows, or when the time that the data moved on explains it. #}
{% macro growth_is_usual(before, now) %}
  {% if now.rows - before.rows < 10 or not (before.clock and before.clock.last and now.clock and now.clock.last) %}
    {{ return(now.rows - before.rows < 10) }}
  {% endif %}
  {% set last = dex.parse_time(before.clock.last) %}
  {% set covered = (last - dex.parse_time(before.clock.first)).total_seconds() %}
  {{ return(covered > 0 and (now.rows - before.rows) / before.rows <= 2 * (dex.parse_time(now.clock.last) - last).total_seconds() / covered) }}
{% endmacro %}


{# Volume axis: the newest row is older than it was, or a feed that was fresh has stopped. #}
{% macro freshness_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.clock and now.clock.last %}
    {% set column = before.columns[before.clock.column] %}
    {% set was, is_now = dex.parse_time(before.clock.last), dex.parse_time(now.clock.last) %}
    {% set gap = (was - dex.parse_time(before.clock.first)).total_seconds() / 3600 / [column.get('distinct', 0) - 1, 1] | max %}
    {% set lost = (was - is_now).total_seconds() / 3600 %}
    {% set silent = dex.hours_silent(survey, before, now, gap) %}
    {% set data = {'latest_before': before.clock.last, 'latest_after': now.clock.last} %}
    {% if lost >= [12, gap / 2] | max %}
      {% do found.append(dex.finding(
        'stale_data', 'medium', now.identifier, 'The newest ' ~ column.name ~ ' went back ' ~ dex.duration(lost) ~ ', from ' ~ was ~ ' to ' ~ is_now ~ '.',
        data, column=column.name, symptom='went_back', variant='back',
      )) %}
    {% elif silent %}
      {% do found.append(dex.finding(
        'stale_data', 'medium', now.identifier, 'It was fresh at the baseline, but the newest ' ~ column.name ~ ', ' ~ is_now ~ ', is now ' ~ dex.duration(silent) ~ ' old.',
        data, column=column.name, symptom='stopped',
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The age of the newest row in hours, if the relation was fresh at the baseline and no longer is.
   Fresh is the source's own `warn_after`, else the setting or five of its usual gaps between rows. #}
{% macro hours_silent(survey, before, now, gap) %}
  {% set owner = survey.owners.get(now.identifier) %}
  {% set freshness = (owner.raw.get('freshness') or {}) if owner else {} %}
  {% set declared = [freshness.get('warn_after'), freshness.get('error_after')] | select | selectattr('period') | first %}
  {% set allowed = declared['count'] * {'minute': 1 / 60, 'hour': 1, 'day': 24}[declared.period] if declared
    else [dex.settings_of(survey, now.identifier).stale_after_hours, 5 * gap] | max %}
  {# A date stands for its whole day. #}
  {% set grace = 24 if now.columns[now.clock.column].family == 'date' else 0 %}
  {% set taken, clock = dex.parse_time(before.measured_at or survey.baseline.created_at), dex.utc_now() %}
  {% set age_then = (taken - dex.parse_time(before.clock.last)).total_seconds() / 3600 %}
  {% set age = (clock - dex.parse_time(now.clock.last)).total_seconds() / 3600 %}
  {% set stopped = -24 <= age_then <= allowed + grace < age and (clock - taken).total_seconds() / 3600 >= allowed / 2 %}
  {{ return(age if stopped and not (owner and owner.kind == 'seed') else none) }}
{% endmacro %}
