{# A SELECT that gives rows when `actual`, a unit test's SQL, does not give what the test expects.
   As in dbt, the expected values take the types of the SQL under test, and are compared as printed. #}
{% macro unit_test_sql(job, unit, actual, columns) %}
  {% if not (unit.rows or unit.expected_sql) %}
    {{ return(actual) }}
  {% endif %}
  {% set types, quoted = {}, {} %}
  {% for column in columns.values() %}
    {% do types.update({column.name | lower: dbt.type_string() if column.type == 'ENUM' else column.type}) %}
    {% do quoted.update({column.name | lower: column.sql}) %}
  {% endfor %}
  {% set expected_names = unit.rows | map('list') | sum(start=[]) | map('lower') %}
  {% if expected_names | reject('in', types) | list %}
    {{ return('select 1 as unknown_column') }}
  {% endif %}

  {# Most mutants keep the model's types, so the expected rows are rendered once for each set of types. #}
  {% set by_types = unit.setdefault('by_types', {}) %}
  {% set signature = types | string %}
  {% if signature not in by_types %}
    {% do by_types.update({signature: unit.expected_sql or dbt.get_expected_sql(unit.rows, types, quoted)}) %}
  {% endif %}
  {% set keys, printed = [], [] %}
  {% for name in (unit.rows[0] if unit.rows else types) | map('lower') %}
    {% do keys.append(quoted[name]) %}
    {% do printed.append(job.survey.dialect.text % quoted[name]) %}
  {% endfor %}
  {% set select = 'select ' ~ keys | join(', ') %}
  {% set given = select ~ ', 1 as dex_side from (\n' ~ actual ~ '\n) as dex_actual' %}
  {% set expected = select ~ ', -1 from (\n' ~ by_types[signature] ~ '\n) as dex_expected' %}
  {% set unbalanced = 'group by ' ~ printed | join(', ') ~ ' having sum(dex_side) <> 0' %}
  {{ return('select 1 as differs from (' ~ given ~ ' union all ' ~ expected ~ ') as dex_sides ' ~ unbalanced) }}
{% endmacro %}
