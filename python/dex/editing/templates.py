"""What a Jinja template or a Python model calls, names and defines, and where in its text."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.ext import Extension
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from dex.sql.select_lists import Span

LINE_OF_TEXT = re.compile(r"\S(?:[^\r\n]*\S)?")
OPENING_TAGS = ("if", "for", "call", "filter", "macro", "with")
SET_BLOCK = re.compile(r"set\s+\w+\s*(\|[^%]*)?[-+]?%\}")
DBT_LOOKUPS = ("ref", "source", "config", "var", "env_var")


@dataclass(frozen=True)
class Argument:
    """`value` is None unless it is one string. `pattern` fits all that it can come to; `span` is inside the quotes."""

    value: str | None
    pattern: str
    span: Span

    def may_be(self, name: str) -> bool:
        return bool(re.fullmatch(self.pattern, name))


@dataclass(frozen=True)
class Call:
    """`strings` are all the literals among the arguments, each with the keyword that it stands under."""

    name: str
    start: int
    arguments: list[Argument]
    keywords: dict[str, Argument]
    strings: list[tuple[str, Span]]


@dataclass(frozen=True)
class Block:
    """A macro, or one of dbt's own blocks. `span` runs from the opening tag to the end of the closing one."""

    tag: str
    name: str
    name_start: int
    span: Span


