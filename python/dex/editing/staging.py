"""What a raw table and its columns are called once staged, and its entry among the sources."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from dex.base.yaml_nodes import Key
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft, as_text
from dex.editing.states import read_jinja_names
from dex.errors import DexError
from dex.operations.explore import RelationNames, read_names
from dex.operations.survey import Relation
from dex.project.graph import path_of
from dex.sql.names import is_plain, unquoted


@dataclass(frozen=True)
class Staged:
    model: str
    entity: str
    aliases: dict[str, str]


def staged_names(session: Session, relations: Sequence[Relation]) -> list[Staged]:
    found = []
    for names in read_names(session, relations):
        model = "stg_" + ascii_name(names["words"]).removeprefix("raw_")
        found.append(Staged(model, names["entity"], column_aliases(names, session.warehouse.dialect)))
    return found


def column_aliases(names: RelationNames, dialect: str) -> dict[str, str]:
    """`id` and reserved words get the entity in front. A column that has no free, plain alias keeps its name."""
    aliases: dict[str, str] = {}
    for column, read in names["columns"].items():
        alias = ascii_name(read["words"])
        if alias == "id" or not is_plain(alias, dialect):
            alias = f"{names['entity']}_{alias}"
        is_taken = alias in aliases.values() or (alias != column and alias in names["columns"])
        aliases[column] = alias if is_plain(alias, dialect) and not is_taken else column
    return aliases


def ascii_name(words: str) -> str:
    return re.sub(r"[^a-z0-9_]", "", words) or "unnamed"


def source_entry(session: Session, draft: Draft, relation: Relation, default_path: str) -> tuple[str, str]:
    """The source and the table by which models name the relation, added if the project has none."""
    read_jinja_names(session, draft)
    manifest = session.manifest
    own = [one for one in manifest.sources.values() if one.package_name == manifest.metadata.project_name]
    neighbours = [one for one in own if is_in_schema_of(one, relation)]
    for one in neighbours:
        if unquoted(one.identifier).lower() == relation["name"].lower():
            return one.source_name, one.name

    [names] = read_names(session, [relation])
    if neighbours:
        path, source = path_of(neighbours[0]), neighbours[0].source_name
        entry = draft.find(path, ["sources"], source)
        if not entry:
            raise DexError("request", f"dex cannot find the source {source} in {path}. Add the table there yourself.")
    else:
        path = default_path
        source, entry = new_source(session, draft, path, relation, ascii_name(names["schema_words"]))

    # A source's tables may be spread over several files, and some may be disabled.
    disabled = [node for id, nodes in manifest.disabled.items() if id.startswith("source.") for node in nodes]
    taken = [one.name.lower() for one in [*own, *disabled] if one.source_name == source]
    table = free_name(ascii_name(names["words"]), [*taken, *draft.names(path, [*entry, "tables"])])
    draft.append(path, [*entry, "tables"], table_entry(session, table, relation["name"]))
    return source, table


def is_in_schema_of(source: Node, relation: Relation) -> bool:
    theirs = [unquoted(part or "").lower() for part in (source.database, source.schema)]
    return theirs == [(part or "").lower() for part in (relation["database"], relation["schema"])]


def new_source(session: Session, draft: Draft, path: str, relation: Relation, name: str) -> tuple[str, list[Key]]:
    """The name and the keys of a source for the relation's schema. An earlier table of this draft may have made it."""
    location = {"schema": as_text(relation["schema"])}
    if relation["database"] and relation["database"] != session.adapter.config.credentials.database:
        location["database"] = as_text(relation["database"])
    names = draft.names(path, ["sources"])
    for number, entry in enumerate(draft.value(path, ["sources"]) or []):
        if {key: entry[key] for key in ("schema", "database") if key in entry} == location:
            return draft.render(str(entry["name"])), ["sources", number]
    name = free_name(name, [*names, *(one.source_name.lower() for one in session.manifest.sources.values())])
    draft.append(path, ["sources"], {"name": name} | location)
    return name, ["sources", len(names)]


def table_entry(session: Session, name: str, identifier: str) -> dict[str, object]:
    entry: dict[str, object] = {"name": name}
    if name != identifier:
        entry["identifier"] = as_text(identifier)
    # Where bare names are read in capitals, dbt leaves a source's identifier bare unless it is told otherwise.
    is_bare = identifier == identifier.upper() and is_plain(identifier.lower())
    if session.warehouse.upper_cases_names and not is_bare:
        entry["quoting"] = {"identifier": True}
    return entry


def free_name(name: str, taken: Collection[str]) -> str:
    if name not in taken:
        return name
    return next(numbered for number in count(2) if (numbered := f"{name}_{number}") not in taken)
