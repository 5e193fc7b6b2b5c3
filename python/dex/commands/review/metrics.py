"""The metrics and the exposures that a branch reaches."""

import math
from typing import NamedTuple, TypedDict

from dex.commands.review.building import BUDGET_ENDED
from dex.commands.review.changes import VERDICTS, Verdict
from dex.commands.review.checks import leave_unfinished
from dex.commands.review.sides import Side
from dex.commands.review.walk import Walk
from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.operations.calls import fetch_rows
from dex.operations.survey import Survey
from dex.project.graph import downstream
from dex.project.metric_sql import MetricSelect, MetricSql
from dex.project.privacy import is_private

# A float's last digits depend on the order in which rows were added up.
SIGNIFICANT_DIGITS = 10


class MetricChange(TypedDict):
    """`reason` says why a value is missing, and `models` are those that the metric reads."""

    name: str
    label: str
    before: float | None
    after: float | None
    reason: str | None
    models: list[str]


class ReachedExposure(TypedDict):
    name: str
    type: str
    owner: str | None
    verdict: Verdict
    models: list[str]


class Value(NamedTuple):
    number: float | None
    reason: str | None = None


class Metrics:
    """Making one gives every model that the metrics read its rows. `values` may be asked once those have flags."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._selects: dict[tuple[str, str], MetricSelect | str] = {}
        self.ids = sorted(self._affected())
        self.models: set[str] = set()
        for side in (walk.before, walk.after) if self.ids else ():
            side.enter()
            writer = MetricSql(side.session)
            for id in filter(side.manifest.metrics.__contains__, self.ids):
                side.enter()
                select = self._selects[side.name, id] = writer.select(id)
                for model in select.models if isinstance(select, MetricSelect) else []:
                    walk.builder.outcome(side, model)
                    self.models.add(model)

    def values(self) -> list[MetricChange]:
        """Those that moved come first, the furthest at the top."""
        found: list[MetricChange] = []
        for id in self.ids:
            side = self._walk.after if id in self._walk.after.manifest.metrics else self._walk.before
            raw = side.survey["nodes"][id]["raw"]
            before, after = self._value(self._walk.before, id), self._value(self._walk.after, id)
            reason = after.reason or before.reason
            select = self._selects[side.name, id]
            found.append(
                {
                    "name": raw["name"],
                    "label": raw.get("label") or raw["name"],
                    "before": before.number,
                    "after": after.number,
                    "reason": reason,
                    "models": [side.label(one) for one in select.models] if isinstance(select, MetricSelect) else [],
                }
            )
        return sorted(found, key=lambda one: -abs(relative_change(one["before"], one["after"])))

    def _affected(self) -> set[str]:
        walk = self._walk
        changed = {id for id, change in walk.changes.items() if change.verdict != "unchanged"}
        found = set()
        for side, other in ((walk.before, walk.after), (walk.after, walk.before)):
            if side.manifest.metrics:
                roots = changed | redefined_metrics(side.survey, other.survey)
                found |= downstream(side.manifest, roots) & side.manifest.metrics.keys()
        return found

    def _value(self, side: Side, id: str) -> Value:
        select = self._selects.get((side.name, id))
        if select is None:
            return Value(None, f"It does not exist {side.name} the branch.")
        value = self._measure(side, select) if isinstance(select, MetricSelect) else Value(None, select)
        what = f"the metric {side.manifest.metrics[id].name}"
        if value.reason == BUDGET_ENDED:
            leave_unfinished(self._walk.after.survey, what, BUDGET_ENDED)
        elif value.reason:
            self._walk.after.survey["suppressed"][what] = value.reason
        return value

    def _measure(self, side: Side, select: MetricSelect) -> Value:
        if side.session.project.options.values_free:
            return Value(None, "Its value is withheld by --values-free.")
        sql = select.sql
        for model in select.models:
            relation = side.relation(model)
            if not relation:
                return Value(None, f"It reads {side.label(model)}, which has no rows {side.name} the branch.")
            read = select.columns_read[model]
            if any(is_private(column) for name, column in relation["columns"].items() if name.lower() in read):
                return Value(None, "It reads personal data, so its value is withheld.")
            sql = sql.replace(str(side.nodes[model].relation_name), relation["sql"])
        try:
            self._walk.scratch.open()
            with side.session.scanning():
                [[number]] = fetch_rows(side.session, self._walk.builder.compiling.at_one_moment(side, sql))
        except BudgetReached:
            return Value(None, BUDGET_ENDED)
        except StatementError as error:
            return Value(
                None, f"It does not run {side.name} the branch: {self._walk.scratch.with_real_names(error.cause)}"
            )
        return as_value(number)


def as_value(cell: object) -> Value:
    try:
        number = float(f"{float(str(cell)):.{SIGNIFICANT_DIGITS + 5}g}")
    except ValueError:
        return Value(None, "Its value is null." if cell is None else "Its value is not a number.")
    return Value(number) if math.isfinite(number) else Value(None, "Its value is not a number.")


def relative_change(before: float | None, after: float | None) -> float:
    """0 where either is missing or they are as good as equal, and infinite from 0."""
    if before is None or after is None or math.isclose(before, after, rel_tol=10**-SIGNIFICANT_DIGITS):
        return 0
    return (after - before) / abs(before) if before else math.copysign(math.inf, after)


def redefined_metrics(survey: Survey, other: Survey) -> set[str]:
    """The ids of the metrics whose definition, or that of something that they read, is not the same in `other`."""
    definitions = survey["definitions"]
    differing = {
        id for id, one in definitions.items() if one["fields"] != other["definitions"].get(id, {}).get("fields")
    }
    while readers := {id for id, one in definitions.items() if differing.intersection(one["reads"])} - differing:
        differing |= readers
    return {definitions[id]["node"] for id in differing if definitions[id]["kind"] == "metric"}


def reached_exposures(walk: Walk) -> list[ReachedExposure]:
    after = walk.after
    if not after.manifest.exposures:
        return []
    changed = [change for id, change in walk.changes.items() if change.verdict != "unchanged" and id in after.nodes]
    nodes = after.survey["nodes"]
    found: list[ReachedExposure] = []
    for id in sorted(after.manifest.exposures):
        read = [id]
        for one in read:
            read += [parent for parent in nodes[one]["parents"] if not one.startswith("model.") and parent not in read]
        if reaching := [change for change in changed if change.id in read]:
            raw = nodes[id]["raw"]
            found.append(
                {
                    "name": raw["name"],
                    "type": str(raw["type"]),
                    "owner": raw["owner"].get("name"),
                    "verdict": max((change.verdict for change in reaching), key=VERDICTS.index),
                    "models": [after.label(change.id) for change in reaching],
                }
            )
    return found
