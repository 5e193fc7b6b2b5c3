"""The sums, averages and counts that a join can inflate."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.joins import Join, source_fields
from dex.sql.resolve import QUERIES
from dex.sql.rows import filter_fields, folds, steps
from dex.sql.tree import Field, Query, Tree, upstream


@dataclass(frozen=True)
class Exposure:
    """An aggregate whose every input is on one `side` of a join, 'kept' or 'other'."""

    join: Join
    side: str
    aggregate: exp.Expr
    output: Field
    inputs: tuple[str, ...]


def exposed_aggregates(tree: Tree, joins: list[Join]) -> Iterator[Exposure]:
    # A range join repeats rows on purpose, as in a running total.
    exact = [join for join in joins if not join.by_range]
    for step in steps(tree) if exact else ():
        for output in step.query.fields:
            for aggregate in additive_calls(output.expression):
                wrapper = aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate
                for join, side, values in trace(tree, exact, step.query, split(tree, wrapper), []):
                    yield Exposure(join, side, aggregate, output, tuple(one.name for one in values))


def additive_calls(expression: exp.Expr | None) -> list[exp.Expr]:
    nodes = expression.dfs(prune=lambda node: isinstance(node, QUERIES)) if expression else ()
    calls: list[exp.Expr] = [node for node in nodes if isinstance(node, exp.Sum | exp.Avg | exp.Count)]
    return [
        call
        for call in calls
        if call.this and not isinstance(call.this, exp.Distinct) and not call.this.find(exp.AggFunc)
    ]


def split(tree: Tree, expression: exp.Expr) -> tuple[list[Field], list[Field]]:
    """The fields that give an expression its value, and those that only choose between values."""
    tests = [node.this for node in expression.find_all(exp.If, exp.Where, exp.Case) if node.this]
    choosing = {id(node) for test in tests for node in test.walk()}
    values = [one for node in expression.walk() if id(node) not in choosing for one in tree.bindings.get(id(node), ())]
    return values, [one for test in tests for one in tree.reads(test)]


def trace(
    tree: Tree, joins: list[Join], query: Query, reads: tuple[list[Field], list[Field]], filtered_by: list[Field]
) -> Iterator[tuple[Join, str, list[Field]]]:
    """Follows an aggregate's inputs back through the queries that keep their rows as they are."""
    values, tests = (source_fields(query, fields) for fields in reads)
    if not values:
        return
    sides = {one.source for one in values + tests}
    for join in joins:
        if join.step.query is query:
            narrowed = {one.source for one in filtered_by}
            if sides <= set(join.kept) and join.other not in narrowed:
                yield join, "kept", values
            elif sides == {join.other} and not narrowed & set(join.kept):
                yield join, "other", values
    source = values[0].source
    if len(sides) == 1 and source and source.query:
        yield from enter(
            tree, joins, source.query, inputs_of(values), inputs_of(tests), filtered_by + filter_fields(tree, query)
        )


def enter(
    tree: Tree, joins: list[Join], query: Query, values: list[Field], tests: list[Field], filtered_by: list[Field]
) -> Iterator[tuple[Join, str, list[Field]]]:
    if folds(tree, query) or any(one.expression and one.expression.find(exp.Window) for one in values):
        return
    if set(values) & set(upstream(inputs_of(values))) and query.branches:
        return  # A recursive CTE.
    parts = [split(tree, one.expression) if one.expression else (one.inputs, []) for one in values]
    inner_values = [one for part in parts for one in part[0]]
    inner_tests = [one for part in parts for one in part[1]] + inputs_of(tests)
    yield from trace(tree, joins, query, (inner_values, inner_tests), filtered_by)
    for branch in query.branches:
        if own := [one for one in inner_values if one in branch.fields]:
            yield from enter(
                tree, joins, branch, own, [one for one in inner_tests if one in branch.fields], filtered_by
            )


def inputs_of(fields: list[Field]) -> list[Field]:
    return [earlier for one in fields for earlier in one.inputs]
