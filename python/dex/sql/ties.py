"""Settling the ties that a query leaves to the warehouse."""

from sqlglot import exp

from dex.sql.resolve import aggregates_in
from dex.sql.rows import is_grouped
from dex.sql.tree import Query, Tree

BY_POSITION = (exp.RowNumber, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Ntile)


def with_ties_broken(tree: Tree, descending: bool) -> str | None:
    """The statement with every column added to each order that picks rows; None if it has none. It changes the tree."""
    changed = False
    for query in tree.root.walk():
        for owner in picking_rows(query):
            order = owner.args.get("order") or exp.Order(expressions=[])
            for key in columns_of(query):
                order.append("expressions", exp.Ordered(this=exp.cast(key, "text"), desc=descending))
            if order.expressions:
                owner.set("order", order)
                changed = True
    return tree.text(tree.root.node.root()) if changed else None


def picking_rows(query: Query) -> list[exp.Expr]:
    select = query.node
    if not isinstance(select, exp.Select):
        return []
    windows: list[exp.Expr] = [
        one
        for one in select.find_all(exp.Window)
        if one.parent_select is select
        and not one.args.get("alias")
        and (one.this.find(*BY_POSITION) or (one.args.get("spec") and one.args["spec"].text("kind").upper() == "ROWS"))
    ]
    distinct = select.args.get("distinct")
    return windows + ([select] if (distinct.args.get("on") if distinct else select.args.get("limit")) else [])


def columns_of(query: Query) -> list[exp.Expr]:
    if is_grouped(query):
        plain = [one for one in query.node.expressions if not (aggregates_in(one) or one.find(exp.Window, exp.Star))]
        return [one.unalias() for one in plain]
    return [
        exp.column(exp.to_identifier(one.name, quoted=True), table=source.alias or None)
        for source in query.sources
        if not (source.join and source.join.kind in ("SEMI", "ANTI"))
        for one in source.fields
    ]
