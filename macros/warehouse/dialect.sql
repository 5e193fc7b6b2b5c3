{# The SQL fragments that differ between warehouses, as `%` templates. Dispatched once per command. A warehouse may
   add `counts`, `hash` and `days` where dbt's own listagg, hash and datediff do not serve. `unbounded` has the type
   families that can hold NaN or infinity. #}
{% macro dialect() %}
  {{ return(adapter.dispatch('dex_dialect', 'dex')()) }}
{% endmacro %}


{% macro default__dex_dialect() %}
  {{ return({
    'metered': true,
    'quote': adapter.quote('')[0],
    'text': 'cast(%s as ' ~ dbt.type_string() ~ ')',
    'float': 'cast(%s as double precision)',
    'timestamp': 'cast(%s as timestamp)',
    'utc': 'cast(%s as timestamp)',
    'distinct_estimate': 'count(distinct %s)',
    'matches': none,
    'row': {'open': '', 'value': "coalesce(cast(%s as " ~ dbt.type_string() ~ "), '')", 'separator': " || '|' || ", 'close': ''},
    'view_columns': none,
    'cast': 'cast(%s as %s)',
    'single': 'cast(%s as real)',
    'differs': '%(a)s is distinct from %(b)s',
    'nullable': '%s',
    'unbounded': ['float'],
    'batch': 64,
    'long_text': dbt.type_string(),
    'prune': 'delete from %s where %s',
  }) }}
{% endmacro %}


{# DuckDB binds a view when it is read, so its catalog may hold columns that the view no longer has. #}
{% macro duckdb__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    metered=false,
    utc="timezone('UTC', %s)",
    distinct_estimate='approx_count_distinct(%s)',
    matches="regexp_matches(%s, '%s')",
    row={'open': 'concat(', 'value': '%s', 'separator': ", '|', ", 'close': ')'},
    view_columns="(select to_json(list([column_name, column_type])) from (describe select * from %s))",
  )) }}
{% endmacro %}


{# An array, because a PostgreSQL function takes at most 100 arguments. #}
{% macro postgres__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    utc="timezone('UTC', %s)",
    matches="%s ~ '%s'",
    commit='commit',
    unbounded=['float', 'decimal'],
    row={'open': 'array_to_string(array[', 'value': 'cast(%s as text)', 'separator': ', ', 'close': "], '|', '')"},
  )) }}
{% endmacro %}


{% macro as_text(dialect, column) %}
  {{ return(dialect.get(('nested' if column.family == 'json' else column.family) ~ '_text', dialect.text) % column.sql) }}
{% endmacro %}


{% macro quote_name(dialect, name) %}
  {% set escaped = name.replace('\\', '\\\\').replace(dialect.quote, '\\' ~ dialect.quote) if dialect.escapes_names else name.replace(dialect.quote, dialect.quote * 2) %}
  {{ return(dialect.quote ~ escaped ~ dialect.quote) }}
{% endmacro %}


{# Where a backslash escapes, it is the only way that all of those warehouses share to write a quote. #}
{% macro text_literal(text) %}
  {% if adapter.type() in ['bigquery', 'clickhouse', 'databricks', 'redshift', 'snowflake', 'spark'] %}
    {{ return("'" ~ text.replace('\\', '\\\\').replace("'", "\\'").replace('\n', '\\n') ~ "'") }}
  {% endif %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}


{# What dex leaves out on a warehouse that it has no fragments for, as {what: why}. #}
{% macro unchecked_here(dialect) %}
  {% set why = 'dex has only portable SQL for ' ~ adapter.type() ~ '.' %}
  {{ return({} if dialect.matches else dict.fromkeys(['personal data by its shape', 'types disguised as text', 'row estimates', 'server-side caps'], why)) }}
{% endmacro %}
