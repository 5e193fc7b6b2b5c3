{% macro declared_columns_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['declared_column_findings'],
    'findings': {
      'column_missing': {
        'example': 'The YAML lists a column that the table lacks',
        'severity': 'High if a model reads it, medium if it has a type or a constraint, else low',
        'advice': 'Correct whichever is stale.',
        'about_column': true,
      },
      'column_type_mismatch': {
        'example': 'Declared `date`, but it is text',
        'severity': 'Medium; low between kinds of number',
        'advice': 'Cast it, or correct the YAML.',
        'about_column': true,
      },
    },
  }) }}
{% endmacro %}


{# Columns and types that the YAML declares and the relation lacks. #}
{% macro declared_column_findings(survey) %}
  {% set found = [] %}
  {% for id, node in survey.nodes.items() if node.identifier in survey.relations and id not in survey.unbuilt %}
    {% set relation = survey.relations[node.identifier] %}
    {% for declared in node.raw.columns.values() %}
      {% set column = dex.find_column(relation, declared.name) %}
      {% if column %}
        {% do found.extend(dex.type_mismatch(node, declared, column)) if declared.data_type %}
      {# `address.city` describes a member of the column `address`. #}
      {% elif not dex.find_column(relation, declared.name.partition('.')[0]) %}
        {% do found.append(dex.missing_column(survey, node, relation, declared)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A column that is only described is stale documentation. One with a type is a promise. #}
{% macro missing_column(survey, node, relation, declared) %}
  {% set readers = dex.readers_of(survey, node.identifier, declared.name).named %}
  {% if readers %}
    {% set severity = 'high' %}
  {% elif declared.data_type or declared.constraints %}
    {% set severity = 'medium' %}
  {% else %}
    {% set severity = 'low' %}
  {% endif %}
  {% set detail = 'The YAML of ' ~ node.name ~ ' declares ' ~ declared.name
    ~ ', which the ' ~ relation.type ~ ' lacks.' %}
  {% set data = {'readers': readers} %}
  {{ return(dex.finding('column_missing', severity, node.identifier, detail, data, column=declared.name)) }}
{% endmacro %}


{# A declared type with no size, such as `numeric` or `varchar`, admits every size. #}
{% macro type_mismatch(node, declared, column) %}
  {% set wanted = dex.read_type(declared.data_type) %}
  {% set actual = dex.read_type(column.type) %}
  {% set has_size = wanted.family == 'integer' or (wanted.family == 'decimal' and '(' in wanted.name) %}
  {% set agrees = wanted.family == actual.family and (wanted.size == actual.size or not has_size) %}
  {% if agrees or wanted.family == 'other' %}
    {{ return([]) }}
  {% endif %}

  {% set families = [wanted.family, actual.family] | sort %}
  {% set are_numbers = not families | reject('in', ['integer', 'decimal', 'float']) | list %}
  {% set severity = 'low' if are_numbers or families == ['instant', 'timestamp'] else 'medium' %}
  {% set detail = column.name ~ ' is declared as ' ~ wanted.name ~ ', but is ' ~ column.type ~ '.' %}
  {% set data = {'declared_type': wanted.name, 'actual_type': column.type} %}
  {{ return([dex.finding(
    'column_type_mismatch', severity, node.identifier, detail, data, column=column.name, variant=column.type,
  )]) }}
{% endmacro %}
