"""The edits that define a derived column in one model, and pass it down to another."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, Statement, key_of
from dex.editing.draft import Draft, as_text
from dex.editing.files import File
from dex.editing.macro_calls import asks_for_columns
from dex.editing.marks import file_of, marks_of
from dex.project.graph import path_of
from dex.sql.names import sql_name
from dex.sql.rows import driving_source, is_grouped
from dex.sql.select_lists import item_span, masked, with_item
from dex.sql.tree import Field, Query, Source, Tree, named


class Blocked(Exception):
    """The message says what stands in the way."""


@dataclass(frozen=True)
class Addition:
    """One more `item` in the select list that ends at `end`."""

    file: File
    end: int
    item: str


@dataclass(frozen=True)
class Route:
    """`chain` runs from the model that defines the column to one that gets it."""

    chain: tuple[str, ...]
    additions: tuple[Addition, ...] = ()


def write_additions(draft: Draft, additions: Iterable[Addition]) -> None:
    """From each file's end backwards, so that a list's distance from the file's start holds until it is reached."""
    grown: Counter[tuple[str, int]] = Counter()
    for one in sorted(dict.fromkeys(additions), key=lambda one: -one.end):
        path = one.file.path
        text = draft.text(path) or ""
        draft.files[path] = longer = with_item(text, one.end + grown[path, one.end], one.item)
        grown[path, one.end] += len(longer) - len(text)


def readable(reading: CompiledProject, node: Node) -> tuple[Statement, Tree]:
    if (
        path_of(node) not in reading.files.own
        or node.package_name in reading.files.packages
        or node.resource_type != "model"
    ):
        raise Blocked(f"{node.name} is not one of the project's own models")
    statement = reading.statements(node)[0]
    if not statement.tree:
        raise Blocked(f"dex cannot read {node.name}, because {statement.trouble}")
    return statement, statement.tree


def define(reading: CompiledProject, node: Node, column: str, text: str, expression: exp.Expr) -> Addition:
    """Adds the expression to the model's last select list, in terms of what that list can see."""
    statement, tree = readable(reading, node)
    if not isinstance(tree.root.node, exp.Select):
        raise Blocked(f"{node.name} ends in a set operation")
    written, position = "", 0
    for name in sorted((one.this for one in expression.find_all(exp.Column)), key=lambda one: one.meta["start"]):
        outputs = tree.root.guess(name.name)
        if not outputs:
            raise Blocked(f"{node.name} has no column `{name.name}`")
        spelt = text[name.meta["start"] : name.meta["end"] + 1]
        written += as_text(text[position : name.meta["start"]]) + spelling(
            reading, statement, tree.root, outputs[0], spelt
        )
        position = name.meta["end"] + 1
    return addition(reading, statement, tree.root, f"{written}{as_text(text[position:])} as {column}")


def spelling(reading: CompiledProject, statement: Statement, query: Query, output: Field, spelt: str) -> str:
    """How the query's own select list can say one of its outputs. Not every warehouse lets it use the alias."""
    if not isinstance(output.item, exp.Alias):
        if output.expression is not None or (output.inputs and output.inputs[0].name.lower() != output.name.lower()):
            raise Blocked(f"{statement.node.name} makes `{output.name}` inside a star")
        source = output.source or output.inputs[0].source
        is_shared = sum(bool(named(one.fields, output.name)) for one in query.sources) > 1
        is_qualified = is_shared or (output.item and output.item.unnest().text("table"))
        return qualifier(source) + as_text(spelt) if source and is_qualified else str(as_text(spelt))
    alias, text = output.item.args["alias"], file_of(reading, statement).text
    span = marks_of(reading, statement, output.name).sources.get(alias.meta["start"] + alias.quoted)
    start, end = item_span(text, span[0]) if span else (0, 0)
    value = re.sub(r'(?i)\s+(as\s+)?["`]?\Z', "", text[start : span[0]]) if span else ""
    if not value or "{%" in text[start:end] or "--" in value:
        raise Blocked(f"Jinja writes `{output.name}` in {statement.node.name}")
    return (
        value
        if isinstance(output.item.this, exp.Column | exp.Func | exp.Paren)
        and not isinstance(output.item.this, exp.Binary)
        else f"({value})"
    )


def qualifier(source: Source) -> str:
    alias = source.node.args.get("alias")
    return f"{alias.this.sql() if alias and alias.this else sql_name(source.alias.lower())}." if source.alias else ""


def addition(reading: CompiledProject, statement: Statement, query: Query, item: str) -> Addition:
    source = query.node.args.get("from_")
    first = min((one.meta["start"] for one in source.walk() if "start" in one.meta), default=0) if source else 0
    keywords = [one.start() for one in re.finditer(r"(?i)\bfrom\b", masked(statement.sql[:first]))]
    span = marks_of(reading, statement, "from").sources.get(keywords[-1]) if keywords else None
    file = file_of(reading, statement)
    if not span or masked(file.text)[span[0] : span[1]].lower() != "from":
        raise Blocked(f"Jinja writes a select list of {statement.node.name}")
    return Addition(file, span[0], item)


class Router:
    """Finds how a column of `origin` can reach the models below it."""

    def __init__(self, reading: CompiledProject, origin: Any, below: set[str], column: str) -> None:
        self.reading, self.column = reading, column
        self.below = {
            key_of(node): node
            for id in below
            if (node := reading.manifest.nodes.get(id)) and node.resource_type != "test"
        }
        self._routes: dict[str, Route | Blocked] = {origin.unique_id: Route((origin.name,))}

    def to(self, node: Node) -> Route:
        if node.unique_id not in self._routes:
            try:
                statement, tree = readable(self.reading, node)
                if asks_for_columns(self.reading.manifest, node):
                    raise Blocked(f"{node.name} asks the warehouse which columns to list")
                route = self._through(statement, tree.root)
                found = route and Route((*route.chain, node.name), route.additions)
                self._routes[node.unique_id] = found or Blocked(f"{node.name} only filters by its parent")
            except Blocked as blocked:
                self._routes[node.unique_id] = blocked
        if isinstance(known := self._routes[node.unique_id], Blocked):
            raise known
        return known

    def _through(self, statement: Statement, query: Query) -> Route | None:
        """None when the query does not read the column's model at all."""
        name = statement.node.name
        if not any(one.relation in self.below for inner in query.walk() for one in inner.sources):
            return None
        if not isinstance(query.node, exp.Select):
            raise Blocked(f"{name} has a set operation or a list of column names on the way")
        if is_grouped(query) or query.node.args.get("distinct"):
            raise Blocked(f"{name} {'aggregates' if is_grouped(query) else 'deduplicates'} its rows on the way")
        failure = None
        for source in sorted(query.sources, key=lambda one: one is not driving_source(query)):
            if source.join and source.join.kind in ("SEMI", "ANTI"):
                continue
            try:
                parent = self.below.get(source.relation or "")
                route = self.to(parent) if parent else self._through(statement, source.query) if source.query else None
            except Blocked as blocked:
                failure = failure or blocked
                continue
            if route and any(
                one.is_star and one.text("table").lower() in ("", source.alias.lower())
                for one in query.node.expressions
            ):
                return route
            if route:
                is_qualified = len(query.sources) > 1 or query.node.expressions[0].unalias().text("table")
                item = (qualifier(source) if is_qualified else "") + self.column
                return Route(route.chain, (*route.additions, addition(self.reading, statement, query, item)))
        if failure:
            raise failure
        return None
