"""Where a statement depends on a column without naming it, so that one column more or fewer changes its rows."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from dex.sql.resolve import aggregates_in
from dex.sql.tree import Field, Query, Source, Tree

IsColumn = Callable[[Field], bool]

BY_NUMBER = "GROUP BY, ORDER BY or DISTINCT ON counts columns by position; write their names there first"
BY_SET_OPERATION = "a set operation matches columns by position"
BY_LABELS = "a list of column names labels columns by position"
BY_DISTINCT = "DISTINCT compares it"
BY_GROUP = "the model groups by it"
BY_ORDER = "ORDER BY ALL picks rows by it"

# A key inside one of these may still be an ordinal, as in `group by rollup (1, 2)`.
KEY_WRAPPERS = (exp.Ordered, exp.Paren, exp.Tuple, exp.Rollup, exp.Cube, exp.GroupingSets, exp.PositionalColumn)


def distinct_on(select: exp.Expr) -> exp.Expr | None:
    distinct = select.args.get("distinct")
    return distinct.args.get("on") if isinstance(distinct, exp.Distinct) else None


def is_plain_distinct(select: exp.Expr) -> bool:
    return isinstance(select, exp.Select) and bool(select.args.get("distinct")) and not distinct_on(select)


def groups_by_all(select: exp.Expr) -> bool:
    group = select.args.get("group")
    return bool(group and group.args.get("all"))


def picks_rows_by_all(select: exp.Expr) -> bool:
    """Whether ORDER BY ALL decides which rows are kept."""
    order = select.args.get("order")
    keys = [one.this for one in order.expressions] if order else []
    orders_by_all = any(isinstance(key, exp.Var | exp.Column) and key.name.lower() == "all" for key in keys)
    return orders_by_all and any(select.args.get(clause) for clause in ("limit", "offset", "distinct"))


def ordinals(select: exp.Expr) -> list[int]:
    """The output columns that GROUP BY, ORDER BY and DISTINCT ON name by their number."""
    clauses = [select.args.get("group"), select.args.get("order"), distinct_on(select)]
    keys = [key for clause in clauses if clause for key in clause.iter_expressions()]
    for key in keys:
        if isinstance(key, KEY_WRAPPERS):
            keys += key.iter_expressions()
        elif isinstance(key, exp.Collate):
            keys.append(key.this)
    return [int(key.name) for key in keys if isinstance(key, exp.Literal) and key.is_int]


def set_operation_of(query: Query) -> exp.SetOperation | None:
    """The set operation that the query is, or is a branch of."""
    if isinstance(query.node, exp.SetOperation):
        return query.node
    holder = _holder(query)
    return holder if isinstance(holder, exp.SetOperation) else None


def output_use(query: Query, output: Field) -> str | None:
    """Why the query's rows, or the meaning of its other outputs, depend on this output being where it is."""
    select = query.node
    # Under a star whose columns are unknown, the output could be anywhere.
    number = 1 if query.open else query.fields.index(output) + 1
    if set_operation_of(query):
        return BY_SET_OPERATION
    if is_plain_distinct(select):
        return BY_DISTINCT
    if any(ordinal >= number for ordinal in ordinals(select)):
        return BY_NUMBER
    if groups_by_all(select) and not aggregates_in(output.expression):
        return BY_GROUP
    if picks_rows_by_all(select):
        return BY_ORDER
    if len(_labels(query)) >= number:
        return BY_LABELS
    return None


def star_uses(query: Query, is_column: IsColumn) -> Iterator[str]:
    """Why it matters to the query that its `*` gives the column."""
    for output in query.fields:
        if is_column(output) and not output.listed and (why := output_use(query, output)):
            yield why


def row_uses(tree: Tree, is_column: IsColumn) -> Iterator[str]:
    """Each way in which the statement reads the column as a part of a whole row."""
    for query in tree.root.walk():
        for source in query.sources:
            yield from _source_uses(query, source, is_column)
    for node in tree.root.node.root().find_all(exp.Star, exp.Column, exp.Columns):
        columns = [one for one in tree.bindings.get(id(node), []) if is_column(one)]
        if columns and _reads_whole_row(node, columns[0]):
            yield f"`{tree.text(node)}` reads the whole row"


def _source_uses(query: Query, source: Source, is_column: IsColumn) -> Iterator[str]:
    if source.join and source.join.method == "NATURAL" and any(is_column(one) for pair in source.using for one in pair):
        yield "a NATURAL JOIN matches on it"
    relabelled = source.fields[: len(source.node.alias_column_names)]
    if any(is_column(_before_its_label(one)) for one in relabelled):
        yield BY_LABELS
    if any(map(is_column, source.arguments)) and any(map(_uses_unlisted_columns, source.pivots)):
        yield "a PIVOT or UNPIVOT works on every column"
    if any(map(is_column, source.fields)) and query.node.find(exp.PositionalColumn):
        yield "`#n` counts columns by position"


def _before_its_label(one: Field) -> Field:
    if one.origin:
        return Field(one.origin[1], origin=one.origin)
    return one.inputs[0] if one.inputs else one


def _uses_unlisted_columns(pivot: exp.Expr) -> bool:
    if pivot.args.get("unpivot"):
        return any(part.find(exp.Columns) for part in pivot.iter_expressions() if part.arg_key != "this")
    # With no GROUP BY of its own, a pivot groups by every other column.
    return not pivot.args.get("group")


def _reads_whole_row(node: exp.Expr, column: Field) -> bool:
    if isinstance(node, exp.Columns):
        # In a select list, COLUMNS(...) gives one output for each column, as a star does.
        clause: exp.Expr = node
        while clause.parent and not isinstance(clause.parent, exp.Select):
            clause = clause.parent
        return bool(node.args.get("unpack")) or clause.arg_key != "expressions"
    if isinstance(node, exp.Column) and not node.is_star:
        return column.name.lower() not in (part.name.lower() for part in node.parts)
    return True


def _holder(query: Query) -> exp.Expr | None:
    """What the query is a part of, looking through bare parentheses."""
    holder = query.node.parent
    while isinstance(holder, exp.Subquery) and not holder.alias:
        holder = holder.parent
    return holder


def _labels(query: Query) -> list[str]:
    """The `a` and `b` of `with t (a, b) as (...)` or of `(...) as t (a, b)`."""
    holder = _holder(query)
    return holder.alias_column_names if isinstance(holder, exp.CTE | exp.Subquery) else []
