"""JSON readers round an integer past 2^53, so every JSON output gives it as text."""

import json

import pytest

from dex import Envelope

BIG = 2**53 + 1


def rounded_numbers(text):
    """The integers in a JSON text that a reader of doubles would get wrong."""
    integers = []
    json.loads(text, parse_int=lambda digits: integers.append(int(digits)))
    return [one for one in integers if abs(one) > 2**53]


@pytest.fixture(scope="module")
def ledger(sandbox):
    project = sandbox("ledger")
    project.sql(f"""
        create schema analytics;
        create table analytics.a as select range as id, {BIG} + 2 * range as amount from range(3);
        create table analytics.b as select id, amount + 2 as amount from analytics.a;
    """)
    project.write("models/s.yml", {"sources": [{"name": "analytics", "tables": [{"name": "a"}, {"name": "b"}]}]})
    project.write(
        "macros/echo.sql", "{% macro echo(data, format, scan) %}{{ print(dex.envelope_json(data)) }}{% endmacro %}"
    )
    return project.install()


def test_both_doors_draw_the_line_in_the_same_place(ledger):
    kept = [2**53, -(2**53), 0.12345678901234568, 1.2345678901234568e20, True, f'a "{BIG}" \\', f"[{BIG}]", 7]
    data = {"kept": kept, "texts": [BIG, -BIG, {"deep": [10**30]}]}
    wanted = {"kept": kept, "texts": [str(BIG), str(-BIG), {"deep": [str(10**30)]}]}
    assert json.loads(Envelope(data=data).to_json())["data"] == wanted
    assert ledger.operation("echo", data={"data": data}).data == wanted


def test_cells_ranges_sums_and_examples_keep_every_digit(ledger):
    outputs = {
        ledger.cli("explore", "query", "select amount from analytics.a").stdout: [BIG],
        ledger.cli("explore", "profile", "a").stdout: [BIG, BIG + 4],
        ledger.cli("diff", "a", "b", "--key", "id", "--show-rows").stdout: [3 * BIG + 6, 3 * BIG + 12, BIG],
    }
    ledger.operation("dex_profile", select="a")
    outputs[ledger.printed[-1]] = [BIG, BIG + 4]
    ledger.operation("dex_diff", a="a", b="b", key="id")
    outputs[ledger.printed[-1]] = [3 * BIG + 6]
    for text, numbers in outputs.items():
        assert rounded_numbers(text) == []
        assert [one for one in numbers if f'"{one}"' not in text] == [], text
    assert ledger.dex.query("select min(amount) from analytics.a").data["cells"] == [[BIG]]
