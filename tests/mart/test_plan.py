"""Each rung of `dex mart plan`, against SQL written by hand."""

import json

import pytest
import yaml

from dex import Dex, DexError
from tests.mart.conftest import addition, assert_same_rows, delivered, request


def test_measures_of_three_grains_meet_with_no_total_inflated(any_trader):
    asked = request(
        "store_months",
        ["store_name", "month"],
        month="date_trunc('month', ordered_at)",
        takings="sum(total + tip)",
        units="sum(quantity)",
        biggest_refund="max(refund_id)",
        per_unit="takings * 1.0 / units",
    )
    data = delivered(any_trader, asked | {"audit": True})
    assert (data["decision"], data["blast_radius"]["created"]) == ("new_mart", ["store_months"])
    assert_same_rows(
        any_trader,
        "select store_name, month, takings, units, biggest_refund, per_unit is null from analytics.store_months",
        """select s.name, date_trunc('month', o.ordered_at), sum(o.total + coalesce(o.tip, 0)), coalesce(sum(i.n), 0),
            max(r.id), sum(i.n) is null
        from raw.orders as o left join raw.stores as s on s.id = o.store_id
        left join raw.refunds as r on r.order_id = o.id
        left join (select order_id, sum(quantity) as n from raw.items group by 1) as i on i.order_id = o.id
        group by 1, 2""",
    )
    assert any_trader.sql(
        "select count(distinct dbt_invocation_id), count(*) - count(built_at) from analytics.store_months"
    ) == [(1, 0)]
    assert any_trader.dex.lint(["store_months"], strict=True).findings == []


def test_a_column_is_added_in_place_wherever_its_fields_are(trader):
    data = delivered(trader, addition("orders", "status", most="max(quantity)", score="points + total"))
    assert (data["decision"], data["paths"]) == (
        "change_in_place",
        ["models/marts/models.yml", "models/marts/orders.sql"],
    )
    assert data["row_attribution"][0]["net_delta"] == 0
    assert_same_rows(
        trader,
        "select order_id, status, most, score from analytics.orders",
        """select o.id, o.status, max(i.quantity), coalesce(2 * sum(i.quantity), 0) + o.total
        from raw.orders as o left join raw.items as i on i.order_id = o.id group by o.id, o.status, o.total""",
    )


def test_what_the_parents_lack_becomes_a_model_beside_it(trader):
    data = delivered(trader, addition("orders", "store_name"))
    assert (data["decision"], data["blast_radius"]["changed"]) == ("new_mart", [])
    assert_same_rows(
        trader,
        "select order_id, store_name from analytics.orders_store_name",
        "select o.id, s.name from raw.orders as o left join raw.stores as s on s.id = o.store_id",
    )


def test_an_intermediate_model_reads_no_mart_and_classes_its_columns(trader):
    asked = request("int_buyers", ["buyer_id"], {"name": "email", "pii": "none"}, orders="count(*)", spent="sum(total)")
    data = delivered(trader, asked)
    assert (data["decision"], {one["layer"] for one in data["fields"]}) == ("new_intermediate", {"staging"})
    assert_same_rows(
        trader,
        "select email, orders, spent from analytics.int_buyers",
        "select p.email, count(*), sum(total) from raw.orders join raw.people as p on p.id = buyer_id group by 1",
    )
    [model] = yaml.safe_load((trader.root / "models/intermediate/int_buyers.yml").read_text())["models"]
    classes = {one["name"]: one["config"]["meta"]["dex"]["pii"] for one in model["columns"]}
    assert classes == dict.fromkeys(["int_buyers_key", "buyer_id", "orders", "spent"], "none") | {"email": "email"}


def test_a_raw_column_joins_its_staging_model(trader):
    data = delivered(trader, request("areas", ["floor_area"], takings="sum(total)"))
    assert (data["decision"], data["blast_radius"]["changed"]) == ("new_source", ["stg_stores"])
    assert_same_rows(
        trader,
        "select floor_area, takings from analytics.areas",
        "select floor_area, sum(total) from raw.orders as o left join raw.stores as s on s.id = o.store_id group by 1",
    )


