"""A review as text, as a pull-request comment and as a page."""

import io

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from dex import Envelope
from dex.reports.html import html
from dex.reports.markdown import markdown
from dex.reports.page import Page
from dex.reports.review import review_report
from dex.reports.review_graph import review_drawing
from dex.reports.review_parts import before_and_after
from tests.reports.browsing import HOSTILE
from tests.review.branches import IGNORED, git

SUMMARY = "Revenue falls 3.1%: the new filter in stg_orders drops 412 rows."
FILTER = "status <> 'returned'"


def model(name, verdict, *parents, **known):
    unknown = ["reason", "rows_before", "rows_after", "key", "rows_added", "rows_removed", "rows_changed"]
    return (
        {"name": name, "kind": "model", "path": f"models/{name}.sql", "verdict": verdict, "parents": list(parents)}
        | {"cause": f"{parents[0]} changed" if parents else "its SQL was edited", "edited": not parents}
        | dict.fromkeys(unknown)
        | {"columns": [], "schema_changes": [], "ignored_columns": [], "changes": []}
        | known
    )


def finding(identifier, detail):
    return (
        {"id": "f1", "axis": "verify", "code": "node_failed", "severity": "high", "identifier": identifier}
        | {"column": None, "detail": detail, "advice": None, "data": {}, "impact_unknown": {}, "effects": []}
        | {"impacted_models": [], "impacted_metrics": [], "impacted_exposures": []}
    )


def review(text="finance", copies=1, **changes):
    """`text` stands wherever a user's own words can."""
    amount = {"name": "amount", "changed_rows": 7, "total_before": 1_000_000.5, "total_after": 969_000.25}
    clause = {"kind": "filter", "detail": "A filter was added.", "prior": None, "authored": FILTER}
    clause |= {"delta": -412, "attributed": True, "reason": None}
    rows = {"rows_before": 6000, "rows_after": 5588, "rows_added": 0, "rows_removed": 412, "rows_changed": 7}
    examples = {"only_a": [{"id": 4, "note": text}], "only_b": [], "changed": []}
    examples["changed"] = [{"key": {"id": 9}, "a": {"amount": 5}, "b": {"amount": None}}]
    retyped = {"kind": "retyped", "column": text, "type_before": "INTEGER", "type_after": "TEXT"}
    wide = [amount | {"name": f"c{n}", "total_after": amount["total_before"]} for n in range(40)]
    models = [
        model("stg_orders", "data_changes", key=["id"], changes=[clause], columns=[amount], examples=examples, **rows),
        model("orders", "data_changes", "stg_orders", columns=[amount], schema_changes=[retyped], **rows),
        model("returns", "breaks", "stg_orders", "orders", reason=f"It fails: {text}", rows_before=412),
        model("forecast", "unknown", "orders", reason="It is a Python model."),
        model("customers", "unchanged", "orders", ignored_columns=["token"]),
        *(model(f"{text} {n}", "additive", "orders", reason=text, columns=wide) for n in range(copies)),
    ]
    data = {
        "summary": SUMMARY,
        "base": "0123456789abcdef",
        "base_ref": "origin/main",
        "verdict": "breaks",
        "window": {"days": 7, "since": "2026-01-01", "sources": ["raw.orders"]},
        "complete": True,
        "unfinished": [],
        "suppressed": {"forecast": "It is a Python model."},
        "coverage": {"summary": "5 of 6 models"},
        "findings": [finding("shop.returns", f"It fails: {text}")] * copies,
        "fixed": [finding("shop.orders", text)] * copies,
        "models": models,
        "metrics": [{"name": "revenue", "label": "Revenue", "before": 1000, "after": 969, "reason": None}] * copies,
        "exposures": [{"name": "kpis", "type": "dashboard", "owner": text, "verdict": "breaks", "models": ["returns"]}]
        * copies,
    }
    return Page(Envelope(data=data | changes), "review", review_report)


def in_terminal(page):
    console = Console(file=io.StringIO(), width=80, markup=False)
    for part in review_report(page.data):
        console.print(part, crop=False)
    return console.file.getvalue()


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (1000, 969, ("1,000", "969", "-3.1%")),
        (-200.5, -100.25, ("-200.50", "-100.25", "+50.0%")),
        (0.0311, 0.0342, ("0.0311", "0.0342", "+10.0%")),
        (5.0001, 5.0002, ("5.0001", "5.0002", "+<0.1%")),
        (0, 3, ("0", "3", "from 0")),
        (-3, 0, ("-3", "0", "to 0")),
        (3, 3.0, ("3", "3", "same")),
        (None, 3, ("-", "3", "")),
        ("2026-01-01", "2026-01-02", ("2026-01-01", "2026-01-02", "differs")),
    ],
)
def test_figures_that_differ_look_different(before, after, shown):
    assert before_and_after(before, after) == shown


