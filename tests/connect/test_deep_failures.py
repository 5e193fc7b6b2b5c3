"""Each capability of `dex connect test --deep` fails when it is broken, and takes no other with it."""

import json
from contextlib import nullcontext

import pytest

from dex import Dex, DexError
from dex.cost.meter import SecondsMeter
from dex.dbt_bridge.read_only import WriteGuard
from dex.warehouses.postgres import Postgres
from tests.support.projects import MAY_SCAN

ROLE, DATABASE, PASSWORD = "ann_lee", "acme_books", "open-sesame"
CONSENT = ["--confirm", "--budget", "600", "--no-session-ceiling"]
REFUSE = "raise exception 'not here'"


@pytest.fixture
def server(sandbox):
    """A project whose target `ann` has an ordinary role, with the grants that dex needs."""
    project = sandbox(DATABASE, "postgres")
    project.sql(f"drop role if exists {ROLE}; create role {ROLE} login; grant create on database {DATABASE} to {ROLE}")
    project.write_profile(ann={"user": ROLE, "password": PASSWORD})
    return project


def deep(project):
    return Dex(project.root, target="ann", **MAY_SCAN).connect_test(deep=True)


def with_status(report, status):
    return {one["name"]: one["detail"] for one in report.data["capabilities"] if one["status"] == status}


def scratch_schemas(project):
    return [name for (name,) in project.sql("select nspname from pg_namespace where nspname like 'dex_connect%'")]


def after(tag, name, action):
    """SQL that has the server act whenever it makes an object whose name ends so. `%s` stands for the object."""
    act = action if action == REFUSE else f"execute format('{action}', made)"
    return f"""
        create function meddle() returns event_trigger language plpgsql as $$
        declare made text;
        begin
            for made in select object_identity from pg_event_trigger_ddl_commands() where object_identity like '%{name}'
            loop {act}; end loop;
        end $$;
        create event trigger meddling on ddl_command_end when tag in ('{tag}') execute function meddle()
    """


def assert_only_these_fail(project, expected):
    report = deep(project)
    failed = with_status(report, "failed")
    assert failed.keys() == expected.keys(), failed
    assert all(words in failed[name] for name, words in expected.items()), failed
    assert with_status(report, "not_run") == {}
    assert all(bool(one["limits"]) == (one["name"] in expected) for one in report.data["capabilities"])
    assert (report.status, report.data["passed"], scratch_schemas(project)) == ("error", False, [])


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("breakage", "expected"),
    [
        (f"revoke temporary on database {DATABASE} from public", {"scratch relations": "permission denied"}),
        (
            f"alter role {ROLE} set standard_conforming_strings = off",
            {"quoting": "does not give the value", "table store": "is not the newest"},
        ),
        (after("CREATE VIEW", "orders_view", REFUSE), {"catalog": "not here"}),
        (after("CREATE VIEW", "orders_view", "alter view %s rename to other"), {"catalog": "does not list"}),
        (
            after("CREATE TABLE AS", "typed", "alter table %s alter some_date type text"),
            {"types": "as text, and not as date"},
        ),
        (
            after("CREATE TABLE AS", "typed", "update %s set some_integer = cast(some_integer as float8)"),
            {"types": "The max of the integer column"},
        ),
        (after("CREATE TABLE", "baseline", REFUSE), {"table store": "not here"}),
        (
            after("CREATE TABLE AS", "watched", "create rule lost as on insert to %s do instead nothing"),
            {"planted fault": "does not report key_lost_uniqueness"},
        ),
    ],
    ids=["no temporaries", "backslashes", "no views", "unlisted", "retyped", "rounded", "no store", "lost insert"],
)
def test_a_server_that_differs(server, breakage, expected):
    server.sql(breakage)
    assert_only_these_fail(server, expected)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("owner", "name", "mistake", "expected"),
    [
        (Postgres, "cap_sql", "set statement_timeout = %(seconds)d", {"caps": "does not show the limit"}),
        (Postgres, "uncap_sql", "select 1", {"caps": "does not come back"}),
        (SecondsMeter, "restore", lambda *_: None, {"caps": "still in force"}),
        (Postgres, "explain_sql", "explain %s", {"estimates": "does not say"}),
        (Postgres, "literal", None, {"quoting": "TypeError"}),
        (Postgres, "read_only_sql", "set transaction read write", {"read-only": "took an insert"}),
        (Postgres, "markers_sql", lambda *_: "select 'marked', 'same'", {"change markers": "would miss the new rows"}),
        (
            WriteGuard,
            "watching",
            lambda _: nullcontext(),
            {"write guard": "got past the guard"},
        ),
    ],
    ids=["unit", "uncap", "meter", "plan", "crash", "transaction", "marker", "guard"],
)
def test_a_mistake_in_dex_about_the_server(server, monkeypatch, owner, name, mistake, expected):
    monkeypatch.setattr(owner, name, mistake)
    assert_only_these_fail(server, expected)


