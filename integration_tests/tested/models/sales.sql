select
    sales.sale_id,
    shops.shop_id,
    sales.status,
    {{ euros('sales.cents') }} as amount,
    case when sales.cents >= 205 then 'large' else 'small' end as size
from {{ ref('live_sales') }} as sales
left join {{ source('raw', 'shops') }} as shops on shops.shop_id = sales.shop_id
