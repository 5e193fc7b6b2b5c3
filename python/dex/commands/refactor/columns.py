"""Following a column's name from where it is defined, through the SQL of all that reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

from sqlglot import exp

from dex.commands.refactor.targets import Target, all_nodes
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, Statement, key_of
from dex.editing.files import Site
from dex.editing.macro_calls import asks_for_columns, column_askers, macros_of
from dex.editing.marks import code_span, file_of, marks_of, mentions
from dex.errors import DexError
from dex.project.graph import downstream, path_of
from dex.sql.tokens import SourceMap, Tokens
from dex.sql.tree import Field, Tree, named

CLAUSES = {
    "joins": "join",
    "where": "filter",
    "having": "filter",
    "qualify": "filter",
    "group": "group_by",
    "order": "order_by",
}


@dataclass
class Trace:
    """`carriers` are the nodes that give the column out under this name, and `readers` all that read a carrier.

    `definitions` has the field that defines it in each of the target's statements that have one.
    """

    word: str
    outermost: bool
    carriers: dict[str, Any] = field(default_factory=dict)
    readers: dict[str, Any] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)
    definitions: list[tuple[Statement, Field]] = field(default_factory=list)

    def carries(self, one: Field) -> bool:
        """Whether the field has the name only because the column has it."""
        defined, keys = [field for _, field in self.definitions], {key_of(node) for node in self.carriers.values()}
        seen = []
        while one.name.lower() == self.word.lower() and one not in seen:
            seen.append(one)
            if one in defined:
                return True
            if one.source and one.source.node.alias_column_names:
                return False
            if one.origin:
                return one.origin[0] in keys
            if isinstance(one.item, exp.Alias) or one.expression is not None or not one.inputs:
                return False
            one = one.inputs[0]
        return False


def trace_column(reading: CompiledProject, target: Target, outermost: bool = False) -> Trace:
    """With `outermost`, the last item that lists the column counts as its definition, even where an alias made it."""
    trace, nodes = Trace(target.word, outermost), reading.manifest.nodes
    for node in target.nodes:
        columns = reading.columns(node)
        if columns is None or target.word.lower() in map(str.lower, columns):
            trace.carriers[node.unique_id] = node
    if not trace.carriers:
        raise DexError("request", f"{target.name.rpartition('.')[0]} has no column named `{target.word}`.")
    below = downstream(reading.manifest, set(trace.carriers)) & nodes.keys()
    for id in TopologicalSorter({id: nodes[id].depends_on_nodes for id in sorted(below)}).static_order():
        if id in below and (id in trace.carriers or trace.carriers.keys() & set(nodes[id].depends_on_nodes)):
            trace.readers[id] = nodes[id]
            visit(reading, trace, nodes[id], id in trace.carriers)
    trace.sites += switched_off(reading, trace)
    return trace


def visit(reading: CompiledProject, trace: Trace, node: Node, is_home: bool) -> None:
    if node.resource_type == "seed":
        file = reading.files.get(path_of(node), node.package_name)
        trace.sites += [Site(file, span, "seed_header", owned=True) for span in header_sites(trace.word, file.text)]
        return
    if getattr(node, "test_metadata", None):
        return
    statements = reading.statements(node)
    for statement in statements:
        outputs = statement.tree.root.guess(trace.word) if statement.tree else []
        if is_home and outputs and (defining := definition(outputs[0], trace.outermost)):
            trace.definitions.append((statement, defining))
        elif node.resource_type in ("model", "snapshot") and any(map(trace.carries, outputs)):
            trace.carriers[node.unique_id] = node
    file, used = file_of(reading, statements[0]), set()
    for statement in statements:
        if statement.tree:
            marks = marks_of(reading, statement, trace.word)
            used |= {*marks.sources.values(), *marks.steering}
            trace.sites += sql_sites(reading, trace, statement, statement.tree, marks.sources)
            trace.sites += [Site(file, span, "macro_argument") for span in marks.steering if not is_home]
    trace.sites += [] if is_home else column_askers(reading.manifest, reading.files, node)
    trouble = next((one.trouble for one in statements if one.trouble), None)
    unused = [span for span in mentions(file, trace.word, code_span(file, node.raw_code)) if span not in used]
    for span in unused:
        in_text = any(start <= span[0] < end for start, end in file.passages[0].template.text)
        if trouble or (in_text and not in_comment(file.text, span[0])):
            doubt = (
                f"dex cannot read {node.name}, because {trouble}"
                if trouble
                else "this target and these vars leave it out of the SQL"
            )
            trace.sites.append(Site(file, span, "mention", doubt=doubt))
    if trouble and not unused and node.resource_type != "test" and not ignores(reading, trace, node):
        trace.sites.append(
            Site(file, (0, 0), "mention", doubt=f"{node.name} may pass it on. dex cannot tell, because {trouble}")
        )


def header_sites(word: str, table: str) -> list[tuple[int, int]]:
    """The cell of a CSV header that is this word."""
    header = re.match(r"\s*[^\r\n]*", table)
    cell = rf'(?i)(?:^|[,;|\t])[\s\ufeff"]*({re.escape(word)})(?=[ "]*(?:[,;|\t]|$))'
    return [one.span(1) for one in re.finditer(cell, header[0] if header else "")]


def in_comment(text: str, position: int) -> bool:
    return "--" in text[text.rfind("\n", 0, position) + 1 : position]


def ignores(reading: CompiledProject, trace: Trace, node: Node) -> bool:
    """Whether an unreadable model that never spells the name was built without the column."""
    built = reading.catalog.columns.get(key_of(node))
    return built is not None and trace.word.lower() not in map(str.lower, built)


def definition(output: Field, outermost: bool) -> Field | None:
    """The outermost item that gives the name by an alias, or else the outermost that lists it."""
    chain = [output]
    while chain[-1].expression is None and chain[-1].inputs and chain[-1].inputs[0] not in chain:
        if chain[-1].inputs[0].name.lower() != output.name.lower():
            break
        chain.append(chain[-1].inputs[0])
    aliased = [one for one in chain if isinstance(one.item, exp.Alias)]
    return aliased[0] if aliased and not outermost else next((one for one in chain if one.listed), None)


def sql_sites(
    reading: CompiledProject, trace: Trace, statement: Statement, tree: Tree, sources: dict[int, tuple[int, int]]
) -> Iterator[Site]:
    file = file_of(reading, statement)
    for identifier, form, doubt in identifiers(trace, statement, tree):
        start = identifier.meta.get("start", -1) + identifier.quoted
        if span := sources.get(start):
            is_quoted = identifier.quoted and file.text[span[1] : span[1] + 1] == statement.sql[start + len(trace.word)]
            if form == "unaliased":
                quote = file.text[span[1]] if is_quoted else ""
                spelt = file.text[span[0] : span[1]].replace("{", "{{").replace("}", "}}")
                yield Site(file, span, "definition", f"{spelt}{quote} as {quote}{{}}", owned=True)
            else:
                yield Site(file, span, form, doubt=doubt, owned=form == "definition")
            continue
        macros = [
            one
            for one in macros_of(reading.manifest, statement.node)
            if one.package_name == statement.node.package_name
        ]
        inside = [
            Site(home, span, "macro_body")
            for macro in macros
            for home in [reading.files.get(path_of(macro), macro.package_name)]
            for span in mentions(home, trace.word, code_span(home, macro.macro_sql))
        ]
        is_definition = form in ("definition", "unaliased")
        if not (inside or is_definition) and asks_for_columns(reading.manifest, statement.node):
            continue
        doubt = "Jinja puts its name together" if is_definition else doubt
        yield from inside or [
            Site(file, near(statement, file.text, start), "definition" if is_definition else "generated", None, doubt)
        ]


def near(statement: Statement, source: str, position: int) -> tuple[int, int]:
    """The start of the line whose Jinja wrote the SQL at this position."""
    tokens = Tokens(statement.sql)
    line, _ = SourceMap(tokens, source).origin(tokens.at(position))
    start = sum(map(len, source.split("\n")[: line - 1])) + line - 1
    return start, start


def identifiers(trace: Trace, statement: Statement, tree: Tree) -> Iterator[tuple[exp.Identifier, str, str | None]]:
    """Each identifier that is the column's name, its form, and any doubt."""
    defined = [one.item for home, one in trace.definitions if home is statement and one.item]
    for item in defined:
        name = item.args["alias"] if isinstance(item, exp.Alias) else item.unnest().args.get("this")
        if isinstance(name, exp.Identifier):
            yield name, "definition" if isinstance(item, exp.Alias) else "unaliased", None
    sources = [source for query in tree.root.walk() for source in query.sources]
    for name in tree.root.node.root().find_all(exp.Identifier):
        parent = name.parent
        if name.name.lower() != trace.word.lower() or not parent:
            continue
        bound = tree.bindings.get(id(parent)) if isinstance(parent, exp.Column | exp.Lambda) else None
        joined = next(
            (
                one
                for one in sources
                if one.join and any(key is name or key is parent for key in one.join.args.get("using") or [])
            ),
            None,
        )
        if joined:
            sides = [trace.carries(one) for pair in joined.using for one in named(pair, trace.word)]
            if any(sides):
                yield (
                    name,
                    "join",
                    None if all(sides) else "USING needs one name on both sides, so write it with ON first",
                )
        elif bound is not None:
            is_ours = [trace.carries(one) for one in bound]
            # In `a.b`, the column is `b` unless `a` is a struct.
            if any(is_ours) and (name.arg_key == "this" or parent.name.lower() != trace.word.lower()):
                yield (
                    name,
                    form_of(parent),
                    None if all(is_ours) else "it may come from another relation, whose columns dex cannot list",
                )
        elif (isinstance(parent, exp.Column) and name.arg_key == "this") or (
            isinstance(parent.parent, exp.Star) and parent.arg_key == "replace"
        ):
            select = parent.find_ancestor(exp.Select, exp.SetOperation)
            query = next((one for one in tree.root.walk() if one.node is select), None)
            near_by = (
                [*query.fields, *(one for source in query.sources for one in [*source.fields, *source.arguments])]
                if query
                else []
            )
            if any(map(trace.carries, near_by)):
                is_order = isinstance(select, exp.SetOperation)
                yield name, form_of(parent), None if is_order else "dex cannot follow a name through PIVOT or REPLACE"


def form_of(node: exp.Expr) -> str:
    if isinstance(node.parent, exp.Select) and node.arg_key == "expressions":
        return "select_column"
    while node.parent and not isinstance(node.parent, exp.Select | exp.SetOperation):
        node = node.parent
    return CLAUSES.get(str(node.arg_key), "expression")


def switched_off(reading: CompiledProject, trace: Trace) -> Iterator[Site]:
    """dbt does not compile a disabled node, so its mentions cannot be told apart."""
    names = {node.name for node in trace.carriers.values()}
    for node in all_nodes(reading.manifest):
        if node.config.enabled or not path_of(node).endswith((".sql", ".py")):
            continue
        if names & {*(ref.name for ref in node.refs), *(source[1] for source in node.sources)}:
            file = reading.files.get(path_of(node), node.package_name)
            for span in mentions(file, trace.word, code_span(file, node.raw_code)):
                yield Site(file, span, "mention", doubt=f"{node.name} is disabled, so dex cannot compile it")
