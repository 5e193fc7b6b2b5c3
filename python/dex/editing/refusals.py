"""What a plan may not do to the project."""

import re
from collections.abc import Iterator

from dex.dbt_bridge.queries import describe
from dex.editing.shipped_macros import missing_macros
from dex.editing.states import Comparison
from dex.envelope import Json
from dex.errors import DexError
from dex.project.graph import downstream, path_of, relation_key, yaml_path_of
from dex.sql.resolve import resolve
from dex.sql.tree import MissingColumn, Unknown


def refuse_breakage(change: Comparison) -> None:
    lost = {id: names for id in change.after.analyses if (names := lost_columns(change, id))}
    problems = [
        *broken_models(change),
        *broken_configs(change),
        *orphaned_tests(change),
        *broken_tests(change, lost),
        *broken_metrics(change, lost),
    ]
    if problems:
        more = f" And {len(problems) - 8} more." if len(problems) > 8 else ""
        raise DexError("request", " ".join(problems[:8]) + more)


def lost_columns(change: Comparison, id: str) -> set[str]:
    before, after = change.before.columns(id), change.after.columns(id)
    return {name.lower() for name in before or []} - {name.lower() for name in after} if after else set()


def broken_models(change: Comparison) -> Iterator[str]:
    """A model that was already broken in the same way is not this plan's doing."""
    for id, analysis in change.after.analyses.items():
        node, failure = change.after.manifest.nodes[id], change.lineage.not_compiled.get(id)
        if analysis == change.before.analyses.get(id) and id not in change.edited:
            continue
        if failure and failure.in_project and not missing_macros(change, node):
            yield f"{path_of(node)}: {node.name} does not compile. {failure.message}"
        elif (name := analysis.get("missing")) and not warehouse_accepts(change, id):
            yield reader(change, path_of(node), f"the model {node.name}", name, "is not a column of its inputs")


def broken_configs(change: Comparison) -> Iterator[str]:
    manifest = change.after.manifest
    for id in change.after.analyses:
        node, columns = manifest.nodes[id], change.after.columns(id)
        path, kind = path_of(node), node.config.materialized
        if not id.startswith("model.") or not (
            id in change.edited or {path, yaml_path_of(node)} & change.draft.files.keys()
        ):
            continue
        if kind != "ephemeral" and not manifest.find_materialization_macro_by_name(
            node.package_name, kind, change.session.connector
        ):
            yield f"{change.draft.place(path, kind)}: `{kind}` is not a materialization."
        if node.config.contract.enforced and columns:
            differing = {name.strip('"').lower() for name in node.columns} ^ set(map(str.lower, columns))
            for name in sorted(differing)[:1]:
                yield f"{change.draft.place(path, name)}: {node.name} and its enforced contract disagree on `{name}`."
        is_built = relation_key(node) in map(str.lower, change.built)
        if (
            kind == "incremental"
            and is_built
            and columns
            and (name := missing_column(change, change.lineage.compiler.compile_increment(node)))
        ):
            yield reader(change, path, f"an incremental run of {node.name}", name, "is not a column of its inputs")


def missing_column(change: Comparison, sql: object) -> str | None:
    try:
        resolve(sql if isinstance(sql, str) else "", change.lineage.dialect, change.lineage.catalog)
    except MissingColumn as missing:
        return missing.node.name
    except Unknown:
        pass
    return None


def refuse_what_cannot_run(change: Comparison, planned: dict[str, Json]) -> None:
    """Asks the warehouse about each edited model, and about those below one whose types change.

    What does not exist is let through, since a hook or a loader may yet make it.
    """
    retyped = {
        id
        for id, relation in planned.items()
        for name, column in change.built.get(relation["identifier"], {}).get("columns", {}).items()
        if relation["runs"] and relation["columns"].get(name, column)["family"] != column["family"]
    }
    asked = (set(change.edited) | downstream(change.after.manifest, retyped)) & change.after.sql.keys()
    # Parents come first there, so that the refusal names the cause.
    for id in [id for id in change.after.sql if id in asked and change.has_warehouse]:
        node = change.after.manifest.nodes[id]
        if (id in planned and planned[id]["runs"]) or node.config.get("sql_header"):
            continue
        try:
            describe(change.session, change.planned_sql(id))
        except Unknown:
            continue
        except DexError as error:
            if re.search(
                "Binder Error|Parser Error|syntax error|operator does not|UNION types|must appear in", str(error)
            ):
                raise DexError("request", f"{path_of(node)}: {node.name} would not build. {error}") from None


def warehouse_accepts(change: Comparison, id: str) -> bool:
    """The engine has the last word on names that dex cannot resolve."""
    try:
        return change.has_warehouse and bool(describe(change.session, change.planned_sql(id)))
    except (DexError, Unknown):
        return False


def orphaned_tests(change: Comparison) -> Iterator[str]:
    """dbt only switches off a test whose `ref` is missing. The tests of a deleted model go with it."""
    manifest = change.after.manifest
    names = {node.name for node in manifest.nodes.values() if node.resource_type != "test"}
    for id, test in manifest.nodes.items():
        earlier = change.before.manifest.nodes.get(id)
        if test.resource_type != "test" or test.config.enabled or (earlier and not earlier.config.enabled):
            continue
        subject = str(getattr(test, "file_key_name", None) or "").partition(".")
        if subject[0] in ("", "sources") or subject[2] in names:
            for name in {ref.name for ref in test.refs} - names:
                yield reader(change, path_of(test), f"the test {test.name}", name, "would not exist")


def broken_tests(change: Comparison, lost: dict[str, set[str]]) -> Iterator[str]:
    manifest = change.after.manifest
    for test in manifest.nodes.values():
        gone = set().union(*(lost.get(id, set()) for id in test.depends_on_nodes))
        earlier = change.before.manifest.nodes.get(test.unique_id)
        is_new = not earlier or earlier.raw_code != test.raw_code
        if test.resource_type != "test" or not test.config.enabled or not (gone or is_new):
            continue
        name = missing_column(change, change.lineage.sql(test))
        if name and name.lower() in gone:
            yield reader(change, path_of(test), f"the test {test.name}", name)
        # A column that the YAML lists and the model lacks gets a warning instead.
        elif name and is_new and name != (getattr(test, "column_name", None) or "").strip('"'):
            yield reader(change, path_of(test), f"the test {test.name}", name, "is not a column of its inputs")
    for test in manifest.unit_tests.values():
        by_name = {manifest.nodes[id].name: names for id, names in lost.items()}
        fixtures = [(test.model, test.expect.rows)]
        fixtures += [
            (name, one.rows) for one in test.given for name in by_name if f"'{name}'" in one.input.replace('"', "'")
        ]
        for model, rows in fixtures:
            named = {key.lower() for row in rows for key in row} if isinstance(rows, list) else set()
            for name in sorted(named & by_name.get(model, set())):
                yield reader(change, path_of(test), f"the unit test {test.name}", name)


def broken_metrics(change: Comparison, lost: dict[str, set[str]]) -> Iterator[str]:
    for definition in change.survey["definitions"].values():
        for name in definition.get("columns", []):
            if name.lower() in lost.get(definition.get("model"), set()):
                path = change.survey["nodes"][definition["node"]]["raw"]["original_file_path"]
                yield reader(change, path, f"the {definition['kind']} {definition['name']}", name)


def reader(change: Comparison, path: str, who: str, name: str, trouble: str = "would be gone") -> str:
    return f"{change.draft.place(path, name)}: {who} reads `{name}`, which {trouble}."
