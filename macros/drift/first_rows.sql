{% macro first_rows_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['first_rows_drift'],
    'findings': {},
  }) }}
{% endmacro %}


{# Values axis: a relation that was empty at the baseline has no values to compare with. Its keys can still be null. #}
{% macro first_rows_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows and not before.rows %}
    {% do survey.suppressed.update({
      'values of ' ~ now.identifier: 'It was empty at the baseline, so only its keys were judged. Take a new snapshot.',
    }) %}
    {% for name in dex.expected_keys(survey, now) if now.columns[name].nulls %}
      {% set nulls = now.columns[name].nulls %}
      {% set detail = 'The key ' ~ name ~ ' is null in ' ~ dex.counted(nulls) ~ ' of ' ~ dex.counted(now.rows, 'row')
        ~ '. The relation was empty at the baseline.' %}
      {% set data = {
        'null_fraction_before': none,
        'null_fraction_after': dex.to_places(nulls / now.rows, 6),
        'window': 'all',
        'row_count': now.rows,
      } %}
      {% set severity = 'high' if nulls == now.rows else 'medium' %}
      {% do found.append(dex.finding('null_rate_changed', severity, now.identifier, detail, data, column=name)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The columns that are a key by declaration, or by a name such as `id` or `order_id` in `orders`. #}
{% macro expected_keys(survey, relation) %}
  {% set names = [] %}
  {% for grain in dex.declared_grains(survey, relation) if grain.columns | length == 1 %}
    {% do names.extend(grain.columns) %}
  {% endfor %}
  {% for name, column in relation.columns.items() if dex.is_identifier(column) %}
    {% do names.append(name) if dex.names_own_rows(relation, name) %}
  {% endfor %}
  {{ return(names | unique(case_sensitive=true) | list) }}
{% endmacro %}
