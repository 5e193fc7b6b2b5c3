"""The map as a page."""

import random
from dataclasses import replace

import pytest

from dex.reports.exploration import map_report
from dex.reports.html import html
from dex.reports.page import Page
from tests.reports.browsing import HOSTILE, tab_to
from tests.support.projects import built_shop

# How many curves pass through a box, and how many boxes overlap another or leave the drawing.
FLAWS = """(svg) => {
  const boxes = [...svg.querySelectorAll("rect")].map((one) => one.getBoundingClientRect());
  const holds = (box, {x, y}) => box.left + 1 < x && x < box.right - 1 && box.top + 1 < y && y < box.bottom - 1;
  const crosses = (path) => [...Array(24).keys()].some((step) => {
    const point = path.getPointAtLength(path.getTotalLength() * step / 24).matrixTransform(path.getScreenCTM());
    return boxes.some((box) => holds(box, point));
  });
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const frame = svg.getBoundingClientRect();
  return [
    [...svg.querySelectorAll("path")].filter(crosses).length,
    boxes.filter((a) => boxes.some((b) => overlap(a, b)) || a.right > frame.right || a.bottom > frame.bottom).length,
  ];
}"""


@pytest.fixture(scope="module")
def mapped(restored):
    return restored("plant_shop", built_shop, "duckdb").dex.map(verify=True)


def page_of(mapped, **data):
    return html(Page(replace(mapped, data=mapped.data | data), "explore map", map_report))


def shown(tab):
    return tab.locator(".table:not([hidden]) > summary strong").all_text_contents()


def test_a_flag_in_the_lead_is_set_as_code(mapped, show):
    tab = show(page_of(mapped, skipped_count=3))
    assert tab.inner_text(".lead code") == "--full"


def test_tables_are_found_by_their_columns_and_their_flags(mapped, show):
    tab = show(page_of(mapped))
    assert tab.inner_text("h1") == f"13 tables, with {len(mapped.data['edges'])} joins"
    tab.keyboard.press("/")
    tab.keyboard.type("AMOUNT_cents")
    assert shown(tab) == ["raw.payments"]
    assert tab.inner_text(".match code") == "amount_cents"
    assert tab.inner_text(".table:not([hidden]) .tag.low") == "key"
    tab.fill("[name=words]", "")
    tab.check("[name=personal]")
    assert sorted(shown(tab)) == ["analytics.stg_customers", "raw.customers"]


def test_the_diagram_leads_to_a_table_from_the_keyboard(mapped, show):
    tab = show(page_of(mapped))
    assert tab.locator(".joins path").count() == len(mapped.data["edges"])
    tab_to(tab, "[data-table]")
    anchor = tab.get_attribute(":focus", "data-table")
    assert tab.locator(".traced").count() == tab.locator(f"#{anchor} dd a").count() > 0
    tab.keyboard.press("Enter")
    tab.wait_for_selector(f"#{anchor}[open] > summary:focus")


def test_a_link_reaches_a_table_that_the_search_hides(mapped, show):
    tab = show(page_of(mapped))
    tab.fill("[name=words]", "amount_cents")
    tab.click(".table:not([hidden]) dd a")
    assert tab.inner_text(":focus strong") == "raw.orders"
    assert len(shown(tab)) == 13


def test_a_tangle_of_hostile_names_is_drawn_cleanly(mapped, show):
    table, edge, draw = mapped.data["objects"][0], mapped.data["edges"][0], random.Random(0)
    names = [f"{HOSTILE} {n}" for n in range(90)]
    columns = [table["columns"][0] | {"name": HOSTILE, "data_type": "x" * 200}]
    pairs = [(name, draw.choice(names[:30])) for name in names] + [names[:2], names[1::-1], [names[5]] * 2]
    objects = [table | {"identifier": name, "columns": columns, "data_quality": [HOSTILE]} for name in names]
    edges = [edge | {"from_dataset": child, "to_dataset": parent, "to_columns": [HOSTILE]} for child, parent in pairs]
    tab = show(page_of(mapped, objects=objects, edges=edges, object_count=90))
    assert shown(tab) == names
    drawn = tab.locator(".joins g title").all_text_contents()
    assert set(drawn) < set(names) and f"{90 - len(drawn)} more have their joins listed" in tab.inner_text("#joins")
    assert tab.locator(".joins svg").evaluate(FLAWS) == [0, 0]


def test_an_empty_warehouse_has_a_page(mapped, show):
    assert show(page_of(mapped, objects=[], edges=[], object_count=0)).inner_text("h1") == "0 tables, with 0 joins"
