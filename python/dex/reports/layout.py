"""Paragraphs and tables that fit a terminal without ever breaking a name.

Rich would fold a long word, or cut it. Here it stays whole, even if it must pass the edge.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

# A command in backticks is kept on one line, so that it can be pasted.
WORD = re.compile(r"`dex [^`]{1,60}`\S*|\S+")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
GAP = "  "
NARROWEST_FIRST_COLUMN = 12


def printable(text: str) -> str:
    """Without the control codes that would drive the terminal."""
    return CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


def line_spans(line: str, first_width: int, width: int) -> Iterator[tuple[int, int]]:
    """Where each part of a wrapped line starts and ends."""
    start, end, room = 0, 0, first_width
    for word in WORD.finditer(line):
        if end and cell_len(line[start : word.end()]) > room:
            yield start, end
            start, room = word.start(), width
        end = word.end()
    yield start, end


def wrapped(text: str, width: int) -> list[str]:
    return [line[start:end] for line in text.split("\n") for start, end in line_spans(line, width, width)]


@dataclass(frozen=True)
class Paragraph:
    """Text that is wrapped between words. Lines after the first are indented by `hang` more."""

    text: Text
    indent: int = 0
    hang: int = 0

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        room = options.max_width - self.indent
        for line in self.text.split(allow_blank=True):
            line.expand_tabs()
            hang = self.hang or len(line.plain) - len(line.plain.lstrip(" "))
            for start, end in line_spans(line.plain, room, room - hang):
                part = line[start:end]
                part.stylize_before(line.style)
                yield Segment(" " * (self.indent + (hang if start else 0)) if end else "")
                yield from (Segment(printable(one.text), one.style) for one in part.render(console))
                yield Segment.line()


@dataclass(frozen=True)
class Grid:
    """A table. A heading that starts with `>` is of a column of numbers.

    A first cell that is too long takes a line of its own. If the other columns do not fit either, each row becomes
    a list of its cells.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    indent: int = 0

    @property
    def titles(self) -> list[str]:
        return [heading.removeprefix(">").strip() for heading in self.headings]

    def __rich_console__(self, _console: Console, options: ConsoleOptions) -> RenderResult:
        widths = self._widths(options.max_width - self.indent - len(GAP) * (len(self.headings) - 1))
        yield Paragraph(Text(""))
        if widths is None:
            yield from self._as_records()
            return
        yield from self._row(self.titles, widths, "bold")
        yield Paragraph(Text("─" * (sum(widths) + len(GAP) * (len(widths) - 1)), "dim"), self.indent)
        for row in self.rows:
            yield from self._row(row, widths)

    def _widths(self, room: int) -> list[int] | None:
        columns = list(zip(self.titles, *self.rows, strict=True))
        widths = [longest([word for cell in column for word in WORD.findall(cell)]) for column in columns]
        wanted = [longest([line for cell in column for line in cell.split("\n")]) for column in columns]
        if sum(widths) > room:
            first = room - sum(widths[1:])
            return [first, *widths[1:]] if first >= NARROWEST_FIRST_COLUMN else None
        # The spare room is shared out, and those that need least take theirs first.
        in_order = sorted(range(len(widths)), key=lambda n: wanted[n] - widths[n])
        for served, n in enumerate(in_order):
            widths[n] = min(wanted[n], widths[n] + (room - sum(widths)) // (len(widths) - served))
        return widths

    def _row(self, row: Sequence[str], widths: list[int], style: str = "") -> Iterator[Paragraph]:
        cells = [wrapped(cell, width) for cell, width in zip(row, widths, strict=True)]
        if longest(cells[0]) > widths[0]:
            yield Paragraph(Text(row[0], style), self.indent)
            cells[0] = []
        for number in range(max(map(len, cells))):
            parts = [
                aligned(cell[number] if number < len(cell) else "", width, heading.startswith(">"))
                for cell, width, heading in zip(cells, widths, self.headings, strict=True)
            ]
            yield Paragraph(Text(GAP.join(parts), style), self.indent)

    def _as_records(self) -> Iterator[Paragraph]:
        for row in self.rows:
            for position, (title, cell) in enumerate(zip(self.titles, row, strict=True)):
                if cell or not position:
                    line = Text.assemble((f"{title}: " if title else "", "dim"), cell)
                    yield Paragraph(line, self.indent + (len(GAP) if position else 0), len(GAP))


def longest(texts: Sequence[str]) -> int:
    return max(map(cell_len, texts), default=0)


def aligned(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if to_the_right else text + padding
