{# An amount in cents as an exact decimal with two places. It multiplies, since division gives a
   float on some warehouses and drops the cents on others. #}
{% macro cents_to_dollars(column_name) -%}
  cast(cast(({{ column_name }}) as decimal(28, 4)) * 0.01 as decimal(28, 2))
{%- endmacro %}
