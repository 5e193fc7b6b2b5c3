{% macro period_values_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['period_value_drift'],
    'stages': ['list_period_checks'],
    'findings': {
      'distribution_shifted': {
        'example': 'One value fills 30% of `amount` on Tuesday; or the rows fall five hours later in the day',
        'severity': 'Medium: a default or a time zone probably changed',
        'advice': 'Compare the period with the one before, and check the loader.',
        'about_column': true,
        'shows_values': true,
      },
      'value_shape_changed': {
        'example': '`sku` is in lower case, or lost its prefix, on Tuesday',
        'severity': 'Medium: joins and filters on it miss',
        'advice': 'Restore the format at its source, or normalise it in staging.',
        'about_column': true,
      },
    },
  }) }}
{% endmacro %}


{# Values axis: periods since the baseline in which a column is unlike its own history. #}
{% macro period_value_drift(survey) %}
  {% set found = [] %}
  {% for relation, incident in dex.incidents_since_baseline(survey) %}
    {% if incident.kind == 'presence' %}
      {% do found.append(dex.unusual_presence(relation, incident)) %}
    {% elif incident.kind == 'scale' %}
      {% do found.append(dex.unusual_scale(relation, incident)) %}
    {% elif incident.kind in ['case', 'length', 'prefix'] %}
      {% do found.append(dex.unusual_shape(relation, incident)) %}
    {% elif incident.kind in ['level', 'hour'] or (incident.kind == 'value' and incident.is_measure) %}
      {% do found.append(dex.unusual_distribution(relation, incident)) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro unusual_presence(relation, incident) %}
  {% set is_missing = incident.label in ['null', 'blank'] %}
  {% set words = incident.column ~ ' is ' ~ incident.label ~ ' in ' ~ dex.share_words(incident) %}
  {% set name = 'null_fraction' if incident.label == 'null' else 'fraction' %}
  {{ return(dex.period_finding(
    relation, incident,
    'null_rate_changed' if is_missing else 'value_scale_changed',
    'medium' if incident.rose and not dex.is_a_passed_burst(incident) else 'low',
    words,
    extra={
      'kind': incident.label,
      name ~ '_before': dex.to_places(dex.share_of(incident.peak.expected), 6),
      name ~ '_after': dex.to_places(dex.share_of(incident.peak.observed), 6),
    },
  )) }}
{% endmacro %}


{# Some gaps come in bursts by nature, as cancelled flights do in a storm. Their history has smaller ones. #}
{% macro is_a_passed_burst(incident) %}
  {% set most_of_the_rows = 0.5 %}
  {% set burst_factor, burst_rows = 3, 10 %}
  {% set usual = dex.share_of(incident.peak.expected) %}
  {% if incident.ongoing or incident.peak.rows >= most_of_the_rows * incident.peak.total %}
    {{ return(false) }}
  {% endif %}
  {% for point in incident.series if point.period < incident.first and not point.alarm %}
    {% if usual * point.total >= 1 and point.rows >= [burst_factor * usual * point.total, burst_rows] | max %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro unusual_scale(relation, incident) %}
  {% set before = dex.plain_value('scale', incident.peak.expected) %}
  {% set after = dex.plain_value('scale', incident.peak.observed) %}
  {% set factor = dex.rounded(after / before if incident.rose else before / after) %}
  {% set words = incident.column ~ ' is about ' ~ factor ~ ' times ' ~ ('larger' if incident.rose else 'smaller')
    ~ ' %(when)s: a typical value is ' ~ dex.rounded(after) ~ ', where ' ~ dex.rounded(before) ~ ' was expected' %}
  {% set extra = {'typical_before': before, 'typical_after': after, 'factor': dex.significant(after / before)} %}
  {{ return(dex.period_finding(relation, incident, 'value_scale_changed', 'medium', words, extra=extra)) }}
{% endmacro %}


{% macro unusual_shape(relation, incident) %}
  {% set shown = dex.shown_label(incident) %}
  {% if incident.kind == 'case' %}
    {% set shape = 'is ' ~ (incident.label or 'of a rare shape') %}
  {% elif incident.kind == 'length' %}
    {% set shape = 'has ' ~ (incident.label ~ ' characters' if incident.label else 'an unusual length') %}
  {% else %}
    {% set unnamed = 'one prefix' if incident.label else 'a rare prefix' %}
    {% set shape = 'starts with ' ~ ('`' ~ shown ~ '`' if shown else unnamed) %}
  {% endif %}
  {% set words = incident.column ~ ' ' ~ shape ~ ' in ' ~ dex.share_words(incident) %}
  {{ return(dex.period_finding(
    relation, incident, 'value_shape_changed', 'medium', words, extra={'kind': incident.kind},
  )) }}
{% endmacro %}


{% macro unusual_distribution(relation, incident) %}
  {% set peak, shown = incident.peak, dex.shown_label(incident) %}
  {% if incident.kind == 'level' %}
    {% set words = 'The mean of ' ~ incident.column ~ ' is ' ~ dex.rounded(peak.observed)
      ~ ' %(when)s, where about ' ~ dex.rounded(peak.expected) ~ ' was expected' %}
  {% elif incident.kind == 'hour' %}
    {% set start = incident.label | int %}
    {% set hours = 'between %02d:00 and %02d:00' | format(start, start + 3) if incident.label else 'at a rare hour' %}
    {% set words = incident.column ~ ' falls ' ~ hours ~ ' in ' ~ dex.share_words(incident) %}
  {% else %}
    {% set value = shown or ('one single value' if incident.label else 'an uncommon value') %}
    {% set words = incident.column ~ ' has ' ~ value ~ ' in ' ~ dex.share_words(incident) %}
  {% endif %}
  {# No quantity wanders by a factor of five overnight. #}
  {% set sizes = [peak.observed | abs, peak.expected | abs] %}
  {% set is_another_unit = incident.kind == 'level' and sizes | max >= 5 * sizes | min %}
  {% set code = 'value_scale_changed' if is_another_unit else 'distribution_shifted' %}
  {{ return(dex.period_finding(relation, incident, code, 'medium', words, extra={'kind': incident.kind})) }}
{% endmacro %}
