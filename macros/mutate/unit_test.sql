{# A SELECT that gives rows when `actual`, a unit test's SQL, does not give what the test expects.
   As in dbt, the expected values take the types of the SQL under test, and are compared as printed. #}
{% macro unit_test_sql(job, unit, actual, columns) %}
  {% set types, quoted = {}, {} %}
  {% for column in columns.values() %}
    {% do types.update({column.name | lower: dbt.type_string() if column.type == 'ENUM' else column.type}) %}
    {% do quoted.update({column.name | lower: column.sql}) %}
  {% endfor %}
  {% set names = (unit.rows[0] if unit.rows else types) | map('lower') | list %}
  {% if not (unit.rows or unit.expected_sql) %}
    {{ return(actual) }}
  {% elif unit.rows | map('list') | sum(start=[]) | map('lower') | reject('in', types) | list %}
    {{ return('select 1 as unknown_column') }}
  {% endif %}

  {% set by_types = unit.setdefault('by_types', {}) %}
  {% set expected = unit.expected_sql or by_types.get(types | string) or by_types.setdefault(types | string, dbt.get_expected_sql(unit.rows, types, quoted)) %}
  {% set keys, printed = [], [] %}
  {% for name in names %}
    {% do keys.append(quoted[name]) %}
    {% do printed.append(job.survey.dialect.text % quoted[name]) %}
  {% endfor %}
  {% set sides = 'select ' ~ keys | join(', ') ~ ', 1 as dex_side from (\n' ~ actual ~ '\n) as dex_actual union all select '
    ~ keys | join(', ') ~ ', -1 from (\n' ~ expected ~ '\n) as dex_expected' %}
  {{ return('select 1 as differs from (' ~ sides ~ ') as dex_sides group by ' ~ printed | join(', ') ~ ' having sum(dex_side) <> 0') }}
{% endmacro %}
