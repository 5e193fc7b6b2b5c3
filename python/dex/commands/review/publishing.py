"""A node's change as the envelope gives it."""

from typing import NotRequired, TypedDict

from dex.commands.review.changes import Change, Verdict
from dex.commands.review.edits import listed
from dex.commands.review.metrics import relative_change
from dex.commands.review.walk import Walk
from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.editing.attribution import AttributedChange
from dex.editing.diffs import diff
from dex.envelope import Json
from dex.operations.difference import Difference, example_rows, publish_difference
from dex.project.graph import path_of


class ColumnChange(TypedDict):
    name: str
    changed_rows: int | None
    total_before: float | None
    total_after: float | None


class SchemaChange(TypedDict):
    kind: str
    column: str
    type_before: str | None
    type_after: str | None


class ReviewedModel(TypedDict):
    """docs/review.md explains the keys."""

    name: str
    kind: str
    path: str
    verdict: Verdict
    cause: str
    edited: bool
    reason: str | None
    parents: list[str]
    rows_before: int | None
    rows_after: int | None
    key: list[str] | None
    rows_added: int | None
    rows_removed: int | None
    rows_changed: int | None
    columns: list[ColumnChange]
    schema_changes: list[SchemaChange]
    ignored_columns: list[str]
    changes: list[AttributedChange]
    withheld_columns: NotRequired[int]
    examples: NotRequired[Json]
    diff: NotRequired[Json]


def publish_change(walk: Walk, change: Change, show_rows: bool) -> ReviewedModel:
    """The tables of a change that differ must have their flags."""
    side = walk.reach.side_with(change.id)
    node = side.nodes[change.id]
    counted = change.difference
    model: ReviewedModel = {
        "name": side.label(change.id),
        "kind": str(node.resource_type),
        "path": path_of(node),
        "verdict": change.verdict,
        "cause": cause_of(walk, change),
        "edited": bool(change.causes),
        "reason": change.reason,
        "parents": [side.label(parent) for parent in walk.reach.built_parents(change.id)],
        "rows_before": change.rows_before,
        "rows_after": change.rows_after,
        "key": None,
        "rows_added": counted["only_b"] if counted else None,
        "rows_removed": counted["only_a"] if counted else None,
        "rows_changed": counted["changed"] if counted else None,
        "columns": [],
        "schema_changes": [],
        "ignored_columns": change.random_columns,
        "changes": change.clauses,
    }
    if side.session.project.options.illustrate:
        add_diff(model, walk, change.id)
    old, new = walk.before.relation(change.id), walk.after.relation(change.id)
    if not (counted and old and new and change.has_other_rows):
        return model
    session, survey = walk.after.session, walk.after.survey
    add_columns(model, publish_difference(session, survey, counted, old, new))
    if show_rows and not counted["same_rows"]:
        try:
            model["examples"] = example_rows(session, survey, counted, old, new)
        except (BudgetReached, StatementError) as error:
            survey["suppressed"][f"example rows of {model['name']}"] = walk.scratch.with_real_names(str(error))
    return model


def add_diff(model: ReviewedModel, walk: Walk, id: str) -> None:
    nodes = [side.manifest.nodes.get(id) for side in (walk.before, walk.after)]
    old, new = (f"{node.raw_code.strip()}\n" if node and node.raw_code else None for node in nodes)
    if old != new:
        model["diff"] = diff(model["path"], old, new)


def add_columns(model: ReviewedModel, difference: Difference) -> None:
    model["key"] = difference["key"]
    model["columns"] = [
        {
            "name": one["name"],
            "changed_rows": one["changed_rows"],
            "total_before": one["sum_a"],
            "total_after": one["sum_b"],
        }
        for one in difference["columns"]
        if one["changed_rows"] or relative_change(one["sum_a"], one["sum_b"])
    ]
    model["schema_changes"] = [
        {"kind": one["kind"], "column": one["column"], "type_before": one["type_a"], "type_after": one["type_b"]}
        for one in difference["schema_changes"]
    ]
    if withheld := difference.get("withheld_columns"):
        model["withheld_columns"] = withheld


def cause_of(walk: Walk, change: Change) -> str:
    side = walk.reach.side_with(change.id)
    parents = [one for one in walk.reach.built_parents(change.id) if one in walk.changes]
    changed = [one for one in parents if walk.changes[one].verdict != "unchanged"]
    causes = list(change.causes)
    if changed:
        are_known = any(walk.changes[one].verdict != "unknown" for one in changed)
        causes.append(f"{listed(map(side.label, changed))} {'changed' if are_known else 'may have changed'}")
    return "; ".join(causes) or f"it is below {listed(map(side.label, parents))}"
