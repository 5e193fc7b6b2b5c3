{# Rows of database, schema, name, estimated rows and, for a view, its SQL: for the survey's relations at least. #}
{% macro default__dex_relation_rows(survey) %}
  {{ return([]) }}
{% endmacro %}