@pytest.mark.exhaustive
def test_a_raw_table_is_staged_and_joined_only_along_a_verified_relationship(trader):
    asked = request("complaints", ["store_name", "topic"], tickets="count(ticket_id)")
    with pytest.raises(DexError, match="no declared or verified relationship"):
        trader.dex.mart_plan(asked)
    trader.dex.relationships(verify=True)
    data = delivered(trader, asked)
    assert (data["blast_radius"]["created"], data["sources"][0]["refresh"]) == (["stg_tickets", "complaints"], "full")
    assert_same_rows(
        trader,
        "select store_name, topic, tickets from analytics.complaints",
        "select name, topic, count(*) from raw.tickets as t join raw.stores as s on s.id = t.store_id group by 1, 2",
    )


def test_a_field_that_exists_nowhere_is_a_hard_gap(trader):
    text = json.dumps(request("gap", ["store_name"], n="sum(quantities)"))
    report = json.loads(trader.cli("mart", "plan", "--request-file", "-", stdin=text).stdout)["data"]
    assert (report["decision"], report["plan_id"], trader.dex.plans().data["plans"]) == ("hard_gap", None, [])
    assert [(one["name"], one["nearest"][0]) for one in report["missing_fields"]] == [("quantities", "items.quantity")]


def test_the_most_refined_model_that_has_every_row_is_read(trader):
    def tables(*grain, **expressions):
        fields = trader.dex.mart_plan(request("chosen", list(grain), **expressions)).data["fields"]
        return {one["name"]: one["table"] for one in fields}

    # `items` repeats the total, and `paid_orders` has the tip for only some orders.
    assert tables("store_id", a="sum(total)", b="sum(tip)")["total"] == "orders"
    assert tables("store_id", b="sum(tip)")["tip"] == "stg_orders"
    assert tables("receiver_id.country", n="count(order_id)")["receiver_id.country"] == "stg_people"


def test_filters_ratios_and_time_grains_give_what_plain_sql_does(any_trader):
    sums = {"a": "sum(coalesce(total - tip, 7))", "b": "sum(case when total - tip > 0 then 1 else 0 end)"}
    asked = request(
        "quarters",
        ["ordered_at__quarter", "country"],
        {"name": "paid_share", "expr": "paid / placed"},
        {"name": "paid", "expr": "count(order_id)", "filter": "status = 'paid'"},
        {"name": "sent_to", "expr": "count(distinct country)", "via": "receiver_id", "where": "total > 390"},
        {"name": "first_week", "expr": "min(ordered_at)", "time_grain": "week"},
        "max(status || ' {{ 1 }} it''s SUM') as label",
        placed="count(order_id)",
        per_refund="count(order_id) filter (where tip = 1) / count(refund_id)",
        **sums,
    )
    filters = ["store_name <> 'store 2' or store_name is null", "placed > 2"]
    delivered(any_trader, asked | {"filters": filters, "via": "buyer_id", "description": "{% raw"})
    assert_same_rows(
        any_trader,
        """select ordered_at__quarter, country, cast(1000 * paid_share as integer), sent_to, first_week, label,
            cast(1000 * per_refund as integer), a, b from analytics.quarters""",
        f"""select date_trunc('quarter', ordered_at), buyer.country,
            cast(1000.0 * count(*) filter (where o.status = 'paid') / count(*) as integer),
            count(distinct receiver.country) filter (where total > 390), date_trunc('week', min(ordered_at)),
            max(o.status) || ' {{{{ 1 }}}} it''s SUM',
            cast(1000.0 * count(*) filter (where tip = 1) / nullif(count(r.id), 0) as integer),
            {", ".join(sums.values())}
        from raw.orders as o left join raw.refunds as r on r.order_id = o.id
        join raw.people as buyer on buyer.id = buyer_id join raw.people as receiver on receiver.id = receiver_id
        where store_id is distinct from 2 group by 1, 2 having count(*) > 2""",
    )


