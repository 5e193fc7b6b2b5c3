{# The SQL for how many whole times the number `divisor` goes into `dividend`. It divides floats, since Trino rounds a
   quotient of decimals to their scale. The result is an integer, since BigQuery partitions by no float. #}
{% macro whole_quotient_sql(dialect, dividend, divisor) %}
  {% set quotient = 'floor(' ~ dialect.float % dividend ~ ' / ' ~ divisor | int ~ ')' %}
  {{ return(dialect.cast % (quotient, dbt.type_int())) }}
{% endmacro %}
