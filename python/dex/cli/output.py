"""Running a command, and turning whatever happens into one envelope and an exit code."""

import os
import sys
from collections.abc import Callable

import click

from dex.cli.flags import Flags, given_flags
from dex.envelope import Envelope
from dex.errors import DexError
from dex.reports.html import html
from dex.reports.markdown import markdown
from dex.reports.page import Page
from dex.reports.progress import progress_on_stderr
from dex.reports.terminal import Report, print_text


def respond(command: Callable[[Flags], Envelope], report: Report) -> None:
    """A caller in this process gets the envelope, unprinted, by giving a list as the context's object."""
    context = click.get_current_context()
    try:
        with progress_on_stderr() as progress:
            flags = Flags(given_flags(context), progress)
            envelope = command(flags)
            envelope.set_gate(flags.fail_on, flags.allow_incomplete)
    except Exception as error:
        if os.environ.get("DEX_DEBUG"):
            raise
        envelope = Envelope.of_error(explained(error))
    format = format_of(context)
    if isinstance(context.obj, list):
        context.obj.append(envelope)
    elif format == "json":
        print_json(envelope)
    elif format == "text":
        print_text(envelope, report)
    else:
        page = Page(envelope, context.command_path.partition(" ")[2], report)
        document = html(page) if format == "html" else markdown(page)
        click.echo(document.encode(errors="replace"))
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
    if format_of(error.ctx) == "json" and not isinstance(error, click.exceptions.NoArgsIsHelpError):
        print_json(Envelope.of_error(DexError("request", error.format_message())))
    return error.exit_code


def format_of(context: click.Context | None) -> str:
    return str(given_flags(context).get("format", "text" if sys.stdout.isatty() else "json"))


def print_json(envelope: Envelope) -> None:
    click.echo(envelope.to_json())
