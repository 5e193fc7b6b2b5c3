"""Defects in comparisons, filters and joins."""

from collections.abc import Iterator

from sqlglot import exp

from dex.sql.mutants.site import Anchor, Edit, Site, recast, replacing, swap, topic_of
from dex.sql.rows import conjuncts

Swaps = dict[type[exp.Expr], type[exp.Expr]]
EDGES: Swaps = {exp.GT: exp.GTE, exp.GTE: exp.GT, exp.LT: exp.LTE, exp.LTE: exp.LT}
FLIPS: Swaps = {
    exp.GT: exp.LT,
    exp.GTE: exp.LTE,
    exp.LT: exp.GT,
    exp.LTE: exp.GTE,
    exp.EQ: exp.NEQ,
    exp.NEQ: exp.EQ,
    exp.NullSafeEQ: exp.EQ,
    exp.NullSafeNEQ: exp.NEQ,
}
FILTERS = (exp.Where, exp.Having, exp.Qualify)
BOTH_SIDES = "a unit test with a row on each side of {before}"
ON_THE_EDGE = "a unit test with a row exactly on the boundary of {before}"


def comparisons(node: exp.Expr) -> Iterator[Site]:
    if not isinstance(node, exp.Predicate):
        return
    topic, clause = topic_of(node), clause_of(node)
    if kind := EDGES.get(type(node)):
        defect = f"A value on the boundary of {{before}} is {'let in' if kind in (exp.GTE, exp.LTE) else 'left out'}."
        yield swap("boundary", node, recast(node, kind), defect, f"{topic}_holds_its_boundary", ON_THE_EDGE)
    if isinstance(node, exp.Between):
        for end, above, below in (("lower", exp.GT, exp.LTE), ("upper", exp.GTE, exp.LT)):
            low, high = (
                kind(this=node.this.copy(), expression=node.args[key].copy())
                for kind, key in ((above, "low"), (below, "high"))
            )
            defect = f"The {end} end of {{before}} is left out."
            yield swap("boundary", node, exp.and_(low, high), defect, f"{topic}_includes_its_{end}_end", ON_THE_EDGE)
    # A whole filter is negated by `filters`, and a join on unequal keys is no mistake that people make.
    if clause and isinstance(node, exp.EQ | exp.NEQ | exp.Is | exp.In | exp.Like | exp.ILike):
        return
    if type(node) in FLIPS or isinstance(node, exp.Is | exp.In | exp.Like | exp.ILike):
        new = recast(node, FLIPS[type(node)]) if type(node) in FLIPS else exp.not_(node)
        yield swap("comparison", node, new, "{before} became {after}.", f"{topic}_keeps_its_condition", BOTH_SIDES)


def clause_of(node: exp.Expr) -> exp.Expr | None:
    """The filter or the join whose rows must all meet this condition."""
    parent = node.parent.parent if isinstance(node.parent, exp.Not) else node.parent
    while isinstance(parent, exp.And | exp.Paren):
        parent = parent.parent
    return parent if isinstance(parent, (*FILTERS, exp.Join)) else None


def connectors(node: exp.Expr) -> Iterator[Site]:
    if isinstance(node, exp.And | exp.Or):
        kind, needs = (exp.Or, "only one") if isinstance(node, exp.And) else (exp.And, "both")
        yield swap(
            "and_or",
            node,
            recast(node, kind),
            f"{{before}} needs {needs} of its sides.",
            f"{topic_of(node)}_combines_its_conditions",
            "a unit test with a row that meets only one side of {before}",
        )


def filters(node: exp.Expr) -> Iterator[Site]:
    for one in conjuncts(node) if isinstance(node, FILTERS) else ():
        if not isinstance(one, exp.Boolean) and (one.find(exp.Column, exp.Func)):
            rule, test = f"filters_on_{topic_of(one)}", "a unit test with a row that {before} removes"
            defect = "The filter {before} is gone, so the rows that it removed get in."
            yield Site("predicate_dropped", Anchor(one), [dropping(one)], one, "true", defect, rule, test)
            defect = "The filter {before} keeps the rows that it should remove."
            yield swap("predicate_negated", one, exp.not_(one), defect, rule, BOTH_SIDES)


def dropping(condition: exp.Expr) -> Edit:
    """A QUALIFY needs a window. So it goes whole, or else keeps this condition in a form that is always true."""
    clause = clause_of(condition)
    if not isinstance(clause, exp.Qualify):
        return replacing(condition, exp.true())
    if len(conjuncts(clause)) == 1:
        return replacing(clause, None)
    return replacing(condition, exp.paren(exp.or_(condition, exp.true())))


def joins(node: exp.Expr) -> Iterator[Site]:
    if not isinstance(node, exp.Join):
        return
    name = node.this.alias_or_name or "subquery"
    on, using = conjuncts(node.args.get("on")), node.args.get("using") or []
    kind = (node.kind if node.kind in ("SEMI", "ANTI") else node.side or "INNER").lower()
    for new, effect, rule in JOIN_TYPES[kind] if (on or using) else ():
        side, word = (new.upper(), None) if new in ("left", "right") else (None, new.upper())
        yield Site(
            "join_type",
            Anchor(node.this, "join"),
            [(node, "side", node.args.get("side") if kind in ("semi", "anti") else side), (node, "kind", word)],
            f"{kind} join {name}",
            f"{new} join {name}",
            f"{{before}} became {{after}}, so {effect}.",
            f"{rule}_{name}",
            "a unit test with a row that has no match in {before}",
        )
    # Without its only condition a join is a cross join, which no one writes by mistake.
    for one in [*on, *using] if len(on) + len(using) > 1 else ():
        yield Site(
            "join_condition",
            Anchor(one),
            [dropping(one) if on else replacing(one, None)],
            one,
            "true",
            "A join no longer needs {before}, so rows match that should not.",
            f"matches_{name}_on_{topic_of(one) if on else one.name}",
            "a unit test with rows that match in all but {before}",
        )


DROPS = ("rows with no match are dropped", "keeps_rows_with_no")
KEEPS = ("rows with no match stay in", "drops_rows_with_no")
JOIN_TYPES = {
    "inner": [("left", *KEEPS)],
    "left": [("inner", *DROPS)],
    "right": [("inner", *DROPS)],
    "full": [("left", *DROPS), ("right", *DROPS)],
    "semi": [("anti", *KEEPS)],
    "anti": [("semi", *DROPS)],
}
