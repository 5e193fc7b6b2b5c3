"""Asking, refusing and stopping, on PostgreSQL."""

import json

import pytest
import yaml

from dex import Dex, DexError
from dex.cost.ledger import Ledger

INCREMENTAL = """
    {{ config(materialized='incremental') }}
    select id from raw.big {% if is_incremental() %} where id > 199990 {% endif %}
"""
SOURCES = {"sources": [{"name": "raw", "tables": [{"name": "big"}, {"name": "small"}]}]}
SMALL = "select count(*) from raw.small"
RUNAWAY = "select count(*) from raw.big as a, raw.big as b where a.id + b.id > 0"


def built(project):
    project.sql("""
        create schema raw;
        create table raw.big as select i as id, i % 7 as kind from generate_series(1, 200000) as i;
        create table raw.small as select i as id from generate_series(1, 50) as i;
        create index on raw.big (id);
        analyze
    """)
    project.write("models/sources.yml", SOURCES)
    project.write("models/recent.sql", INCREMENTAL)
    project.write("models/few.sql", "{{ config(materialized='table') }} select id from {{ source('raw', 'small') }}")
    project.dbt("run")
    project.dex.snapshot()
    (project.root / ".dex/spend.jsonl").unlink()
    return project


@pytest.fixture
def metered(restored):
    return restored("metered", built, "postgres")


def configure(project, **budget):
    project.write(".dex/config.yml", {"budget": budget})


def ledger(project):
    return Ledger(project.root, "postgres")


def scans(project):
    """The server's own count, which a closed connection has brought up to date."""
    return project.sql("select sum(seq_scan) from pg_stat_user_tables")[0][0]


def test_no_command_scans_unasked(metered):
    before, dex = scans(metered), Dex(metered.root)
    for report in (
        dex.snapshot(),
        dex.map(),
        dex.profile(["raw.big"]),
        dex.query([SMALL]),
        dex.diff("raw.big", "raw.big", show_rows=True),
        dex.build(),
        dex.mutate(["few"]),
    ):
        assert report.status == "needs_confirmation"
        assert report.cost["estimate"] == pytest.approx(sum(report.data["offer"]["per_table_seconds"].values()), 0.02)
        assert (report.cost["unit"], report.cost["estimate"] > 0) == ("seconds", True)
    metered.sql("alter table raw.big drop column kind")
    check = dex.check()
    assert ([one["code"] for one in check.findings], check.data["offer"]["estimate"] > 0) == (["column_dropped"], True)
    assert dex.verify().data["offer"]["estimate"] > 0
    assert (scans(metered), ledger(metered).entries()) == (before, [])


def test_a_scan_needs_a_budget_from_a_flag_or_the_config(metered):
    asked = Dex(metered.root, confirm=True).query([SMALL])
    assert (asked.status, "--budget" in asked.data["offer"]["hint"]) == ("needs_confirmation", True)
    configure(metered, ceiling=20, no_session_ceiling=True)
    assert Dex(metered.root).query([SMALL]).status == "needs_confirmation"
    answer = Dex(metered.root, confirm=True).query([SMALL])
    assert (answer.data["cells"], answer.cost["ceiling"], answer.cost["billed"] > 0) == ([[50]], 20, True)


def test_an_estimate_over_the_budget_is_refused_with_its_calibration(metered):
    ledger(metered).reserve("query", 1, 9, 0, None).settle(2, is_whole=True)
    with pytest.raises(DexError, match=r"is over --budget.*The last run on postgres billed 2 times") as refusal:
        Dex(metered.root, confirm=True, budget=60).query([RUNAWAY])
    assert (refusal.value.reason, len(ledger(metered).entries())) == ("guard", 1)


def test_the_day_s_ceiling_is_asked_for_once(metered):
    (metered.root / ".dex/config.yml").unlink()
    asked = json.loads(metered.cli("explore", "query", SMALL, "--confirm", "--budget", "5").stdout)
    assert (asked["status"], asked["data"]["suggested_session_ceiling"]) == ("needs_confirmation", 50)
    metered.cli("explore", "query", SMALL, "--confirm", "--budget", "5", "--session-ceiling", "50")
    assert yaml.safe_load((metered.root / ".dex/config.yml").read_text()) == {"budget": {"session_ceiling": 50}}
    assert Dex(metered.root, confirm=True, budget=5).query([SMALL]).data["cells"] == [[50]]
    for lifted in ({"session_ceiling": 500}, {"no_session_ceiling": True}):
        with pytest.raises(DexError, match="Only `dex config"):
            Dex(metered.root, confirm=True, budget=5, **lifted).query([SMALL])


