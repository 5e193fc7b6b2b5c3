"""Reads the public signatures of the dex that is imported, and says how they break a release's.

A part of the surface is {name: {parameter: facts}}. A fact that is absent does not apply.
"""

import asyncio
import dataclasses
import inspect
import os
import sys

import click
import jinja2
from mcp import ClientSession, StdioServerParameters, stdio_client

import dex
import dex.cli
from tests.release.frozen import dbt_package

PUBLIC_MACRO_FOLDERS = ("operations", "shipped")


def facts(**given):
    return {name: value for name, value in given.items() if value is not None and value is not False}


def commands(command=dex.cli.dex, name="dex"):
    found = {name: command_parameters(command)}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            found |= commands(command.get_command(context, word), f"{name} {word}")
    return found


def command_parameters(command):
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    found = {}
    for parameter in command.params:
        info = parameter.to_info_dict()
        for spelling in parameter.opts + parameter.secondary_opts:
            found[spelling] = facts(
                position=arguments.index(parameter) if parameter in arguments else None,
                required=parameter.required,
                default=repr(info["default"]) if info["default"] else None,
                choices=list(info["type"].get("choices", ())) or None,
                repeats=parameter.multiple or parameter.nargs == -1,
                types=["switch" if info.get("is_flag") else "value"],
            )
    return found


def macros(folders=("",)):
    """By default every macro, so that a public one may move to another file."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    found = {}
    for folder in folders:
        for path in (dbt_package() / "macros" / folder).rglob("*.sql"):
            for macro in environment.parse(path.read_text()).find_all(jinja2.nodes.Macro):
                is_adapter_variant = "__" in macro.name
                if not is_adapter_variant:
                    found[macro.name] = macro
    return found


def macro_parameters(macro):
    required_count = len(macro.args) - len(macro.defaults)
    defaults = [None] * required_count + [repr(one.as_const()) for one in macro.defaults]
    return {
        argument.name: facts(position=position, required=position < required_count, default=defaults[position])
        for position, argument in enumerate(macro.args)
    }


def python_api():
    found = {}
    for name in dex.__all__:
        exported = getattr(dex, name)
        is_typed_dict = inspect.isclass(exported) and issubclass(exported, dict)
        found[name] = {} if is_typed_dict else python_parameters(exported)
        if inspect.isclass(exported):
            found |= {f"{name}.{member}": parameters for member, parameters in members(exported).items()}
    return found


def members(cls):
    if issubclass(cls, dict):
        return {key: {} for key in cls.__annotations__}
    inherited = dir(Exception) if issubclass(cls, Exception) else []
    names = [name for name in dir(cls) if not name.startswith("_") and name not in inherited]
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    return {name: python_parameters(getattr(cls, name, None)) for name in names + fields}


def python_parameters(function):
    if not callable(function):
        return {}
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    found = {}
    for position, one in enumerate(parameters):
        has_default = one.default is not one.empty
        is_variadic = one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        found[one.name] = facts(
            position=position if one.kind is one.POSITIONAL_OR_KEYWORD else None,
            required=not has_default and not is_variadic,
            default=repr(one.default) if has_default and not callable(one.default) else None,
        )
    return found


def mcp_tools():
    async def list_tools():
        server = StdioServerParameters(command=sys.executable, args=["-m", "dex", "mcp"], env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()
            return (await client.list_tools()).tools

    return {tool.name: tool_parameters(tool.inputSchema) for tool in asyncio.run(list_tools())}


def tool_parameters(schema):
    return {
        name: facts(
            required=name in schema.get("required", []),
            choices=one.get("items", one).get("enum"),
            types=[one["type"]] if isinstance(one["type"], str) else one["type"],
        )
        for name, one in schema["properties"].items()
    }


def breaks(released, now):
    """A sentence for each way in which a call that worked in the release would not work now."""
    found = []
    for name, old in released.items():
        if name not in now:
            found.append(f"{name} is gone")
            continue
        new = now[name]
        for parameter in old:
            problems = parameter_breaks(old[parameter], new[parameter]) if parameter in new else ["is gone"]
            found += [f"{name}: {parameter} {problem}" for problem in problems]
        for parameter in new:
            if new[parameter].get("required") and not old.get(parameter, {}).get("required"):
                found.append(f"{name}: {parameter} is now required")
    return found


def parameter_breaks(old, new):
    if "position" in old and old["position"] != new.get("position"):
        yield "has moved"
    if not old.get("required") and old.get("default") != new.get("default"):
        yield "has another default"
    if "choices" in new and not ("choices" in old and set(old["choices"]) <= set(new["choices"])):
        yield "has fewer choices"
    if old.get("repeats") and not new.get("repeats"):
        yield "no longer repeats"
    if not set(old.get("types", [])) <= set(new.get("types", [])):
        yield "takes another type"
