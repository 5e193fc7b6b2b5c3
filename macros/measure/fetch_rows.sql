{# The one macro that sends SQL to the warehouse. Returns the rows. #}
{% macro fetch_rows(sql) %}
  {{ return(adapter.execute(sql, fetch=true)[1].rows) }}
{% endmacro %}
