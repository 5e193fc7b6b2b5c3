"""Comparing a node's two tables, so that chance and ties do not count as changes."""

import contextlib

from dex.commands.review.changes import Change, differing_rows, verdict_of
from dex.commands.review.scratch import Scratch
from dex.commands.review.sides import Side, Table
from dex.dbt_bridge.failures import StatementError
from dex.editing.attribution import count
from dex.operations.difference import Difference, compare_relations
from dex.project.graph import relation_key
from dex.sql.chance import has_random_rows, may_be_random, random_outputs, same_expression
from dex.sql.changes import widens_grain
from dex.sql.ties import query_orders, with_ties_broken
from dex.sql.tree import Origin, Tree, Unknown, named, origins

WIDER_GRAIN = (
    "The new column is part of a DISTINCT or a GROUP BY, so rows split as soon as it varies within a group."
    " None do in today's rows."
)
ONLY_TIES = "Its rows differ only where its SQL leaves a tie open."
NO_ROWS = "It has no rows on either side, so this proves little."


class Comparing:
    """`changes` are those found so far, by id."""

    def __init__(self, before: Side, after: Side, scratch: Scratch, changes: dict[str, Change]) -> None:
        self._before = before
        self._after = after
        self._scratch = scratch
        self._changes = changes

    def compare(self, change: Change, old: Table, new: Table) -> None:
        """Gives the change its difference and its verdict."""
        id = change.id
        is_model = id in self._before.compiled and id in self._after.compiled
        if is_model:
            self._allow_for_chance(change)
        if change.verdict == "unknown":
            return
        difference = self._difference(change, old, new)
        change.has_other_order = is_model and self._has_other_order(change)
        if is_model and not change.has_other_order and may_come_from_ties(change, difference):
            difference = self._without_ties(change, difference)
        change.difference = difference
        change.rows_before, change.rows_after = difference["rows_a"], difference["rows_b"]
        change.verdict = verdict_of(difference, self._before.columns(old), self._after.columns(new))
        if is_model and change.verdict == "additive" and self._widens_grain(id):
            change.verdict, change.reason = "data_changes", WIDER_GRAIN
        elif not change.rows_before and not change.rows_after:
            change.reason = NO_ROWS

    def rows(self, table: Table) -> int | None:
        return count(self._after.session, f"select * from {table.sql}").rows

    def _difference(self, change: Change, old: Table, new: Table) -> Difference:
        before, after, id = self._before, self._after, change.id
        grain = after.analysis(id).get("grain") if id in after.compiled else None
        a, b = before.relation_of(id, old), after.relation_of(id, new)
        after.enter()
        keys = [grain] if grain else []
        return compare_relations(after.session, after.survey, a, b, keys=keys, ignored=change.random_columns)

    def _without_ties(self, change: Change, difference: Difference) -> Difference:
        """The difference with ties broken alike on both sides, where that is smaller.

        An edit that takes a tie-breaker away may look harmless one way round, so what stays equal must do so both ways.
        """
        with contextlib.suppress(Unknown, StatementError):
            tables = self._with_ties_broken(change.id, descending=False)
            if not tables:
                return difference
            settled = self._difference(change, *tables)
            if extent(settled) >= extent(difference):
                return difference
            other_way = self._with_ties_broken(change.id, descending=True) if misses(settled, difference) else None
            if other_way and misses(settled, self._difference(change, *other_way)):
                return difference
            self._before.outcomes[change.id], self._after.outcomes[change.id] = tables
            change.reason = ONLY_TIES if settled["same_rows"] else None
            return settled
        return difference

    def _with_ties_broken(self, id: str, descending: bool) -> tuple[Table, Table] | None:
        sides = (self._before, self._after)
        trees = [side.tree(id) for side in sides]
        shared = set.intersection(*map(names_in, trees))
        statements = [with_ties_broken(tree, descending, first=shared) for tree in trees]
        if not any(statements):
            return None
        variant = " descending" if descending else " ascending"
        old, new = (
            self._scratch.create(side, id, sql or side.compiled[id].sql, side.compiled[id].header, variant)
            for side, sql in zip(sides, statements, strict=True)
        )
        return old, new

    def _has_other_order(self, change: Change) -> bool:
        """Whether an ORDER BY changed, here or above. SQL often relies on one in a subquery, so that is no tie."""
        if any(self._changes[one].has_other_order for one in change.changed_parents if one in self._changes):
            return True
        texts = [side.compiled[change.id].shown for side in (self._before, self._after)]
        if not change.has_other_sql or not any("order by" in " ".join(sql.lower().split()) for sql in texts):
            return False
        try:
            old, new = (query_orders(sql, self._after.session.warehouse.dialect) for sql in texts)
        except Unknown:
            return True
        return old != new

    def _widens_grain(self, id: str) -> bool:
        try:
            return widens_grain(self._before.tree(id), self._after.tree(id))
        except Unknown:
            return False

    def _allow_for_chance(self, change: Change) -> None:
        """Columns that are random on both sides are left out. Where chance picks the rows, nothing can be told."""
        before, after, id = self._before, self._after, change.id
        inherited = self._inherited(id)
        if not inherited and not all(may_be_random(side.compiled[id].sql) for side in (before, after)):
            return
        try:
            old, new = before.tree(id), after.tree(id)
        except Unknown as unknown:
            change.verdict, change.reason = "unknown", f"It uses random values, and {unknown}."
            return
        if has_random_rows(old, inherited) and has_random_rows(new, inherited):
            change.verdict, change.reason = "unknown", "Chance decides which rows it has."
            return
        change.random_columns = sorted(set(random_outputs(old, inherited)) & set(random_outputs(new, inherited)))
        for name in change.random_columns:
            if not same_expression(old, new, name) or self._reads_a_change(new, name, inherited):
                change.doubt = change.doubt or f"Its column {name} is random, so a change in it cannot be measured."

    def _inherited(self, id: str) -> set[Origin]:
        """The parents' random columns that were drawn apart on the two sides."""
        before, after = self._before, self._after
        return {
            (relation_key(after.nodes[parent]), name)
            for parent in after.parents(id)
            if parent in self._changes and before.outcomes.get(parent) is not after.outcomes.get(parent)
            for name in self._changes[parent].random_columns
        }

    def _reads_a_change(self, tree: Tree, name: str, inherited: set[Origin]) -> bool:
        nodes = self._after.nodes
        changed = {relation_key(nodes[id]): one.changed_columns for id, one in self._changes.items() if id in nodes}
        read = set(origins(named(tree.root.fields, name))) - inherited
        return any(column in (changed[key] or ()) for key, column in read if key in changed)


def may_come_from_ties(change: Change, difference: Difference) -> bool:
    """Below a parent that changed, rows that only come or only go are taken to follow from that."""
    is_one_way = not difference["changed"] and not (difference["only_a"] and difference["only_b"])
    return not difference["same_rows"] and not (change.changed_parents and is_one_way)


def extent(difference: Difference) -> tuple[int, int]:
    """How many rows differ, and then how many cells."""
    return differing_rows(difference), sum(one["changed_rows"] or 0 for one in difference["columns"])


def misses(settled: Difference, other: Difference) -> bool:
    """Whether `settled` has the rows, or a column, as equal, and `other` does not."""
    if settled["same_rows"]:
        return not other["same_rows"]
    equal = {one["name"] for one in settled["columns"] if one["changed_rows"] == 0}
    return any(one["changed_rows"] and one["name"] in equal for one in other["columns"])


def names_in(tree: Tree) -> set[str]:
    return {one.name.lower() for query in tree.root.walk() for source in query.sources for one in source.fields}
