"""Edits to the project, and what v2 hides of them."""

import yaml

from tests.support.projects import only, summary
from tests.v2.twins import UNSEEN_ON_V2, codes

DECLARED = {
    "grain": ["order_id"],
    "population": {"filters": [{"column": "status", "excludes": ["returned", "it's größer"]}]},
}
EMBEDDED_LAYER = {
    "semantic_model": {"enabled": True},
    "agg_time_dimension": "ordered_at",
    "columns": [
        {"name": "order_id", "entity": {"type": "primary", "name": "order"}},
        {"name": "ordered_at", "granularity": "day", "dimension": {"type": "time"}},
        {"name": "status", "dimension": {"type": "categorical"}},
    ],
    "metrics": [
        {"name": "revenue", "type": "simple", "agg": "sum", "expr": "amount"},
        {"name": "cash", "type": "simple", "agg": "sum", "expr": "amount_paid"},
    ],
}


def describe_orders(shop, properties):
    document = yaml.safe_load((shop.root / "models/marts/_models.yml").read_text())
    document["models"][0] |= properties
    shop.write("models/marts/_models.yml", document)


def test_models_tests_and_declarations_that_changed(twin_shop):
    shop = twin_shop.project
    shop.edit("models/staging/stg_orders.sql", "'orders') }}", "'orders') }} where id % 3 = 0")
    shop.edit("models/marts/orders.sql", "select\n", "-- Only layout.\nSELECT  /* all of them */\n\n")
    shop.edit("models/marts/_models.yml", "[unique, not_null]", "[unique]")
    shop.edit("models/marts/_models.yml", "  - ref('daily_visits')\n", "\n")
    describe_orders(shop, {"config": {"meta": {"dex": DECLARED, "owner": "Zoë 😀"}}})
    shop.write("models/marts/fresh.sql", "select 1 as one")
    (shop.root / "models/marts/daily_visits.sql").unlink()
    shop.sql("create table analytics.leftover as select 1 as one")
    twin_shop.v2("run")
    report = twin_shop.agreed("dex_check")
    assert summary(report.findings)[0] == ("model_changed", "high", "stg_orders", None)
    assert codes(report) >= {"model_added", "model_removed", "test_removed", "table_added", "declaration_changed"}

    twin_shop.settings = {"accepted": [{"id": report.findings[0]["id"], "reason": "Meant."}]}
    assert only(twin_shop.agreed("dex_check", axes="schema,volume,grain,values").data["accepted"])["reason"] == "Meant."


def test_a_config_and_a_var_are_seen_and_a_macro_is_listed(twin_shop):
    shop = twin_shop.project
    shop.edit("dbt_project.yml", "models:", "vars: {least: 1}\nmodels:")
    shop.write("models/marts/large.sql", "{{ config(post_hook='select 1') }} select {{ var('least') }} as n")
    twin_shop.v2("run", "--select", "large")
    twin_shop.on_v2("dex_snapshot", scan=False)
    shop.edit("dbt_project.yml", "least: 1", "least: 2")
    shop.edit("models/marts/large.sql", "select 1", "select 2")
    shop.edit("macros/euros.sql", "0.01", "0.1")
    report = twin_shop.on_v2("dex_check", axes="schema,semantic")
    changed = only(report.findings)["data"]
    assert (changed["model"], changed["config"], changed["vars"]) == ("large", ["post_hook"], ["least"])
    assert set(report.data["suppressed"]) >= UNSEEN_ON_V2


def test_each_dbt_reads_the_baseline_of_the_other(twin_shop):
    shop = twin_shop.project
    layer = {"name": "customers", "model": "ref('customers')"}
    entities = [{"name": "customer", "type": "primary", "expr": "customer_id"}]
    shop.write("models/marts/_semantic.yml", {"semantic_models": [layer | {"entities": entities}]})
    shop.sql("create table kept as select * from raw.visits")
    for take, check in [(twin_shop.on_v1, twin_shop.on_v2), (twin_shop.on_v2, twin_shop.on_v1)]:
        take("dex_snapshot", store="table")
        shop.sql("delete from raw.visits")
        report = check("dex_check", store="table")
        assert summary(report.findings) == [("row_count_changed", "high", "visits", None)]
        assert {"configs, macros and vars", "semantic definitions"} <= set(report.data["suppressed"])
        shop.sql("insert into raw.visits select * from kept")


def test_the_semantic_layer_that_v2_reads(twin_shop):
    shop = twin_shop.project
    shop.edit("models/marts/_models.yml", "- ref('orders')", "- metric('revenue')")
    describe_orders(shop, EMBEDDED_LAYER)
    twin_shop.on_v2("dex_snapshot")
    assert {one["fields"]["type"] for one in twin_shop.table_baseline()["definitions"] if one["kind"] == "metric"} == {
        "simple"
    }
    shop.edit("models/marts/_models.yml", "expr: amount_paid", "expr: gone")
    shop.sql("update analytics.orders set status = upper(status)")
    report = twin_shop.on_v2("dex_check")
    assert codes(report) >= {"definition_changed", "dangling_reference", "dimension_cardinality_changed"}
    relabelled = only([one for one in report.findings if one["code"] == "category_set_changed"])
    assert relabelled["impacted_exposures"] == ["weekly_trading_report"]
