"""Explanations of a check's findings."""

import json

import pytest
from rich.console import Console

from dex import Dex, DexError
from dex.reports.explanation import explain_report, when
from tests.explain.conftest import FAULT_DAY, IS_NEW, ODD_CHANNEL


def finding_on(report, table):
    return next(one for one in report.findings if one["identifier"].endswith(f".{table}"))


def explanation_of(report, table):
    return finding_on(report, table)["explanation"]


def words_of(report, table):
    return [one["words"] for one in explanation_of(report, table)["segments"]]


def test_a_fault_in_one_segment_is_dated_placed_and_traced(report):
    explanation = explanation_of(report, "single")
    assert report.complete
    assert (explanation["began"], explanation["ongoing"]) == (FAULT_DAY, True)
    [segment] = explanation["segments"]
    assert (segment["column"], segment["value"], segment["share"]) == ("channel", ODD_CHANNEL, 1)
    origin = explanation["origin"]
    assert (origin["identifier"], origin["column"], origin["changed"]) == ("incident.raw.single", "amount", "data")
    assert explanation["commits"] == []
    assert explanation["time_note"] is None


def test_a_build_is_not_suggested_without_what_to_mend_first(report):
    source, edit = explanation_of(report, "single"), explanation_of(report, "kept")
    assert "dbt build --select source:raw.single+" in source["next"]
    assert source["next_note"] == "Mend the data in incident.raw.single before you build."
    assert edit["next_note"] == "If the edit was not meant, mend it before you build."


@pytest.mark.parametrize("table", ["single", "pair", "parent", "even", "personal"])
def test_the_query_gives_exactly_the_bad_rows(incident, report, table):
    rows = incident.sql(explanation_of(report, table)["sql"])
    assert rows
    assert sorted(rows) == sorted(incident.sql(f"from raw.{table} where amount is null"))


def test_a_pair_and_a_parents_column_are_segments(report):
    [pair] = explanation_of(report, "pair")["segments"]
    named = {pair["column"]: pair["value"], pair["and"]["column"]: pair["and"]["value"]}
    assert named == {"channel": "app", "tender": "cash"}
    assert words_of(report, "parent") == ["all in stores.region = 'north'"]


def test_a_fault_that_falls_evenly_has_no_segment(report):
    assert words_of(report, "even") == []
    assert explanation_of(report, "even")["segments_note"].startswith("No segment stands out")


def test_a_flagged_column_is_never_a_segment(report):
    for table in ("personal", "personal_parent"):
        told = json.dumps(explanation_of(report, table))
        assert not any(word in told for word in ("handler", "clerk", "last_name"))


def test_a_shifted_amount_is_held_against_each_segments_history(incident, report):
    explanation = explanation_of(report, "scaled")
    [segment] = explanation["segments"]
    assert (segment["value"], segment["share"]) == ("gift", pytest.approx(1, abs=0.02))
    assert sorted(incident.sql(explanation["sql"])) == sorted(incident.sql("from raw.scaled where amount > 1000"))


def test_missing_rows_are_held_against_each_segments_history(incident, report):
    explanation = explanation_of(report, "halved")
    first = explanation["segments"][0]
    assert {first["value"], first.get("and", first)["value"]} <= {"web", "app", "card", "cash"}
    assert explanation["began"] == FAULT_DAY
    assert len(incident.sql(explanation["sql"])) >= 14


def test_repeated_keys_are_dated_by_their_rows(report):
    explanation = explanation_of(report, "repeated")
    assert (explanation["began"], explanation["ongoing"]) == ("2024-02-10", False)
    assert words_of(report, "repeated") == ["all in tender = 'card'"]


def test_a_change_to_old_rows_is_not_said_to_predate_the_baseline(report):
    explanation = explanation_of(report, "repeated")
    assert "is in rows dated from 2024-02-10" in explanation["summary"]
    assert when(explanation) == (
        "From 2024-02-10. This is the date of the rows. The change itself came after the baseline."
    )


def test_an_edit_lists_only_the_commits_that_reach_the_model(report):
    explanation = explanation_of(report, "kept")
    assert (explanation["origin"]["identifier"], explanation["origin"]["changed"]) == (
        "incident.analytics.kept",
        "code",
    )
    [commit] = explanation["commits"]
    assert (commit["subject"], commit["author"]) == ("Leave out the shop", "test")
    assert f"git show {commit['sha'][:12]}" in explanation["next"]


def test_an_effect_is_traced_to_its_source_with_or_without_an_earlier_run(incident, report):
    [effect] = [one for one in finding_on(report, "single")["effects"] if one["column"] == "price"]
    from_memory = incident.dex.explain(effect["id"]).data
    (incident.root / ".dex/local/last-check.json").write_text("{broken")
    assert incident.dex.explain(effect["id"]).data == from_memory
    assert (from_memory["finding"], from_memory["began"]) == (effect, FAULT_DAY)
    assert (from_memory["origin"]["identifier"], from_memory["origin"]["column"]) == ("incident.raw.single", "amount")

    console = Console(width=80, record=True)
    for part in explain_report(from_memory):
        console.print(part, crop=False)
    prose = console.export_text().partition("To see the rows")[0]
    assert " ".join(prose.split()).startswith(from_memory["summary"])
    assert max(map(len, prose.splitlines())) <= 80


@pytest.mark.exhaustive
def test_values_free_holds_in_every_part(incident, report):
    free = Dex(incident.root, values_free=True).check(explain=True)
    told = json.dumps([one.get("explanation") for one in free.findings])
    assert not any(value in told for value in ("odd", "'app'", "cash", "north", "gift", "card", "2024-"))
    explanation = explanation_of(free, "parent")
    assert explanation["segments"] == [
        {"column": "stores.region", "value": None, "share": 1, "words": "all in one value of stores.region"}
    ]
    expected = incident.sql(f"from raw.parent where {IS_NEW} and amount is null")
    assert sorted(incident.sql(explanation["sql"])) == sorted(expected)


@pytest.mark.exhaustive
def test_no_id_takes_the_worst_and_an_unknown_id_is_refused(incident, report):
    assert incident.dex.explain().data["finding"]["id"] == report.findings[0]["id"]
    with pytest.raises(DexError, match="No finding of check has the id null_rate_changed-00000000"):
        incident.dex.explain("null_rate_changed-00000000")
    with pytest.raises(DexError, match="`orders` is not the id of a finding"):
        incident.dex.explain("orders")