# Adding 0 makes a key a field of its own, which nothing declared leads to.
UNTESTED = {
    "regions": "select id + 0 as region_id, 'region ' || id as region from {{ source('raw', 'stores') }} where id < 3",
    "depots": "select id + 0 as depot_id, 1 + id % 3 as region_id from {{ source('raw', 'people') }}",
    "labels": "select order_id + 0 as parcel, upper(status) as label from {{ source('raw', 'refunds') }}",
    "parcels": """
        select id + 0 as parcel_id, buyer_id + 0 as sent_from, total + total as weight
        from {{ source('raw', 'orders') }}
    """,
    "labelled": """
        select parcels.parcel_id, parcels.sent_from, parcels.weight as net, parcels.weight / 2 as half, labels.label
        from {{ ref('parcels') }} as parcels
        left join {{ ref('labels') }} as labels on labels.parcel = parcels.parcel_id
        left join {{ ref('depots') }} as depots on depots.depot_id = parcels.sent_from
    """,
}
BY_REGION = request("loads", ["region"], load="sum(net)", halves="sum(half)") | {"filter": "label is null"}


def with_untested_models(project):
    for name, sql in UNTESTED.items():
        project.write(f"models/marts/{name}.sql", sql)
    return project


def test_with_no_declared_key_joins_are_inferred_counted_and_tested(trader):
    with_untested_models(trader)
    may = "may count a value more than once, since labelled joins labels, and no `unique` test covers labels.parcel"
    with pytest.raises(DexError, match=may):
        trader.dex.mart_plan(request("a", ["label"], n="sum(net)"))

    trader.dbt("run", "--select", *UNTESTED)
    data = trader.dex.mart_plan(BY_REGION).data
    assert data["joins"] == [
        {"on": "labelled.sent_from = depots.depot_id", "basis": "project_sql"},
        {"on": "depots.region_id = regions.region_id", "basis": "names"},
    ]
    trader.dex.apply()
    trader.dbt("build", "--select", "loads")
    assert_same_rows(
        trader,
        "select region, load from analytics.loads",
        """select 'region ' || nullif(1 + buyer_id % 3, 3), sum(2 * total) from raw.orders
        where id not in (select order_id from raw.refunds) group by 1""",
    )

    trader.sql("insert into raw.refunds (id, order_id) values (11, 3)")
    results = trader.dbt("test", "--select", "loads", succeeds=False).result
    assert [one.node.name for one in results if one.status == "fail"] == ["loads_needs_labelled_parcel_id_unique"]
    with pytest.raises(DexError, match=r"would count a value more than once.* has 40 values in 41 rows"):
        trader.dex.mart_plan(request("a", ["label"], n="sum(net)"))


@pytest.mark.exhaustive
def test_counts_pass_the_cost_gate_and_a_rescaled_repeat_is_told(any_trader):
    trader = with_untested_models(any_trader)
    trader.dbt("run", "--select", *UNTESTED)
    if "postgres" in (trader.root / "profiles.yml").read_text():
        with pytest.raises(DexError, match=r"Exact counts could settle it.*--confirm"):
            Dex(trader.root).mart_plan(BY_REGION)
    allowed = Dex(trader.root, confirm=True, budget=600, no_session_ceiling=True)
    stated = BY_REGION | {"via": "depots.region_id = regions.region_id"}
    assert [one["basis"] for one in allowed.mart_plan(stated).data["joins"]] == ["project_sql", "request"]
    trader.sql("insert into raw.refunds (id, order_id) values (11, 3)")
    warnings = allowed.mart_plan(request("a", ["region"], n="sum(half)")).warnings
    assert any("`half` would count a value more than once" in one for one in warnings)


