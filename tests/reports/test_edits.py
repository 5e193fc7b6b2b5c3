"""The pages of a plan and of a mutation."""

import yaml
from markdown_it import MarkdownIt

from dex import Dex
from dex.reports.html import html
from dex.reports.markdown import markdown
from dex.reports.mutation import mutation_report
from dex.reports.page import Page
from tests.reports.browsing import copied


def test_a_plan_shows_its_rows_and_its_reach_above_its_diff(shop, show):
    path = "models/staging/stg_orders.sql"
    content = (shop.root / path).read_text() + "where id > 1000 -- ```\n"
    shop.write("edits.yml", {"edits": [{"path": path, "content": content}]})
    arguments = ["transform", "plan", "Drop <b>old</b> orders", "--edits-file", "edits.yml", "--format"]
    tab = show(shop.cli(*arguments, "html").stdout)
    assert tab.inner_text("h1") == "stg_orders goes from 6,000 to 5,000 rows (-16.7%)"
    assert tab.inner_text(".lead").startswith("The plan: Drop <b>old</b> orders. Downstream, it affects 1 exposure")
    assert {"quantity", "-1,000"} <= set(tab.locator("td").all_text_contents())
    assert tab.inner_text(".downstream .name") == "weekly_trading_report (exposure)"
    assert tab.locator(".downstream").bounding_box()["y"] < tab.locator(".diff").bounding_box()["y"]
    assert tab.inner_text(".added") == "+where id > 1000 -- ```"
    command = copied(tab, tab.locator(".copyable"))

    comment = shop.cli(*arguments, "markdown").stdout
    [fence] = [one for one in MarkdownIt().parse(comment) if one.type == "fence"]
    assert fence.content.endswith("-- ```\n") and "from 6,000 to 5,000 rows" in comment
    for text in (comment, shop.cli(*arguments, "text").stdout):
        assert "Affected downstream: weekly" in text
    shop.cli(*command.split()[1:])
    assert (shop.root / path).read_text() == content


def test_each_survivor_stands_at_its_line_with_a_test_that_kills_it(shop, show):
    report = Dex(shop.root, illustrate=True).mutate(["daily_visits"], propose=True)
    page, counts = Page(report, "transform test", mutation_report), report.data["counts"]
    tab = show(html(page))
    assert tab.inner_text("h1") == f"The tests miss {counts['survived']} of {counts['generated']} planted faults"
    source = (shop.root / "models/marts/daily_visits.sql").read_text()
    assert tab.locator(".line pre").all_text_contents() == source.splitlines()
    assert tab.locator(".survivors li").count() == counts["survived"]
    assert "    count(*) as visits" in tab.locator(".survived pre").all_text_contents()
    assert "| models/marts/daily_visits.sql:4 |" in markdown(page)

    for box in tab.locator(".test").all():
        paste(shop, box.locator("p").inner_text(), copied(tab, box))
    after = shop.dex.mutate(["daily_visits"]).data
    assert after["counts"]["survived"] == len(report.data["proposal"]["remaining"]) < counts["survived"]


def paste(project, instruction, text):
    """Does as the page says."""
    path = instruction.removesuffix(":").split()[-1]
    if "Save it as" in instruction:
        return project.write(path, text)
    is_to_be_made = "a new file" in instruction and not (project.root / path).exists()
    document = {} if is_to_be_made else yaml.safe_load((project.root / path).read_text())
    if "unit_tests" in instruction:
        tests = document.setdefault("unit_tests", [])
    else:
        model, _, column = instruction.partition(" of ")[2].split()[0].partition(".")
        owner = entry(document, "models", model)
        tests = (entry(owner, "columns", column) if column else owner).setdefault("data_tests", [])
    tests += yaml.safe_load(text)
    return project.write(path, document)


def entry(parent, key, name):
    entries = parent.setdefault(key, [])
    if name not in [one["name"] for one in entries]:
        entries.append({"name": name})
    return next(one for one in entries if one["name"] == name)
