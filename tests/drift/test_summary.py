"""The baseline as a reviewer meets it: its summary, and the runs that keep it short."""

import json

import pytest

from dex.base.location import Options, find_project
from dex.operations.session import open_session

SOURCES = {"sources": [{"name": "raw", "tables": [{"name": "orders"}]}]}
ORDERS = """
    select i as id, timestamp '2024-01-01' + to_hours(i) as placed_at, ['open', 'paid'][1 + i % 2] as status,
        2000 + i % 900 as amount, case when i % 5 > 0 then i % 70 end as "größe\nin cm"
    from range({first}, {end}) as r (i)
"""
HOURS = 400 * 24


@pytest.fixture(scope="module")
def built(sandbox):
    project = sandbox("reviewed")
    project.write("models/sources.yml", SOURCES)
    project.write("models/recent.sql", "select id from {{ source('raw', 'orders') }}")
    project.sql(f"create schema raw; create table raw.orders as {ORDERS.format(first=0, end=HOURS)}")
    project.dbt("run")
    project.dex.snapshot()
    return project.save()


@pytest.fixture
def project(built):
    return built.restore()


def summary_lines(project):
    """Without the two lines of the heading, which has the time."""
    return (project.root / ".dex/snapshot.txt").read_text(encoding="ascii").splitlines()[2:]


def new_lines(project):
    before = summary_lines(project)
    project.dex.snapshot()
    return [line.strip() for line in summary_lines(project) if line not in before]


def test_an_ordinary_day_changes_no_line(project):
    before = project.baseline.read_text()
    project.sql(f"insert into raw.orders {ORDERS.format(first=HOURS, end=HOURS + 24)}")
    assert new_lines(project) == []
    assert '"rows": 9624' in project.baseline.read_text() != before


def test_each_change_that_is_accepted_has_its_line(project):
    project.sql("""
        update raw.orders set amount = amount * 100, status = case when id % 3 = 0 then 'void' else status end;
        alter table raw.orders add column fee integer
    """)
    project.edit("models/recent.sql", "select id", "select id + 0 as id")
    *accepted, status, amount, fee, model = new_lines(project)
    assert "It accepted a medium finding: value_scale_changed in reviewed.raw.orders (amount)" in accepted
    assert status.startswith("status: VARCHAR, 3 values #")
    assert amount == "amount: BIGINT, typically 200,000"
    assert fee == "fee: INTEGER, all null"
    assert model.startswith("model.reviewed.recent: code #")


def test_a_key_that_is_no_longer_watched_is_warned_of(project):
    project.sql("insert into raw.orders select * from raw.orders where id = 7")
    [warning] = project.dex.snapshot().warnings
    assert warning.startswith("id has duplicates, so it is no longer watched as a key of reviewed.raw.orders.")


def test_an_awkward_name_stays_on_its_line(project):
    [line] = [line for line in summary_lines(project) if "in cm" in line]
    assert json.loads(f'"{line}"').startswith("  größe\nin cm: BIGINT, 20% null")


@pytest.mark.parametrize(
    ("series", "runs"),
    [
        ({}, {}),
        ({"0": 5, "1": 7, "9": 4, "10": 0, "12": -1}, {"0": [5, 7], "9": [4, 0], "12": [-1]}),
        ({"3": 2, "-1": 1, "0": 6}, {"-1": [1, 6], "3": [2]}),
    ],
)
def test_a_series_comes_back_from_its_runs_and_from_format_1(built, series, runs):
    with open_session(find_project(Options(project_dir=built.root))) as session:
        assert session.call("series_in_runs", series=series) == runs
        assert session.call("series_from_runs", runs=runs) == series
        assert session.call("series_from_runs", runs=series) == series