@pytest.mark.parametrize("render", [in_terminal, markdown])
def test_the_summary_leads_and_the_rest_follows_by_importance(render):
    text = render(review())
    assert text.splitlines()[0].removeprefix("### ") == SUMMARY
    order = [
        "last 7 days",
        "brings 1 finding",
        "Fixed by",
        "-3.1%",
        "amount in stg_orders",
        "'returned'",
        "unchanged",
        "kpis",
    ]
    places = [text.index(one) for one in order]
    assert places == sorted(places)
    for fact in (
        "6,000 → 5,588 (-6.9%)",
        "by id: 412 removed, 7 changed",
        "id = 9: amount 5 → null",
        "customers.token",
    ):
        assert fact in text


def test_an_incomplete_review_says_so_first():
    page = review(complete=False, unfinished=["forecast"])
    assert markdown(page).startswith(f"### Incomplete: {SUMMARY}\n")
    assert f"<h1>Incomplete: {SUMMARY}</h1>" in html(page)


def test_nothing_is_cut_off_at_80_columns():
    text = in_terminal(review("\x1b[2J" + "§" * 150))
    # A word that is wider than the terminal stays whole, on a line of its own.
    too_wide = [line for line in text.splitlines() if len(line.rstrip()) > 80]
    assert all(len(line.split()) == 1 and "§" * 150 in line for line in too_wide)
    assert "…" not in text and "1,000,000.50" in text
    assert text.count("§") == in_terminal(review("§")).count("§") * 150


@pytest.mark.parametrize("words", [HOSTILE, "</code></summary>\n\n# 🌱" * 200], ids=["markup", "long"])
def test_a_huge_comment_fits_keeps_every_section_and_holds_only_text(words):
    text = markdown(review(words, copies=600))
    assert len(text.encode()) <= 64_000
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    assert len([one for one in tokens if one.type == "heading_open"]) == 7
    assert {part.type for one in tokens for part in one.children or []} == {
        "text",
        "strong_open",
        "strong_close",
        "code_inline",
    }
    markup = "".join(one.content for one in tokens if one.type == "html_block")
    assert markup.count("<") == 6 * markup.count("<details>") == 6 * markup.count("</details>") > 0
    assert "| returns | 🔴 breaks |" in text and "more items did not fit" in text and "Not checked" in text


def test_a_change_is_never_drawn_through_an_unchanged_model():
    models = [model("a", "data_changes"), model("b", "unchanged", "a"), model("c", "data_changes", "a", "b")]
    a, b, c = review_drawing({"models": models, "exposures": []}).boxes
    assert a.x < b.x == c.x


def test_the_page_draws_each_model_with_its_verdict(show):
    tab = show(html(review(HOSTILE)))
    assert (tab.inner_text("h1"), tab.locator("img").count()) == (SUMMARY, 0)
    assert "last 7 days" in tab.inner_text(".window")
    names, labels = (tab.locator(f".graph {part}").all_text_contents() for part in ("title", ".kind"))
    assert dict(zip(names, labels, strict=True)) == {
        "stg_orders": "data changes · edited",
        "orders": "data changes",
        "returns": "breaks",
        "forecast": "unknown",
        "customers": "unchanged",
        f"{HOSTILE} 0": "additive",
        "kpis": "breaks · exposure",
    }
    fills = tab.locator(".graph rect").evaluate_all("all => all.map((one) => getComputedStyle(one).fill)")
    assert (len(set(fills)), tab.locator(".graph path").count()) == (5, 6)
    assert "The graph has 120 of 155 models" in html(review(copies=150))


def test_a_real_review_has_its_figures_above_its_diff(shop, show):
    shop.write(".gitignore", f"{IGNORED}dbt_packages/\n")
    for arguments in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "Begin"]):
        git(shop, *arguments)
    shop.edit("models/marts/daily_visits.sql", "count(*)", "2 * count(*)")
    tab = show(shop.cli("review", "--base", "main", "--format", "html").stdout)
    headings = tab.locator("h2").all_text_contents()
    assert headings[:5] == ["Totals", "Rows", "Exposures", "What changes, model by model", "The edits"]
    assert tab.locator("section td").all_text_contents()[:4] == [
        "visits in daily_visits",
        "12,000",
        "24,000",
        "+100.0%",
    ]
    assert tab.locator(".added").all_text_contents() == ["+    2 * count(*) as visits"]
