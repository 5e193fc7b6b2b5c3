select
    sku as product_id,
    category,
    {{ euros('price_cents') }} as price
from {{ source('shop', 'products') }}
