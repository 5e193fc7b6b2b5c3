"""A report as one page that needs no network."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from dex.envelope import Json
from dex.reports import graph, review_graph, review_parts
from dex.reports.charts import charts
from dex.reports.findings import tally
from dex.reports.page import Page
from dex.reports.planning import attribution_tables, downstream_lines, row_change
from dex.reports.terminal import counted, listed

# Past these, a finding starts folded, and then has no drawing.
MOST_OPEN, MOST_DRAWN = 10, 200


def html(page: Page) -> str:
    templates = Environment(
        loader=PackageLoader("dex.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = [attribution_tables, charts, counted, downstream_lines, listed, marked_lines, row_change, tally]
    templates.globals.update(
        {one.__name__: one for one in helpers}, graph=graph, most_open=MOST_OPEN, most_drawn=MOST_DRAWN
    )
    templates.globals.update(review=review_parts, review_graph=review_graph)
    return templates.get_template("page.html").render(
        page=page, lineage=(page.data.get("verification") or page.data).get("graph")
    )


def marked_lines(model: Json, mutants: list[Json]) -> Iterator[tuple[int, str, list[Json], int]]:
    """Each line of a model's source: its number, its text, its survivors and how many of its mutants were caught."""
    by_line = defaultdict(list)
    for one in mutants:
        if one["model"] == model["name"]:
            by_line[one["line"]].append(one)
    for number, text in enumerate(model["source"].rstrip().split("\n"), 1):
        caught = sum(one["status"] in ("killed", "caught_downstream") for one in by_line[number])
        yield number, text.rstrip("\r"), [one for one in by_line[number] if one["status"] == "survived"], caught
