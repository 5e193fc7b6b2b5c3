{# Columns and types that the YAML declares and the relation lacks. #}
{% macro declared_column_findings(survey) %}
  {% set found = [] %}
  {% for id, node in survey.nodes.items() if node.identifier in survey.relations and id not in survey.unbuilt %}
    {% set relation = survey.relations[node.identifier] %}
    {% for declared in node.raw.columns.values() %}
      {% set column = dex.find_column(relation, declared.name) %}
      {% if column %}
        {% do found.extend(dex.type_mismatch(node, declared, column)) if declared.data_type %}
      {% elif not dex.find_column(relation, declared.name.partition('.')[0]) %}
        {% set readers = dex.readers_of(survey, node.identifier, declared.name).named %}
        {# A column that is only described is stale documentation. One with a type is a promise. #}
        {% do found.append(dex.finding(
          'column_missing', 'high' if readers else 'medium' if declared.data_type or declared.constraints else 'low', node.identifier,
          'The YAML of ' ~ node.name ~ ' declares ' ~ declared.name ~ ', which the ' ~ relation.type ~ ' lacks.', {'readers': readers}, column=declared.name,
        )) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A declared type with no size, such as `numeric` or `varchar`, admits every size. #}
{% macro type_mismatch(node, declared, column) %}
  {% set wanted, actual = dex.read_type(declared.data_type), dex.read_type(column.type) %}
  {% set families = [wanted.family, actual.family] %}
  {% set sized = wanted.family == 'integer' or (wanted.family == 'decimal' and '(' in wanted.name) %}
  {% if (families[0] == families[1] and not (sized and wanted.size != actual.size)) or wanted.family == 'other' %}
    {{ return([]) }}
  {% endif %}
  {% set akin = not families | reject('in', ['integer', 'decimal', 'float']) | list or families | sort == ['instant', 'timestamp'] %}
  {{ return([dex.finding(
    'column_type_mismatch', 'low' if akin else 'medium', node.identifier, column.name ~ ' is declared as ' ~ wanted.name ~ ', but is ' ~ column.type ~ '.',
    {'declared_type': wanted.name, 'actual_type': column.type}, column=column.name, variant=column.type,
  )]) }}
{% endmacro %}
