{# Whether a `select *` view stops working once its table gains a column. #}
{% macro added_columns_break_views() %}
  {{ return(adapter.dispatch('dex_added_columns_break_views', 'dex')()) }}
{% endmacro %}


{% macro default__dex_added_columns_break_views() %}
  {{ return(true) }}
{% endmacro %}


{% macro postgres__dex_added_columns_break_views() %}
  {{ return(false) }}
{% endmacro %}


{# Before 1.5, DuckDB refuses such a view with "Contents of view were altered". #}
{% macro duckdb__dex_added_columns_break_views() %}
  {% set version = dex.fetch_rows('select version()')[0][0] %}
  {{ return(modules.re.findall('\\d+', version)[:2] | map('int') | list < [1, 5]) }}
{% endmacro %}
