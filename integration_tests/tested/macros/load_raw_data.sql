{% macro load_raw_data() %}
  {% call statement('load') %}
    create schema raw;
    create table raw.shops as select n as shop_id, 'shop ' || n as label from generate_series(1, 4) as t (n);
    create table raw.sales as
    select n as sale_id, case when n % 10 > 0 then 1 + n % 3 end as shop_id, n * 10 as cents,
      case when n % 7 = 0 then 'void' when n % 2 = 0 then 'paid' else 'open' end as status
    from generate_series(1, 40) as t (n)
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
