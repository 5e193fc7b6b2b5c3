"""Each join of a model, taken apart so that it can be measured on its own."""

from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from dex.sql.rows import Step, conjuncts
from dex.sql.tree import Field, Query, Source, Tree, upstream

Shape = Literal["match", "cross", "unnest", "series", "lateral"]
"""How a join pairs rows: on a condition, each with each, or each with what it gives a function or a subquery."""

SERIES = (exp.GenerateSeries, exp.GenerateDateArray, exp.GenerateTimestampArray)
INEQUALITIES = (exp.GT, exp.GTE, exp.LT, exp.LTE)


@dataclass(frozen=True)
class Equality:
    """A join's `condition` that equates a value of the kept side, `ours`, with one of the other side."""

    condition: exp.Expr
    ours: exp.Expr
    theirs: exp.Expr


@dataclass(frozen=True)
class Bound:
    """A `value` of one side that a join's range compares. Where it is null, nothing matches."""

    value: exp.Expr
    is_theirs: bool
    fields: list[Field]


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
    shape: Shape = "match"
    equalities: list[Equality] = field(default_factory=list)
    null_safe: list[exp.Expr] = field(default_factory=list)  # the parts of the key that match nulls too
    key_fields: list[Field] = field(default_factory=list)  # what the equalities read, on either side
    bounds: list[Bound] = field(default_factory=list)

    @property
    def is_as_of(self) -> bool:
        return bool(self.other.join and self.other.join.method == "ASOF")

    @property
    def expands(self) -> bool:
        """Whether each kept row gives the rows that it is paired with."""
        return self.shape in ("unnest", "series", "lateral")


def take_apart(tree: Tree, step: Step, position: int) -> Join:
    query = step.query
    kept, other = query.sources[:position], query.sources[position]
    node = other.join or exp.Join(side="LEFT" if other.node.args.get("outer") else "")  # Spark's lateral view
    kind = node.side.lower() or "inner"
    join = Join(step, kind, kept, other, [], [], [], [], [], by_range=False)
    if kind == "right" and position == 1:
        join.kind, join.kept, join.other = "left", [other], kept[0]
    ours, theirs = set(join.kept), {join.other}

    for left, right in other.using:
        join.on.append(exp.EQ(this=reference(left), expression=reference(right)))
        own_key, other_key = (left, right) if join.other is other else (right, left)
        join.keys.append(reference(own_key))
        join.equalities.append(Equality(join.on[-1], reference(own_key), reference(other_key)))
        join.key_fields += [left, right]
    if join.is_as_of and other.using:
        # The last column of an as-of join's USING is its inequality.
        join.on[-1] = exp.GTE(this=join.on[-1].this, expression=join.on[-1].expression)
        join.keys.pop()
        join.equalities.pop()
        join.by_range = True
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
            join.bounds += bounds_in(tree, join, condition)
            halves = [condition.this, condition.expression] if isinstance(condition, exp.EQ) else []
            own = [half for half in halves if sides_of(tree, query, half) <= ours]
            join.keys += [without_aliases(tree, query, half) for half in own]
            opposite = [half for half in halves if sides_of(tree, query, half) == theirs]
            if own and opposite:
                join.equalities.append(Equality(spelt, join.keys[-1], without_aliases(tree, query, opposite[0])))
                join.key_fields += source_fields(query, tree.reads(condition))
            elif isinstance(condition, exp.NullSafeEQ):
                join.null_safe.append(spelt)
            join.by_range |= not own and not isinstance(condition, exp.NullSafeEQ)
    join.shape = shape_of(tree, join)
    return join


def bounds_in(tree: Tree, join: Join, condition: exp.Expr) -> list[Bound]:
    if not isinstance(condition, (*INEQUALITIES, exp.NEQ, exp.Between)):
        return []
    query, bounds = join.step.query, []
    for value in condition.iter_expressions():
        sides = sides_of(tree, query, value)
        is_theirs = sides == {join.other}
        if is_theirs or (sides and join.other not in sides):
            bounds.append(Bound(without_aliases(tree, query, value), is_theirs, tree.reads(value)))
    return bounds


def shape_of(tree: Tree, join: Join) -> Shape:
    other = join.other
    depends = reads_any(tree, other, join.kept)
    if join.on and not depends:
        return "match"
    if other.query or other.relation:
        return "lateral" if depends else "cross"
    made_from = [other.node, *(one.expression for one in upstream(other.arguments) if one.expression)]
    if any(expression.find(*SERIES) for expression in made_from):
        return "series"
    return "unnest" if depends or other.node.find(exp.Unnest, exp.Explode) else "cross"


def reads_any(tree: Tree, source: Source, others: list[Source]) -> bool:
    """Whether a source is lateral to any of the `others`."""
    return any(one.source in others for one in tree.reads(source.node))


def stands_alone(tree: Tree, join: Join) -> bool:
    """Whether each kept source can be read on its own, which numbering its rows needs."""
    return not any(one.arguments or reads_any(tree, one, join.kept) for one in join.kept)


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
