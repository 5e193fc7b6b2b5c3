"""Taking a column out of the model or the seed that defines it."""

import csv
import io
import re

from sqlglot import exp

from dex.commands.refactor.columns import Trace
from dex.commands.refactor.targets import Target
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.marks import file_of, marks_of
from dex.project.graph import path_of
from dex.sql.resolve import aggregates_in
from dex.sql.select_lists import item_span, masked, without_item
from dex.sql.tree import Field, Query, Tree, copies

BY_NUMBER = "GROUP BY or ORDER BY counts columns by position; write their names there first"


def without_column(
    reading: CompiledProject, target: Target, trace: Trace, problems: list[str]
) -> dict[str, str | None]:
    """The new text of each file that defines the column. What forbids the cut is added to `problems`."""
    texts: dict[str, str | None] = {
        path_of(node): seed_without(reading.files.get(path_of(node)).text, node, target.word)
        for node in target.nodes
        if node.resource_type == "seed"
    }
    for statement, outermost in trace.definitions:
        tree, file = statement.tree, file_of(reading, statement)
        if not tree or statement.is_increment:
            continue
        sources, cut, positions = marks_of(reading, statement, target.word).sources, list[Field](), []
        for one in (one for one in copies(outermost) if one.item and one.name.lower() == target.word.lower()):
            name = one.item and (one.item.args.get("alias") or one.item.unnest().this)
            span = sources.get(name.meta.get("start", -1) + name.quoted) if isinstance(name, exp.Identifier) else None
            why = shaping(tree, one) or (
                None if span and is_plain_text(file.text, span[0]) else "Jinja writes its item"
            )
            if why and not cut:
                problems.append(f"{file.path}:{file.text.count(chr(10), 0, span[0] if span else 0) + 1}: {why}.")
            # An item further in stays if the model has another use for it.
            if why or not span or (cut and is_read(tree, one, cut)):
                break
            cut.append(one)
            positions.append(span[0])
        text = file.text
        for position in sorted(positions, reverse=True):
            text = without_item(text, position)
        texts[file.path] = text
    for node in trace.readers.values():
        for statement in reading.statements(node) if node.resource_type == "model" else ():
            for query in statement.tree.root.walk() if statement.tree else ():
                if any(trace.carries(one) and not one.listed for one in query.fields) and (why := by_position(query)):
                    problems.append(f"{reading.files.draft.place(path_of(node), 'select')}: `*` brings it where {why}.")
    return texts


def is_plain_text(text: str, position: int) -> bool:
    start, end = item_span(text, position)
    return (
        "{%" not in text[start:end]
        and not re.match(r"\s*,?\s*\{%", text[end:])
        and masked(text)[start:end].strip("_") != ""
    )


def by_position(query: Query) -> str | None:
    """Why a query's rows depend on which columns it has."""
    arguments = query.node.args
    keys = [
        *(arguments["group"].expressions if arguments.get("group") else []),
        *(one.this for one in (arguments["order"].expressions if arguments.get("order") else [])),
    ]
    if isinstance(query.node, exp.SetOperation) or isinstance(query.node.parent, exp.SetOperation):
        return "a set operation matches columns by position"
    if arguments.get("distinct") and not arguments["distinct"].args.get("on"):
        return "DISTINCT compares it"
    return BY_NUMBER if any(key.is_int for key in keys) else None


def shaping(tree: Tree, one: Field) -> str | None:
    query = next(query for query in tree.root.walk() if one in query.fields)
    arguments, number = query.node.args, query.fields.index(one) + 1
    if len(query.node.expressions) < 2:
        return "it is the only item of its select list"
    keys = [
        key for clause in ("group", "order") if arguments.get(clause) for key in arguments[clause].find_all(exp.Literal)
    ]
    why = by_position(query)
    if why == BY_NUMBER and all(int(key.name) < number for key in keys if key.is_int):
        why = None
    is_key = arguments.get("group") and arguments["group"].args.get("all") and not aggregates_in(one.expression)
    return "the model groups by it" if is_key else why


def is_read(tree: Tree, one: Field, cut: list[Field]) -> bool:
    gone = {id(node) for field in cut if field.item for node in field.item.walk()}
    reads = [field for node, fields in tree.bindings.items() if node not in gone for field in fields]
    reads += [field for query in tree.root.walk() for field in query.controls]
    return any(one in copies(field) for field in reads)


def seed_without(text: str, node: Node, word: str) -> str:
    body = text.removeprefix("\ufeff")
    rows = list(csv.reader(io.StringIO(body, newline=""), delimiter=node.config.delimiter))
    position = [name.lower() for name in rows[0]].index(word.lower())
    written = io.StringIO()
    writer = csv.writer(written, delimiter=node.config.delimiter, lineterminator="\r\n" if "\r\n" in body else "\n")
    writer.writerows(row[:position] + row[position + 1 :] for row in rows)
    return text[: len(text) - len(body)] + written.getvalue()
