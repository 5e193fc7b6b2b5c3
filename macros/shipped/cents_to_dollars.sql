{# An amount in cents as an exact decimal with two places. It multiplies, since division gives a
   float on some warehouses and drops the cents on others. #}
{% macro cents_to_dollars(column_name) -%}
  {%- if adapter.type() == 'bigquery' -%}
    round(cast(({{ column_name }}) as numeric) / 100, 2)
  {%- elif adapter.type() == 'clickhouse' -%}
    toDecimal128(round(toDecimal128(({{ column_name }}), 4) / 100, 2), 2)
  {%- else -%}
    cast(cast(({{ column_name }}) as decimal(28, 4)) * 0.01 as decimal(28, 2))
  {%- endif -%}
{%- endmacro %}
