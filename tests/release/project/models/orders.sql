select id as order_id, customer_id, status, {{ euros('cents') }} as amount, discount, ordered_at
from {{ source('shop', 'orders') }}
where status <> 'cancelled'
