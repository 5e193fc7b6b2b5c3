"""`dex semantic` and `dex explore semantic`."""

from typing import IO, TypedDict, Unpack

import click

from dex.api.semantic import Vendor, Verb
from dex.cli.explore import always_on, explore
from dex.cli.flags import Group
from dex.cli.output import respond
from dex.cli.transform import EDITS, text_of
from dex.reports import exploration, semantics

VERBS: dict[Verb, str] = {
    "define": "Plan new definitions. A name that exists is refused.",
    "update": "Plan changes and removals. A name that does not exist is refused.",
    "plan": "Plan any mix of new, changed and removed definitions.",
}

OPTIONS_OF_ACTION = {
    "list": ("for_dimension", "search", "full"),
    "values": ("limit",),
    "query": ("group_by", "where", "order_by", "grain", "limit"),
}


class ExploreOptions(TypedDict):
    for_dimension: tuple[str, ...]
    search: str | None
    full: bool
    group_by: tuple[str, ...]
    where: tuple[str, ...]
    order_by: tuple[str, ...]
    grain: str | None
    limit: int | None


def add_verb(group: click.Group, vendor: Vendor, verb: Verb) -> None:
    @click.argument("intent", default="")
    @click.option("--edits-file", type=EDITS, help="Whole files, as JSON or YAML. `-` is standard input.")
    @click.option(
        "--definitions-file",
        type=EDITS,
        hidden=vendor != "dbt",
        help="Single definitions. The rest of each file stays.",
    )
    @always_on("--no-parse")
    def command(intent: str, edits_file: IO[str] | None, definitions_file: IO[str] | None) -> None:
        respond(
            lambda flags: flags.dex.semantic(
                verb, intent, edits=text_of(edits_file), definitions=text_of(definitions_file), vendor=vendor
            ),
            semantics.plan_report,
        )

    group.command(verb, help=VERBS[verb])(command)


@click.group(cls=Group)
def semantic() -> None:
    """Author dbt's semantic layer, or Ossie or SLayer documents."""


@semantic.group(cls=Group)
def ossie() -> None:
    """Author the Apache Ossie documents in semantic.ossie.files."""


@semantic.group(cls=Group)
def slayer() -> None:
    """Author the SLayer models in semantic.slayer.models."""


for name in VERBS:
    add_verb(semantic, "dbt", name)
    add_verb(ossie, "ossie", name)
    add_verb(slayer, "slayer", name)


@explore.command("semantic")
@click.argument("action", type=click.Choice(["list", "values", "query"]), default="list")
@click.argument("names", nargs=-1)
@click.option("--metric", multiple=True, metavar="NAME", help="A metric, as in NAMES.")
@click.option("--for-dimension", multiple=True, metavar="NAME", help="list: only metrics that can be grouped by it.")
@click.option("--search", metavar="TEXT", help="list: only metrics whose name, label or description has it.")
@click.option("--full", is_flag=True, help="list: more than 100 metrics.")
@click.option("--group-by", multiple=True, metavar="NAME", help="query: a dimension or an entity.")
@click.option(
    "--where", multiple=True, metavar="SQL", help="query: such as \"{{ Dimension('order__status') }} = 'paid'\"."
)
@click.option("--order-by", multiple=True, metavar="NAME", help="query: with `-` in front for descending.")
@click.option("--grain", metavar="GRAIN", help="query: day, week, month, quarter or year.")
@click.option("--limit", type=click.IntRange(min=1), help="query, values: at most this many rows.")
@always_on("--local")
def explore_semantic(
    action: str, names: tuple[str, ...], metric: tuple[str, ...], **options: Unpack[ExploreOptions]
) -> None:
    """List the metrics, list a dimension's values, or query metrics."""
    for name, value in options.items():
        if value and name not in OPTIONS_OF_ACTION[action]:
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with `{action}`.")
    metrics = [*names, *metric]
    if action == "list":
        respond(
            lambda flags: flags.dex.semantic_list(
                metrics, for_dimension=options["for_dimension"], search=options["search"], full=options["full"]
            ),
            semantics.list_report,
        )
    elif action == "query":
        respond(
            lambda flags: flags.dex.semantic_query(
                metrics,
                group_by=options["group_by"],
                where=options["where"],
                order_by=options["order_by"],
                grain=options["grain"],
                limit=options["limit"],
            ),
            exploration.query_report,
        )
    elif len(names) == 1:
        respond(lambda flags: flags.dex.semantic_values(names[0], limit=options["limit"]), exploration.query_report)
    else:
        raise click.UsageError("Give one dimension.")
