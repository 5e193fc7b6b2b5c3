"""What a plan may not do to the project."""

from collections.abc import Iterator

from dex.errors import DexError
from dex.privacy import is_cleared
from dex.runner.queries import describe
from dex.sql.resolve import resolve
from dex.sql.tree import MissingColumn, Unknown
from dex.transform.macro import missing_macros
from dex.transform.states import Comparison, path_of, seed_header


def refuse_personal_seeds(change: Comparison) -> None:
    for node in change.after.manifest.nodes.values():
        text = change.draft.files.get(path_of(node)) if node.resource_type == "seed" else None
        for name in seed_header(text, node.config.delimiter) if text else []:
            column, identifier = {"name": name.strip(), "family": "text"}, f"{node.database}.{node.schema}.{node.alias}"
            flag = change.session.call("personal_by_name", relation={"name": node.name}, column=column)
            if flag and not is_cleared(change.session.project.config, identifier, name.strip()):
                raise DexError(
                    "guard",
                    f"{path_of(node)}:1: `{name}` looks like personal data ({flag['category']}), and a seed goes into"
                    f" git. If it is not, a person can add `{node.alias}.{name}` to pii_overrides in .dex/config.yml.",
                )


def refuse_breakage(change: Comparison) -> None:
    lost = {id: names for id in change.after.analyses if (names := lost_columns(change, id))}
    problems = [
        *broken_models(change),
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
        if test.resource_type == "test" and gone and isinstance(sql := change.lineage.sql(test), str):
            try:
                resolve(sql, change.lineage.dialect, change.lineage.catalog)
            except MissingColumn as missing:
                if missing.node.name.lower() in gone:
                    yield reader(change, path_of(test), f"the test {test.name}", missing.node.name)
            except Unknown:
                pass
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