@dataclass
class Template:
    """`names` are free names, with their dots, and the place of the last part. `text` is what is not Jinja."""

    calls: list[Call] = field(default_factory=list)
    names: list[tuple[str, int]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    strings: list[Span] = field(default_factory=list)
    text: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Piece:
    """What writes output: a line of plain text, without the space around it, or a `{{ }}` tag, which `is_jinja`.

    Text put in at `mark_at` comes out just before the piece, and changes no white space.
    """

    span: Span
    mark_at: int
    is_jinja: bool = False
    in_loop: bool = False
    macro: str | None = None
    is_config: bool = False


class DbtBlocks(Extension):
    tags = {"test", "snapshot", "materialization", "docs"}  # noqa: RUF012 (Jinja's own attribute)

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        block = nodes.Macro(parser.stream.expect("name").value, [], [], [], lineno=tag.lineno)
        if tag.value == "test":
            parser.parse_signature(block)
        while parser.stream.current.type not in ("block_end", "eof"):
            next(parser.stream)
        block.body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        return block


JINJA = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", DbtBlocks], keep_trailing_newline=True)


@lru_cache(maxsize=4096)
def read_jinja(text: str) -> Template | None:
    """None when it is not valid Jinja."""
    # Jinja would fold each CRLF into one character.
    text = text.replace("\r", " ")
    try:
        tokens = list(placed_tokens(text))
        parser = Parser(JINJA, "")
        # Jinja keeps only line numbers, so each token is given its offset for one.
        parser.stream = TokenStream(JINJA.lexer.wrap(tokens), None, None)
        tree = parser.parse()
    except (TemplateSyntaxError, RecursionError):
        return None
    literals = {start: (start + 1, start + len(value) - 1) for start, kind, value in tokens if kind == "string"}
    template = Template(
        [call_of(node, literals) for node in tree.find_all(nodes.Call) if dotted(node.node)],
        list(free_names(tree, frozenset(), text)),
        [block_of(node, text) for node in tree.find_all(nodes.Macro)],
        list(literals.values()),
        [(start, start + len(value)) for start, kind, value in tokens if kind == "data"],
    )
    # dbt renders a hook's string a second time.
    for start, end in literals.values():
        if "{{" in text[start:end] and (inner := read_jinja(" " * start + text[start:end])):
            template.calls += inner.calls
            template.names += inner.names
    return template


def pieces_of(text: str) -> list[Piece]:
    """In the order of the text. There are none when it is not valid Jinja."""
    template = read_jinja(text)
    if template is None:
        return []
    pieces, loops, tag_start, previous = [], 0, 0, ""
    for start, kind, value in placed_tokens(text.replace("\r", " ")):
        end = start + len(value)
        if kind == "data":
            lines = LINE_OF_TEXT.finditer(text, start, end)
            pieces += [Piece(line.span(), line.start(), in_loop=loops > 0) for line in lines]
        elif kind == "name" and previous == "block_begin":
            loops += (value == "for") - (value == "endfor")
        elif kind == "variable_begin":
            tag_start = text.index("{{", start)
        elif kind == "variable_end":
            pieces.append(tag_piece(text, template, (tag_start, end), loops > 0))
        if kind != "whitespace":
            previous = kind
    return pieces


def is_in_a_block(text: str, position: int) -> bool:
    """Whether the position is inside an `if`, a loop or any other pair of tags."""
    depth, previous = 0, ""
    for start, kind, value in placed_tokens(text.replace("\r", " ")):
        if start >= position and kind == "name" and previous == "block_begin":
            depth += (value in OPENING_TAGS or opens_set_block(text, start)) - value.startswith("end")
            if depth < 0:
                return True
        if kind != "whitespace":
            previous = kind
    return False


def opens_set_block(text: str, start: int) -> bool:
    return bool(SET_BLOCK.match(text, start))


def tag_piece(text: str, template: Template, span: Span, in_loop: bool) -> Piece:
    start, end = span
    called = [call.name for call in template.calls if start <= call.start < end]
    macro = next((name for name in called if name not in DBT_LOOKUPS), None)
    strips_space = text.startswith("{{-", start)
    mark_at = len(text[:start].rstrip()) if strips_space else start
    return Piece(span, mark_at, is_jinja=True, in_loop=in_loop, macro=macro, is_config="config" in called)


def placed_tokens(text: str) -> Iterator[tuple[int, str, str]]:
    position = 0
    for _, kind, value in JINJA.lex(text):
        position = text.index(value, position)
        yield position, kind, value
        position += len(value)


def dotted(node: nodes.Node) -> str:
    if isinstance(node, nodes.Getattr):
        return f"{owner}.{node.attr}" if (owner := dotted(node.node)) else ""
    return node.name if isinstance(node, nodes.Name) else ""


def free_names(node: nodes.Node, bound: frozenset[str], text: str) -> Iterator[tuple[str, int]]:
    if isinstance(node, nodes.Macro | nodes.Template):
        inside = [one for one in node.iter_child_nodes() if not isinstance(one, nodes.Macro)]
        names = [name for one in inside for name in [one, *one.find_all(nodes.Name)] if isinstance(name, nodes.Name)]
        bound |= {name.name for name in names if name.ctx != "load"}
    if (name := dotted(node)) and name.partition(".")[0] not in bound:
        yield name, text.index(name.rpartition(".")[2], node.lineno)
    for child in node.iter_child_nodes():
        yield from free_names(child, bound, text)


def call_of(node: nodes.Call, literals: dict[int, Span]) -> Call:
    def argument(value: nodes.Node) -> Argument:
        span = literals.get(value.lineno, (value.lineno, value.lineno))
        return Argument(str(value.value) if isinstance(value, nodes.Const) else None, pattern_of(value), span)

    given = [*(("", one) for one in node.args), *((one.key, one.value) for one in node.kwargs)]
    return Call(
        dotted(node.node),
        node.lineno,
        [argument(one) for one in node.args],
        {one.key: argument(one.value) for one in node.kwargs},
        [
            (key, literals[one.lineno])
            for key, value in given
            for one in [value, *value.find_all(nodes.Const)]
            if isinstance(one, nodes.Const) and one.lineno in literals
        ],
    )


def pattern_of(node: nodes.Node) -> str:
    if isinstance(node, nodes.Const):
        return re.escape(str(node.value))
    if isinstance(node, nodes.Concat | nodes.Add):
        return "".join(map(pattern_of, node.iter_child_nodes()))
    if isinstance(node, nodes.CondExpr) and node.expr2:
        return f"(?:{pattern_of(node.expr1)}|{pattern_of(node.expr2)})"
    return ".*"


def block_of(node: nodes.Macro, text: str) -> Block:
    tag = text[node.lineno :].split(maxsplit=1)[0]
    closing = re.compile(rf"\{{%[-+]?\s*end{tag}\s*[-+]?%\}}").search(text, node.lineno)
    span = text.rindex("{%", 0, node.lineno), closing.end() if closing else len(text)
    return Block(tag, node.name, text.index(node.name, node.lineno + len(tag)), span)


@lru_cache(maxsize=512)
def read_python(text: str) -> Template | None:
    """A Python model's calls on `dbt`, under the names that they have in Jinja."""
    try:
        tree = ast.parse(text.replace("\ufeff", "", 1))
    except (SyntaxError, ValueError):
        return None
    lines = re.findall(r"[^\n]*\n?", text)

    def offset(line: int, column: int) -> int:
        return sum(map(len, lines[: line - 1])) + len(lines[line - 1].encode()[:column].decode(errors="ignore"))

    def argument(node: ast.expr) -> Argument:
        start = offset(node.lineno, node.col_offset)
        if not isinstance(node, ast.Constant):
            return Argument(None, ".*", (start, start))
        value = str(node.value)
        start = max(text.find(value, start), start)
        return Argument(value, re.escape(value), (start, start + len(value)))

    calls = [
        Call(
            ast.unparse(node.func).removeprefix("dbt."),
            offset(node.lineno, node.col_offset),
            [argument(one) for one in node.args],
            {str(one.arg): argument(one.value) for one in node.keywords},
            [],
        )
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("dbt.")
    ]
    return Template(calls, text=[(0, len(text))])
