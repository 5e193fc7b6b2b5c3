"""Whatever a check cannot judge, it lists. One project holds every case."""

import random

import pytest

from tests.drift.table_cases import rows
from tests.support.projects import only

TIME = "timestamp '2021-01-01' + n * interval '144 minutes'"
# How a table stands at the baseline: its rows, its columns, and its entry as a source.
SHAPES = {
    "plain": (2000, {}, {}),
    "empty": (0, {}, {}),
    "one_row": (1, {}, {}),
    "keyless": (2000, {"id": "n % 7"}, {}),
    "text_clock": (2000, {"created_at": f"cast({TIME} as text)"}, {"loaded_at_field": "cast(created_at as timestamp)"}),
    "epoch_clock": (2000, {"created_at": f"epoch_ms({TIME})"}, {"loaded_at_field": "epoch_ms(created_at)"}),
    "bad_clock": (2000, {"created_at": f"cast({TIME} as text)"}, {"loaded_at_field": "created_at"}),
    "excluded": (2000, {}, {"tags": ["unwatched"]}),
    "newer": (None, {}, {}),
}
FAULTS = {
    "null_keys": "update {t} set id = null where created_at > (select median(created_at) from {t})",
    "null_notes": "update {t} set note = null",
    "loaded_twice": "insert into {t} select * from {t}",
    "newest_days_lost": "delete from {t} where cast(substr(note, 6) as integer) > 1950",
    "cents": "update {t} set amount = amount / 100",
    "relabelled": "update {t} set status = upper(status)",
}
CHOSEN = [("text_clock", "newest_days_lost"), ("epoch_clock", "newest_days_lost")]
DRAWN = random.Random(0).sample([(shape, fault) for shape in SHAPES for fault in FAULTS], 40)
PLANTED = {f"t{number:02}": case for number, case in enumerate(CHOSEN + DRAWN)}
PRICED = "select {{ var('markup') }} as a, '{{ var(\"since\") }}' as b, {{ by_name('fee') }} as c"


def write_project(lab, **own_vars):
    variables = {"dex": {"exclude": ["tag:unwatched"]}, "since": "2020", "fee": 1, "unread": 1}
    scoped = {"markup": 1.2} | own_vars
    lab.write("dbt_project.yml", {"name": "lab", "profile": "lab", "vars": variables | {"lab": scoped}})


@pytest.fixture(scope="module")
def lab(sandbox):
    lab = sandbox("lab").install()
    write_project(lab)
    tables = [{"name": name, "config": SHAPES[shape][2]} for name, (shape, _) in PLANTED.items()]
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": tables}]})
    lab.write("macros/by_name.sql", "{% macro by_name(name) %}{{ var(name) }}{% endmacro %}")
    lab.write("models/priced.sql", PRICED)
    lab.write("models/converted.sql", "select {{ env_var('LAB_RATE', '1') }} as a, '{{ env_var('RUN_ID', '') }}' as b")
    lab.dbt("run")

    before, after = ["create schema raw"], []
    for name, (shape, fault) in PLANTED.items():
        count, columns, _ = SHAPES[shape]
        (after if count is None else before).append(f"create table raw.{name} as {rows(1, count or 0, **columns)}")
        after.append(f"insert into raw.{name} {rows((count or 0) + 1, 2000, **columns)}")
        after.append(FAULTS[fault].format(t=f"raw.{name}"))
    lab.sql(";".join(before))
    lab.dex.snapshot()
    lab.sql(";".join(after))
    return lab


@pytest.fixture(scope="module", params=["command", "operation"])
def report(lab, request):
    return lab.check(request.param)


def alarms(report, name):
    return [one for one in report.findings if one["identifier"] == f"lab.raw.{name}" and one["severity"] != "low"]


def test_a_fault_anywhere_is_found_or_its_place_is_listed(report):
    listed = " ".join(report.data["suppressed"])
    missed = [case for name, case in PLANTED.items() if not alarms(report, name) and f"lab.raw.{name}" not in listed]
    assert missed == []
    assert all(alarms(report, name) for name, (shape, _) in PLANTED.items() if shape == "plain")


@pytest.mark.parametrize("name", ["t00", "t01"])
def test_a_time_that_is_an_expression_is_watched(report, name):
    assert "went back 5 days" in only(alarms(report, name))["detail"]


def test_a_var_that_changes_a_model_is_named(lab, monkeypatch):
    monkeypatch.setenv("RUN_ID", "7")
    write_project(lab, unread=2)
    assert lab.dex.check("priced,converted", axes="schema").findings == []

    monkeypatch.setenv("LAB_RATE", "2")
    write_project(lab, markup=2.1, since="2021", fee=3)
    for report in (lab.dex.check("priced,converted"), lab.operation("dex_check", select="priced,converted")):
        assert [(one["code"], one["data"]["vars"]) for one in report.findings] == [
            ("model_changed", ["$LAB_RATE"]),
            ("model_changed", ["fee", "markup", "since"]),
        ]
    assert "the vars fee, markup and since that it reads" in report.findings[1]["detail"]
