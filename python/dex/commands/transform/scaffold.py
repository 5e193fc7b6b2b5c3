"""`dex transform plan --scaffold`: a source entry, a staging model and its YAML, from a table's profile."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.editing.draft import Draft, as_text
from dex.editing.model_yaml import column_entry
from dex.editing.paths import resource_folders
from dex.editing.payload import Declaration
from dex.editing.propose import MayChangeRows, propose
from dex.editing.staging import source_entry, staged_names
from dex.envelope import Envelope
from dex.errors import DexError
from dex.project.explorer import Explorer, exploring
from dex.sql.names import is_plain, stored_name

MODEL = """\
with

source as (

    select * from {{{{ source({source!r}, {table!r}) }}}}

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
        expect = MayChangeRows(stated, attribute_rows=True)
        return propose(explorer.session, draft, intent or f"Stage {', '.join(tables)}", expect)


def stage(explorer: Explorer, draft: Draft, identifier: str) -> Declaration:
    session, relation = explorer.session, explorer.relations[identifier]
    if relation["unreadable"]:
        raise DexError("execution_failure", f"{identifier} cannot be read: {relation['unreadable']}")
    profile = explorer.published(identifier)
    [staged] = staged_names(session, [relation])
    dialect = session.warehouse.dialect
    name, entity, aliases = staged.model, staged.entity, staged.aliases
    folder = f"{resource_folders(draft.root, 'model')[0]}/staging"
    is_taken = any(node.name == name for node in session.manifest.nodes.values())
    if is_taken or draft.text(f"{folder}/{name}.sql") is not None:
        raise DexError("request", f"The model {name} already exists. Change it with --edits-file.")

    items = [as_text(select_item(old, new, dialect)) for old, new in aliases.items()]
    source, table = source_entry(session, draft, relation, f"{folder}/__sources.yml")
    draft.files[f"{folder}/{name}.sql"] = MODEL.format(source=source, table=table, columns=",\n        ".join(items))

    grain = [aliases[column] for column in profile["grain"] or []]
    rows = f"One row for each {entity.replace('_', ' ')} in" if grain else "The rows of"
    description = f"{rows} {source}.{table}."
    columns = [column_entry(alias, dialect) for alias in aliases.values()]
    draft.append(f"{folder}/{name}.yml", ["models"], {"name": name, "description": description, "columns": columns})
    return Declaration(model=name, grain=grain)


def select_item(column: str, alias: str, dialect: str) -> str:
    written = stored_name(column, dialect)
    needs_alias = written != alias and (column != alias or is_plain(alias, dialect))
    return f"{written} as {alias}" if needs_alias else written
