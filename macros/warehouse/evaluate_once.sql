{# What ends a subquery whose costly expressions must be worked out once for each row. #}
{% macro evaluate_once() %}
  {{ return(adapter.dispatch('dex_evaluate_once', 'dex')()) }}
{% endmacro %}


{% macro default__dex_evaluate_once() %}
  {{ return('') }}
{% endmacro %}


{# PostgreSQL copies a subquery's expression into every aggregate that reads it, unless the subquery has an offset. #}
{% macro postgres__dex_evaluate_once() %}
  {{ return(' offset 0') }}
{% endmacro %}


{# It would otherwise inherit PostgreSQL's. #}
{% macro redshift__dex_evaluate_once() %}
  {{ return('') }}
{% endmacro %}
