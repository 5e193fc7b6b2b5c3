"""What holds on every metered warehouse: one bad relation costs no other, limits hold, and statements are tagged."""

import pytest

from dex import Dex, DexError
from dex.base.location import Options, find_project
from dex.cost.estimates import Line
from dex.cost.gate import admit
from dex.operations.session import open_session
from tests.engines.support import CLOUDS, DOUBLES, ENGINE, files, forget_measurements, found, made, only_on, orders
from tests.engines.warehouse import CUSTOMERS, ORDERS

HUGE_BUDGET = 10**7
VERDICTS = {"killed", "survived"}


@only_on(*CLOUDS)
def test_a_table_that_may_not_be_read_costs_no_other_its_check(engine):
    forget_measurements(engine)
    with orders(engine, ORDERS[:100]):
        engine.vendor.denied = {"raw.documents"}
        report = engine.dex.check()
    assert found(report) >= {("row_count_changed", "orders", ""), ("relation_unreadable", "documents", "")}


@only_on("redshift", "databricks", "snowflake")
@pytest.mark.parametrize("budget", [100, HUGE_BUDGET])
def test_each_scan_has_a_cap_in_the_vendors_range_which_is_taken_off_again(engine, budget):
    forget_measurements(engine)
    engine.vendor.scans.clear()
    earlier_links = len(engine.vendor.links)
    Dex(engine.root, confirm=True, budget=budget, no_session_ceiling=True).profile(["raw.orders"], refresh=True)
    limits = [scan.limit for scan in engine.vendor.scans]
    assert 0 < min(limits) <= max(limits) <= budget
    assert {link.limit for link in engine.vendor.links[earlier_links:]} == {None}


@only_on(*CLOUDS)
def test_each_scan_is_tagged(engine):
    forget_measurements(engine)
    engine.vendor.scans.clear()
    engine.dex.profile(["raw.orders"], refresh=True)
    assert {scan.tag for scan in engine.vendor.scans} == {"tool:dex" if ENGINE == "databricks" else "dex"}


@only_on("postgres", "clickhouse")
def test_the_server_sees_the_tag(engine):
    tag = "current_setting('application_name')" if ENGINE == "postgres" else "getSetting('log_comment')"
    assert engine.sql(f"select {tag}") == [("dex",)]


@only_on(*CLOUDS)
def test_a_query_is_stopped_at_its_time_limit(engine):
    engine.dex.profile(["raw.orders"])
    engine.vendor.endless = r"(?s)as slow\b(?!.*limit 0)"
    with (
        files(engine, {".dex/config.yml": {"query": {"timeout_seconds": 8}}}),
        pytest.raises(DexError, match=r"ran past query\.timeout_seconds"),
    ):
        engine.dex.query(["select count(*) as slow from raw.orders"])


@only_on(*CLOUDS)
def test_a_slow_mutant_ends_neither_the_run_nor_the_clean_up(engine):
    engine.vendor.endless = r"(?is)create table.*left (outer )?join"
    with files(engine, {".dex/config.yml": {"mutation": {"timeout_seconds": 20}}}):
        mutants = engine.dex.mutate(["sales"], max_mutants=8).data["mutants"]
    stopped = [one for one in mutants if one["status"] in ("rejected", "not_run")]
    assert [(one["operator"], "time limit" in one["reason"]) for one in stopped] == [("join_type", True)]
    assert not any("scratch" in one["identifier"].lower() for one in engine.dex.inventory().data["objects"])


@only_on(*CLOUDS)
def test_a_limit_is_put_where_it_keeps_the_order(engine):
    engine.dex.profile(["raw.orders"])
    engine.dex.query(["select order_id from raw.orders order by order_id desc"])
    assert engine.vendor.scans[-1].sql.startswith("select order_id from raw.orders order by order_id desc\nlimit ")


@only_on(*DOUBLES, "spark", "snowflake")
def test_a_scaffolded_column_keeps_its_values(engine):
    quote = '"' if ENGINE in ("snowflake", "redshift") else "`"
    create = f"create table raw.legacy as select order_id as {quote}OrderID{quote} from raw.orders"
    with made(engine, create, then=["drop table raw.legacy"]):
        plan = engine.dex.scaffold(["raw.legacy"])
        (item,) = [
            line[1:].strip()
            for diff in plan.diffs
            for line in str(diff["unified"]).splitlines()
            if "OrderID" in line and " as " in line
        ]
        assert engine.sql(f"select count(distinct order_id) from (select {item} from raw.legacy) as t") == [
            (len(ORDERS),)
        ]


@only_on("bigquery", "databricks")
def test_the_job_of_a_python_model_is_said_to_have_no_cap_and_is_refused_under_the_hosts(engine, monkeypatch):
    def submit_a_job():
        project = find_project(Options(project_dir=engine.root, confirm=True, budget=1e9, no_session_ceiling=True))
        with open_session(project) as session, monkeypatch.context() as patch:
            patch.setattr(type(session.adapter), "submit_python_job", lambda *_: "submitted")
            with session.before_closing:
                assert admit(session, "transform build", lambda: [Line("scores", None)])
                assert session.adapter.submit_python_job({"name": "scores"}, "") == "submitted"
        return project.cost_summary.warnings

    assert "The Python model scores ran as a job with no cap" in submit_a_job()[0]
    monkeypatch.setenv("DEX_SESSION_CEILING_CAP", "1e15")
    with pytest.raises(DexError, match="cannot be capped"):
        submit_a_job()


@only_on("postgres")
def test_the_least_grants_are_enough_and_a_denied_table_costs_no_other(engine):
    grants = [
        "create role reader login",
        "grant usage on schema raw, analytics to reader",
        "grant select on all tables in schema raw, analytics to reader",
    ]
    profile = {"engine": {"target": "dev", "outputs": {"dev": engine.target | {"user": "reader"}}}}
    with made(engine, *grants, then=["drop owned by reader", "drop role reader"]):
        with files(engine, {"profiles.yml": profile}):
            assert (engine.dex.check().complete, engine.dex.verify().complete) == (True, True)
            assert {one["status"] for one in engine.dex.mutate(["sales"], max_mutants=2).data["mutants"]} <= VERDICTS
        engine.sql("revoke select on raw.documents from reader", "delete from raw.customers where customer_id > 10")
        try:
            with files(engine, {"profiles.yml": profile}):
                report = engine.dex.check()
                profiled = engine.dex.profile(["raw.documents", "raw.orders"])
        finally:
            engine.sql(*(f"insert into raw.customers values {row}" for row in CUSTOMERS[10:]))
    assert found(report) >= {("row_count_changed", "customers", ""), ("relation_unreadable", "documents", "")}
    assert (profiled.complete, list(profiled.data["suppressed"])) == (False, ["postgres.raw.documents"])


@only_on("postgres")
def test_a_cap_never_lifts_the_limit_of_a_role(engine):
    limit = "select cast(setting as integer) as milliseconds from pg_settings where name = 'statement_timeout'"
    statements = [f"create view raw.limits as {limit}", "alter role dex set statement_timeout = '50s'"]
    with made(engine, *statements, then=["alter role dex reset statement_timeout", "drop view raw.limits"]):
        (dataset,) = engine.dex.profile(["raw.limits"]).data["datasets"]
    assert dataset["columns"][0]["max_value"] == 50_000
