{% macro meaning_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['meaning_findings'],
    'stages': ['list_meaning_checks'],
    'findings': {
      'population_contradicted': {
        'example': 'Rows have a `status` that the declaration excludes',
        'severity': 'High: the model is not what it says',
        'advice': 'Mend the filter or the declaration.',
      },
      'unit_out_of_range': {
        'example': 'A declared `fraction` reaches 40',
        'severity': 'Medium: it is probably a percentage',
        'advice': 'Rescale it, or correct the unit.',
      },
    },
  }) }}
{% endmacro %}


{# Probes for the rows that contradict a model's declared population, and its declared units. A claim has the `test`
   that a contradicting row passes, and `words` for such rows. #}
{% macro list_meaning_checks(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if relation.identifier in survey.owners %}
    {% set node = survey.owners[relation.identifier] %}
    {% set claims = dex.population_claims(survey, relation, node) + dex.unit_claims(relation, node) %}
    {% set fields = [] %}
    {% for claim in claims %}
      {% do fields.append([claim, 'rows', 'count', 'count(*)']) %}
      {% do fields.append([claim, 'against', 'count', 'count(case when ' ~ claim.test ~ ' then 1 end)']) %}
    {% endfor %}
    {% do relation.update({'claims': claims}) %}
    {% do probes.append(dex.probe(survey, [relation], fields, relation.sql)) if fields %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro population_claims(survey, relation, node) %}
  {% set rules = [
    ['includes', '%(value)s is null or %(value)s not in (%(list)s)', 'does not include'],
    ['excludes', '%(value)s in (%(list)s)', 'excludes'],
  ] %}
  {% set claims = [] %}
  {% for filter in (node.meta.population or {}).filters or [] %}
    {% if dex.resolve_columns(survey, relation, [filter.column], 'a population filter') %}
      {% set column = dex.find_column(relation, filter.column) %}
      {% for rule, test, verb in rules if filter[rule] %}
        {% do claims.append({
          'code': 'population_contradicted',
          'severity': 'high',
          'column': column.name,
          'rule': rule,
          'test': dex.filled(test, dex.comparable(survey, column, filter[rule])),
          'words': 'have a ' ~ column.name ~ ' that the declared population ' ~ verb,
        }) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(claims) }}
{% endmacro %}


{% macro unit_claims(relation, node) %}
  {% set largest = {'fraction': 1, 'percent': 100} %}
  {% set claims = [] %}
  {% for name, meaning in dex.column_meanings(node).items() if meaning.unit in largest | list %}
    {% set column, most = dex.find_column(relation, name), largest[meaning.unit] %}
    {% if column and column.family in ['integer', 'decimal', 'float'] %}
      {% do claims.append({
        'code': 'unit_out_of_range',
        'severity': 'medium',
        'column': column.name,
        'rule': meaning.unit,
        'test': column.sql ~ ' not between 0 and ' ~ most,
        'words': 'are outside 0 to ' ~ most ~ ', though ' ~ column.name ~ ' is declared a ' ~ meaning.unit,
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(claims) }}
{% endmacro %}


{# {value, list}: a column and declared values in one type. Numbers compare as numbers, and all else as text. #}
{% macro comparable(survey, column, values) %}
  {% set are_numbers = not values | reject('number') | list and not values | select('boolean') | list %}
  {% if are_numbers and column.family in ['integer', 'decimal', 'float'] %}
    {{ return({'value': column.sql, 'list': values | join(', ')}) }}
  {% endif %}
  {% set literals = [] %}
  {% for value in values %}
    {% do literals.append(dex.text_literal(value | string | lower if value is boolean else value | string)) %}
  {% endfor %}
  {{ return({'value': survey.dialect.text % column.sql, 'list': literals | join(', ')}) }}
{% endmacro %}


{% macro meaning_findings(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() %}
    {% for claim in relation.claims or [] if claim.against %}
      {% set detail = dex.counted(claim.against) ~ ' of ' ~ dex.counted(claim.rows, 'row') ~ ' ' ~ claim.words ~ '.' %}
      {% set data = {'row_count': claim.rows, 'contradicting_rows': claim.against, 'rule': claim.rule} %}
      {% do found.append(dex.finding(
        claim.code, claim.severity, identifier, detail, data, column=claim.column, variant=claim.rule,
      )) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
