"""Settling the ties that a query leaves to the warehouse."""

from collections.abc import Collection
from typing import NamedTuple

from sqlglot import exp

from dex.sql.parsing import only_statement
from dex.sql.resolve import aggregates_in
from dex.sql.rows import is_grouped
from dex.sql.tree import Field, Query, Tree, copies

BY_POSITION = (exp.RowNumber, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Ntile)
# Aggregates that list their input in the order in which it comes, and those that keep one value of it.
COLLECTING = (exp.GroupConcat, exp.ArrayAgg)
PICKING = (exp.AnyValue, exp.First, exp.Last)
UNKNOWN_TO_SQLGLOT = ("arbitrary", "jsonb_agg")
SORTS_EVERY_TYPE = ("duckdb", "snowflake")
ORDERS_ANY_AGGREGATE = ("duckdb", "postgres")


class Key(NamedTuple):
    name: str
    value: exp.Expr
    is_summed: bool


def with_ties_broken(tree: Tree, descending: bool, first: Collection[str] = ()) -> str | None:
    """The statement with nothing left to the order in which rows are read; None if nothing was. It changes the tree.

    Every column is added to each order that picks rows, by name, so that two versions of a model break ties alike. The
    lower-case names in `first`, such as those that both versions have, go before the rest.
    """
    changed = False
    for query in list(tree.root.walk()):
        for owner in picking_rows(query):
            keys = sorted(keys_of(query), key=lambda key: (key.is_summed, key.name not in first, key.name))
            order = owner.args.get("order") or exp.Order(expressions=[])
            for key in keys:
                order.append("expressions", ordered(key.value, tree.dialect, descending, as_text=not key.is_summed))
            if order.expressions:
                owner.set("order", order)
                changed = True
        for call in order_dependent_calls(query):
            changed |= settle(call, tree, descending)
    return tree.text(tree.root.node.root()) if changed else None


def ordered(value: exp.Expr, dialect: str, descending: bool, as_text: bool) -> exp.Ordered:
    """Some types, such as JSON, sort only as text. That is a last resort: as text, 9.999… and 10 are far apart."""
    needs_cast = as_text and dialect not in SORTS_EVERY_TYPE
    key = exp.cast(value, "text") if needs_cast else value.copy()
    # Nulls change ends too, or the two orders would agree on them.
    return exp.Ordered(this=key, desc=descending, nulls_first=descending)


def order_dependent_calls(query: Query) -> list[exp.Func]:
    if not isinstance(query.node, exp.Select):
        return []
    calls = [one for one in query.node.find_all(exp.Func) if one.parent_select is query.node]
    return [one for one in calls if isinstance(one, (*COLLECTING, *PICKING)) or is_unknown_aggregate(one)]


def is_unknown_aggregate(call: exp.Func) -> bool:
    return isinstance(call, exp.Anonymous) and call.name.lower() in UNKNOWN_TO_SQLGLOT and len(call.expressions) == 1


def settle(call: exp.Func, tree: Tree, descending: bool) -> bool:
    """Orders an aggregate's input by its own value, after any order that it has. False where the dialect cannot."""
    dialect = tree.dialect
    argument = call.expressions[0] if isinstance(call, exp.Anonymous) else call.this
    outer = call.parent
    while isinstance(outer, exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
        outer = outer.parent
    # Only DuckDB orders the input of a window's aggregate, and there it would override the window's own order.
    if argument is None or (isinstance(outer, exp.Window) and (dialect != "duckdb" or outer.args.get("order"))):
        return False
    if isinstance(call, PICKING) and dialect not in ORDERS_ANY_AGGREGATE:
        if not isinstance(call, exp.AnyValue) or isinstance(argument, exp.HavingMax):
            return False
        call.replace((exp.Max if descending else exp.Min)(this=argument))
        return True

    argument = argument.this if isinstance(argument, exp.Limit) else argument
    value = argument.this if isinstance(argument, exp.Order) else argument
    order = outer.expression if isinstance(outer, exp.WithinGroup) else argument
    is_distinct = isinstance(value, exp.Distinct)
    if is_distinct and isinstance(order, exp.Order):
        return False
    # With DISTINCT, the key must be the argument itself.
    as_text = not is_distinct and not is_summed(tree.reads(value))
    key = ordered(value.expressions[0] if is_distinct else value, dialect, descending, as_text)
    if isinstance(order, exp.Order):
        order.append("expressions", key)
    elif isinstance(call, exp.ArrayAgg) and dialect == "snowflake":
        call.replace(exp.WithinGroup(this=call.copy(), expression=exp.Order(expressions=[key])))
    else:
        order = argument.replace(exp.Order(expressions=[key]))
        order.set("this", argument)
    return True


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


def keys_of(query: Query) -> list[Key]:
    if is_grouped(query):
        plain = [one for one in query.node.expressions if not (aggregates_in(one) or one.find(exp.Window, exp.Star))]
        return [Key(one.alias_or_name.lower(), one.unalias(), is_summed=False) for one in plain]
    return [
        Key(
            one.name.lower(),
            exp.column(exp.to_identifier(one.name, quoted=True), table=source.alias or None),
            is_summed([one]),
        )
        for source in query.sources
        if not (source.join and source.join.kind in ("SEMI", "ANTI"))
        for one in source.fields
    ]


def is_summed(fields: list[Field]) -> bool:
    """Whether this is a copy of a sum or a mean, whose last digits follow the order in which rows were added."""
    computed = [copies(one)[-1].expression for one in fields]
    return len(computed) == 1 and isinstance(computed[0], exp.Sum | exp.Avg)


def query_orders(sql: str, dialect: str) -> list[str]:
    """The ORDER BY of each query that has one. Those of windows and aggregates are left out."""
    orders = [query.args.get("order") for query in only_statement(sql, dialect).find_all(exp.Query)]
    return [order.sql(dialect, comments=False).lower() for order in orders if order]
