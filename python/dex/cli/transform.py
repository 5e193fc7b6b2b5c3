"""`dex transform`."""

import click

from dex.cli.flags import Group
from dex.cli.output import respond
from dex.reports import verification


@click.group(cls=Group)
def transform() -> None:
    """Build the project on a dev target."""


@transform.command()
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="What to build, in dbt's syntax.")
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="What to leave out.")
@click.option("--full-refresh", is_flag=True, help="Rebuild incremental models from nothing.")
@click.option("--no-install-deps", is_flag=True, help="Stop if packages are missing, rather than install them.")
@click.option("--verify", is_flag=True, help="Then verify what was built. --fail-on implies it.")
def build(
    select: tuple[str, ...], exclude: tuple[str, ...], full_refresh: bool, no_install_deps: bool, verify: bool
) -> None:
    """Run `dbt build`, on a dev target only."""
    respond(
        lambda flags: flags.dex.build(
            select,
            exclude=exclude,
            full_refresh=full_refresh,
            install_deps=not no_install_deps,
            verify=verify,
            fail_on=flags.fail_on,
        ),
        verification.build_report,
    )


@transform.command()
def deps() -> None:
    """Install the project's dbt packages."""
    respond(lambda flags: flags.dex.deps(), verification.deps_report)
