"""Every case of period_cases.py, in one warehouse and one check for each door."""

import csv
import json
from datetime import timedelta

import pytest
import time_machine

from dex import Dex, DexError
from tests.drift.period_cases import BASELINE, CASES, COLUMNS, MORNING, YESTERDAY, events
from tests.support.projects import MAY_SCAN, effects, only

MODELS = {
    "staged": "select id, created_at, region, amount as price from {{ source('raw', 'unit') }}",
    "copied": "select * from {{ ref('staged') }}",
}
# With no time column, neither has periods of its own.
TIMELESS_MODELS = {
    "keeps_pace": "select id from {{ source('raw', 'ordinary') }}",
    "outgrows": "select id from {{ source('raw', 'ordinary') }} where id > 8000",
}


def cases_on(warehouse):
    return {name: case for name, case in CASES.items() if warehouse == "duckdb" or case.on_postgres or name == "unit"}


def load(lab, morning):
    """A nightly load brings the rows up to midnight, and a stream those up to the moment."""
    statements = []
    for name, case in cases_on(lab.warehouse).items():
        end = morning.replace(tzinfo=None, hour=morning.hour if case.is_streamed else 0)
        statements.append(
            f"insert into raw.{name} select * from kept.{name} where created_at < '{end}'"
            f" and id > (select coalesce(max(id), 0) from raw.{name})"
        )
    lab.sql(";".join(statements))


def build_until_baseline(lab):
    cases = cases_on(lab.warehouse)
    tables = [{"name": name, "config": {"meta": {"dex": case.meta}}} for name, case in cases.items()]
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": tables}]})
    for name, sql in (MODELS | TIMELESS_MODELS).items():
        lab.write(f"models/{name}.sql", sql)
    lab.sql(f"create schema raw; create schema kept; create table kept.events ({COLUMNS})")
    if lab.warehouse == "duckdb":
        with (lab.root / "events.csv").open("w", newline="") as file:
            csv.writer(file).writerows(events())
        lab.sql("copy kept.events from 'events.csv' (header false, nullstr '-')")
    else:
        lab.sql("insert into kept.events values " + ",".join(str((one[0], str(one[1]), *one[2:])) for one in events()))
    for name, case in cases.items():
        history = case.history.format(t=f"kept.{name}")
        lab.sql(
            f"create table kept.{name} as select * from kept.events; {history}; create table raw.{name} ({COLUMNS})"
        )

    load(lab, BASELINE)
    lab.dbt("run")


def load_with_faults(lab):
    load(lab, MORNING)
    cases = cases_on(lab.warehouse)
    day = f"cast(created_at as date) = '{YESTERDAY}'"
    lab.sql(";".join(case.change.format(t=f"raw.{name}", day=day) for name, case in cases.items()))


@pytest.fixture(scope="module")
def lab(sandbox, warehouse):
    lab = sandbox("lab", warehouse).install()
    build_until_baseline(lab)
    with time_machine.travel(BASELINE):
        lab.dex.snapshot()
    load_with_faults(lab)
    return lab


@pytest.fixture(scope="module")
def report(lab):
    with time_machine.travel(MORNING):
        return lab.dex.check()


def alarms(report, name):
    return [one for one in report.findings if one["identifier"] == f"lab.raw.{name}" and one["severity"] != "low"]


def test_each_case_gives_its_findings_and_no_others(lab, report):
    wrong = {}
    for name, case in cases_on(lab.warehouse).items():
        found = alarms(report, name)
        is_worded = all(case.says in one["detail"] for one in found)
        if [(one["code"], one["column"]) for one in found] != case.findings or not is_worded:
            wrong[name] = [(one["code"], one["detail"]) for one in found]
    assert wrong == {}


def test_the_check_is_complete_and_the_operation_agrees(lab, report):
    assert (report.complete, report.data["suppressed"]) == (True, {})
    with time_machine.travel(MORNING):
        through_dbt = lab.operation("dex_check", select="half_missing,unit+,segment_named")
    found = {one["id"] for one in through_dbt.findings if one["severity"] != "low"}
    assert found == {only(alarms(report, name))["id"] for name in ("half_missing", "unit", "segment_named")}


def test_a_finding_says_what_was_expected_and_carries_its_series(report):
    data = only(alarms(report, "half_missing"))["data"]
    assert (data["period"], data["period_unit"], data["ongoing"]) == (YESTERDAY, "day", True)
    assert data["observed"] == pytest.approx(data["expected"] / 2, rel=0.15)
    outside = [one["period"] for one in data["series"] if not one["low"] <= one["value"] <= one["high"]]
    assert (outside, len(data["series"]) > 28) == ([YESTERDAY], True)


@pytest.mark.parametrize(
    ("name", "code"), [("quiet_day", "period_rows_unusual"), ("nulls_come_in_bursts", "null_rate_changed")]
)
def test_what_passed_and_may_be_natural_is_still_listed(report, name, code):
    found = [one for one in report.findings if (one["identifier"], one["code"]) == (f"lab.raw.{name}", code)]
    assert [one["severity"] for one in found] == ["low"]


def test_growth_is_told_only_where_usual_periods_do_not_explain_it(lab, report):
    grown = {one["identifier"].rpartition(".")[2] for one in report.findings if one["code"] == "row_count_changed"}
    assert grown == {"outgrows", "backfilled"} & {*TIMELESS_MODELS, *cases_on(lab.warehouse)}


def test_future_rows_explain_a_change_of_their_own_size(report):
    found = only(alarms(report, "segment_went_to_the_future"))
    assert effects(found) == {("period_rows_unusual", "segment_went_to_the_future")}


def test_a_fault_that_flows_on_is_one_finding_at_its_source(report):
    assert effects(only(alarms(report, "unit"))) == {("value_scale_changed", name) for name in MODELS}
    assert [one for one in report.findings if one["severity"] != "low" and ".raw." not in one["identifier"]] == []


def test_labels_stay_out_unless_they_are_asked_for(lab, report):
    others = [one for one in report.findings if not one["identifier"].endswith("segment_named")]
    assert not any(label in json.dumps(others) for label in ("north", "south", "west", "SKU-", "sku-"))
    with time_machine.travel(MORNING):
        withheld = Dex(lab.root, values_free=True, **MAY_SCAN).check("segment_named")
    assert only(alarms(withheld, "segment_named"))["data"] == {}
    assert "west" not in json.dumps(withheld.data)


def test_a_load_that_is_not_yet_due_is_not_missed(lab):
    for hours, codes in [(18, []), (24, ["period_rows_unusual"])]:
        with time_machine.travel(MORNING + timedelta(hours=hours)):
            assert [one["code"] for one in alarms(lab.dex.check("ordinary"), "ordinary")] == codes


def test_a_load_that_rested_is_missed_on_the_next_open_day(lab):
    with time_machine.travel(MORNING + timedelta(days=1)):
        found = only(alarms(lab.dex.check("loader_rests_when_closed"), "loader_rests_when_closed"))
    assert f"No rows came on Tuesday {YESTERDAY}" in found["detail"]


@pytest.mark.parametrize("settings", [{"sensitivity": "keen"}, {"holidays": ["Christmas"]}, {"show_labels": "yes"}])
def test_a_bad_setting_is_named(shop, settings):
    with pytest.raises(DexError, match=f"vars.dex.{next(iter(settings))}"):
        Dex(shop.root, vars={"dex": settings}).check()
