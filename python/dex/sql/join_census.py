"""Every join that a statement holds, each taken apart or with the reason why it cannot be measured.

The list comes from the syntax tree, so a join that nothing else in dex understands is still on it.
"""

from dataclasses import dataclass

from sqlglot import exp

from dex.sql.joins import Join, reads_any, take_apart
from dex.sql.rows import Step, is_recursive, steps
from dex.sql.tree import Query, Source, Tree


@dataclass(frozen=True)
class WrittenJoin:
    """The `number`th join of the statement. It has either `parts`, or a sentence on why it is `unmeasured`."""

    number: int
    names: list[str]
    parts: Join | None = None
    unmeasured: str | None = None


def written_joins(tree: Tree) -> list[WrittenJoin]:
    places: dict[int, tuple[Step, int]] = {}
    for step in steps(tree):
        for position, source in enumerate(step.query.sources):
            places.setdefault(id(source.join or source.node), (step, position))

    found = []
    for number, node in enumerate(join_nodes(tree.root.node.root()), start=1):
        names = names_of(joined_item(node))
        if id(node) not in places:
            found.append(WrittenJoin(number, names, unmeasured=why_unplaced(node)))
            continue
        step, position = places[id(node)]
        if reason := why_unmeasured(tree, step.query, position):
            found.append(WrittenJoin(number, names, unmeasured=reason))
        else:
            found.append(WrittenJoin(number, names, parts=take_apart(tree, step, position)))
    return found


def join_nodes(statement: exp.Expr) -> list[exp.Expr]:
    """Joins, commas and Spark's lateral views, in the order of the text."""
    nodes = [node for node in statement.dfs() if isinstance(node, exp.Join) or node.arg_key == "laterals"]
    return sorted(nodes, key=lambda node: offset_of(joined_item(node)))


def joined_item(node: exp.Expr) -> exp.Expr:
    item: exp.Expr = node.this if isinstance(node, exp.Join) else node
    return item


def offset_of(node: exp.Expr) -> int:
    """The parser records where names and literals start, and not where clauses do."""
    return min((part.meta["start"] for part in node.find_all(exp.Identifier, exp.Literal) if part.meta), default=0)


def names_of(item: exp.Expr) -> list[str]:
    table = item.name if isinstance(item, exp.Table) else ""
    return list(dict.fromkeys(name for name in (table, item.alias) if name))


def why_unplaced(node: exp.Expr) -> str:
    if isinstance(node.parent, exp.Select):
        return "It is in a CTE or subquery that dex cannot follow to the result, such as one that nothing reads."
    return "It is nested inside another join, where dex cannot measure it alone."


def why_unmeasured(tree: Tree, query: Query, position: int) -> str | None:
    kept, other = query.sources[:position], query.sources[position]
    clause = other.join or exp.Join()
    if is_recursive(query):
        return "It is in the recursive part of a CTE, so its rows differ from round to round."
    if clause.kind in ("SEMI", "ANTI"):
        return f"It is a filter ({clause.kind.lower()} join), and dex cannot tell which rows it is meant to remove."
    if clause.method == "POSITIONAL":
        return "It pairs rows by their position, so it has no condition to measure."
    if clause.kind == "ARRAY" or clause.args.get("match_condition"):
        return "dex cannot measure this warehouse's form of it."
    if clause.method == "ASOF" and clause.side in ("RIGHT", "FULL"):
        return f"dex cannot measure a {clause.side.lower()} as-of join."
    if other.node.args.get("pivots"):
        return "It joins a pivot, whose columns depend on the data."
    if any(one.in_group for one in [*kept, other]):
        return "It is in or after a nested group of joins, where dex cannot measure it alone."
    if reads_outer_query(tree, query, kept, other):
        return "It reads a row of an enclosing query, so it cannot be measured alone."
    return None


def reads_outer_query(tree: Tree, query: Query, kept: list[Source], other: Source) -> bool:
    """Whether the join's two sides need a query around them. Its own conditions that do are left out instead."""
    inside = {source for one in query.walk() for source in one.sources}
    parts = [*(one.join or one.node for one in kept), other.node]
    if other.join and (other.join.method == "ASOF" or reads_any(tree, other, kept)):
        parts.append(other.join)  # It is measured as it is written.
    return any(one.source and one.source not in inside for part in parts for one in tree.reads(part))
