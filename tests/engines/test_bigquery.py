"""BigQuery's own rules."""

import pytest

from dex import Dex
from tests.engines.doubles.stand_in import DATABASE
from tests.engines.support import files, forget_measurements, found, last_spend, made, only_on, orders, source
from tests.engines.warehouse import ORDERS

pytestmark = only_on("bigquery")


def test_the_analyzer_refuses_what_bigquery_would(engine):
    with pytest.raises(Exception, match="No matching signature"):
        engine.double.check("select length(order_id) from raw.orders")


@pytest.mark.parametrize("kind", ["external", "row_security", "denied"])
def test_each_job_is_capped_and_no_bill_escapes_the_ledger(engine, kind):
    """The table is of that kind; one that is denied is another, so this one is plain."""
    forget_measurements(engine)
    engine.double.jobs.clear()
    getattr(engine.double, kind).add("raw.documents" if kind == "denied" else "raw.orders")
    report = Dex(engine.root, confirm=True, budget=5e9, no_session_ceiling=True).profile(["raw.orders"], refresh=True)
    caps, bills = zip(*engine.double.jobs, strict=True)
    assert report.data["datasets"][0]["row_count"] == len(ORDERS)
    assert all(billed <= cap <= 5e9 for cap, billed in engine.double.jobs)
    assert last_spend(engine)["billed"] == sum(caps if kind == "row_security" else bills)


def test_an_external_table_that_is_over_the_budget_costs_no_other_its_check(engine):
    forget_measurements(engine)
    engine.double.external = {"raw.orders"}
    dex = Dex(engine.root, confirm=True, budget=2e8, no_session_ceiling=True)
    report = dex.check(["raw.orders", "raw.documents"], axes=["volume"])
    assert not report.complete
    assert [name.rpartition(".")[2] for name in report.data["suppressed"] if "raw." in name] == ["orders"]
    assert report.findings == []


def test_a_table_that_requires_a_partition_filter_is_checked_and_its_view_is_listed(engine):
    forget_measurements(engine)
    with orders(engine, ORDERS[:100]):
        engine.double.required_filters = {"raw.orders": "ordered_at", "raw.customers": "customer_id"}
        report = engine.dex.check()
    assert ("row_count_changed", "orders", "") in found(report)
    assert "relation_unreadable" not in {code for code, _, _ in found(report)}
    assert "without a filter" in report.data["suppressed"][f"{DATABASE}.analytics.stg_customers"]


def test_a_wildcard_source_is_the_union_of_its_tables(engine):
    shards = [f"create table raw.events_{day} as select {day} as id" for day in (20240101, 20240102)]
    drops = [f"drop table raw.events_{day}" for day in (20240101, 20240102)]
    with made(engine, *shards, then=drops), source(engine, "events_*"):
        assert found(engine.dex.verify()) == set()
        (profile,) = engine.dex.profile(["raw.events_*"]).data["datasets"]
    assert profile["row_count"] == 2


def test_a_dataset_in_another_location_is_listed_and_costs_no_other(engine):
    tables = ["create schema abroad", "create table abroad.visits as select 1 as id"]
    with made(engine, *tables, then=["drop schema abroad cascade"]), source(engine, "visits", schema="abroad"):
        engine.double.locations = {"abroad": "EU"}
        assert f"{DATABASE}.raw.orders" in {one["identifier"] for one in engine.dex.inventory().data["objects"]}
        report = engine.dex.verify()
    assert (report.findings, report.complete) == ([], False)
    assert "is in EU" in report.data["suppressed"]["more.visits"]


def test_a_column_may_have_its_tables_name(engine):
    with made(engine, "create table raw.status as select status from raw.orders", then=["drop table raw.status"]):
        (profile,) = engine.dex.profile(["raw.status"]).data["datasets"]
    assert profile["columns"][0]["distinct_count"] == 3


def test_an_instant_that_becomes_a_wall_clock_is_a_retype(engine):
    text = engine.baseline.read_text()
    with files(
        engine, {".dex/snapshot.json": text.replace('"TIMESTAMP"', '"DATETIME"').replace('"NUMERIC"', '"BIGNUMERIC"')}
    ):
        report = engine.dex.check(["raw.orders"], axes=["schema"])
    assert found(report) == {("column_retyped", "orders", "ordered_at"), ("column_retyped", "orders", "amount")}
