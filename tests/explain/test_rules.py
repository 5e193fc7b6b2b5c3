"""The rules that date a fault and rank its segments, on sums that are given."""

from datetime import datetime

import duckdb
import pytest

from dex.base.location import Options, find_project
from dex.operations.session import open_session

ALARM_DAY = datetime(2024, 3, 10)


@pytest.fixture(scope="module")
def call(incident):
    with open_session(find_project(Options(project_dir=incident.root))) as session:
        yield session.call


@pytest.mark.parametrize(
    ("bad_rows_before", "first_day"),
    [
        ([0] * 20 + [6], 9),
        ([0] * 20 + [6, 0], 10),
        ([0] * 20 + [1], 10),
        ([0, 0, 7] * 7, 10),
        ([0, 0, 6], 10),
    ],
    ids=["a faint first day", "a clean day between", "a stray row", "a usual burst", "no history"],
)
def test_a_fault_is_dated_before_its_alarm_only_where_the_rows_show_it(call, bad_rows_before, first_day):
    alarm = (ALARM_DAY - datetime(1900, 1, 1)).days
    counts = enumerate([*bad_rows_before, 8], start=alarm - len(bad_rows_before))
    case = {
        "window": {"start": ALARM_DAY, "unit": "day"},
        "symptom": {"measure": "test"},
        "days": {"rows": [{"day": day, "n": 30, "x": bad, "xx": bad} for day, bad in counts]},
    }
    assert call("widened_window", case=case)["start"] == ALARM_DAY.replace(day=first_day)


def test_a_steady_part_of_a_segment_does_not_outrank_the_whole(call):
    def cell(candidate, rows, shifted_rows, swing):
        past = {"past_n": 50 * rows, "past_x": 0, "past_xx": 5 * rows, "past_periods": 51, "x_swing": 50 * swing}
        return {"candidate": candidate, "hash": "h", "labels": 3, "n": rows, "x": 5 * shifted_rows} | past

    case = {
        "symptom": {"measure": "amount"},
        "candidates": [{"name": "channel"}, {"name": "agent"}],
        "singles": {"rows": [cell(0, 100, 20, 0), cell(1, 20, 20, 1), cell(2, 15, 15, 0.1)]},
    }
    ranked = call("ranked_segments", survey={}, case=case)
    assert [(one["parts"][0]["candidate"]["name"], one["share"]) for one in ranked] == [("channel", 1), ("agent", 0.75)]


def test_a_mean_is_followed_on_a_scale_that_keeps_sign_and_order(call):
    sql = call("signed_logarithm_sql", number="x", typical=-100)
    rows = duckdb.sql(f"select {sql} from unnest([-90.0, 0, 90, 9990]) as numbers (x)").fetchall()
    assert [value for (value,) in rows] == pytest.approx([-2.303, 0, 2.303, 6.908], abs=0.001)
