"""Everything that a release stored opens whole, and does its job."""

import json
from datetime import UTC, datetime

import pytest

from dex import Dex, DexError
from tests.release import faults, frozen
from tests.support.projects import summary

DOORS = ["command", "operation"]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def assert_reported_as_released(release, findings, planted):
    released = release.read("findings.json")
    for name, now in faults.describe(findings, planted).items():
        assert now["id"] == released[name]["id"], f"`accepted` would no longer match {name}"
        assert set(now["keys"]) >= set(released[name]["keys"]), name


def assert_drift_is_found(release, report, door):
    planted = faults.DRIFT | (faults.DRIFT_FOR_THE_COMMAND if door == "command" else set())
    assert_reported_as_released(release, report.findings, planted)
    # The table's own `rows_fall_high` makes the loss of a quarter high, and `exclude` hides an emptied table.
    assert faults.find(report.findings, ("row_count_changed", "raw.stock", None))["severity"] == "high"
    assert not [one for one in report.findings if one["identifier"].endswith("raw.scratch")]


@pytest.mark.parametrize(
    ("engine", "store", "door"),
    [
        ("duckdb", "file", "command"),
        ("duckdb", "file", "operation"),
        ("duckdb", "table", "operation"),
        slow("duckdb", "table", "command"),
        *(slow("postgres", store, door) for store in ("file", "table") for door in DOORS),
    ],
)
def test_the_baseline_finds_nothing_and_then_each_fault(release, upgraded, engine, store, door):
    project = upgraded(engine, store)
    report = project.check(door)
    assert (report.status, summary(report.findings)) == ("ok", [])
    assert [warning for warning in report.warnings if "not a setting" in warning] == []

    faults.plant_drift(project)
    assert_drift_is_found(release, project.check(door), door)


@pytest.mark.parametrize(
    ("store", "door"), [("file", "command"), slow("file", "operation"), *(slow("table", door) for door in DOORS)]
)
def test_a_snapshot_of_one_model_keeps_the_rest_of_the_baseline(release, upgraded, store, door):
    project = upgraded(store=store)
    faults.plant_drift(project)
    if door == "command":
        project.dex.snapshot("dutch_orders")
    else:
        project.operation("dex_snapshot", select="dutch_orders")
    assert_drift_is_found(release, project.check("command"), "command")


def test_an_unknown_setting_is_warned_of(upgraded):
    """So the tests above, which get no such warning, show that every released setting is known."""
    report = Dex(upgraded().root, vars={"dex": {"no_such_setting": 1}}).check(scan=False)
    assert [warning for warning in report.warnings if "no_such_setting" in warning and "not a setting" in warning]


@pytest.mark.parametrize("door", ["command", slow("operation")])
def test_declarations_allowances_and_the_fork_s_stamp_hold(release, upgraded, door):
    project = upgraded()

    def verify():
        return project.dex.verify() if door == "command" else project.operation("dex_verify")

    report = verify()
    assert summary(report.findings) == []
    assert [one["code"] for one in report.data["accepted"]] == ["no_rows"]

    faults.plant_contradictions(project)
    planted = faults.CONTRADICTIONS | (faults.CONTRADICTIONS_FOR_THE_COMMAND if door == "command" else set())
    assert_reported_as_released(release, verify().findings, planted)


def test_the_cache_is_drawn_whole(release, upgraded):
    drawn = upgraded().dex.diagram(full=True).data["mermaid"].splitlines()
    assert [line for line in release.read("cache_drawn.json") if "%%" not in line and line not in drawn] == []


def test_a_stored_flag_and_a_stored_override_hold(upgraded):
    project = upgraded()
    # Only the shape of its values gave `remark` away, so now only what was stored can.
    project.sql("update raw.customers set remark = 'plain'; delete from raw.customers where id = 60")
    with pytest.raises(DexError, match="remark") as refused:
        project.dex.query("select remark from raw.customers")
    assert refused.value.reason == "guard"
    assert project.dex.query("select last_name from raw.customers where id = 1").data["cells"] == [["Surname1"]]


def test_plans_are_listed_and_the_waiting_one_applies(release, upgraded):
    project, released = upgraded(), release.read("plans_listed.json")
    listed = project.dex.plans()
    assert listed.warnings == []
    for now, then in zip(listed.data["plans"], released, strict=True):
        assert {key: now[key] for key in then} == then

    (waiting,) = [plan for plan in released if plan["pending"]]
    assert project.dex.apply().data["written"] == waiting["paths"]
    for change in release.read(f"plans/{waiting['plan_id']}.json")["changes"]:
        file = project.root / change["path"]
        assert (file.read_text() if file.exists() else None) == change["after"]
    assert not any(plan["pending"] for plan in project.dex.plans().data["plans"])


def test_every_config_key_is_read(release, sandbox):
    project = sandbox(frozen.NAME)
    release.restore(project, "config.yml")
    assert project.dex.config_validate().data["problems"] == []
    settings = Dex(repo_root=project.root).config_get().data["settings"]
    values = {one["key"]: one["value"] for one in settings}
    released = release.read("config_values.json")
    assert {key: values.get(key) for key in released} == released


def test_the_ledger_calibrates_and_counts_towards_the_day(release, sandbox):
    # Not the frozen project's database, which other tests share.
    project = sandbox("pinned_ledger", "postgres")
    project.sql("create schema raw; create table raw.stock as select generate_series(1, 200) as id")
    release.restore(project, "postgres/spend.jsonl")
    ledger = project.root / ".dex/spend.jsonl"
    released = ledger.read_text()
    assert project.dex.profile("raw.stock").cost["estimate_quality"] == "calibrated"
    assert ledger.read_text().startswith(released)

    # Had those runs been today, they would have used up a ceiling of just what they were billed.
    now = datetime.now(UTC).isoformat(timespec="seconds")
    entries = [json.loads(line) | {"at": now} for line in released.splitlines()]
    ledger.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    billed = sum(entry["billed"] for entry in entries if entry["state"] == "settled")
    project.write(".dex/config.yml", {"budget": {"session_ceiling": billed}})
    with pytest.raises(DexError, match="session_ceiling"):
        Dex(project.root, confirm=True, budget=600).profile("raw.stock", refresh=True)
