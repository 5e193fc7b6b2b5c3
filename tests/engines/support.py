"""What the conformance tests share."""

import json
import os
from contextlib import contextmanager

import pytest

from tests.engines.warehouse import ORDER_COLUMNS, ORDERS

ENGINE = os.environ.get("DEX_ENGINE", "duckdb")
DOUBLES = ("bigquery", "redshift", "databricks")
CLOUDS = (*DOUBLES, "snowflake")

metered = pytest.mark.skipif(ENGINE == "duckdb", reason="DuckDB is free")


def only_on(*engines):
    return pytest.mark.skipif(ENGINE not in engines, reason=f"it is about {', '.join(engines)}")


def not_on(*engines, why):
    return pytest.mark.skipif(ENGINE in engines, reason=why)


def every_finding(report):
    return [one for top in report.findings for one in [top, *top["effects"]]]


def assert_complete(report):
    """A statement that the engine refuses is no error: its reason is under `suppressed`."""
    assert report.complete, json.dumps(report.data["suppressed"])


def found(report):
    every = every_finding(report)
    return {(one["code"], one["identifier"].rpartition(".")[2].lower(), (one["column"] or "").lower()) for one in every}


@contextmanager
def orders(engine, rows, columns=ORDER_COLUMNS):
    engine.sql(*engine.table("orders", columns, rows))
    try:
        yield
    finally:
        engine.sql(*engine.table("orders", ORDER_COLUMNS, ORDERS))


@contextmanager
def files(engine, given):
    earlier = {path: (engine.root / path).read_text() if (engine.root / path).exists() else None for path in given}
    for path, content in given.items():
        engine.write(path, content)
    try:
        yield
    finally:
        for path, text in earlier.items():
            (engine.root / path).unlink() if text is None else engine.write(path, text)


@contextmanager
def source(engine, name, **more):
    """Declares one more table of `raw`, and puts the baseline back afterwards."""
    declared = {"sources": [{"name": "more", "schema": "raw", "tables": [{"name": name}], **more}]}
    with files(engine, {"models/more.yml": declared, ".dex/snapshot.json": engine.baseline.read_text()}):
        yield


@contextmanager
def made(engine, *statements, then):
    engine.sql(*statements)
    try:
        yield
    finally:
        if engine.vendor:
            engine.vendor.reset()
        engine.sql(*then)


def compiled(engine, jinja):
    return engine.dbt("compile", "--no-populate-cache", "--inline", jinja).result.results[0].node.compiled_code


def forget_measurements(engine):
    (engine.root / ".dex/local/probes.json").unlink(missing_ok=True)


def last_spend(engine):
    return json.loads((engine.root / ".dex/spend.jsonl").read_text().splitlines()[-1])
