"""Findings as a page in a real browser, and as a comment through a real parser."""

import json
import re
import shlex
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from dex import Dex
from dex.reports import drift
from dex.reports.html import html
from dex.reports.markdown import markdown
from dex.reports.page import Page
from dex.reports.series_chart import series_chart
from dex.reports.terminal import print_text
from dex.reports.titles import TITLES
from tests.reports.browsing import HOSTILE, answers_in, copied, tab_to
from tests.support.projects import REPOSITORY, built_shop

EXPLANATION = {
    "summary": HOSTILE,
    "began": "2026-03-02",
    "ongoing": False,
    "segments": [{"column": "channel", "value": HOSTILE, "share": 1.0, "words": HOSTILE}],
    "segments_note": HOSTILE,
    "origin": {"identifier": "raw.orders", "column": None, "changed": "code", "words": HOSTILE},
    "commits": [{"sha": "0123456789", "date": "2026-03-01T10:00:00Z", "author": HOSTILE, "subject": HOSTILE}],
    "sql": f"select '{HOSTILE}'\n```\n",
    "next": ["dex maintain reconcile"],
}


def drift_in(project):
    project.dbt("run-operation", "plant_bad_loads")
    project.dbt("run")
    return project


@pytest.fixture(scope="module")
def report(restored):
    return Dex(drift_in(restored("plant_shop", built_shop, "duckdb")).root, illustrate=True).check(explain=True)


def page_of(report, findings=None, **data):
    """With no explanation, unless `findings` has one."""
    findings = [one | {"explanation": None} for one in report.findings] if findings is None else findings
    return Page(replace(report, data=report.data | {"findings": findings} | data), "maintain check", drift.check_report)


def crowded(report):
    findings = [
        one | {"identifier": f"raw.table_{n}", "detail": f"{HOSTILE} {one['detail']}"}
        for n in range(700)
        for one in page_of(report).findings
    ]
    return page_of(report, findings[:2000], suppressed={"values": "Nobody asked."})


def scale_of(report):
    return next(one for one in report.findings if one["code"] == "value_scale_changed")


