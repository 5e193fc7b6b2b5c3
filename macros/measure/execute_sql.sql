{% macro execute_sql(sql) %}
  {% do dex.fetch_rows(sql, wanted=false) %}
{% endmacro %}
