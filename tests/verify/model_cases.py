"""Faulty models and their sound twins, with the findings that each must give.

orders has 100 rows: ten with no customer, and ten whose customer does not exist. Each has two items.
"""

RAW = """
create schema raw;
create table raw.customers as select n as id, 'c' || n as code, n % 2 = 0 as active
from generate_series(1, 20) as g (n);
create table raw.orders as
select n as id, case when n > 90 then null when n > 80 then 99 else 1 + n % 20 end as customer_id, n * 10 as total
from generate_series(1, 100) as g (n);
create table raw.items as select n as id, 1 + n % 100 as order_id, n % 7 as amount, n <= 100 as is_first
from generate_series(1, 200) as g (n);
create table raw.refunds as select n as id, n as order_id, 5 as amount from generate_series(1, 10) as g (n);
create table raw.baskets as select n as id, n * 10 as total, array[1, 2, 3] as tags, (array[1, 2])[1:n % 2] as notes
from generate_series(1, 100) as g (n);
create table raw.rates as select 1 as currency, n * 10 + 1 as since, n as rate from generate_series(3, 9) as g (n);
"""
TABLES = ["customers", "orders", "items", "refunds", "baskets", "rates"]

LOSS, FANOUT, INFLATED = "row_loss", "row_fanout", "aggregate_inflated"
TO_CUSTOMERS = "join {customers} c on c.id = o.customer_id"
TO_ITEMS = "join {items} i on i.order_id = o.id"
TO_TAGS = "unnest(b.tags) as u (tag)"


def declared(**meta):
    return "{{{{ config(meta=dict(dex=dict(" + ", ".join(f"{key}={value}" for key, value in meta.items()) + "))) }}}}"


