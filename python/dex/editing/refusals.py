"""What a plan may not do to the project."""

import re
from collections.abc import Iterator, Mapping

from dex.dbt_bridge.failures import NotCompiled
from dex.dbt_bridge.nodes import Node, UnitTestDefinition
from dex.dbt_bridge.queries import describe
from dex.editing.shipped_macros import missing_macros
from dex.editing.states import Comparison
from dex.errors import DexError
from dex.operations.plans import PlannedRelation
from dex.project.graph import downstream, path_of, yaml_path_of
from dex.sql.names import unquoted
from dex.sql.resolve import resolve
from dex.sql.tree import MissingColumn, Unknown

MOST_PROBLEMS = 8
NOT_AN_INPUT = "is not a column of its inputs"
# What DuckDB and PostgreSQL say of SQL that is wrong in itself.
WRONG_SQL = re.compile("Binder Error|Parser Error|syntax error|operator does not|UNION types|must appear in")

LostColumns = dict[str, set[str]]
"""By a model's id, the lower-case names of the columns that it would no longer have."""


def refuse_breakage(change: Comparison) -> None:
    lost = {id: names for id in change.after.analyses if (names := lost_columns(change, id))}
    problems = [
        *broken_models(change),
        *broken_configs(change),
        *orphaned_tests(change),
        *broken_data_tests(change, lost),
        *broken_unit_tests(change, lost),
        *broken_metrics(change, lost),
    ]
    if problems:
        more = f" And {len(problems) - MOST_PROBLEMS} more." if len(problems) > MOST_PROBLEMS else ""
        raise DexError("request", " ".join(problems[:MOST_PROBLEMS]) + more)


def lost_columns(change: Comparison, id: str) -> set[str]:
    before, after = change.before.columns(id), change.after.columns(id)
    if not before or not after:
        return set()
    return {name.lower() for name in before} - {name.lower() for name in after}


def broken_models(change: Comparison) -> Iterator[str]:
    """A model that was already broken in the same way is not this plan's doing."""
    for id, analysis in change.after.analyses.items():
        node, failure = change.after.manifest.nodes[id], change.lineage.not_compiled.get(id)
        if analysis == change.before.analyses.get(id) and id not in change.edited:
            continue
        if failure and failure.in_project and not missing_macros(change, node):
            yield f"{path_of(node)}: {node.name} does not compile. {failure.message}"
        elif (name := analysis.get("missing")) and not warehouse_columns(change, id, change.after.sql[id]):
            yield bad_read(change, path_of(node), f"the model {node.name}", name, NOT_AN_INPUT)


def broken_configs(change: Comparison) -> Iterator[str]:
    for id in change.after.analyses:
        node = change.after.manifest.nodes[id]
        is_touched = id in change.edited or {path_of(node), yaml_path_of(node)} & change.draft.files.keys()
        if not id.startswith("model.") or not is_touched:
            continue
        yield from unknown_materialization(change, node)
        if columns := change.after.columns(id):
            yield from broken_contract(change, node, columns)
            yield from broken_increment(change, node)


def unknown_materialization(change: Comparison, node: Node) -> Iterator[str]:
    kind, manifest = node.config.materialized, change.after.manifest
    if kind == "ephemeral":
        return
    if not manifest.find_materialization_macro_by_name(node.package_name, kind, change.session.connector):
        yield f"{change.draft.place(path_of(node), kind)}: `{kind}` is not a materialization."


def broken_contract(change: Comparison, node: Node, columns: list[str]) -> Iterator[str]:
    promised = {unquoted(name).lower() for name in node.columns}
    if not node.config.contract.enforced or promised == {name.lower() for name in columns}:
        return
    columns = warehouse_columns(change, node.unique_id, change.after.sql[node.unique_id]) or columns
    if differing := promised ^ {name.lower() for name in columns}:
        name = min(differing)
        yield f"{change.draft.place(path_of(node), name)}: {node.name} and its enforced contract disagree on `{name}`."


def broken_increment(change: Comparison, node: Node) -> Iterator[str]:
    if node.config.materialized != "incremental" or not change.is_built(node):
        return
    if name := missing_column(change, node.unique_id, change.lineage.compiler.compile_increment(node)):
        yield bad_read(change, path_of(node), f"an incremental run of {node.name}", name, NOT_AN_INPUT)


def missing_column(change: Comparison, id: str, sql: str | NotCompiled) -> str | None:
    if isinstance(sql, NotCompiled):
        return None
    try:
        resolve(sql, change.lineage.dialect, change.after.catalog)
    except MissingColumn as missing:
        return None if warehouse_columns(change, id, sql) else missing.node.name
    except Unknown:
        pass
    return None


