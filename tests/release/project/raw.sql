-- The dates are long past, so that no feed was fresh at a baseline and none turns stale later.
create schema raw;

create table raw.customers as
select
    n as id,
    'person' || n || '@example.com' as email,
    'other' || n || '@example.com' as remark,
    'Surname' || n % 5 as last_name,
    case n % 3 when 0 then 'NL' when 1 then 'DE' else 'FR' end as country,
    n % 4 as tier
from generate_series(1, 60) as t (n);

create table raw.orders as
select
    n as id,
    n % 60 + 1 as customer_id,
    case n % 4 when 0 then 'placed' when 1 then 'shipped' when 2 then 'returned' else 'cancelled' end as status,
    1000 + n * 37 % 900 as cents,
    cast(n % 5 / 10.0 as decimal(4, 2)) as discount,
    date '2020-01-01' + cast(n % 30 as integer) as ordered_at
from generate_series(1, 600) as t (n);

create table raw.items as
select n as id, n % 600 + 1 as order_id
from generate_series(1, 1200) as t (n);

create table raw.visits as
select
    n as id,
    date '2020-01-01' as created_at,
    date '2020-01-01' + cast(n % 30 as integer) as seen_at
from generate_series(1, 600) as t (n);

create table raw.stock as
select n as id
from generate_series(1, 200) as t (n);

create table raw.scratch as
select n as id
from generate_series(1, 50) as t (n);
