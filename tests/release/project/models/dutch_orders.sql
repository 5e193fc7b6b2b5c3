with dutch as (
    select customer_id from {{ ref('customers') }} where country = 'NL'
)

select orders.order_id
from {{ ref('orders') }} as orders
inner join dutch on dutch.customer_id = orders.customer_id
