with spend as (
    select customer_id, count(*) as order_count, sum(amount) as lifetime_value
    from {{ ref('orders') }}
    group by 1
)

select
    customers.customer_id,
    customers.country,
    coalesce(spend.order_count, 0) as order_count,
    coalesce(spend.lifetime_value, 0) as lifetime_value
from {{ ref('stg_customers') }} as customers
left join spend on spend.customer_id = customers.customer_id
