"""`dex diff`."""

import click

from dex.cli.flags import Command
from dex.cli.output import respond
from dex.reports.difference import diff_report


@click.command(cls=Command)
@click.argument("a")
@click.argument("b")
@click.option("--key", multiple=True, metavar="COLUMNS", help="What to match rows on. By default, dex finds a key.")
@click.option("--tolerance", type=float, metavar="SHARE", help="How far two numbers may differ: 0.01 allows 1%.")
@click.option("--show-rows", is_flag=True, help="Show a few rows that differ, without personal data.")
def diff(a: str, b: str, key: tuple[str, ...], tolerance: float | None, show_rows: bool) -> None:
    """Compare the rows of two models or relations.

    A and B are each a model, a seed, a source, schema.table or database.schema.table.
    """
    respond(
        lambda flags: flags.dex.diff(a, b, key=key, tolerance=tolerance, show_rows=show_rows, fail_on=flags.fail_on),
        diff_report,
    )