def test_an_ambiguous_path_is_a_choice_in_the_envelope(trader):
    text = json.dumps(request("a", ["country"], n="sum(total)"))
    envelope = json.loads(trader.cli("mart", "plan", "--request-file", "-", stdin=text).stdout)
    assert "buyer_id.country, receiver_id.country" in envelope["errors"][0]
    [choice] = envelope["data"]["choices"]
    assert [(one["write"], one["via"]) for one in choice["options"]] == [
        ("buyer_id.country", "buyer_id"),
        ("receiver_id.country", "receiver_id"),
    ]


# Every join has the tenant. `desk_moves` is empty, and its key starts with the tenant.
DESK = {
    "desk_users": "select 'a' as tenant, id + 0 as user_id, lower(country) as role from {{ source('raw', 'people') }}",
    "desk_tickets": """
        select 'a' as tenant, id + 0 as ticket_id, buyer_id + 0 as requester_id, receiver_id + 0 as assignee_id
        from {{ source('raw', 'orders') }}
    """,
    "desk_updates": """
        select 'a' as tenant, order_id + 0 as ticket_id, quantity + id as minutes from {{ source('raw', 'items') }}
    """,
    "desk_links": """
        select 'a' as tenant, id + 0 as old_ticket_id, order_id + 0 as new_ticket_id, amount + id as effort
        from {{ source('raw', 'refunds') }}
    """,
    "desk_moves": """
        select tenant, ticket_id, count(*) as moves from {{ ref('desk_updates') }} where minutes < 0 group by 1, 2
    """,
    "desk_report": """
        select count(*) as updates
        from {{ ref('desk_updates') }} as u
        left join {{ ref('desk_tickets') }} as t on t.ticket_id = u.ticket_id and t.tenant = u.tenant
        left join {{ ref('desk_users') }} as r on r.user_id = t.requester_id and r.tenant = t.tenant
        left join {{ ref('desk_users') }} as a on a.user_id = t.assignee_id and a.tenant = t.tenant
    """,
}


@pytest.mark.exhaustive
def test_a_tenant_names_no_path_and_every_option_settles_its_choice(trader):
    for name, sql in DESK.items():
        trader.write(f"models/marts/{name}.sql", sql)
    trader.dbt("run", "--select", *DESK)

    def joins(field, amount="effort", **more):
        asked = request("a", [field], n=f"sum({amount})") | more
        return [one["on"] for one in trader.dex.mart_plan(asked).data["joins"]]

    def options(field):
        with pytest.raises(DexError, match="is ambiguous") as refusal:
            joins(field)
        return refusal.value.data["choices"][0]["options"]

    assert joins("requester_id.role", "minutes") == [
        "desk_updates.ticket_id = desk_tickets.ticket_id and desk_updates.tenant = desk_tickets.tenant",
        "desk_tickets.requester_id = desk_users.user_id and desk_tickets.tenant = desk_users.tenant",
    ]
    with pytest.raises(DexError, match="No `tenant` leads"):
        joins("tenant.role", "minutes")

    assert [(one["write"], one["via"]) for one in options("role")] == [
        (f"{ticket}_ticket_id.{user}_id.role", None) for ticket in ("new", "old") for user in ("assignee", "requester")
    ]
    new, old = options("requester_id.role")
    assert (new["write"], old["via"]) == ("new_ticket_id.requester_id.role", "old_ticket_id")
    assert joins(new["write"]) == new["joins"] != old["joins"]
    assert joins("requester_id.role", via=old["via"]) == old["joins"]


