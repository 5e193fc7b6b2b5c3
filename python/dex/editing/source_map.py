"""Where a piece of compiled SQL stands in the user's file, or which Jinja wrote it.

The file is compiled once more with a mark at the start of each piece, and the marks say where each piece landed.
"""

import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from sqlglot import exp

from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.compiled_project import MARK, CompiledProject, Statement
from dex.editing.files import File, words
from dex.editing.templates import Piece, pieces_of
from dex.sql.select_lists import Span, masked
from dex.sql.tokens import Tokens, aligned

# The strings given to these calls name something other than a column or a table of the SQL.
NOT_SQL = ("ref", "source", "config", "env_var", "doc")

Render = Callable[[str], object]
"""Compiles the given code in place of the node's own. Anything but a string means that it does not compile."""


@dataclass(frozen=True)
class Written:
    """The file spells it at `span`. What is `in_loop` is spelt once, and may compile many times."""

    span: Span
    line: int
    in_loop: bool = False


@dataclass(frozen=True)
class Generated:
    """Jinja on this line wrote it. `macro` is None for a variable, a `ref` and the like."""

    line: int
    macro: str | None = None


@dataclass
class Mentions:
    """`sources` maps a word's offset in the SQL to its span in the file. A `steering` one changes what Jinja writes."""

    sources: dict[int, Span] = field(default_factory=dict)
    steering: list[Span] = field(default_factory=list)


