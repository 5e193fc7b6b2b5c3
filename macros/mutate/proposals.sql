{# Marks what the project says of each column of a unit test's input, so that made-up rows can respect it. #}
{% macro mark_input_columns(survey, id, columns) %}
  {% set unique, filled = [], [] %}
  {% for grain in survey.declared.grains if grain.node == id and grain.columns | length == 1 %}
    {% do unique.append(dex.bare_column(grain.columns[0]) | lower) %}
  {% endfor %}
  {% for test in graph.nodes.values() if test.get('attached_node') == id and test.get('test_metadata', {}).get('name') == 'not_null' %}
    {% do filled.append(dex.bare_column(test.column_name) | lower) %}
  {% endfor %}
  {% for column in columns %}
    {% do column.update({'is_unique': column.name | lower in unique, 'is_filled': column.name | lower in filled, 'is_key': dex.is_identifier(column)}) %}
  {% endfor %}
{% endmacro %}


{% macro days_between(first, last) %}
  {{ return(dbt.datediff(first, last, 'day')) }}
{% endmacro %}
