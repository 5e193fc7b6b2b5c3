"""The HTML report in a real browser, and the Markdown one through a real parser."""

import os
import shutil
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from dex import Dex
from dex.reports import drift
from dex.reports.html import html
from dex.reports.markdown import markdown
from dex.reports.page import Page

HOSTILE = "<img src=x onerror=alert(1)> | `a` **b** [c](d) @someone #1 </script> {{ x }}"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The lowest contrast between any text and what is behind it.
CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((n) => ((n / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, n, at) => sum + n * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("h1, p, span, pre, li, td, th")].slice(0, 400).map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def show():
    """Opens a page, and fails if it asks for anything, has an error, scrolls sideways or is hard to read."""
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("DEX_REQUIRE_BROWSER") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        tab, troubles = playwright.chromium.launch(executable_path=program, args=OFFLINE).new_page(), []
        for event in ("request", "pageerror", "dialog", "console"):
            tab.on(event, lambda one: troubles.append(one))

        def opened(text):
            tab.goto("about:blank")
            tab.set_content(text)
            for scheme, width in [("dark", 400), ("light", 1200)]:
                tab.emulate_media(color_scheme=scheme)
                tab.set_viewport_size({"width": width, "height": 800})
                assert tab.evaluate("document.documentElement.scrollWidth") <= width
                assert tab.evaluate(CONTRAST) >= 4.5
            assert troubles == []
            return tab

        yield opened


@pytest.fixture
def drifted(shop):
    shop.dbt("run-operation", "plant_bad_loads")
    shop.dbt("run")
    return shop


def crowded(project):
    report = Dex(project.root, illustrate=True).check()
    findings = [
        one | {"identifier": f"raw.table_{n}", "detail": f"{HOSTILE} {one['detail']}"}
        for n in range(700)
        for one in report.findings
    ]
    data = report.data | {"findings": findings[:2000], "suppressed": {"values": "Nobody asked."}}
    return Page(replace(report, data=data), "maintain check", drift.check_report)


def test_drift_is_drawn_from_cause_to_metric(drifted, show):
    tab = show(drifted.cli("maintain", "check", "--format", "html").stdout)
    assert tab.inner_text("h1") == "3 findings (1 high, 2 medium)"
    scale = tab.locator(".finding", has_text="times smaller").first
    assert scale.locator(".lineage title").all_text_contents() == [
        "payments",
        "stg_payments",
        "orders",
        "cash_collected",
    ]
    assert scale.locator(".lineage path").count() == 3
    before, after = (scale.locator(f"rect.{name}").first.bounding_box()["width"] for name in ("before", "after"))
    assert before > 50 * after


def test_two_thousand_findings_fold_and_filter(drifted, show):
    tab = show(html(crowded(drifted)))
    assert (tab.locator(".finding").count(), tab.locator(".finding[open]").count(), tab.locator("img").count()) == (
        2000,
        10,
        0,
    )
    tab.fill("[name=words]", "table_654")
    tab.uncheck("[name=medium]")
    assert tab.inner_text("output") == "1 shown"
    assert HOSTILE in tab.inner_text(".finding:not([hidden]) summary")


def test_a_comment_fits_github_and_holds_only_text(drifted):
    text = markdown(crowded(drifted))
    assert 60_000 < len(text.encode()) <= 64_000
    assert "more items did not fit" in text and "values: Nobody asked." in text and "@someone" not in text
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    cells = [tokens[at + 1].children for at, one in enumerate(tokens) if one.type == "td_open"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert cells[2][0].content.replace("\u200b", "").startswith(HOSTILE)


def test_survivors_are_marked_in_the_source(shop, show):
    arguments = ["transform", "test", "--mutate", "daily_visits", "--format"]
    tab = show(shop.cli(*arguments, "html").stdout)
    assert (
        tab.locator(".source pre").all_text_contents()
        == (shop.root / "models/marts/daily_visits.sql").read_text().splitlines()
    )
    assert "    count(*) as visits" in tab.locator(".survived pre").all_text_contents()
    assert "| models/marts/daily_visits.sql:4 |" in shop.cli(*arguments, "markdown").stdout


def test_a_plan_shows_its_rows_and_its_diff(shop, show):
    path = "models/staging/stg_orders.sql"
    shop.write(
        "edits.yml", {"edits": [{"path": path, "content": (shop.root / path).read_text() + "where id > 1000 -- ```\n"}]}
    )
    arguments = ["transform", "plan", "Drop <b>old</b> orders", "--edits-file", "edits.yml", "--format"]
    tab = show(shop.cli(*arguments, "html").stdout)
    assert (tab.inner_text("h1"), tab.inner_text("td.number")) == ("Drop <b>old</b> orders", "-1,000")
    assert tab.inner_text(".added") == "+where id > 1000 -- ```"
    comment = shop.cli(*arguments, "markdown").stdout
    [fence] = [one for one in MarkdownIt().parse(comment) if one.type == "fence"]
    assert (fence.content.endswith("-- ```\n"), "rows from 6,000 to 5,000" in comment) == (True, True)


def test_any_other_result_and_an_error_are_pages_too(shop, show):
    assert "raw.orders" in show(shop.cli("explore", "inventory", "--format", "html").stdout).inner_text("pre")
    failed = shop.cli("maintain", "check", "nothing", "--format", "markdown")
    assert (failed.exit_code, "**Errors**" in failed.stdout) == (1, True)
