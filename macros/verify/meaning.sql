{# Probes for the rows that contradict a model's declared population, and its declared units. #}
{% macro list_meaning_checks(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if relation.identifier in survey.owners %}
    {% set node, claims = survey.owners[relation.identifier], [] %}
    {% for filter in (node.meta.population or {}).filters or [] if dex.resolve_columns(survey, relation, [filter.column], 'a population filter') %}
      {% set column = dex.find_column(relation, filter.column) %}
      {% for key, test in [['includes', '%(value)s is null or %(value)s not in (%(list)s)'], ['excludes', '%(value)s in (%(list)s)']] if filter[key] %}
        {% do claims.append({'code': 'population_contradicted', 'column': column.name, 'rule': key, 'test': test % dex.comparable(survey, column, filter[key])}) %}
      {% endfor %}
    {% endfor %}
    {% for name, meaning in dex.column_meanings(node).items() if meaning.unit in ['fraction', 'percent'] %}
      {% set column, most = dex.find_column(relation, name), 1 if meaning.unit == 'fraction' else 100 %}
      {% if column and column.family in ['integer', 'decimal', 'float'] %}
        {% do claims.append({'code': 'unit_out_of_range', 'column': column.name, 'rule': meaning.unit, 'most': most, 'test': column.sql ~ ' not between 0 and ' ~ most}) %}
      {% endif %}
    {% endfor %}
    {% set fields = [] %}
    {% for claim in claims %}
      {% do fields.extend([[claim, 'rows', 'count', 'count(*)'], [claim, 'against', 'count', 'count(case when ' ~ claim.test ~ ' then 1 end)']]) %}
    {% endfor %}
    {% do relation.update({'claims': claims}) %}
    {% do probes.append(dex.probe(survey, [relation], fields, relation.sql)) if fields %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# {value, list}: a column and declared values in one type. Numbers compare as numbers, and all else as text. #}
{% macro comparable(survey, column, values) %}
  {% set numeric = column.family in ['integer', 'decimal', 'float'] and not values | reject('number') | list and not values | select('boolean') | list %}
  {% set literals = [] %}
  {% for value in values %}
    {% do literals.append(value if numeric else dex.text_literal(value | string | lower if value is boolean else value | string)) %}
  {% endfor %}
  {{ return({'value': column.sql if numeric else survey.dialect.text % column.sql, 'list': literals | join(', ')}) }}
{% endmacro %}


{% macro meaning_findings(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() %}
    {% for claim in relation.claims or [] if claim.against %}
      {% set what = 'are outside 0 to ' ~ claim.most ~ ', though ' ~ claim.column ~ ' is declared a ' ~ claim.rule if claim.most
        else 'have a ' ~ claim.column ~ ' that the declared population ' ~ ('excludes' if claim.rule == 'excludes' else 'does not include') %}
      {% do found.append(dex.finding(
        claim.code, 'medium' if claim.most else 'high', identifier, dex.counted(claim.against) ~ ' of ' ~ dex.counted(claim.rows, 'row') ~ ' ' ~ what ~ '.',
        {'row_count': claim.rows, 'contradicting_rows': claim.against, 'rule': claim.rule}, column=claim.column, variant=claim.rule,
      )) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
