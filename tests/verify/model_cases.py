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
"""
TABLES = ["customers", "orders", "items", "refunds"]

LOSS, FANOUT, INFLATED = "row_loss", "row_fanout", "aggregate_inflated"
TO_CUSTOMERS = "join {customers} c on c.id = o.customer_id"
TO_ITEMS = "join {items} i on i.order_id = o.id"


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
}
