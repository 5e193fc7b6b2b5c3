{# A bad week for the loading tool. `dbt run` stays green through all of it. #}
{% macro plant_bad_loads() %}
  {% call statement(auto_begin=true) %}
    -- The payment provider's newest rows are in euros, in a column meant for cents.
    insert into raw.payments
    select
      orders.id + 50000,
      orders.id,
      (array['card', 'card', 'transfer', 'voucher'])[{{ pick('orders.id', 7, 4) }}],
      orders.quantity * products.price_cents / 100,
      orders.ordered_at
    from raw.orders as orders
    inner join raw.products as products on products.sku = orders.sku
    where orders.id > 5880;

    -- A retry loads three products twice.
    insert into raw.products select * from raw.products where sku in ('PL-101', 'PL-102', 'PL-103');

    -- A backfill wipes a week of visits.
    delete from raw.visits where id between 5001 and 5700;
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}


{# The CRM renames a column that a view reads. #}
{% macro plant_renamed_column() %}
  {% call statement(auto_begin=true) %}
    alter table raw.customers rename column country to country_code;
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