# name: (SQL, [(code, rows before, rows after)])
CASES = {
    "lossy": (f"select o.id from {{orders}} o {TO_CUSTOMERS}", [(LOSS, 100, 80)]),
    "lossy_twin": (f"select o.id from {{orders}} o {TO_CUSTOMERS} where o.id <= 80", []),
    "lossy_behind_where": (f"select o.id from {{orders}} o {TO_CUSTOMERS} where o.total > 100", [(LOSS, 90, 70)]),
    "lossy_declared": (declared(allow_row_loss="['customers']") + f"select o.id from {{orders}} o {TO_CUSTOMERS}", []),
    "lossy_other_filtered": (
        "with c as (select * from {customers} where active), o as (select * from {orders} where id <= 80)"
        " select o.id from o join c on c.id = o.customer_id",
        [(LOSS, 80, 40)],
    ),
    "own_filter_on_other": (f"select o.id from {{orders}} o {TO_CUSTOMERS} where o.id <= 80 and c.active", []),
    "lossy_second_join": (
        f"select o.id from {{orders}} o {TO_ITEMS} and i.is_first join {{refunds}} r on r.order_id = o.id",
        [(LOSS, 100, 10)],
    ),
    "lossy_by_comma": ("select o.id from {orders} o, {customers} c where c.id = o.customer_id", [(LOSS, 100, 80)]),
    "lossy_then_grouped": (
        f"select c.code, count(*) as n from {{orders}} o {TO_CUSTOMERS} group by 1",
        [(LOSS, 100, 80)],
    ),
    "lossy_branch": (
        f"select id from {{refunds}} union all select o.id from {{orders}} o {TO_CUSTOMERS}",
        [(LOSS, 100, 80)],
    ),
    "semi": ("select id from {orders} o where exists (select 1 from {refunds} r where r.order_id = o.id)", []),
    "anti": ("select o.id, r.amount from {orders} o left join {refunds} r on r.order_id = o.id where r.id is null", []),
    "excepted": ("select id from {orders} except select order_id from {refunds}", []),
    "limited": ("select distinct customer_id from {orders} order by 1 limit 5", []),
    "fanout": (f"select o.id, i.amount from {{orders}} o left {TO_ITEMS}", [(FANOUT, 100, 200)]),
    "fanout_twin": (
        "with i as (select order_id, sum(amount) as amount from {items} group by 1)"
        " select o.id, i.amount from {orders} o left join i on i.order_id = o.id",
        [],
    ),
    "fanout_house_style": (
        "with o as (select id as order_id, total from {orders}), i as (select * from {items}),"
        " final as (select order_id, total, amount from o left join i using (order_id)) select * from final",
        [(FANOUT, 100, 200)],
    ),
    "fanout_by_right_join": (
        "select o.id from {items} i right join {orders} o on i.order_id = o.id",
        [(FANOUT, 100, 200)],
    ),
    "fanout_undone_by_where": (f"select o.id from {{orders}} o left {TO_ITEMS} where i.is_first", []),
    "fanout_undone_later": (
        f"with j as (select o.id, i.is_first from {{orders}} o left {TO_ITEMS}) select id from j where is_first",
        [],
    ),
    "fanout_deduplicated": (
        f"select id from (select o.id, row_number() over (partition by o.id) as n from {{orders}} o {TO_ITEMS}) t"
        " where n = 1",
        [],
    ),
    "fanout_declared": (declared(allow_fanout="true") + f"select o.id from {{orders}} o left {TO_ITEMS}", []),
    "crossed": ("select o.id from {orders} o cross join {refunds} r", []),
    "inflated": (
        f"select o.customer_id, sum(o.total) as revenue from {{orders}} o {TO_ITEMS} group by 1",
        [(INFLATED, 100, 200)],
    ),
    "inflated_twin": (
        "select o.customer_id, sum(i.amount) as a, max(o.total) as b, count(distinct o.id) as c, count(*) as d,"
        f" sum(o.total * i.amount) as e from {{orders}} o {TO_ITEMS} group by 1",
        [],
    ),
    "inflated_lookup": (
        "select avg(o.total) as mean from {items} i left join {orders} o on i.order_id = o.id",
        [(INFLATED, 100, 200)],
    ),
    "inflated_through_ctes": (
        f"with j as (select o.id, o.total / 100 as euros from {{orders}} o left {TO_ITEMS}), k as (select * from j),"
        " s as (select id, sum(euros) as euros from k group by 1)"
        " select o.id, s.euros from {orders} o left join s on s.id = o.id",
        [(INFLATED, 100, 200)],
    ),
    "inflated_behind_later_filter": (
        f"with j as (select o.*, i.amount from {{orders}} o {TO_ITEMS})"
        " select sum(total) as revenue from j where amount >= 0",
        [(INFLATED, 100, 200)],
    ),
    "later_filter_twin": (
        f"with j as (select o.*, i.is_first from {{orders}} o {TO_ITEMS})"
        " select sum(total) as revenue from j where is_first",
        [],
    ),
    "inflated_conditionally": (
        f"select sum(case when i.amount >= 0 then o.total end) as revenue from {{orders}} o {TO_ITEMS}",
        [(INFLATED, 100, 200)],
    ),
    "conditional_twin": (
        "select sum(case when i.is_first then o.total else 0 end) as a, sum(o.total) filter (where i.is_first) as b"
        f" from {{orders}} o {TO_ITEMS}",
        [],
    ),
    "inflated_beside_a_range": (
        f"select sum(o.total) as revenue from {{orders}} o {TO_ITEMS} and i.amount <= o.total",
        [(INFLATED, 100, 200)],
    ),
    "running_total": (
        "select a.id, sum(b.amount) as so_far from {items} a join {items} b on b.order_id = a.order_id and b.id <= a.id"
        " group by a.id",
        [],
    ),
    "inflated_in_a_subquery": (
        f"select c.id, (select sum(o.total) from {{orders}} o {TO_ITEMS} where o.customer_id = c.id) as t"
        f" from {{customers}} c",
        [(INFLATED, 100, 200)],
    ),
    "recursion_ends": (
        "with recursive t (id) as (select 1 union all select c.id from t join {customers} c on c.id = t.id + 1)"
        " select id from t",
        [],
    ),
    "fanout_in_parentheses": (f"select o.id from ({{orders}} o {TO_ITEMS}) limit 999", [(FANOUT, 100, 200)]),
    "inflation_folded_first": (
        f"with j as (select distinct o.id, o.total from {{orders}} o {TO_ITEMS}) select sum(total) as revenue from j",
        [],
    ),
    "no_overlap": (
        "select o.id, c.code from {orders} o left join {customers} c on c.code = cast(o.customer_id as text)",
        [("join_zero_overlap", 100, None)],
    ),
    "orphans": (f"select o.id, c.code from {{orders}} o left {TO_CUSTOMERS}", [("join_orphans", 90, None)]),
    "optional_children": ("select o.id, r.amount from {orders} o left join {refunds} r on r.order_id = o.id", []),
    "all_null": (
        "select o.id, r.amount from {orders} o left join {refunds} r on r.order_id = o.id and r.amount > 99",
        [("fully_null_column", None, None)],
    ),
    "empty": ("select id from {orders} where id < 0", [("no_rows", None, None)]),
    "empty_declared": (declared(allow_empty="true") + "select id from {orders} where id < 0", []),
    "incremental": (
        "{{{{ config(materialized='incremental') }}}}" + f"select o.id from {{orders}} o {TO_CUSTOMERS}",
        [],
    ),
    "inlined": ("{{{{ config(materialized='ephemeral') }}}} select * from {items}", []),
    "through_ephemeral": (
        "select o.id from {orders} o left join {{{{ ref('inlined') }}}} i on i.order_id = o.id",
        [(FANOUT, 100, 200)],
    ),
    "unnested_sum": (f"select sum(b.total) as t from {{baskets}} b cross join {TO_TAGS}", [(INFLATED, 100, 300)]),
    "unnested_by_comma": (f"select sum(total) as t from {{baskets}} b, {TO_TAGS}", [(INFLATED, 100, 300)]),
    "unnested_laterally": (
        f"select avg(b.total) as t from {{baskets}} b left join lateral {TO_TAGS} on true",
        [(INFLATED, 100, 300)],
    ),
    "unnested_in_a_subquery": (
        "select sum(b.total) as t from {baskets} b, lateral (select unnest(b.tags) as tag) u",
        [(INFLATED, 100, 300)],
    ),
    "unnested_then_summed": (
        f"with j as (select b.*, u.tag from {{baskets}} b cross join lateral {TO_TAGS} where u.tag < 3)"
        " select id, sum(total) as t from j group by 1",
        [(INFLATED, 100, 200)],
    ),
    "unnested_constant": (
        "select sum(b.total) as t from {baskets} b cross join unnest(array[1, 2]) as u (n)",
        [(INFLATED, 100, 200)],
    ),
    "unnested_element": (f"select sum(u.tag) as t, count(*) as n from {{baskets}} b cross join {TO_TAGS}", []),
    "unnested_to_one": (f"select sum(b.total) as t from {{baskets}} b, {TO_TAGS} where u.tag = 1 + b.id % 3", []),
    "unnested_share": (f"select sum(b.total / array_length(b.tags, 1)) as t from {{baskets}} b, {TO_TAGS}", []),
    "unnested_rows": (f"select b.id, u.tag from {{baskets}} b, {TO_TAGS}", []),
    "unnested_rows_declared": (declared(allow_fanout="true") + f"select b.id from {{baskets}} b, {TO_TAGS}", []),
    "unnested_empties": ("select b.id from {baskets} b, unnest(b.notes) as u (note)", []),
    "unnested_twice": (f"select max(v.n) as n from {{baskets}} b, {TO_TAGS}, unnest(b.tags) as v (n)", []),
    "crossed_with_one_row": (
        "select sum(o.total) as t from {orders} o cross join (select max(id) as latest from {refunds}) r",
        [],
    ),
    "spine": (
        "select d.n, sum(o.total) as t from {orders} o cross join generate_series(1, 5) as d (n) group by 1",
        [],
    ),
    "spine_of_each_row": (
        "select d.n, sum(r.amount) as t from {refunds} r, lateral generate_series(1, r.id) as d (n) group by 1",
        [],
    ),
    "lateral_lookup": (
        "select o.id from {orders} o, lateral (select id from {items} i where i.order_id = o.id limit 1) i",
        [],
    ),
    "in_a_filter": (f"select id from {{items}} where order_id in (select o.id from {{orders}} o {TO_CUSTOMERS})", []),
    "correlated_side": (
        "select c.id, (select count(*) from (select id from {orders} where customer_id = c.id) o"
        f" {TO_ITEMS}) as n from {{customers}} c",
        [],
    ),
    "never_read": (f"with j as (select o.id from {{orders}} o {TO_CUSTOMERS}) select id from {{orders}}", []),
    "nested": (
        f"select r.id from {{refunds}} r join ({{orders}} o {TO_CUSTOMERS}) on o.id = r.order_id",
        [],
    ),
    "right_after_another": (
        f"select c.id from {{refunds}} r join {{orders}} o on o.id = r.order_id right {TO_CUSTOMERS}",
        [],
    ),
    "fanout_by_full_join": (f"select o.id from {{orders}} o full {TO_ITEMS}", [(FANOUT, 100, 200)]),
    "lossy_natural": ("select id from {orders} o natural join {refunds} r", [(LOSS, 100, 10)]),
    "spread_of_repeats": (f"select stddev(o.total) as s from {{orders}} o {TO_ITEMS}", []),
    "spread_twin": (
        f"select stddev(i.amount) as s, array_agg(i.id order by o.id) as l from {{orders}} o {TO_ITEMS}",
        [],
    ),
    "percentile_of_repeats": (
        f"select percentile_cont(0.5) within group (order by o.total) as p from {{orders}} o {TO_ITEMS}",
        [],
    ),
    "sum_of_both_sides": (f"select sum(o.total + i.amount) as t from {{orders}} o {TO_ITEMS}", []),
    "allocated": (
        f"with j as (select o.total / count(*) over (partition by o.id) as share from {{orders}} o {TO_ITEMS})"
        " select sum(share) as t from j",
        [],
    ),
    "folded_on_one_road": (
        f"with j as (select o.id from {{orders}} o {TO_ITEMS}) select max(id) as id from j union all select id from j",
        [(FANOUT, 100, 200)],
    ),
}

