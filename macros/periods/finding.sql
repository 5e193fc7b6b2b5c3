{# [relation, incident] for every incident in a measured survey. The relation's `periods` are the incident's own. #}
{% macro incidents_since_baseline(survey) %}
  {% set found = [] %}
  {% for before, measured in dex.measured_pairs(survey) %}
    {% for plan in [measured.periods, measured.hours] if plan and plan.rows %}
      {% set relation = dict(measured, periods=plan) %}
      {% for incident in dex.period_incidents(before, relation) %}
        {% do found.append([relation, incident]) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# An incident as a finding. In `words`, the last `%(when)s` stands for the period of its peak. #}
{% macro period_finding(relation, incident, code, severity, words, symptom=none, extra=none) %}
  {% set plan, peak = relation.periods, incident.peak %}
  {% set opening, _, closing = words.rpartition('%(when)s') %}
  {% set detail = opening ~ dex.period_words(plan, peak.period) ~ closing ~ '.' ~ dex.extent_words(plan, incident) %}
  {% set data = {
    'period': dex.period_name(plan, peak.period),
    'period_unit': plan.unit,
    'first': dex.period_name(plan, incident.first),
    'last': dex.period_name(plan, incident.last),
    'ongoing': incident.ongoing,
    'expected': dex.plain_value(incident.kind, peak.expected),
    'observed': dex.plain_value(incident.kind, peak.observed),
    'window': 'period',
    'row_count': peak.total | int,
    'series': dex.chart_series(plan, incident),
  } %}
  {% set finding = dex.finding(
    code, severity, relation.identifier, detail, dict(data, **(extra or {})),
    column=incident.column, exact=false, symptom=symptom, variant=[incident.kind, data.first],
  ) %}
  {% set span = [dex.period_start(plan, incident.first), dex.period_start(plan, incident.last + 1)] %}
  {% set series = dict(kind=incident.kind, label=incident.label, rose=incident.rose, is_measure=incident.is_measure) %}
  {{ return(dict(finding, span=span, incident=series)) }}
{% endmacro %}


{% macro extent_words(plan, incident) %}
  {% if incident.first == incident.last %}
    {{ return('') }}
  {% endif %}
  {% set periods = dex.counted(incident.last - incident.first + 1, plan.unit) %}
  {% set lasted = 'has gone on for ' if incident.ongoing else 'lasted ' %}
  {{ return(' It began ' ~ dex.period_words(plan, incident.first) ~ ', and ' ~ lasted ~ periods ~ '.') }}
{% endmacro %}


{# "30% of the 4,012 rows %(when)s, against 1.2% usually" #}
{% macro share_words(incident) %}
  {% set peak = incident.peak %}
  {% set usual = dex.to_places(dex.share_of(peak.expected), 4) %}
  {{ return(dex.percent(peak.rows / peak.total) ~ ' of the ' ~ dex.counted(peak.total | int, 'row')
    ~ ' %(when)s, against ' ~ dex.percent(usual) ~ ' usually') }}
{% endmacro %}


{# A series' label, if `show_labels` fetched it and it has no personal shape; else none. #}
{% macro shown_label(incident) %}
  {{ return(none if dex.looks_personal(incident.peak.shown) else incident.peak.shown) }}
{% endmacro %}


{% macro looks_personal(label) %}
  {% for _, _, pattern in dex.personal_shapes() if label and modules.re.search(pattern, label) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# For a chart: each period's `value`, what was `expected`, and the band from `low` to `high` that raises no alarm.
   A period that is still filling says little, so it is left out unless the incident has it. #}
{% macro chart_series(plan, incident) %}
  {% set points = [] %}
  {% for point in incident.series if point.period <= [plan.due, incident.last] | max %}
    {% set is_affected = point.period >= incident.first and point.period <= incident.last %}
    {% set expected = point.usual + incident.trend if is_affected else point.expected %}
    {% set margin = point.bar * point.deviation %}
    {% do points.append({
      'period': dex.period_name(plan, point.period),
      'value': dex.plain_value(incident.kind, point.observed),
      'expected': dex.plain_value(incident.kind, expected),
      'low': dex.plain_value(incident.kind, expected - margin),
      'high': dex.plain_value(incident.kind, expected + margin),
    }) %}
  {% endfor %}
  {{ return(points) }}
{% endmacro %}


{# A series' value back on its plain scale: rows, a typical value, a mean or a share. #}
{% macro plain_value(kind, value) %}
  {% if kind == 'level' %}
    {{ return(dex.significant(value)) }}
  {% elif kind == 'scale' %}
    {{ return(dex.significant(dex.exponential(value))) }}
  {% elif kind == 'rows' %}
    {{ return(dex.nearest_integer([dex.exponential(value) - 1, 0] | max)) }}
  {% endif %}
  {{ return(dex.to_places(dex.share_of(value), 4)) }}
{% endmacro %}


{% macro significant(number) %}
  {{ return(dex.significant_text(number, 4) | float) }}
{% endmacro %}
