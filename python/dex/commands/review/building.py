"""Giving a node its rows on one side, after those of all its parents."""

from collections.abc import Callable
from dataclasses import dataclass

from dex.commands.review.compiling import Compiling
from dex.commands.review.reach import Reach
from dex.commands.review.scratch import Scratch
from dex.commands.review.sides import Failure, Outcome, Side, Stored
from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.operations.explore import read_view_definitions
from dex.operations.privacy import flag_by_name
from dex.operations.review import Window, keeps_contract, window_of_source
from dex.project.graph import relation_key

BUDGET_ENDED = "The budget ended before it was evaluated."
BROKEN_CONTRACT = "Its columns, types or constraints do not keep its enforced contract."


@dataclass(frozen=True)
class Inputs:
    """Where the rows that a branch does not touch come from. `days` cuts sources to their newest."""

    days: int | None
    use_built: bool


class Builder:
    """A node that both sides share is built once."""

    def __init__(self, reach: Reach, scratch: Scratch, inputs: Inputs) -> None:
        after = reach.after
        self._reach = reach
        self._session = after.session
        self._scratch = scratch
        self._inputs = inputs
        self._read_twice = {parent for id in reach.reached & after.nodes.keys() for parent in after.parents(id)}
        self._sources: dict[str, Outcome] = {}
        self.compiling = Compiling(self._session, scratch)
        self.windows: dict[str, Window] = {}
        if inputs.days:
            after.enter()
            read_view_definitions(self._session, after.survey)

    def outcome(self, side: Side, id: str) -> Outcome:
        if id in side.outcomes:
            return side.outcomes[id]
        if id in side.manifest.sources:
            side.outcomes[id] = self._attempt(self._source, side, id)
        elif self._reach.is_shared(id):
            before, after = self._reach.before, self._reach.after
            after.outcomes[id] = before.outcomes[id] = self._attempt(self._untouched, after, id)
            if id in after.compiled:
                before.compiled.setdefault(id, after.compiled[id])
        else:
            side.outcomes[id] = self._attempt(self._built, side, id)
        return side.outcomes[id]

    def failed_parent(self, side: Side, id: str) -> Failure | None:
        """Gives each parent its rows. A parent that a build fails on counts before one that is unknown."""
        failures = [one for parent in side.parents(id) if isinstance(one := self.outcome(side, parent), Failure)]
        return min(failures, key=lambda one: (one.kind != "fails", not one.unfinished), default=None)

    def why_not_evaluable(self, side: Side, id: str) -> str | None:
        node = side.nodes[id]
        if node.resource_type == "snapshot":
            return "It is a snapshot, whose history only its own runs can make."
        if node.resource_type == "model" and node.language != "sql":
            return "It is a Python model, which dex does not run."
        if self.compiling.has_rewriting_hook(side, id):
            return "A hook changes its table, and a review runs no hooks."
        return None

    def _attempt(self, make: Callable[[Side, str], Outcome], side: Side, id: str) -> Outcome:
        try:
            return make(side, id)
        except BudgetReached:
            return Failure("unknown", BUDGET_ENDED, id, unfinished=True)
        except StatementError as error:
            # A lost connection is no fault of the model's.
            self._session.connect()
            return Failure("fails", self._scratch.with_real_names(error.cause), id)

    def _untouched(self, side: Side, id: str) -> Outcome:
        stored = side.stored_relation(id)
        keeps_history = side.nodes[id].config.full_refresh is False
        reason = self.why_not_evaluable(side, id)
        if stored and (reason or keeps_history or self._inputs.use_built):
            return Stored(stored)
        if reason:
            return Failure("unknown", f"{reason} Build it first.", id, unfinished=True)
        return self._built(side, id)

    def _built(self, side: Side, id: str) -> Outcome:
        if failure := self.failed_parent(side, id):
            return failure
        if reason := self.why_not_evaluable(side, id):
            return Failure("unknown", reason, id)
        self._session.progress(f"Evaluating {side.label(id)}")
        self._scratch.open()
        if side.nodes[id].resource_type == "seed":
            return self._scratch.load(side, id)
        compiled = self.compiling.runnable(side, id)
        if isinstance(compiled, Failure):
            return compiled
        side.compiled[id] = compiled
        table = self._scratch.create(side, id, compiled.sql, compiled.header)
        if side.nodes[id].config.contract.enforced and not keeps_contract(self._session, side.survey, id, table.sql):
            return Failure("fails", BROKEN_CONTRACT, id)
        return table

    def _source(self, side: Side, id: str) -> Outcome:
        stored = side.stored_relation(id)
        for builder in side.parents(id):
            is_loaded = stored and builder.startswith("seed.") and self._reach.is_shared(builder)
            if not is_loaded:
                return self.outcome(side, builder)
        if not stored or side.survey["nodes"][id]["external"]:
            return Stored(None)
        key = relation_key(side.nodes[id])
        if key not in self._sources:
            self._sources[key] = self._held_still(side, id) or Stored(stored)
        return self._sources[key]

    def _held_still(self, side: Side, id: str) -> Outcome | None:
        """A copy of a source's window, or of all of one that a loader may write to between the two sides' reads."""
        stored, days = side.stored_relation(id), self._inputs.days
        assert stored
        window = None
        if days:
            self._scratch.open()
            side.enter()
            flag_by_name(self._session, side.survey, [stored])
            window = window_of_source(self._session, side.survey, stored, days)
        if window:
            self.windows[side.label(id)] = window
            return self._scratch.create(side, id, f"select * from {stored['sql']} where {window['condition']}")
        if id in self._read_twice and not self._session.warehouse.is_free:
            return self._scratch.create(side, id, f"select * from {stored['sql']}")
        return None
