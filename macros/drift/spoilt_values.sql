{# Values axis: values that are there, but have turned blank, zero or negative. These vary more by
   nature than nulls do, so a third of a sample must turn, against both all rows and the newest. #}
{% macro spoilt_values(relation, column, then, samples) %}
  {% for kind, code in [['blank', 'null_rate_changed'], ['zero or not a number', 'value_scale_changed'], ['negative', 'value_scale_changed']] %}
    {% set was, young = dex.spoilt_share(then.all, kind), dex.spoilt_share(then.newest or then.all, kind) %}
    {% for sample in samples if was is number and sample.window != 'inferred' and sample.rows - sample.nulls >= 10 %}
      {% set share, whole = dex.spoilt_share(sample, kind), sample.window == 'all' %}
      {% set shift = (share or 0) - (was if whole else [was, young or 0] | max) %}
      {% if shift >= [1 / 3, 4 * (was * (1 - was) / sample.rows) ** 0.5] | max %}
        {{ return(dex.finding(
          code, 'high' if whole and share == 1 else 'medium', relation.identifier,
          column ~ ' is ' ~ dex.percent(share) ~ ' ' ~ kind ~ sample.words ~ ', against ' ~ dex.percent(was) ~ ' before.',
          {'kind': kind, 'fraction_before': was | round(6), 'fraction_after': share | round(6), 'window': sample.window, 'row_count': sample.rows},
          column=column, variant=kind,
        )) }}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The share of a sample's values that are of this kind; none if it was not measured. #}
{% macro spoilt_share(sample, kind) %}
  {% set values = sample.rows - sample.nulls %}
  {% set count = sample.get('blanks') if kind == 'blank' else sample.get('negatives') if kind == 'negative'
    else values - sample.nonzero if sample.nonzero is number else none %}
  {{ return(count / values if count is number and values else none) }}
{% endmacro %}
