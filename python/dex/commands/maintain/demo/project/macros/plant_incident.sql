{# The tutorial's incident: the next days' payments arrive, and from the second day on, transfers have no amount. #}
{% macro plant_incident() %}
  {% call statement(auto_begin=true) %}
    insert into raw.payments
    select
      id,
      order_id,
      method,
      case when method = 'transfer' and paid_at >= current_date - 2 then null else amount_cents end,
      paid_at
    from (
      select
        orders.id + 50000 as id,
        orders.id as order_id,
        (array['card', 'card', 'transfer', 'voucher'])[{{ pick('orders.id', 7, 4) }}] as method,
        orders.quantity * products.price_cents as amount_cents,
        orders.ordered_at as paid_at
      from raw.orders as orders
      inner join raw.products as products on products.sku = orders.sku
      where orders.ordered_at < current_date and orders.id not in (select order_id from raw.payments)
    ) as unpaid;
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
