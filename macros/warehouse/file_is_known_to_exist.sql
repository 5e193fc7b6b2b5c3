{# Jinja cannot ask whether a file exists, but a database in dbt's own process can. #}
{% macro file_is_known_to_exist(path) %}
  {{ return(adapter.dispatch('dex_file_is_known_to_exist', 'dex')(path)) }}
{% endmacro %}


{% macro default__dex_file_is_known_to_exist(path) %}
  {{ return(false) }}
{% endmacro %}


{% macro duckdb__dex_file_is_known_to_exist(path) %}
  {% set pattern = dex.text_literal(modules.re.sub('[*?\\[]', '[\\g<0>]', path)) %}
  {{ return(dex.fetch_rows("select current_setting('enable_external_access')")[0][0] and dex.fetch_rows('select count(*) from glob(' ~ pattern ~ ')')[0][0] > 0) }}
{% endmacro %}
