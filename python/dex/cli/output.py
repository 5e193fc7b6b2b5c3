"""Running a command, and turning whatever happens into one envelope and an exit code."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict

import click

from dex.cli.flags import Flags, given_flags
from dex.envelope import Envelope
from dex.errors import DexError
from dex.reports.progress import progress_on_stderr
from dex.reports.terminal import Report, print_text


def respond(command: Callable[[Flags], Envelope], report: Report) -> None:
    context = click.get_current_context()
    try:
        with progress_on_stderr() as progress:
            envelope = command(Flags(given_flags(context), progress))
    except Exception as error:
        if os.environ.get("DEX_DEBUG"):
            raise
        envelope = Envelope.of_error(explained(error))
    if wants_json(context):
        print_json(envelope)
    else:
        print_text(envelope, report)
    context.exit(envelope.exit_code)


def explained(error: Exception) -> DexError:
    if isinstance(error, DexError):
        return error
    if isinstance(error, UnicodeDecodeError):
        return DexError("request", "The input is not UTF-8 text. Save it as UTF-8.")
    if isinstance(error, OSError) and error.filename:
        return DexError("prerequisite", f"{error.filename}: {error.strerror}.")
    return DexError("internal", f"dex failed with {error!r}. Set DEX_DEBUG=1 for the traceback.")


def usage_error(error: click.UsageError) -> int:
    error.show()
    if wants_json(error.ctx) and not isinstance(error, click.exceptions.NoArgsIsHelpError):
        print_json(Envelope.of_error(DexError("request", error.format_message())))
    return error.exit_code


def wants_json(context: click.Context | None) -> bool:
    return str(given_flags(context).get("format", "text" if sys.stdout.isatty() else "json")) == "json"


def print_json(envelope: Envelope) -> None:
    click.echo(json.dumps(asdict(envelope), allow_nan=False))
