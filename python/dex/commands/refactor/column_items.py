"""Taking a column out of the model or the seed that defines it."""

import csv
import io
from collections.abc import Iterator

from dex.commands.refactor.targets import Target
from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.select_list import Blocked, ModelSql
from dex.editing.sql_edits import Removal, edited
from dex.project.graph import path_of
from dex.sql.implicit_reads import IsColumn, row_uses, star_uses
from dex.sql.tree import Field, Tree, copies

BYTE_ORDER_MARK = "\ufeff"


def without_column(project: CompiledProject, target: Target, trace: Trace) -> tuple[dict[str, str], list[str]]:
    """The new text of each file that defines the column, and what forbids taking it out."""
    texts, problems = {}, []
    for node in target.nodes:
        file = project.file_of(node)
        if node.resource_type == "seed":
            texts[file.path] = seed_without(file.text, node.config.delimiter, target.word)
            continue
        # A full build and an incremental run each have their own SQL, and an item goes only if neither needs it.
        removals = []
        for statement, output in trace.definitions:
            if statement.node.unique_id != node.unique_id:
                continue
            model = ModelSql.of(project, statement)
            try:
                removals.append(item_removals(model, output))
            except Blocked as blocked:
                problems.append(f"{file.path}:{model.list_of(output).line_of(output)}: {blocked}.")
        if removals:
            shared_length = min(map(len, removals))
            texts[file.path] = edited(file.text, [one for some in removals for one in some[:shared_length]])
    for node in trace.readers.values():
        problems += implicit_reads(project, trace, node)
    return texts, list(dict.fromkeys(problems))


def item_removals(model: ModelSql, output: Field) -> list[Removal]:
    """Removes the output's item, and then those further in that did nothing but bring it the column."""
    removals = [model.list_of(output).remove(output)]
    removed = [output]
    for inner in copies(output)[1:]:
        if not inner.listed or inner.name.lower() != output.name.lower():
            continue
        if is_read(model.tree, inner, removed):
            break
        try:
            removals.append(model.list_of(inner).remove(inner))
        except Blocked:
            break
        removed.append(inner)
    return removals


def is_read(tree: Tree, column: Field, removed: list[Field]) -> bool:
    """Whether anything but the removed items depends on the column."""

    def is_column(one: Field) -> bool:
        return column in copies(one)

    gone = {id(node) for one in removed if one.item for node in one.item.walk()}
    reads = [one for node, fields in tree.bindings.items() if node not in gone for one in fields]
    reads += [one for query in tree.root.walk() for one in query.controls]
    return any(map(is_column, reads)) or any(unnamed_uses(tree, is_column))


def implicit_reads(project: CompiledProject, trace: Trace, node: Node) -> Iterator[str]:
    """Where a node depends on the column without spelling its name."""
    if node.resource_type not in ("model", "snapshot"):
        return
    for statement in project.statements(node):
        if statement.tree:
            place = project.files.draft.place(path_of(node), "select")
            yield from (f"{place}: {why}." for why in unnamed_uses(statement.tree, trace.carries))


def unnamed_uses(tree: Tree, is_column: IsColumn) -> Iterator[str]:
    for query in tree.root.walk():
        yield from (f"`*` brings it where {why}" for why in star_uses(query, is_column))
    yield from row_uses(tree, is_column)


def seed_without(text: str, delimiter: str, column: str) -> str:
    body = text.removeprefix(BYTE_ORDER_MARK)
    rows = list(csv.reader(io.StringIO(body, newline=""), delimiter=delimiter))
    position = [name.lower() for name in rows[0]].index(column.lower())
    written = io.StringIO()
    writer = csv.writer(written, delimiter=delimiter, lineterminator="\r\n" if "\r\n" in body else "\n")
    writer.writerows(row[:position] + row[position + 1 :] for row in rows)
    return text.removesuffix(body) + written.getvalue()
