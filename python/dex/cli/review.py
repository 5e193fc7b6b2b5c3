"""`dex review`."""

import click

from dex.cli.flags import Command
from dex.cli.output import respond
from dex.reports.review import review_report


@click.command(cls=Command)
@click.option("--base", metavar="REF", help="The branch, tag or commit to compare with. By default, the main branch.")
@click.option("--days", type=int, help="Read only this many of the newest days of each large source.")
@click.option("--use-built", is_flag=True, help="Read untouched models as they were last built, not from sources.")
@click.option("--show-rows", is_flag=True, help="Show a few rows that differ, without personal data.")
def review(base: str | None, days: int | None, use_built: bool, show_rows: bool) -> None:
    """Say what this branch does to the numbers.

    Evaluates the working tree and its merge base on the same source rows, in scratch tables. It needs no baseline
    and no build, and changes none of your relations or files.
    """
    respond(
        lambda flags: flags.dex.review(
            base, days=days, use_built=use_built, show_rows=show_rows, fail_on=flags.fail_on
        ),
        review_report,
    )
