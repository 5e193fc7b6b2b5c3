{# The first grain that is unique and never null in the old rows: a declared one, one of `keys`, or an own key. #}
{% macro matching_grain(survey, old, new, keys) %}
  {% set most_tried = 3 %}
  {% set candidates = dex.declared_grains(survey, new) | map(attribute='columns') | list + keys %}
  {% for name, column in old.columns.items() if dex.key_rank(old, column) == 1 %}
    {% do candidates.append([name]) %}
  {% endfor %}

  {% set relation = dict(old, sql='(\n' ~ old.select ~ '\n) as dex_old', grains=[]) %}
  {% set probes = [] %}
  {% for names in candidates if names %}
    {% set in_both = names | select('in', old.columns) | select('in', new.columns) | list %}
    {% set is_tried = names in relation.grains | map(attribute='columns') %}
    {% if in_both | length == names | length and not is_tried and probes | length < most_tried %}
      {% do probes.append(dex.grain_probe(survey, relation, names)) %}
    {% endif %}
  {% endfor %}
  {% do dex.run_batch(probes) if probes %}
  {% set holding = relation.grains | selectattr('duplicates', 'eq', 0) | selectattr('null_rows', 'eq', 0) %}
  {{ return(holding | map(attribute='columns') | first or none) }}
{% endmacro %}


{% macro are_numbers(one, other) %}
  {% set families = ['integer', 'decimal', 'float'] %}
  {{ return(one.family in families and other.family in families) }}
{% endmacro %}


{# Probes that fill each measure's totals in `changes`. Values near the largest float would overflow a sum. #}
{% macro total_probes(survey, old, new, changes) %}
  {% set before, after = [], [] %}
  {% for change in changes if not survey.values_free %}
    {% set was, column = old.columns[change.name], new.columns[change.name] %}
    {% set is_private = (column.pii or was.pii) and not column.cleared %}
    {% if dex.are_numbers(was, column) and not dex.is_identifier(column) and not is_private %}
      {% set value = survey.dialect.float % column.sql %}
      {% set total = 'sum(case when abs(' ~ value ~ ') < 1e290 then ' ~ value ~ ' end)' %}
      {% do before.append([change, 'total_before', 'float', total]) %}
      {% do after.append([change, 'total_after', 'float', total]) %}
    {% endif %}
  {% endfor %}

  {% set probes = [] %}
  {% for fields, version in [[before, old], [after, new]] if fields %}
    {% do probes.append(dex.probe(survey, [], fields, '(\n' ~ version.select ~ '\n) as t')) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# A probe that joins the versions, as `o` and `n`, on `result.grain`, and fills the counts of `result`. #}
{% macro matched_rows_probe(survey, old, new, result) %}
  {% set fields = [
    [result, 'matched_rows', 'count', 'count(o.dex_row + n.dex_row)'],
    [result, 'rows_added', 'count', 'count(*) - count(o.dex_row)'],
    [result, 'rows_removed', 'count', 'count(*) - count(n.dex_row)'],
  ] %}
  {% for change in result.changes %}
    {% set differs = dex.value_differs_sql(survey.dialect, old.columns[change.name], new.columns[change.name]) %}
    {% set changed = 'count(case when o.dex_row = n.dex_row and ' ~ differs ~ ' then 1 end)' %}
    {% do fields.append([change, 'changed_rows', 'count', changed]) %}
  {% endfor %}

  {% set conditions = [] %}
  {% for name in result.grain %}
    {% set old_key = survey.dialect.text % ('o.' ~ old.columns[name].sql) %}
    {% set new_key = survey.dialect.text % ('n.' ~ new.columns[name].sql) %}
    {% do conditions.append(old_key ~ ' = ' ~ new_key) %}
  {% endfor %}
  {% set old_rows = '(select t.*, 1 as dex_row from (\n' ~ old.select ~ '\n) as t) as o' %}
  {% set new_rows = '(select t.*, 1 as dex_row from (\n' ~ new.select ~ '\n) as t) as n' %}
  {{ return(dex.probe(survey, [], fields, old_rows ~ ' full join ' ~ new_rows ~ ' on ' ~ conditions | join(' and '))) }}
{% endmacro %}


{# The condition that a column's value in `n` is not what it is in `o`. #}
{% macro value_differs_sql(dialect, was, column) %}
  {% set old, new = 'o.' ~ column.sql, 'n.' ~ column.sql %}
  {% if not dex.are_numbers(was, column) %}
    {{ return(dialect.text % old ~ ' is distinct from ' ~ dialect.text % new) }}
  {% endif %}
  {% set differs = old ~ ' is distinct from ' ~ new %}
  {% if 'float' not in [was.family, column.family] %}
    {{ return(differs) }}
  {% endif %}
  {# A float's last digits depend on the order in which rows were added up. #}
  {% set is_close = 'abs(' ~ old ~ ' - ' ~ new ~ ') <= 1e-9 * abs(' ~ old ~ ')' %}
  {{ return('(' ~ differs ~ ') and not coalesce(' ~ is_close ~ ', false)') }}
{% endmacro %}
