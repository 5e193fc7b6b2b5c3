"""What a raw table and its columns are called once staged, and its entry among the sources."""

import re
from dataclasses import dataclass

from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft, as_text
from dex.envelope import Json
from dex.project.graph import relation_key
from dex.sql.names import is_plain


@dataclass(frozen=True)
class Staged:
    model: str
    entity: str
    aliases: dict[str, str]


def staged_names(session: Session, relations: list[Json]) -> list[Staged]:
    found = []
    for relation, words in zip(relations, session.call("words_of", relations=relations), strict=True):
        aliases: dict[str, str] = {}
        for column, alias in zip(relation["columns"], map(ascii_name, words["columns"]), strict=True):
            alias = alias if alias != "id" and is_plain(alias) else f"{words['entity']}_{alias}"
            taken = alias in aliases.values() or (alias != column and alias in relation["columns"])
            aliases[column] = column if taken or not is_plain(alias) else alias
        found.append(Staged("stg_" + ascii_name(words["name"]).removeprefix("raw_"), words["entity"], aliases))
    return found


def ascii_name(words: str) -> str:
    return re.sub(r"[^a-z0-9_]", "", words) or "unnamed"


def source_entry(session: Session, draft: Draft, relation: Json, default_path: str) -> tuple[str, str]:
    """The source and the table by which models name the relation, added if the project has none."""
    manifest = session.manifest
    own = [one for one in manifest.sources.values() if one.package_name == manifest.metadata.project_name]
    for source in own:
        if relation_key(source) == relation["identifier"].lower():
            return source.source_name, source.name
    schema = relation["identifier"].lower().removesuffix(relation["name"].lower())
    sibling = next((one for one in own if relation_key(one).startswith(schema)), None)
    path, name = (
        (sibling.original_file_path, sibling.source_name)
        if sibling
        else (default_path, ascii_name(session.call("name_words", name=relation["schema"])))
    )
    entry = draft.entry(path, ["sources"], name)
    if not sibling:
        draft.put(path, [*entry, "schema"], as_text(relation["schema"]))
        if relation["database"] != session.adapter.config.credentials.database:
            draft.put(path, [*entry, "database"], as_text(relation["database"]))
    table = ascii_name(session.call("name_words", name=relation["name"]))
    draft.append(
        path,
        [*entry, "tables"],
        {"name": table} | ({} if table == relation["name"] else {"identifier": as_text(relation["name"])}),
    )
    return name, table
