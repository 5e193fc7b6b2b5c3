"""The aggregates that a join can inflate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from dex.sql.joins import Join, source_fields, spelt_at, stands_alone
from dex.sql.resolve import QUERIES, aggregates_in
from dex.sql.rows import conjuncts, folds, is_recursive, pivots_of, steps
from dex.sql.tree import Field, Query, Source, Tree, named, upstream

ADDITIVE = (exp.Sum, exp.Avg, exp.Count)
# Repeated rows leave these as they are, or they are a window's way to pick a row.
IMMUNE_TO_REPEATS = (
    *(exp.Min, exp.Max, exp.ArgMin, exp.ArgMax, exp.AnyValue, exp.First, exp.Last),
    *(exp.LogicalAnd, exp.LogicalOr, exp.ApproxDistinct),
    *(exp.FirstValue, exp.LastValue, exp.NthValue, exp.Lag, exp.Lead),
)


@dataclass(frozen=True)
class Exposure:
    """An aggregate whose values all come from one `side` of a join, 'kept' or 'other'.

    `conditions` pick the joined rows that it counts, `groups` split them, and `value` is what it reads; all are
    spelt as at the join. It is not `measured` where repeats may be the join's purpose, or cannot be counted.
    It is `additive` when it is a plain sum, average or count, which repeats are sure to make wrong.
    """

    join: Join
    side: str
    aggregate: exp.Expr
    output: Field
    inputs: list[str]
    conditions: list[exp.Expr]
    groups: list[exp.Expr]
    value: exp.Expr | None
    measured: bool
    additive: bool


def exposed_aggregates(tree: Tree, joins: list[Join]) -> Iterator[Exposure]:
    for step in steps(tree) if joins else ():
        for output in step.query.fields:
            for call in sensitive_calls(output.expression):
                yield from exposures_of(tree, joins, step.query, output, call)
        for source in step.query.sources:
            for pivot in pivots_of(source)[:1]:
                yield from exposures_in_pivot(tree, joins, source, pivot)


def exposures_in_pivot(tree: Tree, joins: list[Join], source: Source, pivot: exp.Expr) -> Iterator[Exposure]:
    """A pivot is read as the GROUP BY that it stands for, with a group for each cell."""
    if not (turned := source.pivoted):
        return
    # `pivot t on key using sum(x)` has its keys in `expressions`, and `t pivot (sum(x) for key in …)` its aggregates.
    is_statement = pivot is source.node
    aggregates = (pivot.args.get("using") or []) if is_statement else pivot.expressions
    heads = pivot.expressions if is_statement else pivot.args.get("fields") or []
    keys = [one.this if isinstance(one, exp.In) else one for one in heads]
    if group := pivot.args.get("group"):
        keys += group.expressions
    else:
        used = {column.name.lower() for one in [*aggregates, *keys] for column in one.find_all(exp.Column)}
        keys += [exp.column(one.name) for one in turned.fields if one.name.lower() not in used]

    select = exp.Select(
        expressions=[one.copy() for one in aggregates], group=exp.Group(expressions=[one.copy() for one in keys])
    )
    names = {id(column): named(turned.fields, column.name) for column in select.find_all(exp.Column)}
    within = replace(tree, bindings=tree.bindings | names)
    for item in select.expressions:
        for call in sensitive_calls(item):
            yield from exposures_of(within, joins, Query(select, sources=[turned]), Field(item.alias), call)


def exposures_of(tree: Tree, joins: list[Join], query: Query, output: Field, call: exp.Expr) -> Iterator[Exposure]:
    """An argument that mixes a join's sides, as in `sum(order.fee + item.price)`, is followed term by term."""
    whole = argument_of(call)
    reached: set[Join] = set()
    for argument in [whole, *(term for term in terms_of(whole) if term is not whole)]:
        traced = [one for one in trace(tree, joins, query, values_of(tree, argument), []) if one[0] not in reached]
        if argument is whole:
            reached = {join for join, *_ in traced}
        for join, side, values, between in traced:
            filters = [one for later in between for one in conjuncts(later.node.args.get("where"))]
            filters += conjuncts(call.parent.expression) if isinstance(call.parent, exp.Filter) else []
            conditions = [spelt for one in filters if (spelt := spelt_at(tree, join, one))]
            if value := spelt_at(tree, join, argument):
                conditions.append(counts_for_something(call, value))
            is_plain = argument is whole and not passes_a_window(tree, argument, [*between, join.step.query][1:])
            yield Exposure(
                join,
                side,
                aggregate=call,
                output=output,
                inputs=[one.name for one in values],
                conditions=conditions,
                groups=[spelt for one in group_keys(query, call) if (spelt := spelt_at(tree, join, one))],
                value=value,
                measured=can_measure(tree, join, value),
                additive=isinstance(call, ADDITIVE) and is_plain,
            )


def row_count_of(tree: Tree, join: Join) -> Field | None:
    """The `count(*)` that counts a join's rows, if the first query to fold them has one."""
    query = next((one for one in (join.step.query, *join.step.later) if folds(tree, one)), None)
    for output in query.fields if query else ():
        for call in aggregates_in(output.expression):
            is_filtered = isinstance(call.parent, exp.Filter)
            if isinstance(call, exp.Count) and isinstance(call.this, exp.Star | exp.Literal) and not is_filtered:
                return output
    return None


