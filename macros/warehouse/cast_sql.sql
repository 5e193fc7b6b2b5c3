{# The SQL for a value as a column would store it. `type` is spelt as the catalog spells it. #}
{% macro cast_sql(dialect, value, type) %}
  {{ return(adapter.dispatch('dex_cast_sql', 'dex')(dialect, value, type)) }}
{% endmacro %}


{% macro default__dex_cast_sql(dialect, value, type) %}
  {{ return(dialect.cast % (value, type)) }}
{% endmacro %}
