"""Drift in a whole project: causes, effects and reach."""

import json
from datetime import datetime, timedelta

import pytest

from tests.support.projects import effects, only, summary

doors = pytest.mark.parametrize("door", ["command", "operation"])


@doors
def test_untouched_project_is_clean(any_shop, door):
    report = any_shop.check(door)
    assert (report.status, report.findings, report.data["suppressed"]) == ("ok", [], {})
    assert report.data["axes_run"] == ["schema", "volume", "grain", "values", "semantic"]


@doors
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("drop column price_cents", "column_dropped"),
        ("rename column price_cents to cents", "possible_rename"),
        ("alter price_cents type varchar using 'EUR ' || price_cents", "column_retyped"),
    ],
)
def test_breaking_a_column_that_a_view_reads(shop, door, change, expected):
    shop.sql(f"alter table raw.products {change}")
    report = shop.check(door)
    assert summary(report.findings) == [(expected, "high", "products", "price_cents")]
    assert "plant_shop.analytics.stg_products" in report.data["suppressed"]
    assert (("relation_unreadable", "stg_products") in effects(report.findings[0])) == (door == "command")


@doors
def test_a_cascading_drop_takes_the_view_with_it(shops, door):
    shop = shops("postgres")
    shop.sql("alter table raw.products drop column price_cents cascade")
    finding = only(shop.check(door).findings)
    assert summary([finding]) == [("column_dropped", "high", "products", "price_cents")]
    assert effects(finding) == {("table_dropped", "stg_products")}


def test_a_view_that_fails_on_its_rows_is_named_and_the_rest_is_checked(any_shop):
    any_shop.write("models/staging/stg_codes.sql", "select cast(substr(sku, 4) as integer) as n from raw.products")
    any_shop.dbt("run", "-s", "stg_codes")
    any_shop.dex.snapshot()
    any_shop.sql("insert into raw.products values ('PL-secret', 'pot', 900); delete from raw.visits")
    report = any_shop.dex.check()
    assert {("relation_unreadable", "high", "stg_codes", None), ("row_count_changed", "high", "visits", None)} == set(
        summary(report.findings)
    )
    assert "secret" not in repr(report)

    any_shop.dbt("run-operation", "dex_check", "--args", "{scan: true}", succeeds=False)
    assert any("so far" in line and "raw.visits" in line for line in any_shop.logged)


def test_a_duplicate_is_one_finding_with_its_effects_and_reach(any_shop):
    any_shop.sql("insert into raw.products select * from raw.products")
    any_shop.dbt("run")
    finding = only(any_shop.dex.check().findings)
    assert summary([finding]) == [("key_lost_uniqueness", "high", "products", "sku")]
    assert {("key_lost_uniqueness", "orders"), ("join_cardinality_exceeded", "stg_orders")} <= effects(finding)
    assert finding["impacted_models"] == ["customers", "orders", "stg_products"]
    assert "revenue" in finding["impacted_metrics"]
    assert finding["impacted_exposures"] == ["weekly_trading_report"]


def test_lost_parents_explain_their_orphans(any_shop):
    any_shop.sql("delete from raw.customers where id > 100")
    finding = only(any_shop.dex.check().findings)
    assert summary([finding]) == [("row_count_changed", "high", "customers", None)]
    assert ("join_orphans_increased", "stg_orders") in effects(finding)


def test_new_orphans_stand_alone(any_shop):
    any_shop.sql("update raw.orders set customer_id = customer_id + 1000 where id % 10 = 0")
    assert summary(any_shop.dex.check().findings) == [("join_orphans_increased", "medium", "stg_orders", "customer_id")]


def test_a_declared_grain_that_never_held_stands_until_mended(shop):
    shop.edit(
        "models/staging/_models.yml",
        "name: product_id\n        data_tests:\n",
        "name: product_id\n        data_tests:\n          - unique\n",
    )
    assert shop.dex.snapshot().data["accepted_drift"] == []
    assert summary(shop.dex.check().findings) == [("declared_grain_not_unique", "high", "stg_orders", "product_id")]


def test_a_feed_that_was_fresh_has_stopped(shop):
    shop.sql("update raw.visits set visited_at = visited_at - interval 10 day")
    shop.dex.snapshot()
    taken = json.loads(shop.baseline.read_text())["created_at"]
    earlier = datetime.fromisoformat(taken) - timedelta(days=10)
    shop.edit(".dex/snapshot.json", taken, f"{earlier:%Y-%m-%dT%H:%M:%SZ}")
    assert summary(shop.dex.check().findings) == [("stale_data", "medium", "visits", "visited_at")]


def test_changes_to_the_project(shop):
    shop.edit("macros/euros.sql", "0.01", "0.1")
    shop.edit("models/marts/_models.yml", "[unique, not_null]", "[unique]")
    shop.write("models/marts/fresh.sql", "select 1 as one")
    shop.edit("models/marts/_models.yml", "      - ref('daily_visits')\n", "")
    (shop.root / "models/marts/daily_visits.sql").unlink()
    shop.sql("create table analytics.leftover as select 1 as one")
    found = {(one["code"], one["identifier"].rpartition(".")[2]): one for one in shop.dex.check().findings}
    assert set(found) == {
        ("model_changed", "stg_payments"),
        ("model_changed", "stg_products"),
        ("test_removed", "customers"),
        ("model_added", "fresh"),
        ("model_removed", "daily_visits"),
        ("table_added", "leftover"),
    }
    assert found["model_changed", "stg_payments"]["data"]["macros"] == ["euros"]
    assert effects(found["model_removed", "daily_visits"]) == {("orphan_relation", "daily_visits")}