def test_no_flag_lifts_the_host_s_cap(metered, monkeypatch):
    ledger(metered).reserve("query", 10, 10, 0, None).settle(10, is_whole=True)
    monkeypatch.setenv("DEX_SESSION_CEILING_CAP", "10")
    for flags in ({"no_session_ceiling": True}, {"session_ceiling": 500}):
        with pytest.raises(DexError, match="only the host can lift"):
            Dex(metered.root, confirm=True, budget=5, **flags).query([SMALL])
    monkeypatch.setenv("DEX_SESSION_CEILING_CAP", "lots")
    with pytest.raises(DexError, match="must be a number"):
        Dex(metered.root).query([SMALL])


def test_a_build_and_a_baseline_fit_in_a_day_that_their_estimates_would_not(metered, monkeypatch):
    configure(metered, ceiling=5000, session_ceiling=250)
    monkeypatch.setattr("dex.project.build_price.price", lambda session, sql: 100)
    monkeypatch.setattr("dex.cost.estimates.price", lambda session, sql: 20)
    dex = Dex(metered.root, confirm=True)
    assert (dex.build().status, dex.snapshot().status) == ("ok", "ok")
    assert sum(one["estimate"] for one in ledger(metered).entries()) > 250 > ledger(metered).committed()


def test_an_incremental_model_is_priced_from_its_next_run(metered):
    def offer(**options):
        return Dex(metered.root).build(["recent"], **options).data["offer"]

    metered.sql("analyze")
    assert offer()["per_table_seconds"]["recent"] * 5 < offer(full_refresh=True)["per_table_seconds"]["recent"]
    assert offer()["upper_bounds"] == []
    metered.edit("models/recent.sql", "id > 199990", "id > (select max(not_there_yet) from {{ this }})")
    assert offer()["upper_bounds"] == ["recent"]


def test_the_server_cancels_a_runaway_and_finished_work_is_kept(metered, monkeypatch):
    monkeypatch.setattr("dex.cost.estimates.price", lambda session, sql: 0.01)
    report = Dex(metered.root, confirm=True, budget=1.5).query([SMALL, RUNAWAY])
    assert report.data["results"][0]["cells"] == [[50]]
    assert any("budget was reached" in one for one in report.warnings)
    assert [(one["state"], one["billed"] <= 1.5) for one in ledger(metered).entries()] == [("stopped", True)]
    assert metered.sql("select count(*) from pg_stat_activity where state = 'active' and datname = 'metered'") == [(1,)]


def test_what_the_budget_did_not_reach_is_named_and_keeps_its_baseline(metered, monkeypatch):
    metered.sql("create view raw.slow as select 1 as id from pg_sleep(30)")
    metered.sql("alter table raw.big rename to kept; create view raw.big as select k.* from raw.kept as k, raw.slow")
    monkeypatch.setattr("dex.cost.estimates.price", lambda session, sql: 0.01)
    report = Dex(metered.root, confirm=True, budget=1).check()
    assert any("budget" in why for why in report.data["suppressed"].values())
    assert "relation_unreadable" not in {one["code"] for one in report.findings}
    Dex(metered.root, confirm=True, budget=1).snapshot()
    kept = {one["name"]: one.get("rows") for one in json.loads(metered.baseline.read_text())["relations"]}
    assert (kept["big"], kept["slow"]) == (200_000, None)


def test_a_password_is_never_shown(metered):
    metered.edit("profiles.yml", "password: ''", "password: hunter2secret")
    shown = [metered.cli("connect", "test").output]
    metered.edit("profiles.yml", "user: dex", "user: hunter2secret")
    shown.append(metered.cli("connect", "test").output)
    metered.edit("profiles.yml", "password: hunter2secret", "password: [hunter2secret]")
    shown.append(metered.cli("connect", "test").output)
    metered.edit("profiles.yml", "password: [hunter2secret]", "password: 'hunter2secret")
    shown.append(metered.cli("connect", "test").output)
    assert [json.loads(one)["status"] for one in shown] == ["ok", "error", "error", "error"]
    assert [one for one in shown if "hunter2" in one] == []
