select
    cast(visited_at as date) as visit_date,
    channel,
    count(*) as visits
from {{ source('shop', 'visits') }}
group by 1, 2