def test_a_role_that_may_not_create_a_schema(server):
    server.sql(f"revoke create on database {DATABASE} from {ROLE}")
    printed = {}
    for format in ("json", "text", "markdown"):
        result = server.cli("connect", "test", "--deep", "--target", "ann", "--format", format, *CONSENT)
        assert result.exit_code == 1
        printed[format] = " ".join(result.stdout.split())
        assert [name for name in ("ann_", "acme", PASSWORD, "127.0.0.1", "analytics") if name in result.stdout] == []

    data = json.loads(printed["json"])["data"]
    assert [one["name"] for one in data["capabilities"] if one["status"] == "passed"] == ["caps", "scratch relations"]
    assert (data["counts"], data["complete"]) == ({"passed": 2, "failed": 1, "absent": 1, "not_run": 9}, False)
    for text in (printed["text"], printed["markdown"]):
        assert "permission denied for database <database> This limits `dex review`" in text
        assert "It needs the scratch schema." in text


def test_a_schema_that_cannot_be_dropped_is_named(server):
    server.sql(f"""
        create function refuse() returns event_trigger language plpgsql as $$ begin {REFUSE}; end $$;
        create event trigger refusing on ddl_command_start when tag in ('DROP SCHEMA') execute function refuse()
    """)
    report = deep(server)
    [left] = scratch_schemas(server)
    assert list(with_status(report, "failed")) == ["clean-up"]
    assert report.warnings == [f"Drop the scratch schema {left}: dex could not."]


def test_the_schema_is_dropped_after_an_interrupt(server, monkeypatch):
    seen = []

    def interrupt(*_):
        seen.extend(scratch_schemas(server))
        raise KeyboardInterrupt

    monkeypatch.setattr("dex.commands.connect.capabilities.types.snapshot_of", interrupt)
    with pytest.raises(KeyboardInterrupt):
        deep(server)
    assert (len(seen), scratch_schemas(server)) == (1, [])


@pytest.mark.exhaustive
def test_what_the_budget_does_not_reach_is_not_run(server):
    server.sql(after("CREATE TABLE AS", "typed", "select pg_sleep(60) from %s"))
    report = Dex(server.root, confirm=True, budget=4, no_session_ceiling=True).connect_test(deep=True)
    assert (report.status, report.complete, report.data["passed"]) == ("ok", False, False)
    assert with_status(report, "not_run")["planted fault"] == "The budget ended first."
    assert ("clean-up" in with_status(report, "passed"), scratch_schemas(server)) == (True, [])


def test_its_bill_does_not_calibrate_other_commands(server):
    assert server.dex.connect_test(deep=True).cost["billed"] > 0
    server.sql("create table mine as select 1 as id")
    assert Dex(server.root).profile(["mine"]).cost["estimate_quality"] == "planner"


def test_a_production_target_is_refused(server):
    server.write_profile(prod={})
    with pytest.raises(DexError, match="looks like production"):
        Dex(server.root, target="prod", **MAY_SCAN).connect_test(deep=True)


def test_the_project_s_settings_and_table_store_play_no_part(server):
    settings = {"store": "table", "exclude": ["*"]}
    server.write("dbt_project.yml", {"name": DATABASE, "profile": DATABASE, "vars": {"dex": settings}})
    server.sql("create schema analytics_dex; create table analytics_dex.baseline as select 'mine' as content")
    assert server.dex.connect_test(deep=True).data["passed"]
    assert server.sql("select * from analytics_dex.baseline") == [("mine",)]


def test_a_bare_duckdb_file_is_not_written(sandbox, tmp_path):
    project = sandbox("bare")
    project.sql("create table mine as select 1 as id")
    before = project.database.read_bytes()
    assert Dex(repo_root=tmp_path, path=project.database).connect_test(deep=True).data["passed"]
    assert project.database.read_bytes() == before


def test_a_missing_duckdb_file_is_an_error(sandbox):
    with pytest.raises(DexError, match="does not exist"):
        sandbox("unbuilt").dex.connect_test(deep=True)


def test_without_a_place_for_scratch_relations_little_runs(shop, monkeypatch):
    monkeypatch.setattr("dex.operations.connect.scratch_kind", lambda _: None)
    report = shop.dex.connect_test(deep=True)
    assert {"scratch schema", "scratch relations"} <= with_status(report, "absent").keys()
    assert (with_status(report, "passed"), with_status(report, "failed"), report.complete) == ({}, {}, False)


def test_a_plain_test_has_none_of_it(shop):
    report = shop.dex.connect_test()
    assert report.data.keys() == {"connector", "dialect", "read_only", "paradigm", "engine_version", "complete"}
    assert report.connection["target"]["name"] == "dev"