def test_every_code_has_a_title():
    codes = re.findall(r"^\| `(\w+)` \|", (REPOSITORY / "docs/findings.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(codes) == TITLES.keys()


def test_a_card_says_what_broke_since_when_how_far_and_what_to_do(report, show):
    tab = show(html(page_of(report)))
    assert tab.inner_text("h1") == "1 thing is broken, and 2 may be wrong"
    assert "reach 1 exposure (weekly_trading_report), 4 metrics" in tab.inner_text("header .lead")
    card, finding = tab.locator(".finding", has_text="times smaller"), scale_of(report)
    assert card.locator("summary strong").first.inner_text() == "Values changed in size or sign"
    answers = answers_in(card)
    assert answers["Since"].endswith(f"{finding['data']['first']}, and it goes on.")
    assert "cash_collected" in answers["Reaches"]
    assert answers["What to do"].startswith(finding["advice"])
    assert card.locator(".lineage title").all_text_contents() == [
        "payments",
        "stg_payments",
        "orders",
        "cash_collected",
    ]
    assert card.locator(".lineage path").count() == 3
    assert card.locator(".footer").inner_text().endswith("what is usual comes from the table's own history")
    assert answers_in(tab.locator(".finding").first)["Since"].startswith("Some time after the baseline of 20")


def test_a_series_is_drawn_against_its_band(report, show):
    finding = scale_of(report)
    chart, series = show(html(page_of(report, [finding]))).locator(".series"), finding["data"]["series"]
    points = chart.locator("circle").evaluate_all(
        """all => all.map((one) => {
          const [x, y] = ["cx", "cy"].map((name) => parseFloat(one.getAttribute(name)));
          return [one.matches(".affected"), one.closest("svg").querySelector(".band").isPointInFill({x, y})];
        })"""
    )
    assert len(points) == len(series) == chart.locator("tr").count() - 1
    assert [True, False] in points and [False, True] in points
    # The ends are on the band's edge. The fault sets in during the baseline's own last day, which is not judged.
    first = [is_affected for is_affected, _ in points].index(True)
    assert all(is_affected != is_inside for is_affected, is_inside in points[1 : first - 1] + points[first:-1])
    dated_earlier = series_chart(finding | {"explanation": {"began": series[first - 1]["period"]}})
    assert dated_earlier.affected[0].period == series[first - 1]["period"]


def test_restated_totals_are_drawn_against_the_baseline(report, shop, show):
    shop.sql("update raw.payments set amount_cents = amount_cents * 9 where paid_at::date = current_date - 40")
    restated = shop.dex.check().findings[0]
    assert restated["code"] == "history_restated"
    tab = show(html(page_of(report, [restated])))
    assert tab.inner_text(".series strong") == "The total of amount_cents, by week"
    assert tab.locator("circle.affected").count() == 1
    assert answers_in(tab.locator(".finding"))["Since"].startswith("Some time after the baseline")
    undated = restated | {"explanation": EXPLANATION | {"began": None}}
    assert "Since:** Some time" in markdown(page_of(report, [undated]))


@pytest.mark.parametrize(
    ("code", "extra", "values", "caption", "ticks"),
    [
        ("period_rows_unusual", {}, [900, 0], "Rows", ["0", "200", "400", "600", "800", "1,000"]),
        ("period_rows_unusual", {}, [0.0, 1.0], "Rows that repeat another", ["0%", "50%", "100%"]),
        ("distribution_shifted", {"kind": "level"}, [-3e6, 3e6], "The mean of x", ["-4M", "-2M", "0", "2M", "4M"]),
        ("null_rate_changed", {"kind": "null", "null_fraction_before": 0}, [0.0], "Rows where x is null", None),
    ],
)
def test_a_chart_names_its_measure_and_has_round_ticks(code, extra, values, caption, ticks):
    series = [{"period": "2026-01-01"} | dict.fromkeys(["value", "expected", "low", "high"], one) for one in values]
    data = {"series": series, "first": "2026-01-01", "last": "2026-01-01", "period_unit": "day", "observed": values[-1]}
    chart = series_chart({"code": code, "column": "x", "data": data | extra})
    assert chart.caption == f"{caption}, by day"
    assert [label for label, _ in chart.ticks] == (ticks or ["0%", "50%", "100%"])


@pytest.mark.exhaustive
def test_the_keyboard_reaches_commands_that_work(report, shop, show):
    tab = show(html(page_of(report)))
    tab_to(tab, ".finding > summary")
    tab_to(tab, ".lineage")
    tab_to(tab, "button")
    explain, accept = (copied(tab, box) for box in tab.locator(".finding").first.locator(".copyable").all())
    drift_in(shop)
    assert json.loads(shop.cli(*shlex.split(accept)[1:]).stdout)["data"]["plan_id"]
    tab = show(shop.cli(*shlex.split(explain)[1:], "--format", "html").stdout)
    explanation = report.findings[0]["explanation"]
    assert tab.inner_text("h1") == explanation["summary"]
    assert answers_in(tab.locator(".finding"))["Comes from"] == explanation["origin"]["words"]


def test_explanations_are_folded_in(report, show):
    page, explanation = page_of(report, report.findings), scale_of(report)["explanation"]
    tab = show(html(page))
    card = tab.locator(".finding", has_text="times smaller")
    assert list(answers_in(card)) == ["Since", "Which rows", "Comes from", "Reaches", "What to do"]
    assert copied(tab, card.locator(".copyable").first) == explanation["sql"].rstrip()
    assert explanation["next_note"] in answers_in(card)["What to do"]
    backfill = answers_in(tab.locator(".finding", has_text="settled days"))["Since"]
    assert backfill.endswith("The change itself came after the baseline.")
    assert f"```sql\n{explanation['sql'].rstrip()}\n```" in markdown(page)


def test_a_users_words_stay_text_everywhere(report, show):
    nodes = {id: one | {"name": HOSTILE} for id, one in report.data["graph"]["nodes"].items()}
    words = dict.fromkeys(["identifier", "column", "detail", "advice"], HOSTILE)
    finding = scale_of(report) | words | {"impacted_models": [HOSTILE, "x" * 300], "explanation": EXPLANATION}
    page = page_of(report, [finding], graph=report.data["graph"] | {"nodes": nodes})
    tab = show(html(page))
    assert set(tab.locator(".lineage title").all_text_contents()) == {HOSTILE}
    assert tab.inner_text(".series strong") == f"A typical {HOSTILE}, by day"
    assert answers_in(tab)["Since"] == "Monday 2026-03-02. It has passed."
    assert copied(tab, tab.locator(".copyable").first) == EXPLANATION["sql"].rstrip()
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown(page))
    assert {part.type for one in tokens for part in one.children or []} == {"text", "strong_open", "strong_close"}
    assert [one.content for one in tokens if one.type == "fence"] == [EXPLANATION["sql"], "dex maintain reconcile\n"]


def test_what_is_new_ongoing_and_resolved_is_said(report, show):
    first, second, third = page_of(report).findings
    findings = [first | {"change": "new"}, second | {"change": "ongoing"}]
    page = page_of(report, findings, resolved=[third], not_rechecked=[])
    tab = show(html(page))
    assert tab.inner_text("header .lead").endswith("1 new, 1 ongoing, 1 resolved.")
    assert tab.locator(".finding .tag").all_text_contents() == ["new", "ongoing"]
    assert third["detail"] in tab.inner_text(".resolved")
    comment = markdown(page)
    assert "| 🔴 high, new |" in comment and third["detail"] in comment.partition("| Resolved |")[2]


def test_the_demo_tells_its_story_before_the_check_says_that_it_is_incomplete(report, capsys):
    story = {"project_dir": "shop", "planted": ["A view broke."], "next_steps": []}
    unread = {"complete": False, "unfinished": ["a_view"], "suppressed": {"a_view": "It could not be read."}}
    print_text(replace(report, data=report.data | story | unread), drift.demo_report)
    before, _, after = capsys.readouterr().out.partition("$ dex maintain check\n")
    assert before.startswith("Built a plant shop") and "A view broke." in before
    assert after.startswith("Incomplete: dex did not check a_view.")
    assert "Effects: value scale changed in stg_payments" in after


def test_only_a_complete_run_is_green(report):
    assert page_of(report, []).tone == "good"
    assert page_of(report, [], complete=False).tone == "medium"


@pytest.mark.exhaustive
def test_two_thousand_findings_fold_and_filter(report, show):
    tab = show(html(crowded(report)))
    assert (tab.locator(".finding").count(), tab.locator(".finding[open]").count()) == (2000, 3)
    tab.keyboard.press("/")
    tab.keyboard.insert_text("table_654")
    tab.check("[name=high]")
    assert tab.inner_text("output") == "1 of 2000 shown"
    assert HOSTILE in tab.inner_text(".finding:not([hidden]) summary")


def test_a_comment_fits_github_and_holds_only_text(report):
    text = markdown(crowded(report))
    assert 60_000 < len(text.encode()) <= 64_000
    assert "more items did not fit" in text and "values: Nobody asked." in text and "@someone" not in text
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    cells = [tokens[at + 1].children for at, one in enumerate(tokens) if one.type == "td_open"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert cells[2][0].content.replace("\u200b", "").startswith(HOSTILE)


def test_any_other_result_and_an_error_are_pages_too(shop, show):
    assert "raw.orders" in show(shop.cli("explore", "inventory", "--format", "html").stdout).inner_text("pre")
    failed = shop.cli("maintain", "check", "nothing", "--format", "markdown")
    assert (failed.exit_code, "**Errors**" in failed.stdout) == (1, True)
    assert "nothing" in show(shop.cli("maintain", "check", "nothing", "--format", "html").stdout).inner_text(".caution")
