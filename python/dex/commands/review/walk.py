"""Following a branch's edits down the graph, parents first, until the rows are the same again."""

from collections import defaultdict
from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from dex.commands.review.blind_spots import BlindSpot, file_readers, plain_readers
from dex.commands.review.building import BUDGET_ENDED, Builder, Inputs
from dex.commands.review.changes import Change
from dex.commands.review.comparing import Comparing
from dex.commands.review.edits import Edits, listed
from dex.commands.review.prices import review_lines
from dex.commands.review.scratch import Scratch
from dex.commands.review.sides import Compiled, Failure, Outcome, Side, Table
from dex.dbt_bridge.failures import BudgetReached, ParseError, StatementError
from dex.project.graph import relation_key
from dex.sql.analysis import Analysis

# These decide what a later run does to the rows that are there.
INCREMENT_SETTINGS = {
    *("unique_key", "incremental_strategy", "incremental_predicates", "on_schema_change", "lookback", "batch_size"),
    *("merge_update_columns", "merge_exclude_columns", "partition_by", "event_time"),
}
OTHER_INCREMENTS = "What its incremental runs do changed, and a review evaluates only a full refresh."
OTHER_MATERIALIZATION = "A macro that builds its table changed, and a review evaluates only its SELECT."


class Walk:
    """`changes` has every node that was edited or is below one, parents first. `same` are those proved equal."""

    def __init__(self, before: Side, after: Side, inputs: Inputs) -> None:
        self.before = before
        self.after = after
        self.edits = Edits(before, after)
        self.changes: dict[str, Change] = {}
        self._same: set[str] = set()
        ids = [id for id in self._parents_first() if not id.startswith("source.")]
        self._own = {id: self.edits.own_causes(id) for id in ids}
        self._possible = {id: self._possible_causes(id) for id in ids}
        self._reached = self._below({id for id in ids if self._own[id] or self._possible[id]})
        self._order = [id for id in ids if id in self._reached]

        self.scratch = Scratch(after.session, after.survey, lambda: review_lines(before, after, self._reached, inputs))
        read_twice = {parent for id in self._order if id in after.nodes for parent in after.parents(id)}
        self.builder = Builder((before, after), self.scratch, inputs, self.is_shared, read_twice)
        self._comparing = Comparing(before, after, self.scratch, self.changes)

    def run(self, changed_files: Collection[Path]) -> None:
        for id in self._order:
            self._examine(id)
        differing = {id for id, change in self.changes.items() if change.verdict != "unchanged"}
        for spot in [*plain_readers(self.after, differing), *file_readers(self.after, changed_files)]:
            self._doubt_below(spot)

    def is_shared(self, id: str) -> bool:
        return id in self._same or id not in self._reached

    def side_with(self, id: str) -> Side:
        """The branch's, unless it removed the node."""
        return self.after if id in self.after.manifest.nodes or id in self.after.nodes else self.before

    def built_parents(self, id: str) -> list[str]:
        """The parents of a node or a test, with each source's builder in the source's place."""
        side = self.side_with(id)
        found = []
        for parent in side.parents(id):
            found += side.parents(parent) if parent in side.manifest.sources else [parent]
        return found

    def _possible_causes(self, id: str) -> list[str]:
        if id not in self.before.nodes or id not in self.after.nodes:
            return []
        causes = self.edits.possible_causes(id)
        return [*causes, "its materialization changed"] if self.edits.changes_materialization(id) else causes

    def _parents_first(self) -> list[str]:
        graph = {id: self.after.parents(id) for id in sorted(self.after.nodes)}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            raise ParseError(
                f"these models read each other: {' -> '.join(map(self.after.label, error.args[1]))}."
            ) from None
        return order + sorted(self.before.nodes.keys() - self.after.nodes.keys())

    def _below(self, ids: set[str]) -> set[str]:
        children = defaultdict(set)
        for side in (self.before, self.after):
            for id in side.nodes:
                for parent in side.parents(id):
                    children[parent].add(id)
        queue = list(ids)
        for id in queue:
            queue += children[id] - set(queue)
        return set(queue)

    def _examine(self, id: str) -> None:
        parents = self.built_parents(id)
        change = Change(id, self._own[id], [one for one in parents if not self.is_shared(one)])
        is_on_both_sides = id in self.before.nodes and id in self.after.nodes
        if is_on_both_sides and self._is_settled_without_rows(change):
            self._mark_same(id)
        else:
            self._evaluate(change)
        self._inherit_doubt(change, parents)
        if change.doubt and change.verdict in ("unchanged", "additive"):
            change.verdict, change.reason = "unknown", change.doubt
        if change.causes or change.verdict != "unchanged" or any(one in self.changes for one in parents):
            self.changes[id] = change

    def _is_settled_without_rows(self, change: Change) -> bool:
        """Whether the node must give the same rows: its code means the same, and nothing that it reads changed."""
        id, node = change.id, self.after.nodes[change.id]
        possible = self._possible[id]
        if not change.causes and not possible and not change.changed_parents:
            return True
        if node.resource_type == "seed":
            return not change.causes
        if any(self.builder.why_not_evaluable(side, id) for side in (self.before, self.after)):
            is_only_described = set(possible) <= {"its YAML changed"}
            change.causes = change.causes or ([] if is_only_described else possible)
            return not change.causes and not change.changed_parents

        self._doubt_what_is_not_run(change)
        old, new = (self._compile_early(side, change) for side in (self.before, self.after))
        if isinstance(old, Failure) or isinstance(new, Failure):
            change.causes = change.causes or ([] if change.changed_parents else possible)
            return False
        change.has_other_sql = not self.builder.compiling.mean_the_same(old, new)
        if change.has_other_sql or change.doubt:
            is_explained = node.raw_code != self.before.nodes[id].raw_code
            change.causes = change.causes if is_explained else change.causes + possible[:1]
        if change.has_other_sql or self._has_other_contract(id):
            change.causes = change.causes or ([] if change.changed_parents else ["its contract changed"])
            return False
        if change.changed_parents and self._may_feel(change, old, new):
            return False
        if change.changed_parents:
            change.reason = "It reads none of the columns that changed."
        elif change.causes:
            change.reason = "It compiles to the same query."
        return True

    def _compile_early(self, side: Side, change: Change) -> Compiled | Failure:
        """Its parents get their rows first only if its Jinja may look at them."""
        id, node = change.id, side.nodes[change.id]
        side.enter()
        may_look = side.compiler.checksum(node) is None or "execute" in node.raw_code
        for parent in side.parents(id) if not may_look else []:
            if parent in self._reached and isinstance(outcome := self._known_outcome(side, parent), Failure):
                return outcome
        failure = self.builder.failed_parent(side, id) if may_look else None
        return failure or self.builder.compiling.compile(side, id)

    def _known_outcome(self, side: Side, id: str) -> Outcome | None:
        """That of a parent that differs between the sides. One that is shared may never be needed."""
        builders = side.parents(id) if id in side.manifest.sources else [id]
        return None if all(map(self.is_shared, builders)) else self.builder.outcome(side, id)

    def _doubt_what_is_not_run(self, change: Change) -> None:
        id, compiling = change.id, self.builder.compiling
        if self.edits.changes_materialization(id):
            change.doubt = OTHER_MATERIALIZATION
        elif self.after.nodes[id].config.materialized == "incremental" and (change.causes or self._possible[id]):
            has_other_logic = compiling.incremental_logic(self.before, id) != compiling.incremental_logic(
                self.after, id
            )
            if has_other_logic or self.edits.changed_settings(id) & INCREMENT_SETTINGS:
                change.doubt = OTHER_INCREMENTS

    def _has_other_contract(self, id: str) -> bool:
        old, new = (side.survey["nodes"][id]["raw"] for side in (self.before, self.after))
        promises = [(raw["config"]["contract"], raw["columns"], raw.get("constraints")) for raw in (old, new)]
        return self.after.nodes[id].config.contract.enforced and promises[0] != promises[1]

    def _may_feel(self, change: Change, old: Compiled, new: Compiled) -> bool:
        """False only if lineage shows that the model reads no column that changed in its parents."""
        changed = set()
        for parent in change.changed_parents:
            columns = self.changes[parent].changed_columns if parent in self.changes else None
            if not columns:
                return True
            changed |= {(relation_key(self.after.nodes[parent]), name) for name in columns}
        # The SQL may reach a parent in a way that lineage does not see, such as `query_table`.
        keys = {key for key, _ in changed}
        if not keys <= self.before.relations_read(change.id, old.sql) & self.after.relations_read(change.id, new.sql):
            return True
        analyses = [self.before.analyse(change.id, old.sql), self.after.analyse(change.id, new.sql)]
        if any("unknown" in one for one in analyses) or list(analyses[0]["columns"]) != list(analyses[1]["columns"]):
            return True
        return any(changed & columns_used(one) for one in analyses)

    def _evaluate(self, change: Change) -> None:
        id = change.id
        old, new = (self.builder.outcome(side, id) if id in side.nodes else None for side in (self.before, self.after))
        try:
            if isinstance(new, Failure):
                self._judge_failure(change, new)
            elif isinstance(old, Failure) and old.kind == "unknown" and new:
                self._judge_failure(change, old)
            elif isinstance(old, Table) and isinstance(new, Table):
                self._comparing.compare(change, old, new)
                self._share_if_equal(change, old, new)
            else:
                self._judge_one_side(change, old, new)
        except BudgetReached:
            change.verdict, change.reason, change.unfinished = "unknown", BUDGET_ENDED, True
        except StatementError as error:
            cause = self.scratch.with_real_names(error.cause)
            change.verdict, change.reason, change.unfinished = "unknown", f"It could not be compared: {cause}", True

    def _judge_failure(self, change: Change, failure: Failure) -> None:
        origin = failure.origin
        name = self.side_with(origin).label(origin)
        earlier = self.builder.outcome(self.before, origin) if origin in self.before.nodes else None
        failed_before = isinstance(earlier, Failure) and earlier.kind == "fails"
        if failure.kind == "fails" and not failed_before:
            change.verdict = "breaks"
            change.reason = failure.reason if origin == change.id else f"It needs {name}, which breaks."
            return
        reason = f"It fails at the base too: {failure.reason}" if failure.kind == "fails" else failure.reason
        change.verdict = "unknown"
        change.reason = reason if origin == change.id else f"It needs {name}. {reason}"
        change.unfinished = self.leaves_unfinished(failure)

    def leaves_unfinished(self, failure: Failure) -> bool:
        """A fault that the branch did not touch does not hold up its gate, unless the warehouse may be to blame."""
        if failure.kind == "unknown":
            return failure.unfinished
        side = self.side_with(failure.origin)
        sources = [
            one for one in side.ancestors({failure.origin}) if one.startswith("source.") and not side.parents(one)
        ]
        stored = [side.stored_relation(one) for one in sources]
        lacks_a_source = any(not relation or relation["unreadable"] for relation in stored)
        return lacks_a_source or bool(self._own.get(failure.origin))

    def _judge_one_side(self, change: Change, old: Outcome | None, new: Outcome | None) -> None:
        if isinstance(new, Table):
            change.verdict, change.rows_after = "additive", self._comparing.rows(new)
            change.reason = "It did not build at the base." if old else None
            return
        change.verdict = "data_changes"
        change.rows_before = self._comparing.rows(old) if isinstance(old, Table) else None

    def _share_if_equal(self, change: Change, old: Table, new: Table) -> None:
        """What is below then reads one table on both sides, with the same random values and the same ties."""
        id = change.id
        if change.verdict != "unchanged" or change.has_other_rows:
            return
        if list(self.before.columns(old)) != list(self.after.columns(new)):
            change.reason = "Its columns are in another order."
        elif change.has_other_order:
            change.reason = "Its rows may be in another order."
        elif self._mark_same(id):
            self.after.outcomes[id] = self.before.outcomes[id]

    def _mark_same(self, id: str) -> bool:
        """A reader may qualify a column by its table's name, so a node that was renamed keeps both of its tables."""
        if self.before.nodes[id].identifier != self.after.nodes[id].identifier:
            return False
        self._same.add(id)
        return True

    def _doubt_below(self, spot: BlindSpot) -> None:
        below = self._below({spot.id}) & self.after.manifest.nodes.keys()
        for id in filter(below.__contains__, self._parents_first()):
            is_first = below.isdisjoint(self.built_parents(id))
            change = self.changes.setdefault(id, Change(id, [f"{spot.what} changed"] if is_first else [], []))
            change.doubt = change.doubt or spot.doubt
            if change.verdict in ("unchanged", "additive"):
                change.verdict, change.reason = "unknown", spot.doubt

    def _inherit_doubt(self, change: Change, parents: list[str]) -> None:
        doubted = [one for one in parents if one in self.changes and self.changes[one].verdict == "unknown"]
        doubted += [one for one in parents if one in self.changes and self.changes[one].doubt]
        if doubted and not change.doubt:
            names = listed({self.after.label(one) for one in doubted if one in self.after.nodes})
            change.doubt = f"What changes in {names} is not wholly known."


def columns_used(analysis: Analysis) -> set[tuple[str, str]]:
    computed_from = [origin for origins in analysis["columns"].values() for origin in origins]
    return {(key, name) for key, name in [*computed_from, *analysis["controls"], *analysis["reads"]]}
