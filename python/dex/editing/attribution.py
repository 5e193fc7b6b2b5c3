"""What an edit does to an existing model's rows, change by change, and whom it reaches."""

from dex.dbt_bridge.failures import StatementError
from dex.dbt_bridge.queries import describe
from dex.editing.measured import Planned
from dex.editing.refusals import lost_columns
from dex.editing.states import Comparison
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.project.graph import downstream, path_of
from dex.sql.changes import row_changes
from dex.sql.tree import Unknown


def attribute_rows(change: Comparison, planned: Planned, id: str) -> Json:
    node, old_sql = change.after.manifest.nodes[id], change.before.sql[id]
    unmeasured = None if planned.may_scan else planned.reasons.get(id, "It was not measured.")
    before, why = count(change, old_sql) if not unmeasured else (None, unmeasured)
    after = planned.profiles.get(id, {}).get("row_count")
    net = None if before is None or after is None else after - before
    try:
        found = row_changes(old_sql, change.after.sql[id], change.lineage.dialect)
    except Unknown as unknown:
        found, why = [], f"Its changes cannot be told apart, because {unknown}."

    changes = []
    for one in found:
        rows, reason = count(change, one.sql) if before is not None else (None, why)
        delta = None if rows is None or before is None else rows - before
        if (
            delta is None
            and len(found) == 1
            and net is not None
            and planned.relations[id]["select"] == change.after.sql[id]
        ):
            delta, reason = net, None
        changes.append(entry(one.kind, one.detail, one.prior, one.authored, delta, reason))
    if not found and net != 0:
        reason = why or planned.reasons.get(id) or "No predicate, join, source or grain differs."
        changes.append(entry("other", "an expression or a parent changed", None, None, None, reason))
    columns = compare_columns(change, planned, id) if net is not None else {"reason": why or planned.reasons.get(id)}
    return {
        "model": node.name,
        "path": path_of(node),
        "baseline_rows": before,
        "authored_rows": after,
        "net_delta": net,
        "changes": changes,
        "columns": columns,
        "downstream": reached(change, id, net, columns),
    }


def fanouts(attribution: list[Json]) -> list[str]:
    return [
        f"{model['model']} fans out: the {one['detail']} turns {model['baseline_rows']:,} rows into"
        f" {model['baseline_rows'] + one['delta']:,}, and its key no longer holds."
        for model in attribution
        for one in model["changes"]
        if one["kind"] == "join" and (one["delta"] or 0) > 0
        if (model["columns"].get("matched_rows") or 0) + (model["columns"].get("rows_removed") or 0)
        > model["baseline_rows"]
    ]


def entry(kind: str, detail: str, prior: str | None, authored: str | None, delta: int | None, why: str | None) -> Json:
    measured = {"delta": delta, "attributed": delta is not None, "reason": why}
    return {"kind": kind, "detail": detail, "prior": prior, "authored": authored} | measured


def count(change: Comparison, sql: str) -> tuple[int | None, str | None]:
    change.session.progress("Measuring each change")
    try:
        with change.session.scanning():
            return int(fetch_rows(change.session, f"select count(*) from (\n{sql}\n) as t")[0][0]), None
    except StatementError as error:
        return None, f"On its own it does not run: {error.cause}"


def compare_columns(change: Comparison, planned: Planned, id: str) -> Json:
    old_sql, relation = change.before.sql[id], planned.relations[id]
    keys = [*planned.profiles[id]["candidate_keys"], change.before.analyses[id].get("grain") or []]
    try:
        rows = [[name, kind, True] for name, kind in describe(change.session, old_sql)]
        old: Json = {
            "identifier": relation["identifier"],
            "name": relation["name"],
            "select": old_sql,
            "columns": change.session.call("build_columns", dialect=change.survey["dialect"], rows=rows),
        }
        carries = change.before.analyses[id].get("carries", {})
        for name, column in old["columns"].items():
            column["pii"] = planned.flags.flag_among(carries.get(name, []))
        compared: Json = change.session.call("compare_versions", survey=change.survey, old=old, new=relation, keys=keys)
    except DexError as error:
        return {"reason": str(error)}
    return compared


def reached(change: Comparison, id: str, net: int | None, columns: Json) -> list[Json]:
    """Breaking: what it reads changes. Additive: it does not. Unknown: that was not measured, or lineage is unknown."""
    manifest, survey = change.after.manifest, change.survey
    moved = [one["name"] for one in columns.get("changes", []) if one["changed_rows"] or one["retyped"]]
    moved += sorted(lost_columns(change, id))
    survey["analyses"] = change.after.analyses
    reach = change.session.call("column_reach", survey=survey, start=[id], columns=moved)
    rows_differ = bool(net or columns.get("rows_added") or columns.get("rows_removed"))
    found = []
    for other in sorted(downstream(manifest, {id}) - {id}):
        node = survey["nodes"].get(other)
        if node and node["kind"] in ("model", "snapshot", "metric", "exposure"):
            touched = other in reach["ids"] or (node["kind"] == "metric" and node["name"] in reach["metrics"])
            touched |= node["kind"] == "exposure" and any(
                survey["nodes"][one]["name"] in reach["metrics"] for one in node["parents"]
            )
            unsure = columns.get("matched_rows") is None or (touched and node["name"] in reach["unknown"])
            impact = "breaking" if rows_differ else "unknown" if unsure else "breaking" if touched else "additive"
            found.append({"name": node["name"], "kind": node["kind"], "impact": impact})
    return found
