"""Which clause of an edit made rows come or go."""

import contextlib

from dex.commands.review.changes import Change
from dex.commands.review.walk import Walk
from dex.dbt_bridge.failures import BudgetReached
from dex.editing.attribution import attributed, count, difference
from dex.project.graph import relation_key
from dex.sql.changes import row_changes
from dex.sql.rewrite import reading_instead
from dex.sql.tree import Unknown


def attribute_clauses(walk: Walk, change: Change) -> None:
    """Each changed clause is applied alone to the base's SQL, on the base's rows, as for a plan."""
    before, after, id = walk.before, walk.after, change.id
    has_other_row_set = change.difference and change.changed_columns is None
    if not (change.causes and change.has_other_sql and has_other_row_set):
        return
    dialect = after.session.warehouse.dialect
    selects = {
        relation_key(side.nodes[parent]): f"select * from {relation['sql']}"
        for side in (after, before)
        for parent in side.parents(id)
        if (relation := side.relation(parent))
    }
    net = difference(change.rows_before, change.rows_after)
    with contextlib.suppress(Unknown, BudgetReached):
        found = row_changes(before.compiled[id].shown, after.compiled[id].shown, dialect)
        for one in found:
            sql = walk.builder.compiling.at_one_moment(after, reading_instead(one.sql, dialect, selects))
            alone = count(after.session, sql)
            if alone.rows is None and len(found) == 1 and not change.changed_parents:
                change.clauses.append(attributed(one, net, None))
            else:
                reason = alone.reason and walk.scratch.with_real_names(alone.reason)
                change.clauses.append(attributed(one, difference(change.rows_before, alone.rows), reason))
