{# The finding for values that are there, but have turned blank, zero or negative; else none. These vary more by
   nature than nulls do, so a third of a sample must turn, against both all rows and the newest. #}
{% macro spoilt_values(relation, column, then, samples) %}
  {% set least_shift, least_errors, least_values = 1 / 3, 4, 10 %}
  {% for kind in ['blank', 'zero or not a number', 'negative'] %}
    {% set was = dex.spoilt_share(then.all, kind) %}
    {% set young = dex.spoilt_share(then.newest or then.all, kind) or 0 %}
    {% for sample in samples if was is number and sample.window != 'inferred' %}
      {% set share = dex.spoilt_share(sample, kind) or 0 %}
      {% set shift = share - (was if sample.window == 'all' else [was, young] | max) %}
      {% set is_clear = shift >= [least_shift, least_errors * dex.share_error(was, sample.rows)] | max %}
      {% if is_clear and sample.rows - sample.nulls >= least_values %}
        {{ return(dex.spoilt_finding(relation, column, kind, was, share, sample)) }}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{% macro spoilt_finding(relation, column, kind, was, share, sample) %}
  {% set code = 'null_rate_changed' if kind == 'blank' else 'value_scale_changed' %}
  {% set severity = 'high' if sample.window == 'all' and share == 1 else 'medium' %}
  {% set detail = column ~ ' is ' ~ dex.percent(share) ~ ' ' ~ kind ~ sample.words
    ~ ', against ' ~ dex.percent(was) ~ ' before.' %}
  {% set data = {
    'kind': kind,
    'fraction_before': dex.to_places(was, 6),
    'fraction_after': dex.to_places(share, 6),
    'window': sample.window,
    'row_count': sample.rows,
  } %}
  {{ return(dex.finding(code, severity, relation.identifier, detail, data, column=column, variant=kind)) }}
{% endmacro %}


{# The share of a sample's values that are of this kind; none if it was not measured. #}
{% macro spoilt_share(sample, kind) %}
  {% set values = sample.rows - sample.nulls %}
  {% if kind == 'blank' %}
    {% set count = sample.get('blanks') %}
  {% elif kind == 'negative' %}
    {% set count = sample.get('negatives') %}
  {% else %}
    {% set count = values - sample.nonzero if sample.nonzero is number else none %}
  {% endif %}
  {{ return(count / values if count is number and values else none) }}
{% endmacro %}
