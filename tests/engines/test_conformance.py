"""What dex must do on every engine. `make test-engine ENGINE=…` runs it on one."""

import json
import re
import threading
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from unittest.mock import patch

import pytest

from dex import Dex, DexError
from dex.base.location import Options, find_project
from dex.dbt_bridge.queries import rows_of
from dex.operations.session import open_session
from tests.engines.support import (
    DOUBLES,
    ENGINE,
    assert_complete,
    compiled,
    every_finding,
    files,
    forget_measurements,
    found,
    last_spend,
    made,
    metered,
    not_on,
    only_on,
    orders,
    source,
)
from tests.engines.warehouse import ORDER_COLUMNS, ORDERS, VISIT_COLUMNS, visits
from tests.review.branches import by_name, counts, git


def test_a_snapshot_measures_everything(engine):
    assert engine.first_snapshot.data["suppressed"] == {}
    baseline = json.loads(engine.baseline.read_text().lower())
    table = next(one for one in baseline["relations"] if one["name"] == "orders")
    columns = {one["name"]: one for one in baseline["columns"] if one["relation"] == table["identifier"]}
    assert (table["rows"], table["clock"]["last"][:19]) == (240, "2024-03-01 09:00:00")
    assert sum(map(sum, table["history"]["periods"].values())) == 227
    assert (columns["amount"]["min"], columns["amount"]["max"]) == (10, 16)
    assert sorted(columns["status"]["categories"].values()) == [80, 80, 80]
    assert [(one["rows"], one["orphans"]) for one in baseline["joins"]] == [(240, 0)]


def test_two_relations_are_compared_by_key_and_as_whole_rows(engine):
    raised = [(*row[:3], row[3] + 5, *row[4:]) for row in ORDERS[2:5]]
    edited = [*raised, *ORDERS[5:], (None, *ORDERS[0][1:])]
    for name, rows, expected in [("keyed", edited, (2, 1, 3)), ("repeated", [*edited, ORDERS[-1]], (5, 5, None))]:
        engine.sql(*engine.table(name, ORDER_COLUMNS, rows))
        try:
            data = engine.dex.diff("raw.orders", f"raw.{name}", tolerance=0.01, show_rows=True).data
        finally:
            engine.sql(f"drop table raw.{name}")
        assert (data["only_a"], data["only_b"], data["changed"]) == expected
        assert (len(data["examples"]["only_a"]), len(data["examples"]["changed"])) == (expected[0], expected[2] or 0)


def test_a_branch_is_reviewed_in_scratch_tables(engine):
    base = {
        "models/reviewed.sql": "select order_id, amount, {{ dbt.current_timestamp() }} as seen_at"
        " from {{ source('raw', 'orders') }}",
        "models/reviewed_total.sql": "select sum(amount) as amount from {{ ref('reviewed') }}",
    }
    with files(engine, base):
        git(engine, "init", "-q", "-b", "main")
        git(engine, "add", "dbt_project.yml", "models", "packages.yml", "package-lock.yml")
        git(engine, "commit", "-qm", "Base")
        engine.write("models/reviewed.sql", base["models/reviewed.sql"] + " where order_id > 10")
        review = engine.dex.review()
    if engine.double:
        # Pricing asks first about the models' own tables, which were never built.
        engine.double.refused = [one for one in engine.double.refused if "dex_review" in one[1].lower()]
    assert (review.complete, review.data["suppressed"]) == (True, {})
    models = by_name(review)
    assert counts(models["reviewed"]) == (len(ORDERS), len(ORDERS) - 10, 0, 10, 0)
    assert [clause["delta"] for clause in models["reviewed"]["changes"]] == [-10]
    assert (models["reviewed_total"]["verdict"], review.findings, review.warnings) == ("data_changes", [], [])


