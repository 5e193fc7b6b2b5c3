{# Identifier columns whose estimated distinct count comes near the row count. Estimates can be a
   third off, so the bar is low: it only chooses what to count exactly. #}
{% macro candidate_keys(relation) %}
  {% set found = [] %}
  {% for column in relation.columns.values() if relation.rows > 1 and column.nulls == 0 and column.distinct is number %}
    {% do found.append([column.name]) if column.distinct >= relation.rows / 2 and dex.is_identifier(column) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# For a relation with no key so far: the likeliest few pairs of identifier columns. #}
{% macro candidate_pairs(relation) %}
  {% set parts = [] %}
  {% for column in relation.columns.values() if column.nulls == 0 and column.distinct is number %}
    {% do parts.append(column) if column.distinct > 1 and dex.is_identifier(column) %}
  {% endfor %}
  {{ return(dex.likeliest_combinations(relation, parts, size=2, most=4)) }}
{% endmacro %}


{# Up to `most` combinations of `size` of the first `parts` that have enough values to be a key, smallest first. #}
{% macro likeliest_combinations(relation, parts, size, most) %}
  {# The number of combinations grows fast, and a key's columns tend to come first. #}
  {% set most_parts = 8 %}
  {% set found = [] %}
  {% for columns in dex.combinations(parts[:most_parts], size) %}
    {% set product = namespace(distinct=1) %}
    {% for column in columns %}
      {% set product.distinct = product.distinct * column.distinct %}
    {% endfor %}
    {% set is_estimated = columns | rejectattr('exact') | list | length > 0 %}
    {% set least_values = relation.rows / 2 if is_estimated else relation.rows %}
    {% set names = columns | map(attribute='name') | sort %}
    {% do found.append([product.distinct, names]) if product.distinct >= least_values %}
  {% endfor %}
  {{ return((found | sort | map('last') | list)[:most]) }}
{% endmacro %}


{# dbt has deprecated `modules.itertools`. #}
{% macro combinations(items, size) %}
  {% set found = [[]] if size == 0 else [] %}
  {% for item in items if size %}
    {% for rest in dex.combinations(items[loop.index:], size - 1) %}
      {% do found.append([item] + rest) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# In a small table with a key of its own, a reference to something else may merely not have repeated yet. #}
{% macro unique_by_chance(relation, grain) %}
  {# From this many rows on, a reference that can repeat would have. #}
  {% set convincing_rows = 200 %}
  {% set own_keys = [] %}
  {% for other in relation.grains if other.columns | length == 1 and dex.is_proven(other) %}
    {% do own_keys.append(other.columns) if dex.names_own_rows(relation, other.columns[0]) %}
  {% endfor %}
  {% set is_reference = grain.columns not in own_keys and dex.name_words(grain.columns[0]).endswith('_id') %}
  {{ return(relation.rows < convincing_rows and own_keys and is_reference) }}
{% endmacro %}