DUCKDB_CASES = {
    "as_of": ("select o.id from {orders} o asof join {rates} r on o.id >= r.since", [(LOSS, 100, 70)]),
    "as_of_using": (
        "select o.id from (select id, 1 as currency, id as since from {orders}) o"
        " asof join {rates} r using (currency, since)",
        [(LOSS, 100, 70)],
    ),
    "as_of_twin": (
        "select sum(o.total) as t from {orders} o asof join {rates} r on o.id >= r.since where o.id > 30",
        [],
    ),
    "as_of_left": ("select o.id, r.rate from {orders} o asof left join {rates} r on o.id >= r.since", []),
    "positional": ("select o.id from {orders} o positional join {refunds} r", []),
    "semi_join": (f"select o.id from {{orders}} o semi {TO_CUSTOMERS}", []),
    "anti_join": (f"select o.id from {{orders}} o anti {TO_CUSTOMERS}", []),
}

SNAPSHOT = (
    "{{% snapshot history %}}{{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}"
    f" select o.id, o.total from {{orders}} o {TO_CUSTOMERS} {{{{% endsnapshot %}}}}"
)

# What is listed as not checked: words from its reason.
LISTED = {
    "join 1 of incremental (to customers)": "incremental",
    "join 1 of fanout_undone_later (to items)": "add 100 rows, but a later filter",
    "join 1 of crossed (to refunds)": "pairs 100 rows with 10 rows",
    "join 1 of recursion_ends (to customers)": "recursive",
    "join 1 of unnested_share (to u)": "SUM(b.total /",
    "join 1 of unnested_rows (to u)": "add 200 rows",
    "join 1 of unnested_empties (to u)": "keeps 50 of 100 rows",
    "join 2 of unnested_twice (to v)": "cannot tell those rows apart",
    "join 1 of spine (to d)": "SUM(o.total)",
    "join 1 of spine_of_each_row (to d)": "SUM(r.amount)",
    "join 1 of in_a_filter (to customers)": "keeps 80 of 100 rows",
    "join 1 of correlated_side (to items)": "enclosing query",
    "join 1 of never_read (to customers)": "nothing reads",
    "join 1 of nested": "nested group",
    "join 2 of nested (to customers)": "nested group",
    "join 2 of right_after_another (to customers)": "right join",
    "join 1 of allocated (to items)": "SUM(share)",
    "join 1 of spread_of_repeats (to items)": "STDDEV(o.total)",
    "join 1 of percentile_of_repeats (to items)": "may repeat the rows",
    "join 1 of sum_of_both_sides (to items)": "SUM(o.total + i.amount)",
}
DUCKDB_LISTED = {
    "join 1 of positional (to refunds)": "position",
    "join 1 of semi_join (to customers)": "semi join",
    "join 1 of anti_join (to customers)": "anti join",
}
