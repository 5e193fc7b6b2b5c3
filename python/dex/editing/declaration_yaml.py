"""Writing a declaration: its descriptions, the tests that it implies, and `config.meta.dex`."""

import re
from collections.abc import Mapping

from dex.base.yaml_nodes import Key
from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.declarations import find_reference
from dex.editing.draft import Draft, as_text
from dex.editing.model_yaml import ModelYaml, has_dbt_utils
from dex.editing.paths import resource_folders
from dex.editing.payload import Declaration
from dex.operations.survey import Column
from dex.project.graph import reference
from dex.project.privacy import is_guess, is_private
from dex.sql.names import sql_name, stored_name
from dex.warehouses import warehouse_named

NEVER_NULL = re.compile(r"(?i)never( null)?|not[ _]null")
GRAIN_TEST = """\
select {keys}
from {{{{ {model} }}}}
group by {keys}
having count(*) > 1
"""


def write_declaration(
    draft: Draft, manifest: Graph, node: Node, declaration: Declaration, columns: Mapping[str, Column]
) -> None:
    """`columns` are the planned relation's, with their flags."""
    dialect = warehouse_named(manifest.metadata.adapter_type).dialect
    model = ModelYaml(draft, node, dialect)
    spelt = {name.lower(): name for name in columns}
    grain = [spelt.get(name.lower(), name) for name in declaration.grain_columns]
    private = {name: flag for name, column in columns.items() if is_private(column) and (flag := column.get("pii"))}

    meaning: dict[str, object] = {"grain": grain} if grain else {}
    meaning |= declaration.model_dump(include={"population", "assumptions"}, exclude_none=True)
    if private:
        meaning["contains_pii"] = True
    write_meaning(model, model.keys, declaration.description, meaning)

    if len(grain) == 1:
        model.add_test(grain[0], "unique")
        key = declaration.columns.get(declaration.grain_columns[0])
        if not key or not key.null_rule or NEVER_NULL.fullmatch(key.null_rule):
            model.add_test(grain[0], "not_null")
    elif grain:
        keys = [stored_name(name, dialect) if name in columns else sql_name(name, dialect) for name in grain]
        add_composite_test(model, manifest, node, as_text(keys))

    for given, stated in declaration.columns.items():
        name = spelt.get(given.lower(), given)
        meaning = stated.model_dump(exclude={"description"}, exclude_none=True)
        write_meaning(model, model.column(name), stated.description, meaning)
        if NEVER_NULL.fullmatch(stated.null_rule or ""):
            model.add_test(name, "not_null")
        if stated.references and (parent := find_reference(manifest, stated.references)):
            model.add_test(name, "relationships", {"to": parent.ref, "field": sql_name(parent.column, dialect)})
    for name, flag in private.items():
        if not is_guess(flag):
            write_meaning(model, model.column(name), None, {"pii": flag["category"]})


def add_composite_test(model: ModelYaml, manifest: Graph, node: Node, keys: list[str]) -> None:
    if has_dbt_utils(manifest):
        model.add_test(None, "dbt_utils.unique_combination_of_columns", {"combination_of_columns": keys})
        return
    folder = resource_folders(model.draft.root, "test")[0]
    path = f"{folder}/{node.search_name.replace('.', '_')}_has_its_declared_grain.sql"
    model.draft.files[path] = GRAIN_TEST.format(keys=", ".join(keys), model=reference(node))


def write_meaning(model: ModelYaml, entry: list[Key], description: str | None, meaning: Mapping[str, object]) -> None:
    draft, path = model.draft, model.path
    if description:
        draft.put(path, [*entry, "description"], as_text(description))
    # dbt refuses `meta` in both of its places.
    meta = ["meta"] if draft.value(path, [*entry, "meta"]) else ["config", "meta"]
    for key, value in meaning.items():
        draft.put(path, [*entry, *meta, "dex", key], as_text(value))
