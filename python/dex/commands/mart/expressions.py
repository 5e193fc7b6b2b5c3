"""What an expression reads and aggregates, and writing it back over qualified columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.editing.draft import as_text
from dex.sql.names import is_plain
from dex.sql.resolve import aggregates_in
from dex.warehouses import warehouse_speaking

NUMBERS = ("integer", "decimal", "float")
# The argument of a column's node that holds the `via` of the requested column that it is in.
VIA = "via"


@dataclass(frozen=True)
class Mention:
    """A field as the request names it, in lower case."""

    name: str
    qualifier: str = ""
    via: tuple[str, ...] = ()
    leading: tuple[str, ...] = ()  # what stands before the qualifier, as in `order_id.buyer_id.country`

    @classmethod
    def of(cls, column: exp.Column) -> "Mention":
        via = column.args.get(VIA)
        leading = tuple(one.lower() for one in (column.catalog, column.db) if one)
        return cls(column.name.lower(), column.table.lower(), tuple(via.split(",")) if via else (), leading)

    def __str__(self) -> str:
        return ".".join(filter(None, (*self.leading, self.qualifier, self.name)))


def mentions(expression: exp.Expr) -> list[Mention]:
    return list(dict.fromkeys(Mention.of(one) for one in expression.find_all(exp.Column, bfs=False)))


def measures_in(expression: exp.Expr) -> list[exp.Expr]:
    """The aggregates, each with its FILTER or WITHIN GROUP."""
    found = []
    for one in aggregates_in(expression):
        whole: exp.Expr = one
        while isinstance(whole.parent, exp.Filter | exp.WithinGroup | exp.IgnoreNulls):
            whole = whole.parent
        found.append(whole)
    return found


def beside_aggregates(expression: exp.Expr, known: set[exp.Expr]) -> list[exp.Column]:
    """The columns that are neither in an aggregate nor part of a `known` expression."""
    skipped = known | set(measures_in(expression))
    nodes = expression.dfs(prune=lambda node: node in skipped)
    return [one.copy() for one in nodes if isinstance(one, exp.Column) and one not in skipped]


def function_of(measure: exp.Expr) -> exp.Expr:
    return measure.find(exp.AggFunc) or measure


def minds_repeats(measure: exp.Expr) -> bool:
    function = function_of(measure)
    is_extreme = isinstance(function, exp.Min | exp.Max | exp.LogicalOr | exp.LogicalAnd | exp.ApproxDistinct)
    return not (is_extreme or isinstance(function.this, exp.Distinct))


def is_total(measure: exp.Expr) -> bool:
    """Whether it is 0 over no rows."""
    return isinstance(function_of(measure), exp.Sum | exp.Count | exp.CountIf)


def terms(node: exp.Expr | None) -> Iterator[list[Mention]]:
    """The fields of each amount that an aggregate adds up. Those that only decide a condition are left out."""
    parts: list[exp.Expr | None]
    if isinstance(node, exp.Case):
        parts = [*node.args["ifs"], node.args.get("default")]
    elif isinstance(node, exp.If):
        parts = [node.args.get("true"), node.args.get("false")]
    elif isinstance(node, exp.Add | exp.Sub | exp.Coalesce | exp.Distinct):
        parts = list(node.iter_expressions())
    elif isinstance(node, exp.Paren | exp.Cast | exp.Neg | exp.Round | exp.Abs | exp.Filter | exp.AggFunc):
        parts = [] if isinstance(node, exp.CountIf) else [node.this]
    elif isinstance(node, exp.Mul | exp.Div) and not (node.this.find(exp.Column) and node.expression.find(exp.Column)):
        parts = [node.this, node.expression]
    else:
        yield from [found] if node and (found := mentions(node)) else []
        return
    for part in parts:
        yield from terms(part)


def null_safe(expression: exp.Expr, is_amount: Callable[[exp.Column], bool]) -> exp.Expr:
    """A missing amount counts as 0 in arithmetic, and dividing by 0 gives null. It is written for any warehouse."""
    root = exp.paren(expression)
    for arithmetic in list(root.find_all(exp.Add, exp.Sub, exp.Mul)):
        has_own_plans_for_null = arithmetic.find_ancestor(exp.Coalesce, exp.Nullif, exp.Predicate)
        above = arithmetic.find_ancestor(exp.AggFunc)
        # A 0 in place of a null would move an average or a minimum.
        if has_own_plans_for_null or (above and not isinstance(above, exp.Sum)):
            continue
        if all(map(is_amount, arithmetic.find_all(exp.Column))):
            for key in ("this", "expression"):
                if isinstance(side := arithmetic.args[key], exp.Column):
                    arithmetic.set(key, or_zero(side))
    for node in list(root.find_all(exp.Div)):
        if not isinstance(node.expression.unnest(), exp.Literal | exp.Nullif):
            node.set("expression", exp.Nullif(this=node.expression.unnest(), expression=exp.Literal.number(0)))
    for measure in list(root.find_all(exp.Filter)):
        filter_as_case(measure)
    return root.unnest() if not isinstance(expression, exp.Paren) else root.this


def filter_as_case(measure: exp.Filter) -> None:
    """Few warehouses have FILTER. The plain aggregates skip nulls, so a CASE does the same."""
    function = measure.this
    if not isinstance(function, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max) or function.expressions:
        return
    values = function.this.expressions if isinstance(function.this, exp.Distinct) else [function.this]
    if len(values) == 1 and values[0]:
        value = exp.Literal.number(1) if isinstance(values[0], exp.Star) else values[0].copy()
        values[0].replace(exp.Case(ifs=[exp.If(this=measure.expression.this, true=value)]))
        measure.replace(function)


def or_zero(value: exp.Expr) -> exp.Expr:
    return exp.Coalesce(this=value, expressions=[exp.Literal.number(0)])


def identifier(name: str, dialect: str) -> exp.Identifier:
    # Snowflake's catalog has in capitals what was written without quotes.
    name = (
        name.lower()
        if warehouse_speaking(dialect).upper_cases_names and name.isupper() and is_plain(name.lower())
        else name
    )
    return exp.to_identifier(name, quoted=not is_plain(name))


def qualified(table: str, name: str, dialect: str) -> exp.Column:
    return exp.Column(this=identifier(name, dialect), table=identifier(table, dialect) if table else None)


def written(expression: exp.Expr, dialect: str) -> str:
    """As a model's text, with no brace that Jinja would read."""
    return str(as_text(lower_case(expression, dialect)))


def lower_case(expression: exp.Expr, dialect: str) -> str:
    sql = expression.sql(dialect, comments=False, normalize_functions=False)
    words = r"""(?<=DATE_TRUNC\()'\w+'|('(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`)|\b[A-Z][A-Z0-9_]*\b"""
    return re.sub(words, lambda one: one[1] or one[0].lower(), sql)
