{# Jinja cannot ask whether a file exists, but a database in dbt's own process can. #}
{% macro file_is_known_to_exist(path) %}
  {{ return(adapter.dispatch('dex_file_is_known_to_exist', 'dex')(path)) }}
{% endmacro %}


{% macro default__dex_file_is_known_to_exist(path) %}
  {{ return(false) }}
{% endmacro %}
