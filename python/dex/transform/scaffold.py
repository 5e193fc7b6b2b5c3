"""`dex transform plan --scaffold`: a source entry, a staging model and its YAML, from a table's profile."""

import re
from collections.abc import Sequence

from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.explore.explorer import Explorer, exploring
from dex.lineage import relation_key
from dex.plans.draft import Draft, as_text
from dex.plans.paths import resource_folders
from dex.plans.payload import Declaration
from dex.project import Project
from dex.sql.names import is_plain, sql_name
from dex.transform.plan import review

MODEL = """\
with

source as (

    select * from {{{{ source('{source}', '{table}') }}}}

),

renamed as (

    select
        {columns}

    from source

)

select * from renamed
"""


def scaffold(project: Project, intent: str, tables: Sequence[str]) -> Envelope:
    with exploring(project, tables) as explorer:
        built = {one for one, node in explorer.survey["owners"].items() if node["kind"] == "model"}
        raw = [one for one in explorer.in_scope if one not in built]
        if len(raw) != len(tables):
            raise DexError(
                "request", f"Each name must be one table that no model builds. These match: {', '.join(raw) or 'none'}."
            )
        if not explorer.may_scan(raw):
            return explorer.ask_to_scan()
        explorer.profile(raw)
        draft = Draft(project.root)
        stated = [stage(explorer, draft, identifier) for identifier in raw]
        return review(explorer.session, intent or f"Stage {', '.join(tables)}", draft, stated, attribute=True)


def stage(explorer: Explorer, draft: Draft, identifier: str) -> Declaration:
    session, relation = explorer.session, explorer.relations[identifier]
    if relation["unreadable"]:
        raise DexError("execution_failure", f"{identifier} cannot be read: {relation['unreadable']}")
    profile, entity = explorer.published(identifier), session.call("entity_of", name=relation["name"])
    folder = f"{resource_folders(draft.root, 'model')[0]}/staging"
    name = "stg_" + snake(explorer, relation["name"]).removeprefix("raw_")
    if draft.text(f"{folder}/{name}.sql") is not None or any(
        node.name == name for node in session.manifest.nodes.values()
    ):
        raise DexError("request", f"The model {name} already exists. Change it with --edits-file.")

    aliases: dict[str, str] = {}
    for column in relation["columns"]:
        alias = snake(explorer, column)
        alias = alias if alias != "id" and is_plain(alias) else f"{entity}_{alias}"
        taken = alias in aliases.values() or (alias != column and alias in relation["columns"])
        aliases[column] = column if taken or not is_plain(alias) else alias
    items = [as_text(sql_name(old) + ("" if old == new else f" as {new}")) for old, new in aliases.items()]
    source, table = source_entry(explorer, draft, relation, f"{folder}/__sources.yml")
    draft.files[f"{folder}/{name}.sql"] = MODEL.format(source=source, table=table, columns=",\n        ".join(items))

    grain = [aliases[column] for column in profile["grain"] or []]
    description = (
        f"One row for each {entity.replace('_', ' ')} in {source}.{table}."
        if grain
        else f"The rows of {source}.{table}."
    )
    columns = [{"name": as_text(alias)} | ({} if is_plain(alias) else {"quote": True}) for alias in aliases.values()]
    draft.append(f"{folder}/{name}.yml", ["models"], {"name": name, "description": description, "columns": columns})
    return Declaration(model=name, grain=grain)


def source_entry(explorer: Explorer, draft: Draft, relation: Json, default_path: str) -> tuple[str, str]:
    """The source and the table by which models name the relation, added if the project has none."""
    manifest = explorer.session.manifest
    own = [one for one in manifest.sources.values() if one.package_name == manifest.metadata.project_name]
    for source in own:
        if relation_key(source) == relation["identifier"].lower():
            return source.source_name, source.name
    schema = relation["identifier"].lower().removesuffix(relation["name"].lower())
    sibling = next((one for one in own if relation_key(one).startswith(schema)), None)
    path, name = (
        (sibling.original_file_path, sibling.source_name)
        if sibling
        else (default_path, snake(explorer, relation["schema"]))
    )
    entry = draft.entry(path, ["sources"], name)
    if not sibling:
        draft.put(path, [*entry, "schema"], as_text(relation["schema"]))
        if relation["database"] != explorer.session.adapter.config.credentials.database:
            draft.put(path, [*entry, "database"], as_text(relation["database"]))
    table = snake(explorer, relation["name"])
    draft.append(
        path,
        [*entry, "tables"],
        {"name": table} | ({} if table == relation["name"] else {"identifier": as_text(relation["name"])}),
    )
    return name, table


def snake(explorer: Explorer, name: str) -> str:
    return re.sub(r"[^a-z0-9_]", "", explorer.session.call("name_words", name=name)) or "unnamed"
