"""The frame around every text report. Users' text is never read as markup."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dex.envelope import Envelope, Json, amount_in_words, report_of
from dex.reports.layout import Grid, Paragraph
from dex.reports.layout import printable as printable

Lines = Iterable[RenderableType]
Report = Callable[[Json], Lines]

WIDEST = 120
MOST_ESTIMATES = 8
DIFF_HEADER_LINES = 2
DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class Preamble(Text):
    """What leads up to a report, and so comes before the word that it is incomplete."""


class Closing(Text):
    """The last line of a report, which comes after its diffs."""


def print_text(envelope: Envelope, report: Report) -> None:
    """As wide as COLUMNS, else the terminal, else 80 columns."""
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST)
    lines = list(body(envelope, report))
    closing = [line for line in lines if isinstance(line, Closing)]
    preamble = [line for line in lines if isinstance(line, Preamble)]
    lines = [line for line in lines if not isinstance(line, Preamble | Closing)]
    errors = [Text.assemble(("Error: ", "bold red"), error) for error in envelope.errors]
    print_parts(console, [*preamble, *opening(envelope), *lines, *diffs(envelope), *notes(envelope), *closing, *errors])


def print_parts(console: Console, parts: Lines) -> None:
    for part in parts:
        console.print(Paragraph(part) if isinstance(part, Text) else part, crop=False)


def opening(envelope: Envelope) -> Lines:
    if warning := incomplete_line(envelope):
        yield Text(warning, "bold yellow")
    if envelope.data.get("plan_id") and envelope.data.get("intent") and envelope.diffs:
        added, removed = (sum(diff[key] for diff in envelope.diffs) for key in ("additions", "deletions"))
        size = (
            f"It changes {counted(len(envelope.diffs), 'file')}: {counted(added, 'line')} added, {removed:,} removed."
        )
        yield Text.assemble((f"Plan: {envelope.data['intent']}\n", "bold"), size)


def incomplete_line(envelope: Envelope) -> str | None:
    """The sentence that opens every report of a run that left work undone."""
    data = report_of(envelope)
    if envelope.complete or envelope.status == "error":
        return None
    hint = envelope.data.get("offer", {}).get("hint")
    if unfinished := data.get("unfinished"):
        reasons = {data["suppressed"][what] for what in unfinished}
        why = reasons.pop() if len(reasons) == 1 else f"For {unfinished[0]}: {data['suppressed'][unfinished[0]]}"
        return f"Incomplete: dex did not check {listed(unfinished)}. {hint or why}"
    if envelope.status == "needs_confirmation":
        return "Incomplete: this needs confirmation, and has not run."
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
    print_parts(console, body(envelope, report))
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


def offer(data: Json, lead: str) -> Lines:
    given = data["offer"]
    yield Text(f"{lead} {given['hint']}", "bold yellow")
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
        yield ""
        for number, line in enumerate(diff["unified"].splitlines()):
            style = "bold" if number < DIFF_HEADER_LINES else DIFF_STYLES.get(line[:1], "")
            yield Verbatim(f"{line}\n", style)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> Grid:
    """A heading that starts with `>` is of a column of numbers."""
    cells = [[printable(str(value)).expandtabs() for value in row] for row in rows]
    return Grid([printable(heading) for heading in headings], cells, indent)


def sparse_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Grid:
    """A table without the columns that are empty in every row."""
    used = [n for n in range(len(headings)) if not rows or any(row[n] != "" for row in rows)]
    return table([headings[n] for n in used], [[row[n] for n in used] for row in rows])


def notes(envelope: Envelope) -> Iterator[RenderableType]:
    for title, lines in notes_of(envelope).items():
        yield from section(title, lines, "bold yellow" if title == "Warnings" else "bold")


def notes_of(envelope: Envelope) -> dict[str, list[str]]:
    by_reason = defaultdict(list)
    data = report_of(envelope)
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
        yield Paragraph(Text(line), indent=2, hang=2)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    hidden = len(names) - most
    return ", ".join(names[:most]) + f" and {hidden} more" if hidden > 1 else ", ".join(names)