FOLLOWED: WeakKeyDictionary[Statement, dict[str, Mentions]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Stretch:
    """The SQL from `start` to `end` came from `piece`. If that is plain text, it is the file's from `source` on."""

    start: int
    end: int
    piece: Piece
    source: int


class SourceMap:
    """Maps `sql` back to `text`, the file that it was compiled from. `code` is the node's part of that file.

    Without `render`, or where marks change what the Jinja does, the words of the two texts are aligned instead.
    """

    def __init__(self, text: str, sql: str, render: Render | None = None, code: Span | None = None) -> None:
        self.text = text
        self.sql = sql
        self._render = render
        self._code = code or (0, len(text))

    @classmethod
    def of(cls, project: CompiledProject, statement: Statement) -> "SourceMap":
        """The map of a statement onto the whole of `project.file_of(statement.node)`."""
        node = statement.node
        file = project.file_of(node)

        def render(code: str) -> object:
            sql, sent = project.render(node, code, statement.is_increment)
            if statement.query_number is None:
                return sql
            return sent[statement.query_number] if statement.query_number < len(sent) else None

        return cls(file.text, statement.sql, render, code_span(file, node.raw_code))

    def span(self, node: exp.Expr) -> Written | Generated:
        """Where a parsed node stands, from its first name or literal to its last, with the brackets between them.

        sqlglot keeps no position for a keyword: find one in the SQL and ask `between`.
        """
        placed = [one.meta for one in node.walk() if "start" in one.meta]
        if not placed:
            return Generated(self._line(self._code[0]))
        start = min(one["start"] for one in placed)
        end = max(one["end"] for one in placed) + 1
        return self.between(*with_brackets(self.sql, start, end))

    def between(self, start: int, end: int) -> Written | Generated:
        """Where `sql[start:end]` stands. It is written if both its ends are, though Jinja may stand between them."""
        first, last = self._stretch_at(start), self._stretch_at(max(end - 1, start))
        if first is None or last is None:
            return Generated(self._line(self._code[0]))
        for stretch in (first, last):
            if stretch.piece.is_jinja:
                return Generated(self._line(stretch.piece.span[0]), stretch.piece.macro)
        low = first.source + start - first.start
        high = last.source + end - last.start
        if high < low:  # It runs from one round of a loop into the next.
            return Generated(self._line(low))
        return Written((low, high), self._line(low), first.piece.in_loop or last.piece.in_loop)

    def tag_of(self, start: int, end: int) -> Piece | None:
        """The `{{ }}` tag that wrote `sql[start:end]`, and nothing besides."""
        stretch = self._stretch_at(start)
        if stretch is None or not stretch.piece.is_jinja:
            return None
        return stretch.piece if self.sql[stretch.start : stretch.end].strip() == self.sql[start:end] else None

    def line_start(self, offset: int) -> Span:
        """An empty span at the start of the line that wrote the SQL at this offset."""
        earlier_lines = self.text.split("\n")[: self.between(offset, offset + 1).line - 1]
        start = sum(len(line) + 1 for line in earlier_lines)
        return start, start

    def mentions(self, word: str) -> Mentions:
        """Follows one word into the SQL, from plain text and from Jinja's strings, such as a macro's arguments."""
        spans = spellings(File("model.sql", self.text), word, self._code)
        together = self._follow(word, spans) if spans else {}
        if together is not None:
            return Mentions(together)
        found = Mentions()
        for span in spans:
            alone = self._follow(word, [span])
            if alone is None:
                found.steering.append(span)
            else:
                found.sources |= alone
        return found

    def _follow(self, word: str, spans: list[Span]) -> dict[int, Span] | None:
        landed = self._land([end for _, end in spans])
        return None if landed is None else {offset - len(word): spans[number] for offset, number in landed}

    def _land(self, positions: list[int]) -> list[tuple[int, int]] | None:
        """Marks these ascending positions of the file, and gives each mark's offset in the SQL with its number.

        None when the marks change anything else in the SQL.
        """
        if self._render is None:
            return None
        cuts = [self._code[0], *positions]
        parts = [f"{self.text[cuts[number] : cut]}_dexmark{number}_" for number, cut in enumerate(positions)]
        marked = self._render("".join(parts) + self.text[cuts[-1] : self._code[1]])
        if not isinstance(marked, str) or MARK.sub("", marked) != self.sql:
            return None
        landed, marks_length = [], 0
        for mark in MARK.finditer(marked):
            landed.append((mark.start() - marks_length, int(mark[1])))
            marks_length += len(mark[0])
        return landed

    @cached_property
    def _pieces(self) -> list[Piece]:
        return [one for one in pieces_of(self.text) if self._code[0] <= one.span[0] < self._code[1]]

    @cached_property
    def _stretches(self) -> list[Stretch]:
        return self._marked_stretches() or self._aligned_stretches()

    def _stretch_at(self, offset: int) -> Stretch | None:
        if not self._stretches:
            return None
        after = bisect.bisect_right(self._stretches, offset, key=lambda one: one.start)
        return self._stretches[max(after - 1, 0)]

    def _marked_stretches(self) -> list[Stretch]:
        landed = self._land([piece.mark_at for piece in self._pieces]) or []
        stretches = []
        for position, (start, number) in enumerate(landed):
            piece = self._pieces[number]
            end = landed[position + 1][0] if position + 1 < len(landed) else len(self.sql)
            if not piece.is_jinja:
                spelt = self.text[piece.span[0] : piece.span[1]]
                if not self.sql.startswith(spelt, start):
                    return []  # A filter changed the text of a block.
                stretches.append(Stretch(start, start + len(spelt), piece, piece.span[0]))
                start += len(spelt)
                if not self.sql[start:end].strip():
                    continue
                # A macro that was handed a block of text goes on writing after it.
                piece = self._tag_after(piece)
            stretches.append(Stretch(start, end, piece, piece.span[0]))
        return stretches

    def _tag_after(self, piece: Piece) -> Piece:
        later = (one for one in self._pieces if one.is_jinja and one.span[0] >= piece.span[1])
        return next(later, Piece(piece.span, piece.mark_at, is_jinja=True))

    def _aligned_stretches(self) -> list[Stretch]:
        """One stretch for each word of the SQL."""
        compiled = Tokens(self.sql)
        source = Tokens(self.text[self._code[0] : self._code[1]], template=True)
        if not self._pieces or not source.words:
            return []
        starts = [self._code[0] + start for start in source.starts]
        homes = [self._piece_at(start) for start in starts]
        known = aligned(compiled, source)
        in_loops = [index for index, home in enumerate(homes) if home.in_loop]
        matched = sorted(known)
        stretches = []
        for index, (start, word) in enumerate(zip(compiled.starts, compiled.words, strict=True)):
            there = known[index] if index in known else likest(compiled, index, source, in_loops)
            if there is not None:
                stretches.append(Stretch(start, start + len(word), homes[there], starts[there]))
                continue
            after = bisect.bisect(matched, index)
            low = starts[known[matched[after - 1]]] if after else self._code[0]
            high = starts[known[matched[after]]] if after < len(matched) else self._code[1]
            stretches.append(Stretch(start, start + len(word), self._writer_between(low, high), low))
        return stretches

    def _piece_at(self, position: int) -> Piece:
        after = bisect.bisect_right(self._pieces, position, key=lambda one: one.span[0])
        return self._pieces[max(after - 1, 0)]

    def _writer_between(self, low: int, high: int) -> Piece:
        """The tag most likely to have written what the file lacks between two positions."""
        tags = [one for one in self._pieces if one.is_jinja and not one.is_config]
        near = [one for one in tags if one.span[1] > low and one.span[0] <= high]
        candidates = [*near, *(one for one in tags if one.in_loop)]
        calls = [one for one in candidates if one.macro]
        return next(iter([*calls, *candidates]), Piece((low, low), low, is_jinja=True))

    def _line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1


def mentions_of(project: CompiledProject, statement: Statement, word: str) -> Mentions:
    """`SourceMap.mentions`, which compiles the file again, once for each statement and word."""
    known = FOLLOWED.setdefault(statement, {})
    if word not in known:
        known[word] = SourceMap.of(project, statement).mentions(word)
    return known[word]


def likest(compiled: Tokens, index: int, source: Tokens, candidates: list[int]) -> int | None:
    """Only one round of a loop can be aligned. In the others, a word is known by its neighbours."""

    def likeness(there: int) -> int:
        pairs = [(index + step, there + step) for step in (-2, -1, 1, 2)]
        return sum(compiled.words[a : a + 1] == source.words[b : b + 1] for a, b in pairs)

    alike = [there for there in candidates if source.words[there] == compiled.words[index]]
    return max(filter(likeness, alike), key=likeness, default=None)


def with_brackets(sql: str, start: int, end: int) -> Span:
    """The span, widened until each bracket in it has its partner."""
    code = masked(sql)
    depth = lowest = 0
    for character in code[start:end]:
        depth += (character == "(") - (character == ")")
        lowest = min(lowest, depth)
    unopened, unclosed = -lowest, depth - lowest
    while unopened and start > 0:
        start -= 1
        unopened += (code[start] == ")") - (code[start] == "(")
    while unclosed and end < len(code):
        unclosed += (code[end] == "(") - (code[end] == ")")
        end += 1
    return start, end


def starts_in(nodes: Iterable[exp.Expr]) -> list[int]:
    return [part.meta["start"] for node in nodes for part in node.walk() if "start" in part.meta]


def name_start(name: exp.Identifier) -> int:
    """The offset of a name in the SQL, inside any quotes."""
    return int(name.meta.get("start", -1) + name.quoted)


def code_span(file: File, code: str) -> Span:
    """Where a node's or a macro's code stands in its file."""
    start = file.text.find(code)
    return (start, start + len(code)) if start >= 0 else (0, 0)


def code_places(project: CompiledProject, node: Node, macros: Iterable[Macro]) -> list[tuple[File, Span]]:
    """Where the node's code stands, and then that of each of these macros."""
    codes = [(project.file_of(node), node.raw_code), *((project.file_of(one), one.macro_sql) for one in macros)]
    return [(file, code_span(file, code)) for file, code in codes]


def spellings(file: File, word: str, within: Span) -> list[Span]:
    """Where SQL or a Jinja string spells the word, apart from the strings that name something else."""
    if not file.path.endswith((".sql", ".py")):
        return []
    template = file.template
    others = {span for call in template.calls if call.name in NOT_SQL for _, span in call.strings}
    others |= {call.arguments[0].span for call in template.calls if call.name == "var" and call.arguments}
    strings = [span for span in template.strings if span not in others]
    return [span for span in words(word, file.text, [*template.text, *strings]) if within[0] <= span[0] < within[1]]
