{# Marks what the project says of each column of a unit test's input, so that made-up rows can respect it. #}
{% macro mark_input_columns(survey, id, columns) %}
  {% set unique, filled = [], [] %}
  {% for grain in survey.declared.grains if grain.node == id and grain.columns | length == 1 %}
    {% do unique.append(dex.bare_column(grain.columns[0]) | lower) %}
  {% endfor %}
  {% for test in graph.nodes.values() if test.get('attached_node') == id %}
    {% if test.get('test_metadata', {}).get('name') == 'not_null' %}
      {% do filled.append(dex.bare_column(test.column_name) | lower) %}
    {% endif %}
  {% endfor %}
  {% set marked = [] %}
  {% for column in columns %}
    {% set name = column.name | lower %}
    {% set is_key = dex.is_identifier(column) %}
    {% do marked.append(dict(column, is_unique=name in unique, is_filled=name in filled, is_key=is_key)) %}
  {% endfor %}
  {{ return(marked) }}
{% endmacro %}


{# Gives each of the model's columns what a proposed data test needs: whether it names the model's own rows,
   and for a time the SQL for the days from its first value to its last. #}
{% macro mark_output_columns(subject) %}
  {% for column in subject.baseline.columns.values() %}
    {% do column.update({'is_own_key': dex.key_rank(subject, column) == 1}) %}
    {% if column.family in ['date', 'timestamp'] %}
      {% set span = dbt.datediff('min(' ~ column.sql ~ ')', 'max(' ~ column.sql ~ ')', 'day') %}
      {% do column.update({'days_spanned': span}) %}
    {% endif %}
  {% endfor %}
{% endmacro %}
