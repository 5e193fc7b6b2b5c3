"""The frame around every text report. Users' text is never read as markup."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from dex.envelope import Envelope, Json

Lines = Iterable[RenderableType]
Report = Callable[[Json], Lines]

WIDEST = 120


def print_text(envelope: Envelope, report: Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST) if sys.stdout.isatty() else WIDEST
    for part in (*(report(envelope.data) if envelope.data else ()), *notes(envelope)):
        console.print(part)
    for error in envelope.errors:
        console.print(Text.assemble(("Error: ", "bold red"), error), soft_wrap=True)


def notes(envelope: Envelope) -> Iterator[RenderableType]:
    by_reason, data = defaultdict(list), envelope.data.get("verification") or envelope.data
    for what, why in data.get("suppressed", {}).items():
        by_reason[why].append(what)
    yield from section("Not checked", [f"{listed(names)}: {why}" for why, names in by_reason.items()])
    accepted = data.get("accepted", [])
    yield from section("Accepted", [f"{one['code']} on {one['identifier']}: {one['reason']}" for one in accepted])
    yield from section("Warnings", envelope.warnings, "bold yellow")


def section(title: str, lines: Sequence[str], style: str = "bold") -> Iterator[RenderableType]:
    if lines:
        yield Text(f"\n{title}", style)
    for line in lines:
        yield Padding(Text(line), (0, 0, 0, 2), expand=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    hidden = len(names) - most
    return ", ".join(names[:most]) + f" and {hidden} more" if hidden > 1 else ", ".join(names)
