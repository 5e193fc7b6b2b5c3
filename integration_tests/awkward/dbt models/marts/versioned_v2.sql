select order_id, "from" from {{ ref('aliased') }}
