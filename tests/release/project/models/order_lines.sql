select orders.order_id, orders.amount
from {{ ref('orders') }} as orders
inner join {{ source('shop', 'items') }} as items on items.order_id = orders.order_id
