"""Each rung of `dex mart plan`, against SQL written by hand."""

import json

import pytest
import yaml

from dex import DexError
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


def test_a_request_s_text_stays_text(trader):
    asked = request("labels", ["label"], label="status || ' {{ 1 }} it''s SUM'", n="count(order_id)")
    delivered(trader, asked | {"description": "{% raw"})
    assert trader.sql("select min(label) from analytics.labels") == [("open {{ 1 }} it's SUM",)]


REFUSED = [
    (request("a", ["status"], n="count(refund_id)"), "`status` is ambiguous.*stg_orders.status, stg_refunds.status"),
    (request("a", ["country"], n="sum(total)"), "buyer_id.country, receiver_id.country"),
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


def test_a_request_s_own_handling_of_nulls_stands(trader):
    sums = {"a": "sum(coalesce(total - tip, 7))", "b": "sum(case when total - tip > 0 then 1 else 0 end)"}
    delivered(trader, request("gaps", ["store_id"], **sums))
    by_hand = f"select store_id, {', '.join(sums.values())} from raw.orders group by 1"
    assert_same_rows(trader, "select store_id, a, b from analytics.gaps", by_hand)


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
