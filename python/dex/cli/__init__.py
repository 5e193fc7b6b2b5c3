"""The `dex` command: parse flags, call one function, render."""

import gc
import io
import sys
from pathlib import Path

import click

from dex.base.extras import require_extra
from dex.cli.config import config
from dex.cli.diff import diff
from dex.cli.explore import connect, explore
from dex.cli.flags import Group, given_flags
from dex.cli.maintain import maintain
from dex.cli.mart import mart
from dex.cli.output import respond, usage_error
from dex.cli.review import review
from dex.cli.semantic import semantic
from dex.cli.transform import transform
from dex.errors import DexError
from dex.reports import drift

# Importing dbt makes a million long-lived objects, and the default threshold keeps rescanning them.
ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# As a shell reports SIGINT.
EXIT_INTERRUPTED = 130


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="dex-dbt", prog_name="dex")
def dex() -> None:
    """Tells you whether a dbt project is still right. New here? Run `dex demo`.

    The options below are accepted before or after any subcommand.
    """


@dex.command()
@click.argument("directory", type=click.Path(path_type=Path), default="dex-demo")
@click.option("--healthy", is_flag=True, help="Plant nothing: leave a sound project to try commands on.")
def demo(directory: Path, healthy: bool) -> None:
    """Build a small project, plant drift in it, and show the report."""
    respond(lambda flags: flags.dex.demo(directory, fail_on=flags.fail_on, healthy=healthy), drift.demo_report)


dex.add_command(diff)
for group in (review, maintain, explore, transform, mart, semantic, connect, config):
    dex.add_command(group)


@dex.command()
@click.pass_context
def mcp(context: click.Context) -> None:
    """Serve the commands to an agent, over standard input and output. Needs the `mcp` extra.

    The flags that it is started with, such as --project-dir and --budget, hold for every call.
    """
    try:
        require_extra("mcp")
    except DexError as error:
        raise click.UsageError(str(error)) from None
    from dex.mcp.server import serve

    serve(dex, given_flags(context))


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(dex.main(prog_name="dex", standalone_mode=False))
    except click.UsageError as error:
        sys.exit(usage_error(error))
    except click.Abort:
        click.echo("Interrupted.", err=True)
        sys.exit(EXIT_INTERRUPTED)
    finally:
        # On its way out, Python would spend a second walking those objects. Every file and connection is closed by now.
        gc.freeze()
