{# The SQL fragments that differ between warehouses, as `%` templates. Dispatched once per command. #}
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
    row={'open': 'array_to_string(array[', 'value': 'cast(%s as text)', 'separator': ', ', 'close': "], '|', '')"},
  )) }}
{% endmacro %}


{% macro quote_name(dialect, name) %}
  {{ return(dialect.quote ~ name.replace(dialect.quote, dialect.quote * 2) ~ dialect.quote) }}
{% endmacro %}


{% macro text_literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}