def test_float_noise_is_no_difference(engine):
    sides = {"summed": [0.1 + 0.2, 1e6 + 0.01 - 1e6, 1e-9], "stated": [0.3, 0.01, 2e-9]}
    for name, values in sides.items():
        engine.sql(*engine.table(name, {"place": "int", "x": "float"}, list(enumerate(values))))
    try:
        data = engine.dex.diff("raw.summed", "raw.stated").data
    finally:
        engine.sql(*(f"drop table raw.{name}" for name in sides))
    assert (data["key"], data["only_a"], data["only_b"]) == (None, 1, 1)


def test_an_untouched_warehouse_has_no_drift_through_either_door(engine):
    for report in (engine.dex.check(), engine.operation("dex_check")):
        assert (report.findings, report.data["suppressed"], len(report.data["axes_run"])) == ([], {}, 5)


def test_drift_is_found_on_each_axis(engine):
    rows = [
        (1 if n == 2 else n, 99 if n < 30 else c, s.replace("sent", "lost"), a * 100, g, at)
        for n, c, s, a, g, _, at in ORDERS[:160]
    ]
    columns = {name: kind for name, kind in ORDER_COLUMNS.items() if name != "note"}
    sources = (
        (engine.root / "models/sources.yml").read_text().replace("grain: [order_id]", "grain: [order_id, country]")
    )
    with orders(engine, rows, columns), files(engine, {"models/sources.yml": sources}):
        assert found(engine.dex.check()) >= {
            ("column_dropped", "orders", "note"),
            ("row_count_changed", "orders", ""),
            ("key_lost_uniqueness", "orders", "order_id"),
            ("join_orphans_increased", "orders", "customer_id"),
            ("value_scale_changed", "orders", "amount"),
            ("category_set_changed", "orders", "status"),
            ("declaration_changed", "sales", ""),
        }


def test_faults_in_single_periods_a_restated_week_and_future_rows_are_named(engine):
    source = {"sources": [{"name": "web", "schema": "raw", "tables": [{"name": "visits"}]}]}
    in_the_future = [(*row[:-1], datetime(2100, 1, 1, 9)) for row in visits([60])[:5]]
    alone_in_its_week = visits([-1])[0]  # Such a week has a null total.
    earlier = [alone_in_its_week, *visits(range(42))]
    later = [
        alone_in_its_week,
        *visits(range(7)),
        *visits(range(7, 14), amount_factor=2),
        *visits(range(14, 44)),
        *visits([44], seconds_factor=1000),
        *visits([45, 46]),
        *visits([47], regions=("north", "south")),
        *visits([48]),
        *in_the_future,
    ]
    with files(engine, {"models/web.yml": source, ".dex/snapshot.json": engine.baseline.read_text()}):
        try:
            engine.sql(*engine.table("visits", VISIT_COLUMNS, earlier))
            assert engine.dex.snapshot().data["suppressed"] == {}
            engine.sql(*engine.table("visits", VISIT_COLUMNS, later))
            report = engine.dex.check(["raw.visits"])
        finally:
            engine.sql("drop table if exists raw.visits")

    assert_complete(report)
    assert report.data["suppressed"] == {}
    alarms = [one for one in every_finding(report) if one["severity"] != "low"]
    assert {(one["code"], one["column"].lower(), one["data"].get("first")) for one in alarms} == {
        ("history_restated", "amount", "2024-01-08"),
        ("value_scale_changed", "seconds", "2024-02-14"),
        ("segment_changed", "region", "2024-02-17"),
        ("future_rows", "visited_at", None),
    }, "\n".join(one["detail"] for one in alarms)


