"""Redshift's own rules."""

import re

from dex import Dex
from tests.engines.support import files, found, made, only_on, orders, source
from tests.engines.warehouse import ORDERS

pytestmark = only_on("redshift")


def test_a_source_may_be_in_a_datashare(engine):
    tables = ["create schema shared.raw", "create table shared.raw.rates as select 1 as id"]
    with made(engine, *tables, then=["drop schema shared.raw cascade"]), source(engine, "rates", database="shared"):
        assert found(engine.dex.verify()) == set()
        assert engine.dex.snapshot().data["suppressed"] == {}
        assert "shared.raw.rates" in engine.baseline.read_text()


def test_an_operation_goes_on_past_a_table_that_it_may_not_read(engine):
    with orders(engine, ORDERS[:100]):
        engine.double.denied = {"raw.documents"}
        report = engine.operation("dex_check")
    assert found(report) >= {("row_count_changed", "orders", ""), ("relation_unreadable", "documents", "")}


def test_a_model_that_reads_spectrum_is_mutated(engine):
    engine.double.external = {"raw.orders": set()}
    mutants = engine.dex.mutate(["sales"], max_mutants=3).data["mutants"]
    assert len(mutants) == 3
    assert {one["status"] for one in mutants} <= {"killed", "survived"}


def test_a_model_with_a_boolean_is_mutated(engine):
    model = (engine.root / "models/sales.sql").read_text().replace("select ", "select o.is_gift as is_gift, ")
    with files(engine, {"models/sales.sql": model}):
        mutants = engine.dex.mutate(["sales"], max_mutants=3, check_equivalence=True).data["mutants"]
    assert len(mutants) == 3
    assert {one["status"] for one in mutants} <= {"killed", "survived"}


def test_a_nested_column_costs_the_others_nothing(engine):
    engine.double.database.execute("create table raw.clicks as select 1 as id, {'kind': 'a'} as device")
    with made(engine, then=["drop table raw.clicks"]), source(engine, "clicks"):
        engine.double.external = {"raw.clicks": {"device"}}
        suppressed = engine.dex.snapshot().data["suppressed"]
        assert list(suppressed) == ["values of engine.raw.clicks.device"]
        assert engine.dex.check(["raw.clicks"]).findings == []


def test_a_filtered_scan_is_priced_by_the_rows_that_it_reads(engine):
    engine.double.database.execute("create table raw.huge as select range as id from range(20000000)")
    with made(engine, then=["drop table raw.huge"]):
        whole = "{{ config(materialized='table') }} select id from raw.huge"
        with files(engine, {"models/whole.sql": whole, "models/needle.sql": whole + " where id = 1"}):
            prices = Dex(engine.root).build(["whole", "needle"]).data["offer"]["per_table_seconds"]
    assert prices["needle"] == prices["whole"]


def test_a_narrowed_type_is_seen_and_a_baseline_without_sizes_raises_no_alarm(engine):
    def retypes(baseline):
        with files(engine, {".dex/snapshot.json": baseline}):
            return found(engine.dex.check(["raw.orders"], axes=["schema"]))

    text = engine.baseline.read_text()
    assert retypes(text.replace("numeric(12,2)", "numeric(18,4)")) == {("column_retyped", "orders", "amount")}
    assert retypes(re.sub(r"(numeric|varying)\([\d,]+\)", r"\1", text)) == set()
