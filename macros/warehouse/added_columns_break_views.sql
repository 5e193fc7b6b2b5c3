{# Whether a `select *` view stops working once its table gains a column. #}
{% macro added_columns_break_views() %}
  {{ return(adapter.dispatch('dex_added_columns_break_views', 'dex')()) }}
{% endmacro %}


{% macro default__dex_added_columns_break_views() %}
  {{ return(true) }}
{% endmacro %}
