"""Proving a node unchanged without reading a row: its code means the same, and nothing that it reads changed."""

from dex.commands.review.building import Builder
from dex.commands.review.changes import Change
from dex.commands.review.edits import YAML_CHANGED
from dex.commands.review.reach import Reach
from dex.commands.review.sides import Compiled, Failure, Side
from dex.project.graph import relation_key
from dex.sql.analysis import Analysis
from dex.sql.tree import Origin

# These decide what a later run does to the rows that are there.
INCREMENT_SETTINGS = {
    *("unique_key", "incremental_strategy", "incremental_predicates", "on_schema_change", "lookback", "batch_size"),
    *("merge_update_columns", "merge_exclude_columns", "partition_by", "event_time"),
}
OTHER_INCREMENTS = "What its incremental runs do changed, and a review evaluates only a full refresh."
OTHER_MATERIALIZATION = "A macro that builds its table changed, and a review evaluates only its SELECT."


class Shortcuts:
    """`changes` are those found so far, by id."""

    def __init__(self, reach: Reach, builder: Builder, changes: dict[str, Change]) -> None:
        self._reach = reach
        self._before, self._after = reach.before, reach.after
        self._builder = builder
        self._changes = changes

    def settle(self, change: Change) -> bool:
        """Whether a node of both sides must give the same rows. The change gains whatever is learnt on the way."""
        id = change.id
        possible = self._reach.possible_causes[id]
        if not (change.causes or possible or change.changed_parents):
            return True
        if id.startswith("seed."):
            return not change.causes
        if any(self._builder.why_not_evaluable(side, id) for side in (self._before, self._after)):
            change.causes = change.causes or [cause for cause in possible if cause != YAML_CHANGED]
            return not change.causes and not change.changed_parents

        change.doubt = self._what_is_not_run(change)
        old, new = (self._compile(side, id) for side in (self._before, self._after))
        if isinstance(old, Failure) or isinstance(new, Failure):
            if not change.causes and not change.changed_parents:
                change.causes = possible
            return False
        return self._settle_by_sql(change, old, new)

    def _settle_by_sql(self, change: Change, old: Compiled, new: Compiled) -> bool:
        id = change.id
        change.has_other_sql = not self._builder.compiling.mean_the_same(old, new)
        has_same_code = self._before.nodes[id].raw_code == self._after.nodes[id].raw_code
        if has_same_code and (change.has_other_sql or change.doubt):
            change.causes = change.causes + self._reach.possible_causes[id][:1]
        if self._has_other_contract(id):
            change.causes = change.causes or ["its contract changed"]
            return False
        if change.has_other_sql or (change.changed_parents and self._may_read_a_change(change, old, new)):
            return False
        if change.changed_parents:
            change.reason = "It reads none of the columns that changed."
        elif change.causes:
            change.reason = "It compiles to the same query."
        return True

    def _compile(self, side: Side, id: str) -> Compiled | Failure:
        """A parent that both sides share gets its rows first only if the node's Jinja may look at them."""
        node = side.nodes[id]
        side.enter()
        may_look = side.compiler.checksum(node) is None or "execute" in node.raw_code
        for parent in side.parents(id):
            builders = side.parents(parent) if parent in side.manifest.sources else [parent]
            is_needed = may_look or not all(map(self._reach.is_shared, builders))
            if is_needed and isinstance(outcome := self._builder.outcome(side, parent), Failure):
                return outcome
        return self._builder.compiling.compile(side, id)

    def _what_is_not_run(self, change: Change) -> str | None:
        """What changed in the node that evaluating it would not show."""
        id, edits = change.id, self._reach.edits
        if edits.changes_materialization(id):
            return OTHER_MATERIALIZATION
        may_differ = change.causes or self._reach.possible_causes[id]
        if self._after.nodes[id].config.materialized != "incremental" or not may_differ:
            return None
        old, new = (self._builder.compiling.incremental_logic(side, id) for side in (self._before, self._after))
        return OTHER_INCREMENTS if old != new or edits.changed_settings(id) & INCREMENT_SETTINGS else None

    def _has_other_contract(self, id: str) -> bool:
        records = (side.survey["nodes"][id]["raw"] for side in (self._before, self._after))
        old, new = ((raw["config"]["contract"], raw["columns"], raw.get("constraints")) for raw in records)
        return self._after.nodes[id].config.contract.enforced and old != new

    def _may_read_a_change(self, change: Change, old: Compiled, new: Compiled) -> bool:
        """False only if lineage shows that the model reads no column that changed in its parents."""
        before, after, id = self._before, self._after, change.id
        changed: set[Origin] = set()
        for parent in change.changed_parents:
            columns = self._changes[parent].changed_columns if parent in self._changes else None
            if not columns:
                return True
            changed |= {(relation_key(after.nodes[parent]), name) for name in columns}

        # The SQL may reach a parent in a way that lineage does not see, such as `query_table`.
        seen = before.relations_read(id, old.sql) & after.relations_read(id, new.sql)
        if any(key not in seen for key, _ in changed):
            return True
        was, now = before.analyse(id, old.sql), after.analyse(id, new.sql)
        if "unknown" in was or "unknown" in now or list(was["columns"]) != list(now["columns"]):
            return True
        return not changed.isdisjoint(columns_used(was) | columns_used(now))


def columns_used(analysis: Analysis) -> set[Origin]:
    computed_from = [origin for origins in analysis["columns"].values() for origin in origins]
    return {(key, name) for key, name in [*computed_from, *analysis["controls"], *analysis["reads"]]}
