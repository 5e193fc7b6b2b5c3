{% macro declared_columns_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['declared_column_findings'],
    'findings': {
      'column_missing': {
        'example': 'The YAML lists a column that the table lacks. Those that are only described make one finding',
        'severity': 'High if a model reads it, medium if one may or if it has a type or a constraint, else low',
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
    {% set relation, missing = survey.relations[node.identifier], [] %}
    {% for declared in node.raw.columns.values() %}
      {% set column = dex.find_column(relation, declared.name) %}
      {% if column %}
        {% do found.extend(dex.type_mismatch(node, declared, column)) if declared.data_type %}
      {# `address.city` describes a member of the column `address`. #}
      {% elif not dex.find_column(relation, declared.name.partition('.')[0]) %}
        {% do missing.append(dex.missing_column(survey, node, declared)) %}
      {% endif %}
    {% endfor %}
    {% do found.extend(dex.with_stale_as_one(survey, node, missing)) if missing %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A column that is only described is stale documentation. One with a type is a promise. #}
{% macro missing_column(survey, node, declared) %}
  {% set readers = dex.readers_of_missing(survey, node, declared.name) %}
  {% if readers.sure %}
    {% set severity = 'high' %}
  {% elif readers.unsure or declared.data_type or declared.constraints %}
    {% set severity = 'medium' %}
  {% else %}
    {% set severity = 'low' %}
  {% endif %}
  {{ return(dex.missing_columns_finding(survey, node, severity, [declared.name], readers.sure + readers.unsure)) }}
{% endmacro %}


{% macro missing_columns_finding(survey, node, severity, names, readers) %}
  {% set detail = 'The YAML of ' ~ node.name ~ ' declares ' ~ dex.listed(names)
    ~ ', which the ' ~ survey.relations[node.identifier].type ~ ' lacks.' %}
  {% set data = {'readers': readers, 'columns': names} %}
  {{ return(dex.finding(
    'column_missing', severity, node.identifier, detail, data, column=names | join(', '), columns=names,
  )) }}
{% endmacro %}


{# A model's stale documentation is one finding. A column that was accepted on its own stays apart, and accepted. #}
{% macro with_stale_as_one(survey, node, missing) %}
  {% set accepted = survey.settings.accepted | map(attribute='id') | list %}
  {% set found, stale = [], [] %}
  {% for finding in missing %}
    {% if finding.severity == 'low' and dex.finding_id(finding, 'low') not in accepted %}
      {% do stale.append(finding.column) %}
    {% else %}
      {% do found.append(finding) %}
    {% endif %}
  {% endfor %}
  {% do found.append(dex.missing_columns_finding(survey, node, 'low', stale, [])) if stale %}
  {{ return(found) }}
{% endmacro %}


{# {sure, unsure}: the names of what reads a column that a relation lacks. A model that spells the name may mean
   another relation's column. Its SQL tells, where that was read; and one that has just been built does. #}
{% macro readers_of_missing(survey, node, name) %}
  {% set named = dex.readers_of(survey, node.identifier, name) %}
  {% set sure, unsure, models = [], [], [] %}
  {% for id in named.nodes %}
    {% set reader, analysis = survey.nodes[id], survey.get('analyses', {}).get(id, {}) %}
    {% set is_broken = id in survey.unbuilt or survey.relations.get(reader.identifier, {}).unreadable %}
    {% do models.append(reader.name) %}
    {% if 'reads' in analysis %}
      {% set read = dex.columns_above(survey, analysis.reads) %}
      {% do sure.append(reader.name) if (node.identifier | lower, name | lower) in read %}
    {% elif is_broken or analysis.missing | lower == name | lower %}
      {% do sure.append(reader.name) %}
    {% elif survey.results.get(id, {}).status != 'success' %}
      {% do unsure.append(reader.name) %}
    {% endif %}
  {% endfor %}
  {{ return({'sure': sure + named.named | reject('in', models) | list, 'unsure': unsure}) }}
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
