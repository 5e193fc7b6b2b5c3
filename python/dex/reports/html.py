"""A report as one page that needs no network."""

import base64
import hashlib
import re
from collections.abc import Callable
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from dex.reports import answers, graph, map_parts, mutation_parts, plan_parts, review_graph, review_parts
from dex.reports.charts import Chart, charts
from dex.reports.findings import tally
from dex.reports.join_graph import join_drawing
from dex.reports.page import Page
from dex.reports.series_chart import series_chart
from dex.reports.terminal import counted
from dex.reports.titles import title_of

# Past these, a card starts folded, and then has no drawing.
MOST_OPEN, MOST_DRAWN = 10, 200
# A finding's card is tall, and folded ones make a list that can be scanned.
MOST_OPEN_FINDINGS = 3
# Shorter lists need no search.
FEWEST_SEARCHED = 6


def html(page: Page) -> str:
    templates = Environment(
        loader=PackageLoader("dex.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: list[Callable[..., object]] = [
        Chart,
        charts,
        counted,
        join_drawing,
        series_chart,
        tally,
        title_of,
    ]
    templates.globals.update({one.__name__: one for one in helpers})
    templates.globals.update(
        answers=answers,
        graph=graph,
        map_parts=map_parts,
        mutation=mutation_parts,
        plan=plan_parts,
        review=review_parts,
        review_graph=review_graph,
        most_open=MOST_OPEN,
        most_open_findings=MOST_OPEN_FINDINGS,
        most_drawn=MOST_DRAWN,
        fewest_searched=FEWEST_SEARCHED,
    )
    templates.filters["prose"] = prose
    # The script holds no data, and the page's policy lets no other one run.
    script = files("dex.reports").joinpath("templates/page.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return templates.get_template("page.html").render(page=page, script=Markup(script), script_digest=digest)


def prose(text: str) -> Markup:
    """One of dex's own sentences, with what it puts between backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
