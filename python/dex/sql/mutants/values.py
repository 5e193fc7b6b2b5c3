"""Defects in how a value is computed."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from sqlglot import exp

from dex.sql.mutants.site import Anchor, Site, recast, replacing, swap, topic_of

AGGREGATES: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.Sum: exp.Max,
    exp.Avg: exp.Sum,
    exp.Min: exp.Max,
    exp.Max: exp.Min,
    exp.Median: exp.Avg,
    exp.LogicalOr: exp.LogicalAnd,
    exp.LogicalAnd: exp.LogicalOr,
    exp.CountIf: exp.Count,
    exp.Greatest: exp.Least,
    exp.Least: exp.Greatest,
}
ARITHMETIC: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.Add: exp.Sub,
    exp.Sub: exp.Add,
    exp.Mul: exp.Add,
    exp.Div: exp.Mul,
    exp.IntDiv: exp.Mul,
    exp.Mod: exp.Mul,
}
MOMENTS = (exp.CurrentDate, exp.CurrentTimestamp, exp.DateTrunc, exp.TimestampTrunc)
MOMENT_NAME = re.compile(r"(?i)(^|_)(at|on|date|timestamp)$")
OTHER_UNIT = {"HOUR": "DAY", "DAY": "MONTH", "WEEK": "MONTH", "MONTH": "YEAR", "QUARTER": "YEAR", "YEAR": "MONTH"}
BECAME = "{before} became {after}."
PINS = "a unit test that expects the result of {before}"


def cases(node: exp.Expr) -> Iterator[Site]:
    if isinstance(node, exp.If) and not isinstance(node.parent, exp.Case):
        new = (node.args.get("false") or exp.null()).copy()
        yield swap("case_branch", node, new, BECAME, f"{topic_of(node)}_takes_each_branch", PINS)
    if not isinstance(node, exp.Case):
        return
    branches, default = node.args["ifs"], node.args.get("default")
    rule, test = f"{topic_of(node)}_takes_each_branch", "a unit test with a row that reaches {before}"
    for one in branches:
        # A branch that is never taken still gives the CASE its type.
        edit = (one, "this", exp.null() if node.this else exp.false())
        shown = f"WHEN {one.this.sql(comments=False)} THEN {one.args['true'].sql(comments=False)}"
        defect = "The branch {before} is never taken, so its rows fall through."
        yield Site("case_branch", Anchor(one.this, "when"), [edit], shown, "", defect, rule, test)
    if default and not isinstance(default, exp.Null):
        shown, defect = f"ELSE {default.sql(comments=False)}", "{before} is gone, so its rows get a null."
        yield Site(
            "case_branch", Anchor(branches[-1], "else", 1), [(node, "default", None)], shown, "", defect, rule, test
        )


def aggregates(node: exp.Expr) -> Iterator[Site]:
    test = "a unit test with several different rows under {before}"
    if kind := AGGREGATES.get(type(node)):
        yield swap("aggregate", node, recast(node, kind), BECAME, f"{topic_of(node)}_is_a_{node.key}", test)
    if not isinstance(node, exp.AggFunc) or not isinstance(node.this, exp.Expr) or node.this.is_star:
        return
    test = "a unit test with a repeated value under {before}"
    if isinstance(node.this, exp.Distinct):
        if len(node.this.expressions) == 1:
            new = node.copy()
            new.set("this", new.this.expressions[0])
            yield swap("distinct", node, new, "{before} counts repeats.", f"{topic_of(node)}_ignores_repeats", test)
    elif isinstance(node, exp.Count | exp.Sum) and not isinstance(node.parent, exp.Window):
        new = type(node)(this=exp.Distinct(expressions=[node.this.copy()]))
        yield swap(
            "distinct", node, new, "{before} counts equal values once.", f"{topic_of(node)}_counts_repeats", test
        )
        if isinstance(node, exp.Count) and not isinstance(node.this, exp.Literal):
            rule, test = f"{topic_of(node)}_skips_nulls", "a unit test with a null under {before}"
            yield swap("aggregate", node, exp.Count(this=exp.Star()), "{before} counts nulls too.", rule, test)


def arithmetic(node: exp.Expr) -> Iterator[Site]:
    if new := other_formula(node):
        yield swap("arithmetic", node, new, BECAME, f"{topic_of(node)}_keeps_its_formula", PINS)
    if isinstance(node, exp.Div):
        rule, test = f"{topic_of(node)}_keeps_its_fraction", "a unit test in which {before} is not a whole number"
        yield swap("division", node, exp.Floor(this=node.copy()), "{before} loses its fraction.", rule, test)
        if not isinstance(node.expression, exp.Literal):
            new = node.copy()
            new.set("this", exp.paren(node.expression))
            new.set("expression", exp.Nullif(this=node.this.copy(), expression=exp.Literal.number(0)))
            yield swap("division", node, new, "{before} is upside down.", f"{topic_of(node)}_keeps_its_formula", PINS)


def other_formula(node: exp.Expr) -> exp.Expr | None:
    """Another operator, unless the operands' types would not allow it."""
    if type(node) not in ARITHMETIC:
        return None
    left, right = node.this.unnest(), node.expression.unnest()
    if isinstance(node, exp.Mul) and (intervals := [one for one in (left, right) if isinstance(one, exp.Interval)]):
        return intervals[0].copy()
    # Two moments cannot be added, and a moment cannot be taken from an interval, so the operands change sides.
    if isinstance(node, exp.Add | exp.Sub) and (is_moment(right) or isinstance(left, exp.Interval)):
        return exp.Sub(this=node.expression.copy(), expression=exp.paren(node.this))
    return recast(node, ARITHMETIC[type(node)])


