"""What an edit does to an existing model's rows, change by change, and whom it reaches."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypedDict

from dex.dbt_bridge.failures import StatementError
from dex.dbt_bridge.queries import describe
from dex.dbt_bridge.session import Session
from dex.editing.measured import PlannedModels
from dex.editing.refusals import lost_columns
from dex.editing.states import Comparison
from dex.editing.versions import VersionDifference, compare_versions
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.operations.explore import planned_columns
from dex.operations.plans import Reach, reach_of_columns
from dex.operations.survey import Survey, SurveyNode
from dex.project.graph import downstream, path_of
from dex.sql.chance import may_be_random, random_outputs, same_expression
from dex.sql.changes import RowChange, row_changes
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown

# Each key that is tried reads both versions.
MOST_PROFILED_KEYS = 2
READER_KINDS = ("model", "snapshot", "metric", "exposure")
OTHER_CHANGE = RowChange("other", "an expression or a parent changed", prior=None, authored=None, sql="")

Impact = Literal["breaking", "additive", "unknown"]


class Count(NamedTuple):
    """A number of rows, or the reason why there is none."""

    rows: int | None
    reason: str | None = None


class AttributedChange(TypedDict):
    kind: str
    detail: str
    prior: str | None
    authored: str | None
    delta: int | None
    attributed: bool
    reason: str | None


class Reader(TypedDict):
    name: str
    kind: str
    impact: Impact


class Attribution(TypedDict):
    model: str
    path: str
    baseline_rows: int | None
    authored_rows: int | None
    net_delta: int | None
    changes: list[AttributedChange]
    columns: VersionDifference
    downstream: list[Reader]


def attribute_rows(change: Comparison, planned: PlannedModels, id: str) -> Attribution:
    node, old_sql, new_sql = change.after.manifest.nodes[id], change.before.sql[id], change.after.sql[id]
    may_count = planned.may_scan and not change.header_problem(id)
    unmeasured = Count(None, planned.reasons.get(id, "It was not measured."))
    before = count(change.session, old_sql) if may_count else unmeasured
    rows_after = planned.profiles.get(id, {}).get("row_count")
    net = difference(before.rows, rows_after)
    reason = before.reason or planned.reasons.get(id)
    try:
        found = row_changes(old_sql, new_sql, change.lineage.dialect)
    except Unknown as unknown:
        found, reason = [], f"Its changes cannot be told apart, because {unknown}."

    has_one_cause = len(found) == 1 and planned.relations[id]["select"] == new_sql
    changes = []
    for one in found:
        alone = before if before.rows is None else count(change.session, one.sql)
        if alone.rows is None and has_one_cause and net is not None:
            changes.append(attributed(one, net, None))
        else:
            changes.append(attributed(one, difference(before.rows, alone.rows), alone.reason))
    if not found and net != 0:
        changes.append(attributed(OTHER_CHANGE, None, reason or "No predicate, join, source or grain differs."))

    columns: VersionDifference = {"reason": reason} if net is None else compare_columns(change, planned, id)
    return {
        "model": node.name,
        "path": path_of(node),
        "baseline_rows": before.rows,
        "authored_rows": rows_after,
        "net_delta": net,
        "changes": changes,
        "columns": columns,
        "downstream": readers(change, id, net, columns),
    }


def fanouts(attribution: list[Attribution]) -> Iterator[str]:
    for model in attribution:
        before = model["baseline_rows"]
        if before is None or not model["columns"].get("lost_grain"):
            continue
        for one in model["changes"]:
            if one["kind"] == "join" and (added := one["delta"] or 0) > 0:
                yield (
                    f"{model['model']} fans out: the {one['detail']} turns {before:,} rows into {before + added:,},"
                    " and its key no longer holds."
                )


def difference(before: int | None, after: int | None) -> int | None:
    return None if before is None or after is None else after - before


def attributed(change: RowChange, delta: int | None, reason: str | None) -> AttributedChange:
    return {
        "kind": change.kind,
        "detail": change.detail,
        "prior": change.prior,
        "authored": change.authored,
        "delta": delta,
        "attributed": delta is not None,
        "reason": reason,
    }


def count(session: Session, sql: str) -> Count:
    session.progress("Measuring each change")
    try:
        with session.scanning():
            [[rows]] = fetch_rows(session, f"select count(*) from (\n{sql}\n) as t")
    except StatementError as error:
        return Count(None, f"On its own it does not run: {error.cause}")
    return Count(int(str(rows)))


def compare_columns(change: Comparison, planned: PlannedModels, id: str) -> VersionDifference:
    session, analysis = change.session, change.before.analyses[id]
    old_sql, relation = change.before.sql[id], planned.relations[id]
    keys = [*planned.profiles[id]["candidate_keys"][:MOST_PROFILED_KEYS], analysis.get("grain") or []]
    try:
        old = relation.copy()
        old["sql"] = f"(\n{old_sql}\n) as dex_old"
        old["columns"] = planned_columns(session, change.survey, describe(session, old_sql))
        for name, column in old["columns"].items():
            column["pii"] = planned.flags.flag_among(analysis.get("carries", {}).get(name, []))
            column["cleared"] = name in relation["columns"] and relation["columns"][name].get("cleared")
        return compare_versions(session, change.survey, old, relation, keys, random_columns(change, id))
    except DexError as error:
        return {"reason": str(error)}


def random_columns(change: Comparison, id: str) -> list[str]:
    """Those that chance fills, by the same formula in both versions."""
    if not may_be_random(change.after.sql[id]):
        return []
    try:
        old, new = (resolve(one.sql[id], change.lineage.dialect, one.catalog) for one in (change.before, change.after))
    except Unknown:
        return []
    return [name for name in random_outputs(new, ()) if same_expression(old, new, name)]


def readers(change: Comparison, id: str, net: int | None, columns: VersionDifference) -> list[Reader]:
    """Breaking: what it reads changes. Additive: it does not. Unknown: that was not measured, or lineage is unknown."""
    survey = change.survey
    changed = [one["name"] for one in columns.get("changes", []) if one["changed_rows"] or one["retyped"]]
    survey["analyses"] = change.after.analyses
    reach = reach_of_columns(change.session, survey, id, [*changed, *sorted(lost_columns(change, id))])

    def impact(node: SurveyNode) -> Impact:
        if net or columns.get("rows_added") or columns.get("rows_removed"):
            return "breaking"
        if columns.get("matched_rows") is None:
            return "unknown"
        if not is_reached(survey, reach, node):
            return "additive"
        return "unknown" if node["name"] in reach["unknown"] else "breaking"

    below = sorted(downstream(change.after.manifest, {id}) - {id})
    nodes = [survey["nodes"][one] for one in below if one in survey["nodes"]]
    return [
        {"name": node["name"], "kind": node["kind"], "impact": impact(node)}
        for node in nodes
        if node["kind"] in READER_KINDS
    ]


def is_reached(survey: Survey, reach: Reach, node: SurveyNode) -> bool:
    if node["id"] in reach["ids"]:
        return True
    if node["kind"] == "exposure":
        return any(survey["nodes"][parent]["name"] in reach["metrics"] for parent in node["parents"])
    return node["kind"] == "metric" and node["name"] in reach["metrics"]
