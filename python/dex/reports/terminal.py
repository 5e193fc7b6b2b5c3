"""The frame around every text report. Users' text is never read as markup."""

import io
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text

from dex.envelope import Envelope, Json, amount_in_words

Lines = Iterable[RenderableType]
Report = Callable[[Json], Lines]

WIDEST = 120
MOST_ESTIMATES = 8
DIFF_HEADER_LINES = 2
DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_text(envelope: Envelope, report: Report) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST) if sys.stdout.isatty() else WIDEST
    if warning := incomplete_line(envelope):
        console.print(Text(printable(warning), "bold yellow"), soft_wrap=True)
    for part in (*diffs(envelope), *body(envelope, report), *notes(envelope)):
        console.print(part, crop=False)
    for error in envelope.errors:
        console.print(Text.assemble(("Error: ", "bold red"), error), soft_wrap=True)


def incomplete_line(envelope: Envelope) -> str | None:
    """The sentence that opens every report of a run that left work undone."""
    data = envelope.data.get("verification") or envelope.data
    if envelope.complete or envelope.status == "error":
        return None
    hint = envelope.data.get("offer", {}).get("hint")
    if unfinished := data.get("unfinished"):
        return f"Incomplete: dex did not check {listed(unfinished)}. {hint or data['suppressed'][unfinished[0]]}"
    if envelope.status == "needs_confirmation":
        hint = hint or envelope.data.get("hint")
        return f"Incomplete: this needs confirmation, and has not run. {hint or ''}".rstrip()
    return f"Incomplete: some of the work did not run. {hint or ''}".rstrip()


def all_clear(words: str, data: Json) -> Text:
    """Only a complete run is green."""
    return Text(words, "bold green") if data["complete"] else Text(f"{words} so far", "bold")


def coverage_line(data: Json) -> Lines:
    if "coverage" in data:
        yield Text(f"Covered {data['coverage']['summary']}.")


def plain_text(envelope: Envelope, report: Report) -> str:
    file = io.StringIO()
    console = Console(file=file, markup=False, emoji=False, highlight=False, width=WIDEST, color_system=None)
    for part in body(envelope, report):
        console.print(part, crop=False)
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines()).strip("\n")


class Verbatim:
    """Text that is never wrapped, so that it can be pasted."""

    def __init__(self, text: str, style: str = "") -> None:
        self.segment = Segment(printable(text), Style.parse(style))

    def __rich_console__(self, _console: Console, _options: object) -> Iterator[Segment]:
        yield self.segment


def body(envelope: Envelope, report: Report) -> Lines:
    if envelope.status == "needs_confirmation" and "offer" in envelope.data:
        return offer(envelope.data, "Nothing was done.")
    lines = [*report(envelope.data)] if envelope.data else []
    if billed := envelope.cost.get("billed"):
        lines.append(Text(f"Billed: {amount_in_words(billed, envelope.cost['unit'])}.", "dim"))
    if envelope.data.get("offer", {}).get("unit"):
        lines += offer(envelope.data, "\nThe rest needs a scan.")
    return lines


def offer(data: Json, opening: str) -> Lines:
    given = data["offer"]
    yield Text(f"{opening} {given['hint']}", "bold yellow")
    if unit := given.get("unit"):
        marks = dict.fromkeys(given["upper_bounds"], "at most") | dict.fromkeys(given["unpriced"], "a guess")
        parts = list(given[f"per_table_{unit}"].items())
        rows = [
            (name, amount_in_words(amount, unit).partition(" (")[0], marks.get(name, ""))
            for name, amount in parts[:MOST_ESTIMATES]
        ]
        if len(parts) > MOST_ESTIMATES:
            rows.append((f"and {len(parts) - MOST_ESTIMATES} more", "", ""))
        yield table(["For", ">Estimate", ""], rows)
        yield Text(given["calibration"])
    if ceiling := data.get("suggested_session_ceiling"):
        yield Text(f"A day's ceiling to consider: --session-ceiling {ceiling:.12g}")


def diffs(envelope: Envelope) -> Iterator[RenderableType]:
    if "created" in envelope.data:
        return
    for diff in envelope.diffs:
        for number, line in enumerate(diff["unified"].splitlines()):
            style = "bold" if number < DIFF_HEADER_LINES else DIFF_STYLES.get(line[:1], "")
            yield Verbatim(f"{line}\n", style)
        yield ""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A heading that starts with `>` is of a column of numbers."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        justify: JustifyMethod = "right" if heading.startswith(">") else "left"
        made.add_column(Text(printable(heading.removeprefix(">").strip())), justify=justify, overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(str(value))) for value in row))
    return made


def printable(text: str) -> str:
    """Without the escape codes that would drive the terminal."""
    return text.replace("\x1b", "\\x1b")


def notes(envelope: Envelope) -> Iterator[RenderableType]:
    for title, lines in notes_of(envelope).items():
        yield from section(title, lines, "bold yellow" if title == "Warnings" else "bold")


def notes_of(envelope: Envelope) -> dict[str, list[str]]:
    by_reason = defaultdict(list)
    data = envelope.data.get("verification") or envelope.data
    for what, why in data.get("suppressed", {}).items():
        by_reason[why].append(what)
    accepted = defaultdict(list)
    for one in data.get("accepted", []):
        accepted[str(one["reason"])].append(f"{one['code']} on {one['identifier']}")
    return {
        "Not checked": [f"{listed(names)}: {why}" for why, names in by_reason.items()],
        "Accepted": [f"{listed(names)}: {printable(why)}" for why, names in accepted.items()],
        "Warnings": envelope.warnings,
    }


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
