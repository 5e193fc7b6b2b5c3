"""Reading a requested column's SQL, and writing it back over qualified columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.commands.mart.request import Wanted
from dex.editing.draft import as_text
from dex.errors import DexError
from dex.sql.names import is_plain
from dex.sql.parsing import one_expression
from dex.sql.resolve import aggregates_in
from dex.warehouses import warehouse_speaking

NUMBERS = ("integer", "decimal", "float")


@dataclass(frozen=True)
class Mention:
    """A field as the request names it, in lower case."""

    name: str
    qualifier: str = ""

    @classmethod
    def of(cls, column: exp.Column) -> "Mention":
        return cls(column.name.lower(), column.table.lower())

    def __str__(self) -> str:
        return f"{self.qualifier}.{self.name}".removeprefix(".")


def read_expressions(wanted: list[Wanted], dialect: str) -> dict[str, exp.Expr]:
    """Outside an aggregate, a name may be another requested column's, and then stands for its SQL."""
    found: dict[str, exp.Expr] = {}

    def spelt_out(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Column) and not node.table and not node.find_ancestor(exp.AggFunc, exp.Filter):
            other = found.get(node.name.lower())
            if other and not isinstance(other, exp.Column):
                return exp.paren(other) if isinstance(other, exp.Binary) and node.parent else other.copy()
        return node

    for one in wanted:
        found[one.name] = read_expression(one, dialect).transform(spelt_out)
    return found


def read_expression(wanted: Wanted, dialect: str) -> exp.Expr:
    text = wanted.expr or wanted.name
    if not (found := one_expression(text, dialect)):
        raise DexError("request", f"`{wanted.name}` must be one SQL expression, with no alias, subquery or Jinja.")
    if found.find(exp.Window):
        raise DexError("request", f"`{wanted.name}` has a window function. Write that model with `dex transform plan`.")
    if any(one.find_ancestor(exp.AggFunc) for one in aggregates_in(found)):
        raise DexError("request", f"`{wanted.name}` has an aggregate inside another, which takes two models.")
    if any(not isinstance(one.parent, exp.Count) for one in found.find_all(exp.Star)):
        raise DexError("request", f"`{wanted.name}` has a `*`. Name each column.")
    return found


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
    """A missing amount counts as 0 in arithmetic, and dividing by 0 gives null."""
    root = exp.paren(expression)
    for node in list(root.find_all(exp.Add, exp.Sub, exp.Mul, exp.Div)):
        sides, above = (node.this, node.expression), node.find_ancestor(exp.AggFunc)
        if node.find_ancestor(exp.Coalesce, exp.Nullif, exp.Predicate):
            continue  # The request has its own plans for a null.
        if isinstance(node, exp.Div):
            if not isinstance(node.expression.unnest(), exp.Literal | exp.Nullif):
                node.set("expression", exp.Nullif(this=node.expression.unnest(), expression=exp.Literal.number(0)))
        # A 0 in place of a null would move an average or a minimum.
        elif (not above or isinstance(above, exp.Sum)) and all(map(is_amount, node.find_all(exp.Column))):
            for key, side in zip(("this", "expression"), sides, strict=True):
                if isinstance(side, exp.Column):
                    node.set(key, or_zero(side))
    return root.unnest() if not isinstance(expression, exp.Paren) else root.this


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
