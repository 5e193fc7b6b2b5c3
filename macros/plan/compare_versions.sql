{# Two versions of a model, each with a `select` and `columns`: how each measure's total moves and, matched
   on the first grain that holds in the old one, how many rows change in each column. #}
{% macro compare_versions(survey, old, new, keys) %}
  {% set grain = dex.matching_grain(survey, old, new, keys) %}
  {% set result = {'grain': grain, 'matched_rows': none, 'rows_added': none, 'rows_removed': none, 'changes': [], 'reason': none if grain else 'No grain holds in the old rows, so they cannot be matched.'} %}
  {% set totals, differences = {'before': [], 'after': []}, [] %}
  {% for name, column in new.columns.items() if name in old.columns and name not in (grain or []) %}
    {% set was = old.columns[name] %}
    {% set change = {'name': name, 'retyped': was.family != column.family, 'changed_rows': none, 'total_before': none, 'total_after': none} %}
    {% do result.changes.append(change) %}
    {% set numbers = not [was.family, column.family] | reject('in', ['integer', 'decimal', 'float']) | list %}
    {% set is_private = (column.pii or was.pii) and not column.cleared %}
    {% if numbers and not dex.is_identifier(column) and not is_private and not survey.values_free %}
      {% set value = survey.dialect.float % column.sql %}
      {% for side, fields in totals.items() %}
        {% do fields.append([change, 'total_' ~ side, 'float', 'sum(case when abs(' ~ value ~ ') < 1e290 then ' ~ value ~ ' end)']) %}
      {% endfor %}
    {% endif %}
    {% set o, n = 'o.' ~ column.sql, 'n.' ~ column.sql %}
    {# A float's last digits depend on the order in which rows were added up. #}
    {% set differs = '(' ~ o ~ ' is distinct from ' ~ n ~ ') and not coalesce(abs(' ~ o ~ ' - ' ~ n ~ ') <= 1e-9 * abs(' ~ o ~ '), false)' if numbers and 'float' in [was.family, column.family]
      else o ~ ' is distinct from ' ~ n if numbers else survey.dialect.text % o ~ ' is distinct from ' ~ survey.dialect.text % n %}
    {% do differences.append([change, 'changed_rows', 'count', 'count(case when o.dex_row = n.dex_row and ' ~ differs ~ ' then 1 end)']) %}
  {% endfor %}

  {% set probes = [] %}
  {% for fields, version in [[totals.before, old], [totals.after, new]] if fields %}
    {% do probes.append(dex.probe(survey, [], fields, '(\n' ~ version.select ~ '\n) as t')) %}
  {% endfor %}
  {% if grain %}
    {% set on = [] %}
    {% for name in grain %}
      {% do on.append(survey.dialect.text % ('o.' ~ old.columns[name].sql) ~ ' = ' ~ survey.dialect.text % ('n.' ~ new.columns[name].sql)) %}
    {% endfor %}
    {% do probes.append(dex.probe(survey, [], [
      [result, 'matched_rows', 'count', 'count(o.dex_row + n.dex_row)'],
      [result, 'rows_added', 'count', 'count(*) - count(o.dex_row)'],
      [result, 'rows_removed', 'count', 'count(*) - count(n.dex_row)'],
    ] + differences, '(select t.*, 1 as dex_row from (\n' ~ old.select ~ '\n) as t) as o full join (select t.*, 1 as dex_row from (\n' ~ new.select ~ '\n) as t) as n on ' ~ on | join(' and '))) %}
  {% endif %}
  {% do dex.run_batch(probes) if probes %}
  {{ return(result) }}
{% endmacro %}


{% macro matching_grain(survey, old, new, keys) %}
  {% set own = [] %}
  {% for name, column in old.columns.items() if dex.key_rank(old, column) == 1 %}
    {% do own.append([name]) %}
  {% endfor %}
  {% set relation, probes = dict(old, sql='(\n' ~ old.select ~ '\n) as dex_old', grains=[]), [] %}
  {% for names in dex.declared_grains(survey, new) | map(attribute='columns') | list + keys + own
    if names and probes | length < 3 and names not in relation.grains | map(attribute='columns') and not (names | reject('in', old.columns) | list or names | reject('in', new.columns) | list) %}
    {% do probes.append(dex.grain_probe(survey, relation, names)) %}
  {% endfor %}
  {% do dex.run_batch(probes) if probes %}
  {{ return(relation.grains | selectattr('duplicates', 'eq', 0) | selectattr('null_rows', 'eq', 0) | map(attribute='columns') | first or none) }}
{% endmacro %}
