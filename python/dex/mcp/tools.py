"""A command's arguments as a tool's, and back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from dex.envelope import Json

# Only a person changes the config, where the ceilings and the cleared flags are. The others start another project.
WITHHELD_COMMANDS = {"config set", "config unset", "demo", "mcp", "transform init"}
# The first writes a file wherever it is told. The second, `accept --all`, silences findings that nobody has read.
WITHHELD_OPTIONS = {"report", "everything"}
# Of the flags that every command takes, those that can neither raise a limit nor lead to another project's config.
SHARED = {"target", "scope", "confirm", "values_free", "fail_on", "allow_incomplete"}


@dataclass(frozen=True)
class Tool:
    words: tuple[str, ...]
    command: click.Command

    @property
    def name(self) -> str:
        return "_".join(self.words).replace("-", "_")

    @property
    def parameters(self) -> dict[str, click.Parameter]:
        """A file's option takes the file's content, and is named for it."""
        return {
            name_of(one): one
            for one in self.command.params
            if one.name in SHARED
            or (one.expose_value and not getattr(one, "hidden", False) and one.name not in WITHHELD_OPTIONS)
        }

    @property
    def schema(self) -> Json:
        return {
            "type": "object",
            "properties": {name: schema_of(one) for name, one in self.parameters.items()},
            "required": [name for name, one in self.parameters.items() if one.required],
            "additionalProperties": False,
        }

    def command_line(self, given: Json, scratch: Path) -> list[str]:
        """No value is ever read as a flag."""
        options, arguments = list[str](), list[str]()
        for name, parameter in self.parameters.items():
            value = given.get(name)
            if value is None:
                continue
            if isinstance(parameter.type, click.File):
                (scratch / name).write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
                value = scratch / name
            values = list(map(str, value if isinstance(value, list) else [value]))
            if isinstance(parameter, click.Argument):
                arguments += values
            elif getattr(parameter, "is_flag", False):
                options += (parameter.opts if value else parameter.secondary_opts)[:1]
            else:
                options += [f"{max(parameter.opts, key=len)}={one}" for one in values]
        return [*self.words, *options, "--", *arguments]


def name_of(parameter: click.Parameter) -> str:
    name = str(parameter.name)
    return name.removesuffix("_file") if isinstance(parameter.type, click.File) else name


def schema_of(parameter: click.Parameter) -> Json:
    kind, description = parameter.type, getattr(parameter, "help", None)
    one: Json = {"type": "string"}
    if isinstance(kind, click.File):
        one, description = {"type": ["string", "object"]}, "The content itself, not a path."
    elif isinstance(kind, click.Choice):
        one |= {"enum": list(kind.choices)}
    elif isinstance(kind, click.types.IntParamType | click.types.BoolParamType):
        one = {"type": "boolean" if isinstance(kind, click.types.BoolParamType) else "integer"}
    elif isinstance(kind, click.types.FloatParamType):
        one = {"type": "number"}
    whole = {"type": "array", "items": one} if parameter.multiple or parameter.nargs != 1 else one
    return whole | ({"description": description} if description else {})


def tools_of(command: click.Command, words: tuple[str, ...] = ()) -> Iterator[Tool]:
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from tools_of(inner, (*words, name))
    elif " ".join(words) not in WITHHELD_COMMANDS:
        yield Tool(words, command)
