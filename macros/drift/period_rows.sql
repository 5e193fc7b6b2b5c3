{% macro period_rows_rule() %}
  {{ return({
    'axis': 'volume',
    'judges': ['period_row_drift'],
    'stages': ['list_period_checks'],
    'findings': {
      'period_rows_unusual': {
        'example': '2,050 rows came on Tuesday, where about 4,100 were expected; or none came; or all came twice '
          ~ 'under new ids',
        'severity': 'Medium: figures for that period are off. High when most rows repeat. Low for a moderate dip or'
          ~ ' rise that has passed',
        'advice': 'Look for a partial, missing or repeated load. If it was a holiday, list it under `holidays`.',
      },
      'segment_changed': {
        'example': 'One store has no rows on Tuesday, against 3% of them usually; or a tenth of the rows took '
          ~ 'another label',
        'severity': 'Medium: totals lack a part, or breakdowns put it in the wrong place',
        'advice': 'Find the segment with `show_labels: true`, and check its feed or its mapping.',
      },
    },
  }) }}
{% endmacro %}


{# Volume axis: periods since the baseline that hold too few rows, too many, or the same rows twice. #}
{% macro period_row_drift(survey) %}
  {% set found = [] %}
  {% for relation, incident in dex.incidents_since_baseline(survey) %}
    {% if incident.kind == 'rows' %}
      {% do found.append(dex.unusual_rows(relation, incident)) %}
    {% elif incident.kind == 'repeats' and incident.rose %}
      {% do found.append(dex.repeated_load(relation, incident)) %}
    {% elif incident.kind == 'value' and not incident.is_measure %}
      {% do found.append(dex.changed_segment(relation, incident)) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro unusual_rows(relation, incident) %}
  {% set peak = incident.peak %}
  {% set expected = dex.plain_value('rows', peak.expected) %}
  {% set came = dex.counted(peak.rows | int, 'row') if peak.rows else 'No rows' %}
  {% set words = came ~ ' came %(when)s, where about ' ~ dex.rounded(expected) ~ ' were expected' %}
  {% set severity = dex.unusual_rows_severity(relation.periods, incident, expected) %}
  {% if relation.periods.outages_only %}
    {% set symptom = 'outage' %}
  {% else %}
    {% set symptom = 'period_rows_rose' if incident.rose else 'period_rows_fell' %}
  {% endif %}
  {{ return(dex.period_finding(relation, incident, 'period_rows_unusual', severity, words, symptom=symptom)) }}
{% endmacro %}


{# Trade has its quiet and its busy days. One that has passed, and was not extreme, is only worth knowing. #}
{% macro unusual_rows_severity(plan, incident, expected) %}
  {% set factor = incident.peak.rows / [expected, 1] | max %}
  {% set is_extreme = factor <= 0.25 or factor >= 3 %}
  {% set days_ago = (plan.due - incident.last) * dex.period_units()[plan.unit].hours / 24 %}
  {# A promotion doubles a noisy table's rows. A second load shows as repeats, or stands far clear of the noise. #}
  {% set may_be_busy = incident.rose and (factor < 1.75 or incident.peak.alarm < 1.5 * incident.peak.bar) %}
  {% set was_a_quiet_day = not incident.rose and not incident.ongoing and factor > 2 / 3 %}
  {{ return('medium' if is_extreme or (days_ago < 7 and not may_be_busy and not was_a_quiet_day) else 'low') }}
{% endmacro %}


{% macro repeated_load(relation, incident) %}
  {% set share = dex.plain_value('repeats', incident.peak.observed) %}
  {% set usual = dex.plain_value('repeats', incident.peak.expected) %}
  {% set words = dex.percent(share) ~ ' of the ' ~ dex.counted(incident.peak.total | int, 'row')
    ~ ' %(when)s repeat another in all but the key, against ' ~ dex.percent(usual) ~ ' usually' %}
  {% set severity = 'high' if share - usual >= 0.5 else 'medium' %}
  {{ return(dex.period_finding(
    relation, incident, 'period_rows_unusual', severity, words, symptom='period_rows_repeated',
  )) }}
{% endmacro %}


{% macro changed_segment(relation, incident) %}
  {% set shown = dex.shown_label(incident) %}
  {% set segment = '`' ~ shown ~ '`' if shown else 'one value' if incident.label else 'its rarer values' %}
  {% set words = incident.column ~ ' has ' ~ segment ~ ' in ' ~ dex.share_words(incident) %}
  {% if incident.label and not incident.peak.rows %}
    {% set usual = dex.percent(dex.plain_value('value', incident.peak.expected)) %}
    {% set words = incident.column ~ ' lacks ' ~ segment ~ ' %(when)s: it is usually in ' ~ usual ~ ' of the rows' %}
  {% endif %}
  {% set symptom = 'segment_lost' if dex.took_its_rows(relation, incident) else 'segment_changed' %}
  {{ return(dex.period_finding(
    relation, incident, 'segment_changed', 'medium', words, symptom=symptom, extra={'label': shown},
  )) }}
{% endmacro %}


{# Whether a segment's fall accounts for most of the rows that its period lacks. #}
{% macro took_its_rows(relation, incident) %}
  {% set peak = incident.peak %}
  {% for point in relation.periods.rows if point.facet == 0 and point.period == peak.period and not incident.rose %}
    {% set expected_rows = dex.plain_value('rows', point.expected) %}
    {% set segment_lacks = expected_rows * dex.share_of(peak.expected) - peak.rows %}
    {{ return(segment_lacks >= 0.7 * (expected_rows - point.rows)) }}
  {% endfor %}
  {{ return(not incident.rose) }}
{% endmacro %}
