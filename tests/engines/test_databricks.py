"""Databricks' own rules."""

import json

import pytest

from dex import Dex, DexError
from tests.engines.support import compiled, files, found, last_spend, made, only_on, source

pytestmark = only_on("databricks")

NEXT_RUN_OF_A_WINDOW = """
    {% set strategy = dex.replace_periods_config('ordered_at', 'date') %}
    {{ tojson(strategy) }}
    {% if execute %}{{ strategy.incremental_strategy in adapter.valid_incremental_strategies() }}{% endif %}
"""


def test_a_window_replaces_its_own_periods_and_never_the_table(engine):
    strategy, is_known = compiled(engine, NEXT_RUN_OF_A_WINDOW).strip().splitlines()
    assert json.loads(strategy) == {"incremental_strategy": "delete+insert", "unique_key": "ordered_at"}
    assert is_known.strip() == "True"


def test_a_source_may_be_in_the_hive_metastore(engine):
    tables = ["create schema hive_metastore.raw", "create table hive_metastore.raw.orders as select 1 as legacy_id"]
    drop = "drop schema hive_metastore.raw cascade"
    with made(engine, *tables, then=[drop]), source(engine, "orders", database="hive_metastore"):
        assert found(engine.dex.verify()) == set()
        assert engine.dex.snapshot().data["suppressed"] == {}
        columns = json.loads(engine.baseline.read_text())["columns"]
    assert [one["name"] for one in columns if one["relation"] == "hive_metastore.raw.orders"] == ["legacy_id"]


def test_a_source_in_a_catalog_that_is_not_there_costs_no_other(engine):
    with source(engine, "rates", database="gone"):
        assert {code for code, _, _ in found(engine.dex.verify())} == {"dangling_source"}


def test_on_a_cluster_dex_stops_a_scan_itself(engine):
    from tests.engines.doubles.databricks import CLUSTER_PATH

    engine.dex.profile(["raw.orders"])
    profile = {"engine": {"target": "dev", "outputs": {"dev": engine.target | {"http_path": CLUSTER_PATH}}}}
    engine.double.endless = r"(?s)as slow\b(?!.*limit 0)"
    with files(engine, {"profiles.yml": profile}), pytest.raises(DexError, match="budget was reached"):
        Dex(engine.root, confirm=True, budget=3).query(["select count(*) as slow from raw.orders"])
    assert last_spend(engine)["billed"] >= 3


def test_a_check_constraint_kills_a_mutant(engine):
    column = {"name": "order_id", "data_type": "int", "constraints": [{"type": "check", "expression": "order_id > 10"}]}
    declared = {"models": [{"name": "late", "config": {"contract": {"enforced": True}}, "columns": [column]}]}
    model = "{{ config(materialized='table') }}\nselect order_id from {{ source('raw', 'orders') }} where order_id > 10"
    with files(engine, {"models/late.sql": model, "models/late.yml": declared}):
        engine.build_model("table", "late")
        with made(engine, then=["drop table analytics.late"]):
            mutants = engine.dex.mutate(["late"]).data["mutants"]
    assert next(one["status"] for one in mutants if one["operator"] == "predicate_dropped") == "killed"