def refuse_what_cannot_run(change: Comparison, planned: Mapping[str, PlannedRelation]) -> None:
    """Asks the warehouse about each edited model, and about those below one whose types change.

    What does not exist is let through, since a hook or a loader may yet make it.
    """
    if not change.has_warehouse:
        return
    accepted = {id for id, relation in planned.items() if relation["runs"]}
    retyped = {id for id in accepted if is_retyped(change, planned[id])}
    asked = (set(change.edited) | downstream(change.after.manifest, retyped)) - accepted
    # Parents come first there, so that the refusal names the cause.
    for id in [id for id in change.after.sql if id in asked]:
        node = change.after.manifest.nodes[id]
        if node.config.get("sql_header"):
            continue
        try:
            describe(change.session, change.planned_sql(id))
        except Unknown:
            continue
        except DexError as error:
            if WRONG_SQL.search(str(error)):
                raise DexError("request", f"{path_of(node)}: {node.name} would not build. {error}") from None


def is_retyped(change: Comparison, relation: PlannedRelation) -> bool:
    built = change.built.get(relation["identifier"])
    old, new = built["columns"] if built else {}, relation["columns"]
    return any(old[name]["family"] != new[name]["family"] for name in old.keys() & new.keys())


def warehouse_columns(change: Comparison, id: str, sql: str) -> list[str]:
    """The columns of a node's SQL, or none if the engine rejects it. It has the last word where dex sees a fault."""
    if not change.has_warehouse:
        return []
    try:
        return [name for name, _ in describe(change.session, change.on_planned_parents(id, sql))]
    except (DexError, Unknown):
        return []


def orphaned_tests(change: Comparison) -> Iterator[str]:
    """dbt only switches off a test whose `ref` is missing. The tests of a deleted model go with it."""
    manifest = change.after.manifest
    names = {node.name for node in manifest.nodes.values() if node.resource_type != "test"}
    for id, test in manifest.nodes.items():
        earlier = change.before.manifest.nodes.get(id)
        was_disabled = earlier and not earlier.config.enabled
        if test.resource_type != "test" or test.config.enabled or was_disabled:
            continue
        section, _, subject = (getattr(test, "file_key_name", None) or "").partition(".")
        if section in ("", "sources") or subject in names:
            for name in {ref.name for ref in test.refs} - names:
                yield bad_read(change, path_of(test), f"the test {test.name}", name, "would not exist")


def broken_data_tests(change: Comparison, lost: LostColumns) -> Iterator[str]:
    for id, test in change.after.manifest.nodes.items():
        if test.resource_type != "test" or not test.config.enabled:
            continue
        gone = {name for parent in test.depends_on_nodes for name in lost.get(parent, ())}
        earlier = change.before.manifest.nodes.get(id)
        is_new = not earlier or earlier.raw_code != test.raw_code
        name = missing_column(change, id, change.lineage.sql(test)) if gone or is_new else None
        if name and name.lower() in gone:
            yield bad_read(change, path_of(test), f"the test {test.name}", name)
        # A column that the YAML lists and the model lacks gets a warning instead.
        elif name and is_new and name != unquoted(getattr(test, "column_name", None) or ""):
            yield bad_read(change, path_of(test), f"the test {test.name}", name, NOT_AN_INPUT)


def broken_unit_tests(change: Comparison, lost: LostColumns) -> Iterator[str]:
    manifest = change.after.manifest
    for test in manifest.unit_tests.values():
        for id, gone in lost.items():
            for name in sorted(gone & fixture_columns(test, manifest.nodes[id].name)):
                yield bad_read(change, path_of(test), f"the unit test {test.name}", name)


def fixture_columns(test: UnitTestDefinition, model: str) -> set[str]:
    """The columns of a model that a unit test gives or expects."""
    fixtures = [one.rows for one in test.given if f"'{model}'" in one.input.replace('"', "'")]
    if test.model == model:
        fixtures.append(test.expect.rows)
    return {name.lower() for rows in fixtures if isinstance(rows, list) for row in rows for name in row}


def broken_metrics(change: Comparison, lost: LostColumns) -> Iterator[str]:
    for definition in change.survey["definitions"].values():
        gone = lost.get(definition.get("model") or "", set())
        for name in definition.get("columns", []):
            if name.lower() in gone:
                path = change.survey["nodes"][definition["node"]]["raw"]["original_file_path"]
                yield bad_read(change, path, f"the {definition['kind']} {definition['name']}", name)


def bad_read(change: Comparison, path: str, reader: str, name: str, trouble: str = "would be gone") -> str:
    return f"{change.draft.place(path, name)}: {reader} reads `{name}`, which {trouble}."
