"""Running a command, and turning whatever happens into one envelope and an exit code."""

import json
import os
import sys
from collections.abc import Callable

import click

from dex.base.files import write_atomically
from dex.cli.flags import Flags, given_flags
from dex.envelope import Envelope
from dex.errors import DexError
from dex.reports.html import html
from dex.reports.junit import junit_xml
from dex.reports.markdown import markdown
from dex.reports.page import Page
from dex.reports.progress import progress_on_stderr
from dex.reports.slack import slack_message
from dex.reports.terminal import Report, print_text

READ_BY_PROGRAMS = ("json", "slack", "junit")


def respond(command: Callable[[Flags], Envelope], report: Report) -> None:
    """A caller in this process gets the envelope, unprinted, by giving a list as the context's object."""
    context = click.get_current_context()
    try:
        with progress_on_stderr() as progress:
            flags = Flags(given_flags(context), progress)
            envelope = command(flags)
            envelope.set_gate(flags.fail_on, flags.allow_incomplete)
            if flags.save:
                write_atomically(flags.save, f"{envelope.to_json()}\n")
    except Exception as error:
        if os.environ.get("DEX_DEBUG"):
            raise
        envelope = Envelope.of_error(explained(error))
    is_silent = "if_changed" in given_flags(context) and envelope.data.get("changed") is False
    if isinstance(context.obj, list):
        context.obj.append(envelope)
    elif not is_silent:
        print_envelope(envelope, context, report)
    context.exit(envelope.exit_code)


def print_envelope(envelope: Envelope, context: click.Context | None, report: Report) -> None:
    format = format_of(context)
    command = context.command_path.partition(" ")[2] if context else ""
    if format == "json":
        click.echo(envelope.to_json())
    elif format == "text":
        print_text(envelope, report)
    elif format == "slack":
        click.echo(json.dumps(slack_message(envelope, command, report)))
    elif format == "junit":
        click.echo(junit_xml(envelope, command, report).encode())
    else:
        page = Page(envelope, command, report)
        document = html(page) if format == "html" else markdown(page)
        click.echo(document.encode(errors="replace"))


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
    if format_of(error.ctx) in READ_BY_PROGRAMS and not isinstance(error, click.exceptions.NoArgsIsHelpError):
        print_envelope(Envelope.of_error(DexError("request", error.format_message())), error.ctx, lambda _: [])
    return error.exit_code


def format_of(context: click.Context | None) -> str:
    return str(given_flags(context).get("format", "text" if sys.stdout.isatty() else "json"))