@pytest.mark.parametrize("key", ["order_id", None])
def test_an_incremental_model_is_compared_with_its_full_refresh(engine, key):
    model = """
        {{ config(materialized='incremental', unique_key=KEY) }}
        select order_id, status, amount, is_gift, ordered_at from {{ source('raw', 'orders') }}
        {% if is_incremental() %} where ordered_at > (select max(ordered_at) from {{ this }}) {% endif %}
    """
    late = (241, *ORDERS[-10][1:])
    waiting = (242, *ORDERS[-1][1:-1], datetime(2024, 3, 1, 18))
    with files(engine, {"models/order_log.sql": model.replace("KEY", repr(key))}):
        engine.build_model("table", "order_log")
        try:
            with orders(engine, [*ORDERS, late, waiting]):
                report = engine.dex.verify(["order_log"])
        finally:
            engine.sql("drop table analytics.order_log")

    assert_complete(report)
    assert found(report) == {("incremental_diverged", "order_log", "")}
    counts = report.findings[0]["data"]
    assert [counts[f"{kind}_rows"] for kind in ("missing", "pending", "surplus", "stale")] == [1, 1, 0, 0]


def test_verify_needs_no_baseline(engine):
    assert found(engine.dex.verify()) == set()
    with orders(engine, [*ORDERS, ORDERS[0]]):
        assert "order_id" in {column for _, name, column in found(engine.dex.verify()) if name == "orders"}


def test_mutants_are_judged_and_nothing_is_left_behind(engine):
    report = engine.dex.mutate(["sales"], max_mutants=8, check_equivalence=True)
    verdicts = {one["operator"]: one for one in report.data["mutants"]}
    assert [one["reason"] for one in verdicts.values() if one["status"] in ("rejected", "not_run")] == []
    assert verdicts["rows_duplicated"]["status"] == "killed"
    dropped = verdicts["predicate_dropped"]
    assert (dropped["status"], dropped["equivalence"]["reason"]) == ("survived", None)
    assert dropped["equivalence"]["status"] == "distinguishable"
    assert verdicts["join_type"]["equivalence"]["status"] == "equivalent"
    assert not any("scratch" in one["identifier"].lower() for one in engine.dex.inventory().data["objects"])


@not_on("redshift", why="the double cannot cast to text in a window's order")
def test_the_order_of_tied_rows_tells_no_mutant_apart(engine):
    model = """
        {{ config(materialized='table') }}
        with turned as (select order_id, country, row_number() over (order by order_id) as n from {{ ref('sales') }})
        select order_id, row_number() over (order by country) as place from turned where n > 0
    """
    with files(engine, {"models/tied.sql": model}):
        engine.build_model("table", "tied")
        try:
            mutants = engine.dex.mutate(["tied"], check_equivalence=True).data["mutants"]
        finally:
            engine.sql("drop table analytics.tied")
    turns = [one for one in mutants if one["operator"] == "window_order"]
    assert {one["line"]: one["equivalence"]["status"] for one in turns} == {3: "equivalent", 4: "distinguishable"}


def test_a_profile_finds_the_key_and_personal_data_by_its_shape(engine):
    (dataset,) = engine.dex.profile(["raw.customers"]).data["datasets"]
    flags = {one["name"].lower(): (one["pii"] or {}).get("category") for one in dataset["columns"]}
    assert (dataset["row_count"], [name.lower() for name in dataset["grain"]]) == (30, ["customer_id"])
    assert flags == {"customer_id": None, "contact": "email", "country": None}


def test_a_query_is_answered_in_order_and_guarded(engine):
    cells = engine.dex.query(["select status, count(*) as n from raw.orders group by 1 order by 1 desc"]).data["cells"]
    assert cells == [["sent", 80], ["paid", 80], ["it's back", 80]]
    with pytest.raises(DexError, match="personal data"):
        engine.dex.query(["select contact from raw.customers"])


def test_cents_become_exact_dollars(engine):
    sql = compiled(engine, "select {{ dex.cents_to_dollars('order_id') }} as x from raw.orders where order_id = 199")
    assert engine.sql(sql) == [(1.99 if ENGINE == "bigquery" else Decimal("1.99"),)]  # DuckDB divides into a float.


