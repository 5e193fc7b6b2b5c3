"""Writing a declaration: its descriptions, the tests that it implies, and `config.meta.dex`."""

import posixpath
import re
from typing import Any

from dex.envelope import Json
from dex.plans.draft import Draft, as_text
from dex.plans.paths import resource_folders
from dex.plans.payload import Declaration
from dex.plans.yaml_nodes import Key
from dex.privacy import is_private
from dex.sql.names import is_plain, sql_name
from dex.transform.states import path_of, reference, yaml_path_of

NEVER_NULL = re.compile(r"(?i)never( null)?|not[ _]null")


def write_declaration(
    draft: Draft, manifest: Any, node: Any, declaration: Declaration, columns: dict[str, Json]
) -> None:
    """`columns` are the planned relation's, with their flags."""
    path = yaml_path_of(node) or posixpath.splitext(path_of(node))[0] + ".yml"
    model = shared = draft.entry(path, ["models"], node.name)
    if node.version is not None:
        versions = [str(one["v"]) for one in draft.value(path, [*shared, "versions"])]
        model = [*shared, "versions", versions.index(str(node.version))]
    spelt = {name.lower(): name for name in columns}
    grain = [spelt.get(name.lower(), name) for name in declaration.grain_columns]
    private = {
        name: one["pii"]["category"] for name, one in columns.items() if one.get("pii") and not one.get("cleared")
    }

    def column(given: str) -> list[Key]:
        name = spelt.get(given.lower(), given)
        is_new = not draft.find(path, [*model, "columns"], name)
        if is_new and (inherited := draft.find(path, [*shared, "columns"], name)):
            # A version's own entry replaces the shared one, tests and all.
            draft.append(path, [*model, "columns"], draft.value(path, inherited))
            is_new = False
        keys = draft.find(path, [*model, "columns"], name) or draft.entry(path, [*model, "columns"], as_text(name))
        if is_new and not is_plain(name):
            draft.put(path, [*keys, "quote"], True)
        return keys

    meaning = declaration.model_dump(include={"population", "assumptions"}, exclude_none=True)
    flagged = {"contains_pii": True} if any(map(is_private, columns.values())) else {}
    describe(draft, path, model, declaration.description, ({"grain": grain} if grain else {}) | meaning | flagged)
    if len(grain) == 1:
        add_test(draft, path, column(grain[0]), "unique")
        add_test(draft, path, column(grain[0]), "not_null")
    elif grain and any(macro.package_name == "dbt_utils" for macro in manifest.macros.values()):
        arguments = {"combination_of_columns": [as_text(sql_name(name)) for name in grain]}
        add_test(draft, path, model, "dbt_utils.unique_combination_of_columns", arguments)
    elif grain:
        test = (
            f"{resource_folders(draft.root, 'test')[0]}/{node.search_name.replace('.', '_')}_has_its_declared_grain.sql"
        )
        keys = as_text(", ".join(map(sql_name, grain)))
        draft.files[test] = f"select {keys}\nfrom {{{{ {reference(node)} }}}}\ngroup by {keys}\nhaving count(*) > 1\n"

    for name, stated in declaration.columns.items():
        describe(
            draft, path, column(name), stated.description, stated.model_dump(exclude={"description"}, exclude_none=True)
        )
        if NEVER_NULL.fullmatch(stated.null_rule or ""):
            add_test(draft, path, column(name), "not_null")
        if stated.references:
            parent, _, key = stated.references.rpartition(".")
            add_test(draft, path, column(name), "relationships", {"to": f"ref('{parent}')", "field": sql_name(key)})
    for name, category in private.items():
        describe(draft, path, column(name), None, {"pii": category})


def describe(draft: Draft, path: str, entry: list[Key], description: str | None, meaning: Json) -> None:
    if description:
        draft.put(path, [*entry, "description"], as_text(description))
    # dbt refuses `meta` in both of its places.
    meta = ["meta"] if draft.value(path, [*entry, "meta"]) else ["config", "meta"]
    for key, value in meaning.items():
        draft.put(path, [*entry, *meta, "dex", key], as_text(value))


def add_test(
    draft: Draft, path: str, entry: list[Key], name: str, arguments: Json | None = None, **config: Any
) -> None:
    """Adds a test unless it is there. One of the same name with other arguments is replaced."""
    key = "tests" if "tests" in draft.value(path, entry) else "data_tests"
    body: Json = ({"arguments": arguments} if arguments else {}) | ({"config": config} if config else {})
    for number, test in enumerate(draft.value(path, [*entry, key]) or []):
        if test == name or (isinstance(test, dict) and name in test):
            given = {} if test == name else test[name] or {}
            if given.get("where") or (given.get("config") or {}).get("where"):
                # A filtered test proves nothing of the whole, and dbt would give both the same name.
                owner = draft.value(path, entry[:2])["name"]
                body = {
                    "name": f"{name.rpartition('.')[2]}_{owner}_{draft.value(path, entry).get('name')}_in_all_rows"
                } | body
                continue
            place: list[Key] = [*entry, key, number, name, *(["arguments"] if "arguments" in given else [])]
            for argument, value in (arguments or {}).items():
                if str(given.get("arguments", given).get(argument)).replace('"', "'") != str(value).replace('"', "'"):
                    draft.put(path, [*place, argument], value)
            return
    draft.append(path, [*entry, key], {name: body} if body else name)
