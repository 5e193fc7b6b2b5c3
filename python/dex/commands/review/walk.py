"""Following a branch's edits down the graph, parents first, until the rows are the same again."""

from collections.abc import Collection
from pathlib import Path

from dex.commands.review.blind_spots import BlindSpot, file_readers, plain_readers
from dex.commands.review.building import BUDGET_ENDED, Builder, Inputs
from dex.commands.review.changes import Change
from dex.commands.review.comparing import Comparing
from dex.commands.review.edits import listed
from dex.commands.review.prices import review_lines
from dex.commands.review.reach import Reach
from dex.commands.review.scratch import Scratch
from dex.commands.review.shortcuts import Shortcuts
from dex.commands.review.sides import Failure, Outcome, Side, Table
from dex.dbt_bridge.failures import BudgetReached, StatementError


class Walk:
    """Once it has run, `changes` has every node that was edited or is below one, parents first."""

    def __init__(self, before: Side, after: Side, inputs: Inputs) -> None:
        self.before = before
        self.after = after
        self.reach = Reach(before, after)
        self.changes: dict[str, Change] = {}
        reached = self.reach.reached
        self.scratch = Scratch(after.session, after.survey, lambda: review_lines(before, after, reached, inputs))
        self.builder = Builder(self.reach, self.scratch, inputs)
        self._shortcuts = Shortcuts(self.reach, self.builder, self.changes)
        self._comparing = Comparing(before, after, self.scratch, self.changes)

    def run(self, changed_files: Collection[Path]) -> None:
        for id in self.reach.order:
            if id in self.reach.reached:
                self._examine(id)
        differing = {id for id, change in self.changes.items() if change.verdict != "unchanged"}
        for spot in [*plain_readers(self.after, differing), *file_readers(self.after, changed_files)]:
            self._doubt_below(spot)

    def leaves_unfinished(self, failure: Failure) -> bool:
        """A fault that the branch did not touch does not hold up its gate, unless the warehouse may be to blame."""
        if failure.kind == "unknown":
            return failure.unfinished
        side = self.reach.side_with(failure.origin)
        sources = side.ancestors({failure.origin}) & side.manifest.sources.keys()
        stored = [side.stored_relation(id) for id in sources if not side.parents(id)]
        lacks_a_source = any(not relation or relation["unreadable"] for relation in stored)
        return lacks_a_source or bool(self.reach.own_causes.get(failure.origin))

    def _examine(self, id: str) -> None:
        reach = self.reach
        parents = reach.built_parents(id)
        change = Change(id, reach.own_causes[id], [one for one in parents if not reach.is_shared(one)])
        if reach.is_on_both_sides(id) and self._shortcuts.settle(change):
            reach.share(id)
        else:
            self._evaluate(change)

        above = [self.changes[one] for one in parents if one in self.changes]
        doubted = {reach.side_with(one.id).label(one.id) for one in above if one.doubt or one.verdict == "unknown"}
        inherited = f"What changes in {listed(doubted)} is not wholly known." if doubted else None
        change.cast_doubt(change.doubt or inherited)
        if change.causes or change.verdict != "unchanged" or above:
            self.changes[id] = change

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
        name = self.reach.side_with(origin).label(origin)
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
        else:
            self.reach.share(id)
        if self.reach.is_shared(id):
            self.after.outcomes[id] = self.before.outcomes[id]

    def _doubt_below(self, spot: BlindSpot) -> None:
        below = self.reach.below({spot.id}) & self.after.manifest.nodes.keys()
        for id in filter(below.__contains__, self.reach.order):
            is_first = below.isdisjoint(self.reach.built_parents(id))
            causes = [f"{spot.what} changed"] if is_first else []
            self.changes.setdefault(id, Change(id, causes, [])).cast_doubt(spot.doubt)
