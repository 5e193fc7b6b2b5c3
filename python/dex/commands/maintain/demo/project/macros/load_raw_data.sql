{# Stands in for a loading tool: fills the raw schema with 120 days of trade, up to today.
   Values come from row numbers, so every run gives the same shop. #}
{% macro load_raw_data() %}
  {% call statement(auto_begin=true) %}
    create schema if not exists raw;

    create table raw.customers as
    select
      cast(n as integer) as id,
      'customer' || n || '@example.com' as email,
      (array['DE', 'FR', 'NL', 'ES'])[{{ pick('n', 1, 4) }}] as country
    from generate_series(1, 400) as t (n);

    create table raw.products as
    select
      'PL-' || (100 + n) as sku,
      (array['fern', 'cactus', 'herb', 'pot'])[1 + n % 4] as category,
      cast(400 + 50 * {{ pick('n', 2, 60) }} as integer) as price_cents
    from generate_series(1, 24) as t (n);

    create table raw.orders as
    select
      cast(n as integer) as id,
      {{ pick('n', 3, 400) }} as customer_id,
      'PL-' || (100 + {{ pick('n', 4, 24) }}) as sku,
      {{ pick('n', 5, 3) }} as quantity,
      (array['delivered', 'delivered', 'delivered', 'shipped', 'returned'])[{{ pick('n', 6, 5) }}] as status,
      cast(current_date as timestamp) - (6000 - n) * interval '1728 seconds' as ordered_at
    from generate_series(1, 6000) as t (n);

    create table raw.payments as
    select
      orders.id + 50000 as id,
      orders.id as order_id,
      (array['card', 'card', 'transfer', 'voucher'])[{{ pick('orders.id', 7, 4) }}] as method,
      orders.quantity * products.price_cents as amount_cents,
      orders.ordered_at as paid_at
    from raw.orders as orders
    inner join raw.products as products on products.sku = orders.sku
    where orders.id <= 5880;

    create table raw.visits as
    select
      cast(n as integer) as id,
      (array['search', 'direct', 'newsletter'])[{{ pick('n', 8, 3) }}] as channel,
      cast(current_date as timestamp) - (12000 - n) * interval '864 seconds' as visited_at
    from generate_series(1, 12000) as t (n);
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}


{# A number from 1 to `size` that looks random, and is fixed by `row` and `seed`. #}
{% macro pick(row, seed, size) -%}
  cast(1 + (cast({{ row }} + 31 * {{ seed }} as bigint) * ({{ row }} + 7919) * {{ 104729 + 2 * seed }} % 1000003) % {{ size }} as integer)
{%- endmacro %}
