"""`dex connect test --deep` on every engine. tests/connect/ breaks each capability in turn."""

import pytest

from dex import Dex, DexError
from dex.base.location import Options, find_project
from dex.operations.calls import open_survey
from dex.operations.session import open_session
from tests.engines.support import ENGINE, last_spend, metered

NOT_OFFERED = {
    "duckdb": {"estimates", "caps", "change markers"},
    "postgres": {"change markers"},
    "redshift": {"change markers"},
    "clickhouse": {"read-only"},
    "snowflake": {"read-only"},
    "bigquery": {"read-only"},
    "trino": {"change markers", "read-only"},
    "databricks": {"change markers", "read-only"},
    "spark": {"caps", "change markers", "read-only"},
}


def with_status(report, status):
    return {one["name"]: one["detail"] for one in report.data["capabilities"] if one["status"] == status}


def every_relation(engine):
    with open_session(find_project(Options(project_dir=engine.root))) as session:
        return set(open_survey(session, {"whole_warehouse": True})["relations"])


def stored_files(engine):
    paths = [*engine.root.glob(".dex/*.json"), *engine.root.glob(".dex/local/*.json")]
    return {path: path.read_bytes() for path in paths}


def test_it_passes_and_leaves_nothing_behind(engine):
    relations, stored = every_relation(engine), stored_files(engine)
    report = engine.dex.connect_test(deep=True)

    assert with_status(report, "failed") == {}
    assert with_status(report, "absent").keys() == NOT_OFFERED[ENGINE]
    assert with_status(report, "not_run") == {}
    assert (report.data["passed"], report.exit_code) == (True, 0)
    assert all(report.data["versions"][name] for name in ("dex-dbt", "dbt-core", f"dbt-{ENGINE}"))
    assert (every_relation(engine), stored_files(engine)) == (relations, stored)
    if ENGINE != "duckdb":
        spent = last_spend(engine)
        assert (spent["command"], spent["state"], spent["billed"] > 0) == ("connect test", "settled", True)


@metered
def test_it_asks_before_it_makes_anything(engine, monkeypatch):
    monkeypatch.setattr("dex.operations.review.create_schema", lambda *_: pytest.fail("It made its schema."))
    asked = Dex(engine.root).connect_test(deep=True)
    assert (asked.status, asked.cost["estimate_quality"]) == ("needs_confirmation", "partial")
    assert "--confirm and --budget" in asked.data["offer"]["hint"]
    with pytest.raises(DexError, match="is over --budget"):
        Dex(engine.root, confirm=True, budget=asked.cost["estimate"] / 2).connect_test(deep=True)
