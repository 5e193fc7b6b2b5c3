select size, cast(count(*) as integer) as sales, cast(sum(amount) as decimal(12, 2)) as amount
from {{ ref('sales') }}
where status = 'paid'
group by 1
