"""The flags that every command takes, before or after its name."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import yaml

from dex.api import Dex
from dex.base.files import yaml_problem
from dex.base.location import Progress
from dex.cli.examples import EXAMPLES
from dex.envelope import Severity

FOR_THE_API = (
    "project_dir",
    "repo_root",
    "profiles_dir",
    "target",
    "vars",
    "connector",
    "path",
    "scope",
    "confirm",
    "budget",
    "session_ceiling",
    "no_session_ceiling",
    "values_free",
    "allow_incomplete",
)


def parse_vars(text: str) -> dict[str, object]:
    try:
        given = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(yaml_problem(error)) from None
    if not isinstance(given, dict):
        raise ValueError("give a YAML mapping, such as '{key: value}'")
    return given


def parse_save(text: str) -> Path:
    """Refuses now what could not be written once the scans are paid for."""
    path = Path(text).expanduser().resolve()
    if text == "-" or (path.exists() and not path.is_file()):
        raise ValueError("give the name of an ordinary file")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(f"{path.parent} is not a folder that dex can write to")
    return path


AMOUNT = {"type": click.FloatRange(min=0), "metavar": "AMOUNT"}
SHARED: dict[str, dict[str, Any]] = {
    "--project-dir": {"metavar": "DIR", "help": "The dbt project. By default, the nearest one."},
    "--repo-root": {"metavar": "DIR", "help": "Where to start looking for the project."},
    "--profiles-dir": {"metavar": "DIR", "help": "The folder of profiles.yml."},
    "--target": {"metavar": "NAME", "help": "The dbt target."},
    "--vars": {"type": parse_vars, "metavar": "YAML", "help": "dbt variables."},
    "--connector": {"metavar": "NAME", "help": "The adapter that the target must use."},
    "--path": {"metavar": "FILE", "help": "A DuckDB file to explore; in a project, the one its target must use."},
    "--scope": {"multiple": True, "metavar": "SCHEMAS", "help": "Look only at these schemas."},
    "--confirm": {
        "is_flag": True,
        "help": "Allow scans outside DuckDB, a config change, or an apply over newer edits.",
    },
    "--budget": AMOUNT | {"help": "The most that this command may spend: bytes on BigQuery, else seconds."},
    "--session-ceiling": AMOUNT | {"help": "The most for each UTC day. It is asked once, and kept in the config."},
    "--no-session-ceiling": {"is_flag": True, "help": "Answer that there is no limit for a day."},
    "--values-free": {"is_flag": True, "help": "Return no cell values."},
    "--format": {
        "type": click.Choice(["text", "json", "markdown", "html", "slack", "junit"]),
        "help": "By default, text on a terminal and JSON otherwise.",
    },
    "--save": {
        "type": parse_save,
        "metavar": "FILE",
        "help": "Also write the JSON result to this file.",
    },
    "--if-changed": {"is_flag": True, "help": "With --since, print nothing unless something changed."},
    "--fail-on": {
        "type": click.Choice(["low", "medium", "high"]),
        "help": "Exit 3 on a finding this severe, and 4 on a run that is incomplete.",
    },
    "--allow-incomplete": {"is_flag": True, "help": "With --fail-on, pass although some work did not run."},
}


@dataclass(frozen=True)
class Flags:
    """The shared flags of one run."""

    given: dict[str, Any]
    progress: Progress

    @property
    def dex(self) -> Dex:
        given = {name: self.given[name] for name in FOR_THE_API if name in self.given}
        return Dex(**given, illustrate=self.given.get("format") == "html", progress=self.progress)

    @property
    def fail_on(self) -> Severity | None:
        return self.given.get("fail_on")

    @property
    def save(self) -> Path | None:
        return self.given.get("save")

    @property
    def allow_incomplete(self) -> bool:
        return "allow_incomplete" in self.given


def given_flags(context: click.Context | None) -> dict[str, Any]:
    """The shared flags seen so far. `meta` is one dict for a command and all its parents."""
    return context.meta.setdefault("dex.flags", {}) if context else {}


def shared_options(hidden: bool) -> list[click.Option]:
    def remember(context: click.Context, option: click.Parameter, value: object) -> None:
        if value is not None and value is not False and value != ():
            given_flags(context)[str(option.name)] = value

    return [
        click.Option([flag], expose_value=False, callback=remember, hidden=hidden, is_eager=True, **settings)
        for flag, settings in SHARED.items()
    ]


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options(hidden=True)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name = ctx.command_path.partition(" ")[2]
        with formatter.section("Example"):
            formatter.write(f"  dex {name} {EXAMPLES[name]}".rstrip() + "\n")
        formatter.write("\n`dex --help` lists the options that every command takes.\n")


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options(hidden=self.name != "dex")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)
