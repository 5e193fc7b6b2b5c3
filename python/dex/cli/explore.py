"""`dex explore` and `dex connect`."""

from collections.abc import Callable
from typing import IO

import click

from dex.cli.flags import Flags, Group
from dex.cli.output import respond
from dex.envelope import Envelope
from dex.reports import connection, exploration

Callback = Callable[..., None]

refresh = click.option("--refresh", is_flag=True, help="Scan even where the cached profile still fits.")
verify = click.option(
    "--verify", "--infer-by-overlap", is_flag=True, help="Measure each relationship, and look for more by overlap."
)


def always_on(*flags: str) -> Callable[[Callback], Callback]:
    """Flags that scripts written for exmergo-dex-core pass, for what dex always does."""
    return click.option(*flags, is_flag=True, hidden=True, expose_value=False)


@click.group(cls=Group)
def connect() -> None:
    """Try the connection."""


@connect.command()
@click.option("--deep", is_flag=True, help="Also try each thing that dex relies on, in a scratch schema.")
def test(deep: bool) -> None:
    """Connect, and report the engine. It reads none of your tables."""
    report = connection.deep_report if deep else connection.connection_report
    respond(lambda flags: flags.dex.connect_test(deep=deep), report)


@click.group(cls=Group)
def explore() -> None:
    """Map and query a warehouse, or a bare DuckDB file with --path."""


@explore.command()
@click.option("--limit", type=click.IntRange(min=1), help="List only this many.")
@always_on("--rank", "--all")
def inventory(limit: int | None) -> None:
    """List and rank the tables and views, from metadata alone."""
    respond(lambda flags: flags.dex.inventory(limit), exploration.inventory_report)


@explore.command("map")
@click.option("--full", is_flag=True, help="Profile every object, also past 50 of them.")
@verify
@refresh
@always_on("--use-project", "--detail")
def map_(full: bool, verify: bool, refresh: bool) -> None:
    """Profile the warehouse and find its relationships, into .dex/cache.json."""
    respond(lambda flags: flags.dex.map(full=full, verify=verify, refresh=refresh), exploration.map_report)


@explore.command()
@click.argument("objects", nargs=-1, required=True)
@refresh
@always_on("--use-project")
@click.option("--columns", type=click.Choice(["all"]), hidden=True, expose_value=False)
def profile(objects: tuple[str, ...], refresh: bool) -> None:
    """Show the columns, keys, personal data and doubtful content of OBJECTS."""
    respond(lambda flags: flags.dex.profile(objects, refresh=refresh), exploration.profile_report)


@explore.command()
@verify
@refresh
@always_on("--use-project")
def relationships(verify: bool, refresh: bool) -> None:
    """List the declared relationships, and infer others."""
    respond(lambda flags: flags.dex.relationships(verify=verify, refresh=refresh), exploration.relationships_report)


@explore.command()
@click.argument("statements", nargs=-1)
@click.option(
    "--sql-file", type=click.File(encoding="utf-8-sig"), help="Statements separated by `;`. `-` is standard input."
)
def query(statements: tuple[str, ...], sql_file: IO[str] | None) -> None:
    """Run SELECT statements through the firewall, which lets no personal data out."""

    def run(flags: Flags) -> Envelope:
        from_file = [sql_file.read()] if sql_file else []
        return flags.dex.query([*statements, *from_file])

    respond(run, exploration.query_report)


@explore.command()
@click.option("--full", is_flag=True, help="Draw every object and every column.")
def diagram(full: bool) -> None:
    """Draw the cached map as a Mermaid ER diagram."""
    respond(lambda flags: flags.dex.diagram(full=full), exploration.diagram_report)


@explore.command()
@click.argument("relation")
@click.option("--features", default="", metavar="COLUMNS", help="The numbers to cluster on.")
@click.option("-k", "--clusters", type=click.IntRange(2, 50), help="How many. By default, the best of 2 to 8.")
def cluster(relation: str, features: str, clusters: int | None) -> None:
    """Find groups of alike rows in a sample. Needs the `cluster` extra."""
    respond(lambda flags: flags.dex.cluster(relation, features=features, k=clusters), exploration.cluster_report)
