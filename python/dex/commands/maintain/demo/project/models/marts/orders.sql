with paid as (
    select order_id, sum(amount) as amount_paid
    from {{ ref('stg_payments') }}
    group by 1
)

select
    orders.order_id,
    orders.customer_id,
    orders.status,
    orders.ordered_at,
    products.category,
    orders.quantity * products.price as amount,
    coalesce(paid.amount_paid, 0) as amount_paid
from {{ ref('stg_orders') }} as orders
left join {{ ref('stg_products') }} as products on products.product_id = orders.product_id
left join paid on paid.order_id = orders.order_id
