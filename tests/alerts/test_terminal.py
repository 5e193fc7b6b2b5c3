"""Text reports on a narrow terminal."""

import re

import pytest
from rich.text import Text

from dex import Envelope
from dex.reports import drift, exploration
from dex.reports.terminal import print_text, table
from dex.sql.mutants import shortened
from tests.alerts.test_formats import changed

LONG = "stripe__balance_change_from_activity_itemized_3"


@pytest.fixture
def printed(capsys, monkeypatch):
    def lines(envelope, report, columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        print_text(envelope, report)
        return capsys.readouterr().out.splitlines()

    return lines


@pytest.mark.parametrize("columns", [60, 80, 120])
@pytest.mark.parametrize(
    "rows",
    [
        [("orders", "1,000", "Short.")],
        [(LONG, "43,640,875,274", "rolling_total_daily_sales_amount")],
        [(LONG, "1", f"{LONG}_a and {LONG}_b")],
        [("注文" * 8, "1", "many words " * 30)],
    ],
)
def test_a_table_fits_and_keeps_every_word_whole(printed, rows, columns):
    lines = printed(Envelope(data={"any": 1}), lambda _: [table(["Name", ">Rows", "Note"], rows)], columns)
    assert max(Text(line).cell_len for line in lines) <= columns
    assert set(" ".join(rows[0]).split()) <= set(" ".join(lines).split())


def test_a_name_wider_than_the_terminal_and_a_command_stay_whole(printed):
    name, command = "a" * 100, "`dex transform apply p0123456789`."
    lines = printed(Envelope(data={"any": 1}), lambda _: [Text(f"See {name} and {'word ' * 12}{command} \x1b[2J")])
    assert lines[:2] == ["See", name] and lines[-1] == f"{command} \\x1b[2J"


def test_a_check_opens_with_its_summary_and_folds_repeats(checked, printed):
    key, column = (one | {"change": "new"} for one in checked.findings)
    added = [column | {"id": f"column_added-{n}", "identifier": f"db.marts.{LONG}"} for n in range(10)]
    lines = printed(changed(checked, findings=added, resolved=[key], not_rechecked=[]), drift.check_report)
    text = "\n".join(lines)
    assert lines[0].startswith("10 findings (10 low)") and "Since the earlier run: 10 new, 1 resolved." in lines[:3]
    assert (text.count(column["detail"]), text.count(LONG), "9 more like it" in text) == (1, 10, True)
    assert re.findall(r"column_added-\d", text) == [one["id"] for one in added]
    assert "Resolved\n  key lost uniqueness in plant_shop.raw.visits (id)" in text
    assert max(map(len, lines)) <= 80


def test_severe_findings_are_never_folded(checked, printed):
    findings = [checked.findings[0] | {"detail": f"Fault {n}."} for n in range(4)]
    text = "\n".join(printed(changed(checked, findings=findings), drift.check_report))
    assert (text.count("Fault "), text.count("Reaches: as above")) == (4, 3)


def test_notes_that_say_the_same_of_many_columns_are_one():
    notes = [*(f"{name} is 100% null." for name in "abcde"), "f is 95% null.", "No key was proven."]
    assert exploration.folded(notes) == ["each of a, b, c and 2 more is 100% null.", *notes[-2:]]


def test_a_mutant_s_sql_is_cut_between_names():
    before, after = (f"{LONG}_a + {LONG}_b {sign} {LONG}_c + {LONG}_d" for sign in "+-")
    assert shortened(before, after) == f"…{LONG}_b + {LONG}_c…"


def test_a_plan_opens_with_its_intent_and_closes_with_its_command(troubled):
    troubled.write("edits.yml", {"edits": [{"path": "models/one.sql", "content": "select 1 as id\n"}]})
    result = troubled.cli("transform", "plan", "Add one", "--edits-file", "edits.yml", "--format", "text")
    lines = result.stdout.splitlines()
    assert lines[0] == "Plan: Add one" and "+select 1 as id" in lines
    assert "`dex transform apply p" in lines[-1]