def test_a_json_object_is_unpivoted(engine):
    sql = compiled(engine, "{{ dex.unpivot_json_object('raw.documents', 'body', passthrough=['id']) }}").strip()
    if ENGINE in DOUBLES:
        # DuckDB has nothing like their JSON functions, so the statement is only checked.
        engine.double.check(sql)
        assert engine.double.parse(sql).named_selects == ["id", "key", "value"]
        return
    # The emulator ignores FLATTEN's mode, and so lists an array's members too.
    rows = [row for row in engine.sql(sql) if row[1] or ENGINE != "snowflake"]
    assert sorted((row[0], row[1], str(row[2]).strip('"')) for row in rows) == [
        (1, "a", "1"),
        (1, "b", "two"),
    ]


def test_the_table_store_gives_the_same_findings(engine):
    settings = {"name": "engine", "profile": "engine", "vars": {"dex": {"store": "table"}}}
    on_disk = engine.baseline.read_text()
    with files(engine, {"dbt_project.yml": settings}):
        for _ in range(2):
            engine.operation("dex_snapshot")
    with orders(engine, ORDERS[:100]):
        expected = engine.operation("dex_check").findings
        with files(engine, {"dbt_project.yml": settings}):
            assert engine.operation("dex_check").findings == expected != []
    assert engine.baseline.read_text() == on_disk


@metered
def test_a_scan_is_priced_asked_for_and_billed(engine):
    forget_measurements(engine)
    asked = Dex(engine.root).profile(["raw.orders"], refresh=True)
    assert (asked.status, asked.cost["estimate"] > 0) == ("needs_confirmation", True)
    assert asked.cost["estimate_quality"] != "partial"
    assert [name.rpartition(".")[2].lower() for name in asked.data["offer"][f"per_table_{asked.cost['unit']}"]] == [
        "orders"
    ]
    with pytest.raises(DexError, match="is over --budget"):
        Dex(engine.root, confirm=True, budget=asked.cost["estimate"] / 2).profile(["raw.orders"], refresh=True)
    assert engine.dex.profile(["raw.orders"], refresh=True).cost["billed"] > 0


@metered
@not_on(*DOUBLES, why="a double does not build")
def test_a_build_is_priced_and_billed(engine):
    offer = Dex(engine.root).build(["sales"], verify=True).data["offer"]
    assert {"sales", "(row counts)"} < offer["per_table_seconds"].keys()
    report = engine.dex.build(["sales"], verify=True)
    assert (report.data["outcome"], report.data["verification"]["findings"], report.cost["billed"] > 0) == (
        "validated",
        [],
        True,
    )


@only_on("postgres", "trino", "clickhouse")
def test_the_server_stops_a_query_at_the_budget(engine):
    engine.dex.profile(["raw.orders"])
    (engine.root / ".dex/spend.jsonl").unlink()
    tables = ", ".join(f"raw.orders as {name}" for name in "abcde")
    runaway = f"select count(*) from {tables} where a.order_id + b.order_id * c.order_id > d.order_id * e.order_id"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dex.cost.estimates.price", lambda session, sql: 0.01)
        with pytest.raises(DexError, match="budget was reached"):
            Dex(engine.root, confirm=True, budget=3).query([runaway])
    last = last_spend(engine)
    assert (last["state"], last["billed"]) == ("stopped", pytest.approx(3, abs=0.01))


@only_on("clickhouse", "bigquery", "snowflake")
def test_a_table_that_is_provably_unchanged_is_not_scanned_again(engine):
    def priced():
        # With no budget it still only prices. Snowflake's markers start its warehouse, and so wait for `confirm`.
        offer = Dex(engine.root, confirm=True).check(["raw.orders"]).data["offer"]
        return [name.rpartition(".")[2].lower() for name in offer[f"per_table_{offer['unit']}"]]

    engine.dex.check(["raw.orders"])
    assert priced() == []
    with orders(engine, [(*ORDERS[0][:2], "lost", *ORDERS[0][3:]), *ORDERS[1:]]):
        assert priced() == ["orders"]