def test_an_edit_is_the_cause_of_what_it_does_to_the_rows(shop):
    shop.edit("models/staging/stg_orders.sql", "'orders') }}", "'orders') }} where id % 3 = 0")
    shop.dbt("run")
    finding = only(shop.dex.check().findings)
    assert summary([finding]) == [("model_changed", "high", "stg_orders", None)]
    assert ("row_count_changed", "orders") in effects(finding)


def test_wording_and_layout_are_not_drift(shop):
    shop.edit("models/marts/orders.sql", "select\n", "-- The orders.\nSELECT  /* all of them */\n\n")
    shop.edit("models/marts/orders.sql", "{{ ref('stg_orders') }}", '{{- ref("stg_orders") }}')
    shop.edit("models/marts/orders.sql", "\n", "\r\n")
    shop.edit("macros/euros.sql", "{% macro", "{# Cents to euros. #}\n{% macro")
    shop.edit("models/marts/_semantic.yml", "label: Revenue", "label: Net revenue\n    description: After returns.")
    shop.edit("models/staging/_models.yml", "data_tests", "tests")
    assert shop.dex.check().findings == []


def test_semantic_definitions(shop):
    layer = "models/marts/_semantic.yml"
    shop.edit(layer, "agg: sum, expr: amount}", "agg: max, expr: amount}")
    shop.edit(layer, "      - {name: category, type: categorical}\n", "      - {name: coupon, type: categorical}\n")
    found = {(one["code"], one["identifier"]): one for one in shop.dex.check(axes=["semantic"]).findings}
    assert set(found) == {
        ("definition_changed", "orders.order_amount"),
        ("definition_removed", "orders.category"),
        ("definition_added", "orders.coupon"),
        ("dangling_reference", "orders.coupon"),
    }
    changed = found["definition_changed", "orders.order_amount"]
    assert changed["data"]["changes"] == {"agg": {"before": "sum", "after": "max"}}
    assert changed["impacted_metrics"] == ["average_order_value", "revenue"]


def test_an_entity_that_lost_its_other_side(shop):
    shop.edit("models/marts/_semantic.yml", "{name: customer, type: primary", "{name: buyer, type: primary")
    assert ("broken_relationship", "high", "customer", None) in summary(shop.dex.check(axes=["semantic"]).findings)


def test_dimension_values_are_a_finding_alone_and_an_effect_of_their_source(shop):
    shop.sql("update raw.customers set country = 'Germany' where country = 'DE'")
    shop.dbt("run")
    alone = shop.dex.check(axes=["semantic"]).findings
    assert summary(alone) == [("dimension_cardinality_changed", "medium", "country", "country")]
    finding = only(shop.dex.check().findings)
    assert summary([finding]) == [("category_set_changed", "medium", "customers", "country")]
    assert ("dimension_cardinality_changed", "country") in effects(finding)


@doors
def test_a_column_does_not_explain_a_model_that_never_reads_it(shop, door):
    shop.sql("alter table raw.visits add column note text; update raw.visits set note = 'n' || id")
    shop.dex.snapshot()
    shop.sql("update raw.visits set note = null where id % 5 = 0; delete from analytics.daily_visits")
    assert summary(shop.check(door).findings) == [
        ("row_count_changed", "high", "daily_visits", None),
        ("null_rate_changed", "medium", "visits", "note"),
    ]


def test_an_operation_avoids_a_view_below_an_accepted_break(shop):
    shop.sql("alter table raw.products drop column price_cents")
    shop.dex.snapshot("shop.products")
    assert "may be broken" in shop.operation("dex_check").warnings[0]
    assert summary(shop.dex.check().findings) == [("relation_unreadable", "high", "stg_products", None)]


def test_a_column_reaches_only_what_reads_it(shop):
    shop.sql("update raw.payments set amount_cents = amount_cents * 100, method = upper(method)")
    shop.sql(
        "update raw.orders set status = null where id % 2 = 0; update raw.products set sku = null where sku < 'PL-105'"
    )
    found = {one["column"]: one for one in shop.dex.check(axes="values").findings}
    reach = {
        name: (one["impacted_models"], one["impacted_metrics"], one["impacted_exposures"])
        for name, one in found.items()
    }
    assert reach["method"] == (["stg_payments"], [], [])
    assert reach["amount_cents"] == (["orders", "stg_payments"], ["cash_collected"], [])
    assert reach["status"] == (["orders", "stg_orders"], ["average_order_value", "revenue"], ["weekly_trading_report"])
    assert reach["sku"][0] == ["customers", "orders", "stg_products"]
    assert {one["impact_by"] for one in found.values()} == {"column"}


def test_unknown_lineage_falls_back_to_the_node_graph(shop):
    shop.write("models/opaque.sql", "select !!! from {{ ref('stg_payments') }} (")
    shop.write("models/below.sql", "select 1 as one from {{ ref('opaque') }}")
    shop.sql("update raw.payments set method = upper(method)")
    finding = only(shop.dex.check(axes="values").findings)
    assert (finding["impacted_models"], finding["impact_by"]) == (["below", "opaque", "stg_payments"], "node")
    assert "cannot parse" in finding["impact_unknown"]["opaque"]
