"""Serving the tools over standard input and output."""

import asyncio
import contextlib
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.mcp.tools import Tool, tools_of

INSTRUCTIONS = (
    "Tools for one dbt project. Each returns an envelope: read `status` and `data.complete`, then `data`,"
    " `warnings` and `data.suppressed`."
    " Files change only through a plan and transform_apply. On `needs_confirmation`, show a person the estimate before"
    " passing `confirm`. Only a person raises a budget or clears a personal-data flag, in .dex/config.yml."
)


def run_tool(program: click.Group, tool: Tool, given: Json, flags: Json) -> Envelope:
    """`flags` are those that the server was started with. Each call parses what changed, and closes its connections."""
    answers: list[Envelope] = []
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        try:
            with program.make_context("dex", tool.command_line(given, Path(scratch)), obj=answers) as context:
                context.meta["dex.flags"] = dict(flags)
                program.invoke(context)
        except click.exceptions.Exit:
            pass
        except click.UsageError as error:
            return Envelope.of_error(DexError("request", error.format_message()))
    return answers[0]


def serve(program: click.Group, flags: Json) -> None:
    tools = {one.name: one for one in tools_of(program)}
    server: Server = Server("dex", version("dex-dbt"), INSTRUCTIONS)
    # dbt's state is the process's, so calls take turns on one thread. It starts by importing dbt.
    worker = ThreadPoolExecutor(max_workers=1)
    worker.submit(import_module, "dex.commands.maintain.check")

    async def list_tools() -> list[types.Tool]:
        return [
            types.Tool(name=name, description=one.command.help, inputSchema=one.schema) for name, one in tools.items()
        ]

    async def call_tool(name: str, arguments: Json) -> types.CallToolResult:
        envelope = (
            await asyncio.wrap_future(worker.submit(run_tool, program, tools[name], arguments, flags))
            if name in tools
            else Envelope.of_error(DexError("request", f"There is no tool `{name}`."))
        )
        text = envelope.to_json()
        content = [types.TextContent(type="text", text=text)]
        return types.CallToolResult(
            content=list(content), structuredContent=json.loads(text), isError=envelope.status == "error"
        )

    async def listen() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    server.list_tools()(list_tools)  # type: ignore[no-untyped-call]
    server.call_tool()(call_tool)
    asyncio.run(listen())
