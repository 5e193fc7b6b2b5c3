"""Each join of a model, taken apart so that it can be measured on its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.rows import Step, conjuncts, is_recursive, steps
from dex.sql.tree import Field, Query, Source, Tree, upstream


@dataclass(eq=False)
class Join:
    """`kept` is the side whose rows go in, and `other` the side that they are matched with.

    The query's conditions are sorted by what they read: `kept_filters` only the kept side, `on` the
    join's own, and `after` those of the WHERE that need the other side. `keys` are the kept side's halves
    of the equalities in `on`.
    """

    step: Step
    kind: str
    kept: list[Source]
    other: Source
    on: list[exp.Expr]
    other_filters: list[exp.Expr]
    kept_filters: list[exp.Expr]
    after: list[exp.Expr]
    keys: list[exp.Expr]
    by_range: bool


def joins_of(tree: Tree) -> Iterator[Join]:
    """The joins that match rows on a condition. A cross, lateral, semi or anti join does what it says."""
    for step in steps(tree):
        for position, source in enumerate([] if is_recursive(step.query) else step.query.sources):
            node = source.join
            matches = node and node.kind not in ("SEMI", "ANTI") and node.method in ("", "NATURAL")
            if matches and not source.arguments and not isinstance(source.node, exp.Lateral):
                join = take_apart(tree, step, position)
                if join.on:
                    yield join


def take_apart(tree: Tree, step: Step, position: int) -> Join:
    query = step.query
    kept, other = query.sources[:position], query.sources[position]
    node = other.join
    assert node is not None
    kind = node.side.lower() or "inner"
    join = Join(step, kind, kept, other, [], [], [], [], [], by_range=False)
    if kind == "right" and position == 1:
        join.kind, join.kept, join.other = "left", [other], kept[0]
    ours, theirs = set(join.kept), {join.other}

    for left, right in other.using:
        join.on.append(exp.EQ(this=reference(left), expression=reference(right)))
        join.keys.append(reference(right if join.other is not other else left))
    implicit = not node.args.get("on") and not other.using
    on, where = conjuncts(node.args.get("on")), conjuncts(query.node.args.get("where"))
    inner = {source for one in query.walk() for source in one.sources}
    for number, condition in enumerate([*on, *where]):
        sides, in_on = sides_of(tree, query, condition), number < len(on)
        spelt = without_aliases(tree, query, condition)
        if any(one.source and one.source not in inner for one in tree.reads(condition)):
            continue  # It ties a subquery to one row outside, and the join is measured over all of them.
        if sides <= ours:
            join.kept_filters.append(spelt)
        elif not sides <= ours | theirs:
            continue
        elif not (in_on or implicit):
            join.after.append(spelt)
        elif sides == theirs:
            (join.other_filters if in_on else join.after).append(spelt)
        else:
            join.on.append(spelt)
            halves = [condition.this, condition.expression] if isinstance(condition, exp.EQ) else []
            own = [half for half in halves if sides_of(tree, query, half) <= ours]
            join.keys += [without_aliases(tree, query, half) for half in own]
            join.by_range |= not own and not isinstance(condition, exp.NullSafeEQ)
    return join


def sides_of(tree: Tree, query: Query, expression: exp.Expr) -> set[Source]:
    return {one.source for one in source_fields(query, tree.reads(expression)) if one.source}


def source_fields(query: Query, fields: list[Field]) -> list[Field]:
    """The fields of the query's own sources that `fields` are, or that they read as lateral aliases."""
    queue = list(fields)
    for one in queue:
        queue += [earlier for earlier in one.inputs if one in query.fields and earlier not in queue]
    return [one for one in queue if one.source in query.sources]


def reference(one: Field) -> exp.Column:
    table = one.source.node.args.get("alias") or one.source.node if one.source else None
    return exp.Column(this=exp.to_identifier(one.name, quoted=True), table=table.this.copy() if table else None)


def without_aliases(tree: Tree, query: Query, expression: exp.Expr) -> exp.Expr:
    """A copy that holds without the select list: each lateral alias is replaced by what it stands for."""
    copy = exp.Paren(this=expression.copy())
    for original, twin in list(zip(expression.walk(), copy.this.walk(), strict=True)):
        bound = tree.bindings.get(id(original), []) if isinstance(original, exp.Column) else []
        if len(bound) == 1 and bound[0] in query.fields:
            value = bound[0].expression
            twin.replace(exp.paren(without_aliases(tree, query, value)) if value else reference(bound[0].inputs[0]))
    result: exp.Expr = copy.this
    return result


def spelt_at(tree: Tree, join: Join, expression: exp.Expr) -> exp.Expr | None:
    """An expression of the join's query or of a later one, in terms of the join's two sides; None if it needs more."""
    sides = {*join.kept, join.other}

    def field_at(one: Field) -> exp.Expr | None:
        if one.source in sides:
            return reference(one)
        if one.expression is not None:
            return spelt_at(tree, join, one.expression)
        leading = [earlier for earlier in one.inputs if any(found.source in sides for found in upstream([earlier]))]
        return field_at(leading[0]) if len(leading) == 1 else None

    if expression.find(exp.Window, exp.AggFunc, exp.Select):
        return None
    copy = exp.Paren(this=expression.copy())
    for original, twin in list(zip(expression.walk(), copy.this.walk(), strict=True)):
        if bound := tree.bindings.get(id(original)):
            if len(bound) != 1 or not (value := field_at(bound[0])):
                return None
            twin.replace(exp.paren(value))
    result: exp.Expr = copy.this
    return result
