"""Writing a declaration: its descriptions, the tests that it implies, and `config.meta.dex`."""

import re

from dex.base.yaml_nodes import Key
from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.draft import Draft, as_text
from dex.editing.model_yaml import ModelYaml, has_dbt_utils
from dex.editing.paths import resource_folders
from dex.editing.payload import Column, Declaration
from dex.envelope import Json
from dex.project.graph import reference
from dex.project.privacy import is_guess, is_private
from dex.sql.names import sql_name

NEVER_NULL = re.compile(r"(?i)never( null)?|not[ _]null")


def write_declaration(
    draft: Draft, manifest: Graph, node: Node, declaration: Declaration, columns: dict[str, Json]
) -> None:
    """`columns` are the planned relation's, with their flags."""
    model = ModelYaml(draft, node)
    spelt = {name.lower(): name for name in columns}
    grain = [spelt.get(name.lower(), name) for name in declaration.grain_columns]
    private = {
        name: one["pii"]["category"] for name, one in columns.items() if is_private(one) and not is_guess(one["pii"])
    }

    meaning = declaration.model_dump(include={"population", "assumptions"}, exclude_none=True)
    flagged = {"contains_pii": True} if any(map(is_private, columns.values())) else {}
    describe(model, model.keys, declaration.description, ({"grain": grain} if grain else {}) | meaning | flagged)
    if len(grain) == 1:
        model.add_test(grain[0], "unique")
        rule = declaration.columns.get(declaration.grain_columns[0], Column()).null_rule
        if NEVER_NULL.fullmatch(rule or "never"):
            model.add_test(grain[0], "not_null")
    elif grain and has_dbt_utils(manifest):
        arguments = {"combination_of_columns": [as_text(sql_name(name)) for name in grain]}
        model.add_test(None, "dbt_utils.unique_combination_of_columns", arguments)
    elif grain:
        test = (
            f"{resource_folders(draft.root, 'test')[0]}/{node.search_name.replace('.', '_')}_has_its_declared_grain.sql"
        )
        keys = as_text(", ".join(map(sql_name, grain)))
        draft.files[test] = f"select {keys}\nfrom {{{{ {reference(node)} }}}}\ngroup by {keys}\nhaving count(*) > 1\n"

    for given, stated in declaration.columns.items():
        name = spelt.get(given.lower(), given)
        describe(
            model, model.column(name), stated.description, stated.model_dump(exclude={"description"}, exclude_none=True)
        )
        if NEVER_NULL.fullmatch(stated.null_rule or ""):
            model.add_test(name, "not_null")
        if stated.references:
            parent, _, key = stated.references.rpartition(".")
            model.add_test(name, "relationships", {"to": f"ref('{parent}')", "field": sql_name(key)})
    for name, category in private.items():
        describe(model, model.column(name), None, {"pii": category})


def describe(model: ModelYaml, entry: list[Key], description: str | None, meaning: Json) -> None:
    draft, path = model.draft, model.path
    if description:
        draft.put(path, [*entry, "description"], as_text(description))
    # dbt refuses `meta` in both of its places.
    meta = ["meta"] if draft.value(path, [*entry, "meta"]) else ["config", "meta"]
    for key, value in meaning.items():
        draft.put(path, [*entry, *meta, "dex", key], as_text(value))
