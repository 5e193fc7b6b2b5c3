{# What ends a subquery whose costly expressions must be worked out once for each row. #}
{% macro evaluate_once() %}
  {{ return(adapter.dispatch('dex_evaluate_once', 'dex')()) }}
{% endmacro %}


{% macro default__dex_evaluate_once() %}
  {{ return('') }}
{% endmacro %}
