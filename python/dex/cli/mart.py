"""`dex mart`."""

from typing import IO

import click

from dex.cli.flags import Group
from dex.cli.output import respond
from dex.reports import marts


@click.group(cls=Group)
def mart() -> None:
    """Turn a grain and some columns into a plan, and override a package's model."""


@mart.command()
@click.option(
    "--request-file", type=click.File(encoding="utf-8-sig"), required=True, help="JSON or YAML. `-` is standard input."
)
@click.option("--attribute-rows", is_flag=True, help="Measure rows outside DuckDB too.")
def plan(request_file: IO[str], attribute_rows: bool) -> None:
    """Find the request's fields, and plan the smallest safe change that serves it."""
    respond(lambda flags: flags.dex.mart_plan(request_file.read(), attribute_rows=attribute_rows), marts.mart_report)


@mart.command()
@click.argument("source")
@click.option("--key", multiple=True, metavar="COLUMNS", help="The key to test. By default, the one that dex finds.")
@click.option("--watermark", metavar="COLUMN", help="The column to compare between probes. By default, the likeliest.")
def probe(source: str, key: tuple[str, ...], watermark: str | None) -> None:
    """Measure whether a raw table can be loaded incrementally. Run it again after the table has changed."""
    respond(lambda flags: flags.dex.mart_probe(source, key=key, watermark=watermark), marts.probe_report)


@mart.command()
@click.argument("model")
@click.option("--reason", required=True, help="Why the package's model will not do. It is kept with the fork.")
def fork(model: str, reason: str) -> None:
    """Plan the project's own copy of a package's model, and disable the original."""
    respond(lambda flags: flags.dex.mart_fork(model, reason), marts.fork_report)


@mart.command(name="refresh-fork")
@click.argument("model")
def refresh_fork(model: str) -> None:
    """Plan a new stamp for a fork, once you have brought it in line with its original."""
    respond(lambda flags: flags.dex.mart_refresh_fork(model), marts.fork_report)
