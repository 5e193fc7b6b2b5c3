"""Snowflake's own rules."""

from dex import Dex
from tests.engines.support import files, found, made, only_on, source

pytestmark = only_on("snowflake")


def test_a_command_without_confirm_does_not_start_the_warehouse(engine):
    engine.vendor.woken.clear()
    assert Dex(engine.root).check().data["offer"]
    assert engine.vendor.woken == []


def test_a_source_in_another_database_has_a_row_estimate(engine):
    tables = [
        "create database landing",
        "create schema landing.raw",
        "create table landing.raw.rates as select 1 as id",
    ]
    with made(engine, *tables, then=["drop table landing.raw.rates"]), source(engine, "rates", database="landing"):
        engine.vendor.sent.clear()
        assert engine.dex.snapshot().data["suppressed"] == {}
        objects = {one["identifier"]: one for one in engine.dex.inventory().data["objects"]}
    assert objects["LANDING.RAW.RATES"]["row_estimate"] is not None
    assert any("last_altered" in sql and '"LANDING".information_schema' in sql for sql in engine.vendor.sent)


def test_a_source_in_a_database_that_is_not_there_costs_no_other(engine):
    with source(engine, "rates", database="gone"):
        assert {code for code, _, _ in found(engine.dex.verify())} == {"dangling_source"}


def test_a_stand_in_answers_to_the_bare_name_of_its_model(engine):
    with files(engine, {"tests/positive.sql": "select * from {{ ref('sales') }} where sales.amount < 0"}):
        engine.vendor.sent.clear()
        report = engine.dex.mutate(["sales"], max_mutants=1)
    assert report.data["suppressed"] == {}
    # The emulator ignores the case of quoted names, which Snowflake does not.
    assert any('."SALES"' in sql for sql in engine.vendor.sent)
    assert not any('."sales"' in sql for sql in engine.vendor.sent)