def passes_a_window(tree: Tree, argument: exp.Expr, queries: list[Query]) -> bool:
    """A value that a window divided in one of the `queries`, as in an allocation, may be right to add up."""
    read = set(upstream(values_of(tree, argument)))
    computed = [one.expression for query in queries for one in query.fields if one in read and one.expression]
    return any(expression.find(exp.Window) for expression in computed)


def argument_of(call: exp.Expr) -> exp.Expr:
    """What an aggregate reads, without its ORDER BY. A percentile reads what it is ordered by."""
    argument: exp.Expr = call.this
    if isinstance(call.parent, exp.WithinGroup) and isinstance(argument, exp.Literal):
        argument = call.parent.expression.expressions[0]
    while isinstance(argument, exp.Order | exp.Ordered | exp.Limit | exp.IgnoreNulls) and argument.this:
        argument = argument.this
    return argument


def terms_of(expression: exp.Expr) -> list[exp.Expr]:
    inner = expression.this if isinstance(expression, exp.Paren) else expression
    if isinstance(inner, exp.Add | exp.Sub):
        return [*terms_of(inner.this), *terms_of(inner.expression)]
    return [expression]


def can_measure(tree: Tree, join: Join, value: exp.Expr | None) -> bool:
    if not stands_alone(tree, join):
        return False
    if join.shape in ("unnest", "lateral"):
        return not (value and is_shared_out(value))
    # With no key, a join repeats rows on purpose, as in a running total or over a date spine.
    return join.shape == "match" and bool(join.keys)


def is_shared_out(value: exp.Expr) -> bool:
    """A value such as `total / len(tags)` may be right to add up once for each element."""
    return any(division.expression.find(exp.Column) for division in value.find_all(exp.Div))


def sensitive_calls(expression: exp.Expr | None) -> list[exp.Expr]:
    """The aggregates whose result changes when rows repeat."""
    nodes = expression.dfs(prune=lambda node: isinstance(node, QUERIES)) if expression else ()
    calls: list[exp.Expr] = [node for node in nodes if isinstance(node, exp.AggFunc) and node.this]
    return [
        call
        for call in calls
        if not isinstance(call, IMMUNE_TO_REPEATS)
        and not isinstance(argument_of(call), exp.Distinct)
        and not call.this.find(exp.AggFunc)
    ]


def counts_for_something(call: exp.Expr, value: exp.Expr) -> exp.Expr:
    """The rows that a conditional sum, or `coalesce(…, 0)`, turns to zero are not in it."""
    defaults = [one for coalesce in value.find_all(exp.Coalesce) for one in coalesce.expressions]
    if isinstance(call, exp.Sum) and (value.find(exp.If) or exp.Literal.number(0) in defaults):
        return exp.NEQ(this=exp.paren(value), expression=exp.Literal.number(0))
    return exp.Not(this=exp.Is(this=exp.paren(value), expression=exp.Null()))


def group_keys(query: Query, call: exp.Expr) -> list[exp.Expr]:
    if window := call.find_ancestor(exp.Window):
        return list(window.args.get("partition_by") or [])
    group = query.node.args.get("group")
    if group and group.args.get("all"):
        return [item.unalias() for item in query.node.expressions if not aggregates_in(item)]
    return list(group.iter_expressions()) if group else []


def values_of(tree: Tree, expression: exp.Expr) -> list[Field]:
    """The fields that give an expression its value, without those that only choose between values."""
    tests = [node.this for node in expression.find_all(exp.If, exp.Case) if node.this]
    choosing = {id(node) for test in tests for node in test.walk()}
    return [one for node in expression.walk() if id(node) not in choosing for one in tree.bindings.get(id(node), ())]


def trace(
    tree: Tree, joins: list[Join], query: Query, fields: list[Field], between: list[Query]
) -> Iterator[tuple[Join, str, list[Field], list[Query]]]:
    """Follows an aggregate's values back through the queries that keep their rows as they are."""
    values = source_fields(query, fields)
    sides = {one.source for one in values}
    for join in joins:
        # Each row that a join expands into is paired once, so only the kept side can repeat.
        from_one_side = sides <= set(join.kept) or (sides == {join.other} and not join.expands)
        if values and join.step.query is query and from_one_side:
            yield join, "other" if join.other in sides else "kept", values, between
    if len(sides) == 1 and (source := values[0].source) and source.query:
        yield from enter(
            tree, joins, source.query, [one for value in values for one in value.inputs], [*between, query]
        )


def enter(
    tree: Tree, joins: list[Join], query: Query, outputs: list[Field], between: list[Query]
) -> Iterator[tuple[Join, str, list[Field], list[Query]]]:
    if folds(tree, query) or is_recursive(query):
        return
    values = [value for one in outputs for value in (values_of(tree, one.expression) if one.expression else one.inputs)]
    yield from trace(tree, joins, query, values, between)
    for branch in query.branches:
        if own := [one for one in values if one in branch.fields]:
            yield from enter(tree, joins, branch, own, between)