@not_on("duckdb", why="its template has no variables")
def test_the_adapter_accepts_the_profile_that_init_writes(engine, tmp_path, monkeypatch):
    Dex(repo_root=tmp_path, connector=ENGINE).init("fresh", packages=False)
    for name in re.findall(r"env_var\('+(\w+)'+\)", (tmp_path / "fresh/profiles.yml").read_text()):
        monkeypatch.setenv(name, "localhost")
    with open_session(find_project(Options(project_dir=tmp_path / "fresh"))) as session:
        assert session.connector == ENGINE


def test_a_finding_is_dated_placed_and_given_a_query(engine):
    def is_bad(row):
        return row[0] >= 160 and row[2] == "it's back" and row[1] % 2 == 0

    with orders(engine, [(*row[:3], None, *row[4:]) if is_bad(row) else row for row in ORDERS]):
        findings = every_finding(engine.dex.check(["raw.orders"]))
        nulls = next(one for one in findings if one["code"] == "null_rate_changed")
        report = engine.dex.explain(nulls["id"])
        assert_complete(report)
        rows = engine.sql(report.data["sql"])
    assert (report.data["began"], report.data["ongoing"]) == ("2024-02-10", True)
    assert "status = 'it''s back'" in report.data["segments"][0]["words"].lower()
    assert sorted(row[0] for row in rows) == [row[0] for row in ORDERS if is_bad(row)]


def test_a_recent_check_names_a_fault_from_the_window_alone(engine):
    def sparse(days, **changes):
        return visits(days, **changes)[::4]

    settings = {"name": "engine", "profile": "engine", "vars": {"dex": {"recent_min_rows": 1000}}}
    with source(engine, "visits"), files(engine, {"dbt_project.yml": settings}):
        earlier = engine.table("visits", VISIT_COLUMNS, sparse(range(160)))
        with made(engine, *earlier, then=["drop table raw.visits"]):
            engine.dex.snapshot(["raw.visits"])
            engine.sql(engine.table("visits", VISIT_COLUMNS, sparse([160, 161], seconds_factor=1000))[-1])
            report = engine.dex.check(["raw.visits"], recent=True)
    assert_complete(report)
    assert list(report.data["recent"]["since"].values()) == ["2024-03-30"]
    assert found(report) == {("value_scale_changed", "visits", "seconds")}


@metered
def test_several_threads_give_the_findings_of_one_within_the_budget(engine):
    """A baseline of many rows gives each probe a statement of its own."""
    heavy = re.sub(r'"rows": (240|30)\b', '"rows": 5000000', engine.baseline.read_text())
    threaded = {"engine": {"target": "dev", "outputs": {"dev": engine.target | {"threads": 4}}}}
    with files(engine, {".dex/snapshot.json": heavy}):
        forget_measurements(engine)
        alone = engine.dex.check(["raw.orders", "raw.customers"], axes=["grain"])
        forget_measurements(engine)
        with files(engine, {"profiles.yml": threaded}), statements_by_thread() as threads:
            together = engine.dex.check(["raw.orders", "raw.customers"], axes=["grain"])
    assert_complete(together)
    assert (together.findings, together.data["coverage"]) == (alone.findings, alone.data["coverage"])
    assert threads and threading.get_ident() not in threads
    assert 0 < last_spend(engine)["billed"] <= last_spend(engine)["reserved"]


@contextmanager
def statements_by_thread():
    """The threads from which a scan was answered."""
    threads = set()

    def noted(session, sql):
        rows = rows_of(session, sql)
        threads.add(threading.get_ident())
        return rows

    def not_expected(*_):
        raise AssertionError("A statement was left to the session's own connection.")

    with patch("dex.operations.parallel.rows_of", noted), patch("dex.operations.jobs.run_batch", not_expected):
        yield threads
