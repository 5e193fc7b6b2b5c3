select order_id from {{ ref('aliased') }}