REFUSED = [
    (request("a", ["status"], n="count(refund_id)"), "`status` is ambiguous.*stg_orders.status, stg_refunds.status"),
    (request("a", ["store_id"]) | {"filtre": "x"}, "no key `filtre`. The nearest is `filter`"),
    (request("a", [{"name": "d", "granularity": "day"}]), "The nearest is `time_grain`"),
    (request("a", [{"name": "d", "time_grain": "fortnight"}]), "is not one of minute"),
    (request("a", ["store_id"]) | {"via": "a = b"}, "is not a join"),
    (addition("orders", "status") | {"filter": "total > 0"}, "`add_to` keeps a model's rows"),
    (request("a", ["quantity"], n="sum(total)"), "would count a value more than once"),
    (request("a", ["quantity"], n="count(order_id)"), "would count a value more than once"),
    (request("a", ["store_id"], "ordered_at", n="sum(total)"), "`ordered_at` can differ within one row"),
    (request("a", ["store_id"], n="sum(amount)"), "stg_refunds.currency says that its currency varies"),
    (request("a", ["store_id"], a="sum(total)", b="sum(quantity)", n="count(*)"), "could count orders or items"),
    (request("a", ["store_id"], n="sum(total) + tip"), "`tip` can differ within one row"),
    (request("a", ["store_id"], n="sum(total) over ()"), "window function"),
    (request("a", ["store_id"], n="(select 1); drop table x"), "one SQL expression"),
    (request("a", ["n"], n="sum(total)"), "cannot be part of the grain"),
    (request("int_a", ["store_id"], n="sum(points)"), "Only a mart has `points`"),
    (request("orders", ["store_id"], n="sum(total)"), "orders already exists"),
    (request("../a", ["store_id"]), "would need quoting"),
    ({"name": "a"}, "Give `name` and `grain`"),
    (addition("orders", "quantity"), "would change the grain of orders"),
    (addition("orders", n="sum(tip)"), "would change the grain of orders"),
    (addition("orders", "status") | {"grain": ["store_id"]}, "dex never changes one"),
    (addition("orders", "total"), "has a column `total` already"),
]


def test_what_cannot_be_right_is_refused_and_nothing_is_stored(trader):
    for asked, message in REFUSED:
        with pytest.raises(DexError, match=message):
            trader.dex.mart_plan(asked)
    assert trader.dex.plans().data["plans"] == []
    assert trader.dex.mart_plan(request("a", ["store_id", "currency"], n="sum(amount)")).data["plan_id"]


def test_an_incremental_model_is_never_made_to_rebuild(trader):
    trader.write("models/marts/log.sql", "{{ config(materialized='incremental') }} select * from {{ ref('orders') }}")
    for model, column in [("log", {"twice": "total * 2"}), ("orders", {"state": "status"})]:
        with pytest.raises(DexError, match="log is incremental"):
            trader.dex.mart_plan(addition(model, **column))


def test_a_model_beside_another_has_exactly_its_rows(trader):
    asked = addition("paid_orders", "store_name", units="sum(quantity)", per_euro="units * 1.0 / total")
    delivered(trader, asked)
    assert_same_rows(
        trader,
        "select order_id, units, per_euro from analytics.paid_orders_store_name",
        """select o.id, coalesce(sum(quantity), 0), coalesce(sum(quantity), 0) * 1.0 / total
        from raw.orders as o left join raw.items as i on i.order_id = o.id
        where status = 'paid' group by o.id, total""",
    )


@pytest.mark.exhaustive
def test_a_distinct_count_crosses_a_join_and_a_table_s_own_parent_is_another_role(trader):
    trader.edit("models/staging/stg_stores.sql", "select ", "select 1 as hub_id, ")
    trader.dbt("run")
    trader.dex.plan(
        "Hubs",
        {"declarations": [{"model": "stg_stores", "columns": {"hub_id": {"references": "stg_stores.store_id"}}}]},
    )
    trader.dex.apply()
    delivered(
        trader,
        request("spread", ["quantity"], stores="count(distinct store_name)", hubs="count(distinct hub_id.store_name)"),
    )
    assert_same_rows(
        trader,
        "select quantity, stores, hubs from analytics.spread",
        """select quantity, count(distinct store_id), 1
        from raw.items join raw.orders as o on o.id = order_id group by 1""",
    )
