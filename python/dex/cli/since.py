"""`--since`, for the commands that can compare their findings with an earlier run's."""

import sys
from pathlib import Path

import click

from dex.cli.flags import Flags
from dex.envelope import Envelope

STANDARD_INPUT = "-"


class ResultFile(click.File):
    """A file that is opened later, since it may not exist yet. As any file, MCP takes its content."""

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:  # type: ignore[override]
        return str(value)


since_option = click.option(
    "--since",
    type=ResultFile(),
    metavar="FILE",
    help="An earlier JSON result, or - for standard input. Findings are marked new, ongoing or resolved.",
)


def earlier_result(since: str | None, flags: Flags) -> Envelope | Path | bytes | None:
    if since is None:
        return None
    if since == STANDARD_INPUT:
        return sys.stdin.buffer.read()
    path = Path(since).expanduser()
    is_first_run = not path.exists() and path.resolve() == flags.save
    return Envelope(data={"findings": []}) if is_first_run else path
