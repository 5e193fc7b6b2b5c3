{% macro load_raw_data() %}
  {% call statement(auto_begin=true) %}
    create schema raw;
    create table raw.stock as
    select 'store ' || n % 5 as store, 'item ' || n % 7 as item, n as units from generate_series(1, 35) as t (n);
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
