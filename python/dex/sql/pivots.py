"""The values that a pivot turns into column names.

They show in the result's header and in the warehouse's errors, whichever columns the query goes on to select.
"""

from collections.abc import Iterator

from sqlglot import exp

from dex.sql.carried import values_in
from dex.sql.catalog import Catalog
from dex.sql.resolve import QUERIES, resolve
from dex.sql.tree import Field, Source, Tree, Unknown, named, pivot_clauses


def bind_pivot_subqueries(statement: exp.Expr, tree: Tree, catalog: Catalog) -> None:
    """Resolves those that lineage has no need of, such as the one in `for status in (select …)`."""
    ctes = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    for subquery in pivot_subqueries(statement):
        if id(subquery) in tree.bindings:
            continue
        if any(not table.db and table.name.lower() in ctes for table in subquery.find_all(exp.Table)):
            raise Unknown("a subquery in its PIVOT reads a CTE")
        inner = resolve(subquery, tree.dialect, catalog)
        tree.bindings |= inner.bindings
        tree.bindings[id(subquery)] = [*inner.root.fields, *(source.guess("*") for source in inner.root.open)]
        tree.relations |= inner.relations


def pivot_subqueries(statement: exp.Expr) -> Iterator[exp.Expr]:
    for pivot in statement.find_all(exp.Pivot):
        for part in pivot_clauses(pivot):
            nodes = part.walk(prune=lambda node: isinstance(node, QUERIES))
            yield from (node for node in nodes if isinstance(node, QUERIES))


def shown_by_pivots(tree: Tree) -> Iterator[Field]:
    """The fields whose values name columns, and those that a subquery brings into a pivot."""
    for subquery in pivot_subqueries(tree.root.node.root()):
        yield from tree.bindings.get(id(subquery), ())
    for query in tree.root.walk():
        for source in query.sources:
            for key in unlisted_keys(source):
                yield from fields_of(key, source, tree)


def unlisted_keys(source: Source) -> Iterator[exp.Expr]:
    """What the source pivots on, unless the query lists the values itself."""
    for pivot in source.pivots:
        if pivot.args.get("unpivot"):
            continue
        # `pivot t on key` has its keys in `expressions`, and `t pivot (… for key in …)` in `fields`.
        for key in pivot.args.get("fields") or pivot.expressions:
            if not isinstance(key, exp.In):
                yield key
            elif key.args.get("field") or key.find(exp.PivotAny):
                yield key.this


def fields_of(key: exp.Expr, source: Source, tree: Tree) -> list[Field]:
    if tree.reads(key):
        return list(values_in(tree, key))
    found = [named(source.arguments, column.name) for column in key.find_all(exp.Column)]
    if not found or not all(found):
        return source.arguments
    return [one for fields in found for one in fields]
