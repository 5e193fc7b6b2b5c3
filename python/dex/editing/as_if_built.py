"""The warehouse as it will be once a rename is built, for compiling the draft against."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.renaming import Renaming
from dex.operations.survey import Relation
from dex.project.graph import relation_key


def built_after(project: CompiledProject, carriers: Collection[str], renaming: Renaming) -> dict[str, Relation] | None:
    """The warehouse's columns, once the relations with these keys are built with the new name."""
    if project.built is None:
        return None

    def name_after(key: str, name: str) -> str:
        return renaming.new if key.lower() in carriers and name.lower() == renaming.old.lower() else name

    built = {key: relation.copy() for key, relation in project.built.items()}
    for key, relation in built.items():
        relation["columns"] = {name_after(key, name): column for name, column in relation["columns"].items()}
    return built


@contextmanager
def as_if_built(
    reading: CompiledProject, renaming: Renaming, relations: dict[str, Node], is_column: bool
) -> Iterator[None]:
    """Macros that ask the warehouse about a relation get what it will answer once the rename is built.

    `relations` maps each relation's key after the rename to its node before.
    """
    adapter = reading.session.adapter
    ask, find, execute = adapter.get_columns_in_relation, adapter.get_relation, adapter.execute
    new_name = re.compile(rf"(?i)(?<!\w){re.escape(renaming.new)}(?!\w)")

    def run(sql: str, *more: Any, **options: Any) -> Any:
        is_about_them = any(node.identifier in sql or key.rpartition(".")[2] in sql for key, node in relations.items())
        return execute(new_name.sub(renaming.old, sql) if is_about_them else sql, *more, **options)

    def look_up(database: str, schema: str, identifier: str) -> Any:
        node = relations.get(".".join(filter(None, [database, schema, identifier])).lower())
        found = find(database, schema, node.identifier if node else identifier)
        return found and found.incorporate(path={"identifier": identifier})

    def answer(relation: Any) -> list[Any]:
        node = relations.get(relation_key(relation))
        columns = ask(relation.incorporate(path={"identifier": node.identifier}) if node else relation)
        is_renamed = [bool(node and is_column and one.column.lower() == renaming.old.lower()) for one in columns]
        return [replace(one, column=renaming.new) if yes else one for one, yes in zip(columns, is_renamed, strict=True)]

    adapter.get_columns_in_relation, adapter.get_relation, adapter.execute = answer, look_up, run
    try:
        yield
    finally:
        del adapter.get_columns_in_relation, adapter.get_relation, adapter.execute