def is_moment(node: exp.Expr) -> bool:
    """Whether it is a date or a time, as far as its SQL or its name tells."""
    if isinstance(node, exp.Min | exp.Max | exp.Coalesce | exp.Lag | exp.Lead | exp.Window):
        return is_moment(node.this)
    if isinstance(node, exp.Cast):
        return node.to.is_type(*exp.DataType.TEMPORAL_TYPES)
    return isinstance(node, MOMENTS) or (isinstance(node, exp.Column) and bool(MOMENT_NAME.search(node.name)))


def null_guards(node: exp.Expr) -> Iterator[Site]:
    if isinstance(node, exp.Nullif):
        rule, test = f"{topic_of(node)}_keeps_its_nullif", "a unit test with a row that {before} makes null"
        yield swap("nullif", node, node.this.copy(), "The guard {before} is gone.", rule, test)
    if isinstance(node, exp.Coalesce) and node.expressions:
        rule, test = f"{topic_of(node)}_fills_nulls", "a unit test with a null under {before}, or a `not_null` test"
        yield swap("coalesce", node, node.this.copy(), "{before} lets nulls through.", rule, test)


def constants(node: exp.Expr) -> Iterator[Site]:
    if isinstance(node, exp.In) and len(node.expressions) > 1:
        for one in node.expressions:
            defect, test = "{before} is missing from a list of values.", "a unit test with a row that has {before}"
            rule = f"{topic_of(node)}_keeps_its_list"
            yield Site("constant", Anchor(one), [replacing(one, None)], one, "", defect, rule, test)
    elif new := other_constant(node):
        site = swap("constant", node, new, "The constant {before} became {after}.", "", "")
        whole = node.parent if isinstance(node, exp.Literal | exp.Boolean) and node.parent else node
        rule = f"{topic_of(whole)}_keeps_its_{'period' if 'unit' in node.args else 'constant'}"
        test = "a unit test whose result depends on {before}"
        yield Site("constant", site.anchor, site.edits, node, new, site.defect, rule, test)


def other_constant(node: exp.Expr) -> exp.Expr | None:
    """A neighbouring value, for a constant that is data rather than syntax."""
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc) and (unit := OTHER_UNIT.get(node.text("unit").upper())):
        new = node.copy()
        new.args["unit"].set("this", unit)
        return new
    parent = node.parent
    if not isinstance(node, exp.Literal | exp.Boolean) or is_syntax(node):
        return None
    if isinstance(node, exp.Boolean):
        return exp.Boolean(this=not node.this)
    if not node.is_string and is_quantile(node):
        return exp.Literal.number(Decimal(node.name) / 2 or Decimal("0.5"))
    if not node.is_string:
        return exp.Literal.number(Decimal(node.name) + 1)
    if isinstance(parent, exp.Interval):
        return exp.Literal.string(re.sub(r"\d+", lambda number: str(int(number[0]) + 1), node.name, count=1))
    if re.match(r"(19|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", node.name):
        day = date.fromisoformat(node.name[:8] + "01") + timedelta(int(node.name[8:10]))
        return exp.Literal.string(day.isoformat() + node.name[10:])
    is_data = isinstance(parent, exp.Predicate | exp.If | exp.Case | exp.Coalesce | exp.Nullif | exp.Alias)
    return exp.Literal.string(f"?{node.name}") if is_data else None


def is_quantile(node: exp.Expr) -> bool:
    """Whether it is the share that a percentile takes, which must stay between 0 and 1."""
    call = node.parent.parent if isinstance(node.parent, exp.Array) else node.parent
    return isinstance(call, exp.PercentileCont | exp.PercentileDisc | exp.Quantile) and Decimal(node.name) <= 1


def is_syntax(node: exp.Expr) -> bool:
    """Positions, sizes of types, rows of VALUES, `where true` and `1 = 1`; and lists, which lose a value instead."""
    parent = node.parent
    positions = (exp.Group, exp.Ordered, exp.Select, exp.Count, exp.WindowSpec, exp.Tuple)
    return (
        bool(node.find_ancestor(exp.DataType, exp.Values, exp.Pivot))
        or isinstance(parent, (*positions, exp.Where, exp.Join, exp.Connector))
        or (isinstance(parent, exp.In) and len(parent.expressions) > 1)
        or (isinstance(parent, exp.EQ) and parent.this == parent.expression)
    )
