"""`dex config`."""

import click
import yaml

from dex.base.files import yaml_problem
from dex.cli.flags import Group
from dex.cli.output import respond
from dex.reports import settings


@click.group(cls=Group)
def config() -> None:
    """Read and change .dex/config.yml."""


@config.command()
@click.argument("key", required=False)
def get(key: str | None) -> None:
    """Show the settings under KEY, or all, and where each value came from."""
    respond(lambda flags: flags.dex.config_get(key), settings.get_report)


@config.command("set")
@click.argument("pairs", nargs=-1, required=True, metavar="KEY VALUE...")
def set_(pairs: tuple[str, ...]) -> None:
    """Show the change as a diff, and with --confirm write it. Each VALUE is YAML."""
    if len(pairs) % 2:
        raise click.UsageError(f"`{pairs[-1]}` has no value.")
    values = {key: parsed(key, text) for key, text in zip(pairs[::2], pairs[1::2], strict=True)}
    respond(lambda flags: flags.dex.config_set(values), settings.change_report)


@config.command()
@click.argument("keys", nargs=-1, required=True)
def unset(keys: tuple[str, ...]) -> None:
    """Show the removal as a diff, and with --confirm write it."""
    respond(lambda flags: flags.dex.config_unset(keys), settings.change_report)


@config.command()
def validate() -> None:
    """Check the file's values, and warn of unknown keys."""
    respond(lambda flags: flags.dex.config_validate(), settings.validate_report)


def parsed(key: str, text: str) -> object:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise click.UsageError(f"The value of `{key}` is not YAML: {yaml_problem(error)}.") from None
