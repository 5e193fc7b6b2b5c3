"""`--since`, on real runs."""

import copy
import json
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from dex import Dex, DexError, Envelope
from dex.project.earlier import read_earlier
from dex.project.since import mark_changes
from tests.support.projects import only

MEND = "delete from raw.visits where rowid = (select max(rowid) from raw.visits)"
KEY, COLUMN = "key_lost_uniqueness", "column_added"


def changes(envelope):
    return {one["code"]: one["change"] for one in envelope.findings}


def codes(findings):
    return [one["code"] for one in findings]


def test_what_was_not_looked_for_is_carried_until_it_is(checked, troubled):
    troubled.sql(MEND)
    night = checked
    for narrowed in ({"scan": False}, {"objects": ["daily_visits"]}, {"exclude": ["raw.visits"]}):
        night = troubled.dex.check(**narrowed, since=night)
        assert (night.data["resolved"], codes(night.data["not_rechecked"])) == ([], [KEY]), narrowed
        assert not night.data["changed"]
    night = troubled.dex.check(since=json.loads(night.to_json()))
    assert (codes(night.data["resolved"]), night.data["not_rechecked"]) == ([KEY], [])
    assert (changes(night), night.data["changed"]) == ({COLUMN: "ongoing"}, True)


def test_a_fault_in_an_emptied_table_is_not_resolved(checked, troubled):
    troubled.sql("delete from raw.visits")
    night = troubled.dex.check(["raw.visits"], since=checked)
    assert changes(night) == {"row_count_changed": "new"}
    assert (night.data["resolved"], codes(night.data["not_rechecked"])) == ([], [KEY, COLUMN])


@pytest.mark.exhaustive
def test_a_failed_test_is_resolved_only_once_it_has_run_again(troubled):
    troubled.write("tests/no_visits.sql", "select * from {{ ref('daily_visits') }}")
    troubled.dbt("test", "-s", "no_visits", succeeds=False)
    first = troubled.dex.verify(["daily_visits"])
    assert "node_failed" in codes(first.findings)

    troubled.write("tests/no_visits.sql", "{{ broken")
    unparsed = troubled.dex.verify(since=first)
    assert (changes(unparsed), unparsed.data["resolved"]) == ({"project_does_not_compile": "new"}, [])

    troubled.write("tests/no_visits.sql", "select * from {{ ref('daily_visits') }} where false")
    troubled.dbt("run", "-s", "daily_visits")
    untested = troubled.dex.verify(since=unparsed)
    assert codes(untested.data["resolved"]) == ["project_does_not_compile"]
    assert "node_failed" in codes(untested.data["not_rechecked"])

    troubled.dbt("build", "-s", "daily_visits")
    assert "node_failed" in codes(troubled.dex.verify(since=untested).data["resolved"])


def test_an_unusual_period_keeps_its_id_from_night_to_night(sandbox):
    project, start = sandbox("feed"), datetime(2024, 3, 5, 6, tzinfo=UTC)
    project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "sales"}]}]})
    project.sql("create schema raw; create table raw.sales (created_at timestamp)")

    def load(first_day, days, rows):
        project.sql(
            f"insert into raw.sales select timestamp '2024-03-05 12:00' + to_days((day + {first_day})::int)"
            f" from range({days}) as days(day), range({rows})"
        )
        return time_machine.travel(start + timedelta(days=first_day + days))

    with load(-60, 60, 1000):
        project.dex.snapshot()
    with load(0, 1, 600):
        night = project.dex.check(["sales"], axes=["volume"])
    incident = only(night.findings)
    assert incident["code"] == "period_rows_unusual"
    for day, rows in ((1, 600), (2, 1000)):
        with load(day, 1, rows):
            night = project.dex.check(["sales"], axes=["volume"], since=night)
        assert (only(night.findings)["id"], night.data["changed"]) == (incident["id"], False)


def compared(findings, earlier, **data):
    """With no survey nothing can be resolved, so this shows only how findings are paired."""
    envelope = Envelope(data={"findings": copy.deepcopy(findings), "accepted": [], "unfinished": []} | data)
    mark_changes(envelope, read_earlier({"data": {"findings": earlier}}, "check"), None)
    return envelope


def test_a_finding_is_followed_through_its_severities_and_causes(checked):
    key, column = checked.findings
    mild = key | {"id": "key_lost_uniqueness-0", "severity": "low"}

    worse = compared([key], [mild])
    assert (changes(worse), only(worse.findings)["previous_severity"]) == ({KEY: "new"}, "low")
    better = compared([mild], [key])
    assert (changes(better), better.data["changed"]) == ({KEY: "ongoing"}, False)

    nested = compared([key | {"effects": [column]}], [key, column])
    assert (only(nested.findings)["effects"][0]["change"], nested.data["changed"]) == ("ongoing", False)
    assert compared([key | {"effects": [column]}], [key]).data["changed"]

    other_form = compared([key | {"id": "key_lost_uniqueness-1", "fingerprint": "1"}], [key])
    accepted = compared([], [key], accepted=[key])
    assert changes(other_form) == {KEY: "new"}
    assert [one.data["not_rechecked"] for one in (worse, better, nested, other_form, accepted)] == [[]] * 5


@pytest.mark.parametrize(("first", "change"), [("2024-03-06", "ongoing"), ("2024-03-09", "new")])
def test_periods_that_overlap_are_one_incident(checked, first, change):
    def incident(first, last):
        data = {"window": "period", "first": first, "last": last}
        return checked.findings[0] | {"id": first, "fingerprint": first, "data": data}

    assert changes(compared([incident(first, "2024-03-10")], [incident("2024-03-05", "2024-03-07")])) == {KEY: change}


def test_a_run_that_becomes_incomplete_has_changed():
    assert compared([], [], unfinished=["volume"]).data["changed"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"", "is empty"),
        (b'{"data": {"find', "is not JSON"),
        (b"\xff\xff\xff", "is not JSON"),
        (b'{"blocks": []}', "is not a result of dex"),
        (b'{"status": "error", "data": {}}', "a run that failed"),
        (b'{"data": {"findings": [], "axes_run": ["verify"]}}', "is not from `dex maintain check`"),
        (b'{"data": {"findings": [{"id": 1}]}}', "is damaged"),
    ],
)
def test_a_bad_file_is_refused_before_the_project_is_opened(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "last.json").write_bytes(content)
    with pytest.raises(DexError, match=cause):
        Dex(tmp_path / "no project").check(since=tmp_path / "last.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_target_s_result_is_refused_from_standard_input(checked, troubled, encoding):
    content = checked.to_json().replace('"name": "dev"', '"name": "prod"').encode(encoding)
    result = troubled.cli("maintain", "check", "--since", "-", "--save", "last.json", stdin=content)
    assert "from the target `prod`, and this run is on `dev`" in result.stdout
    assert (result.exit_code, (troubled.root / "last.json").exists()) == (1, False)
