"""Every case of table_cases.py, in one warehouse and one check for each door."""

import pytest

from tests.drift.table_cases import CASES
from tests.support.projects import only

pytestmark = pytest.mark.exhaustive


@pytest.fixture(scope="module")
def reports(sandbox, warehouse):
    lab = sandbox("lab", warehouse).install()
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in CASES]}]})
    lab.sql("create schema raw;" + ";".join(case.start.format(t=f"raw.{name}") for name, case in CASES.items()))
    lab.operation("dex_snapshot")
    assert lab.dex.check().findings == []

    def change(names):
        lab.sql(";".join(CASES[name].change.format(t=f"raw.{name}") for name in names))

    change(CASES)
    return {door: lab.check(door) for door in ("command", "operation")}


@pytest.mark.parametrize("name", CASES)
def test_case(reports, name):
    found = [one for one in reports["command"].findings if one["identifier"] == f"lab.raw.{name}"]
    assert sorted((one["code"], one["severity"], one["column"]) for one in found) == sorted(CASES[name].findings)
    assert all(CASES[name].says in one["detail"] for one in found)


def test_nothing_else_is_reported(reports):
    assert {one["identifier"].removeprefix("lab.raw.") for one in reports["command"].findings} <= set(CASES)


def test_both_doors_agree(reports):
    def judged(door):
        return [(one["id"], one["detail"], one["data"]) for one in reports[door].findings]

    assert judged("operation") == judged("command")


def test_worst_comes_first(reports):
    severities = [one["severity"] for one in reports["command"].findings]
    assert severities == sorted(severities, key=["high", "medium", "low"].index)


def test_a_restated_week_has_its_totals_and_a_series(reports):
    data = only([one for one in reports["command"].findings if one["identifier"] == "lab.raw.week_restated"])["data"]
    assert data["total_before"] == sum(1000 + n * 37 % 900 for n in range(310, 380))
    assert data["total_after"] == pytest.approx(1.3 * data["total_before"], rel=1e-3)
    assert [point for point in data["series"] if point["value"] != point["expected"]] == [
        {"period": "2021-02-01", "value": data["total_after"], "expected": data["total_before"]}
    ]
