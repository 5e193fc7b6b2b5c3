select
    id as order_id,
    customer_id,
    sku as product_id,
    quantity,
    status,
    ordered_at
from {{ source('shop', 'orders') }}
