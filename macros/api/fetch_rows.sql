{# The one macro that sends SQL to the warehouse. Returns the rows, if they are wanted. #}
{% macro fetch_rows(sql, wanted=true) %}
  {{ return(adapter.execute(sql, fetch=wanted)[1].rows) }}
{% endmacro %}
