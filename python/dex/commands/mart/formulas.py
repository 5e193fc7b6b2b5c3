"""A request's columns and filters as SQL over fields, with its shorthands and its own names spelt out."""

from collections.abc import Callable

from sqlglot import exp

from dex.commands.mart.expressions import VIA, measures_in
from dex.commands.mart.request import TIME_GRAINS, Request, Wanted
from dex.errors import DexError
from dex.sql.parsing import one_expression
from dex.sql.resolve import aggregates_in
from dex.sql.rows import conjuncts

# With an exponent it is exact in PostgreSQL, and a float in Trino, where 1.0 would round a quotient to one decimal.
FRACTIONAL_ONE = "1e0"


class Formulas:
    """`is_field` says whether the project has a column of a name."""

    def __init__(self, request: Request, dialect: str, is_field: Callable[[str], bool]) -> None:
        self.dialect = dialect
        self.is_field = is_field
        self._wanted = {one.name: one for one in request.outputs}
        self._read: dict[str, exp.Expr] = {}
        self._reading: list[str] = []
        self.columns = {name: without_integer_division(self._column(name)) for name in self._wanted}
        self.conditions = [
            without_integer_division(self._in_filter(one))
            for text in request.filter
            for one in conjuncts(read_expression(text, "The filter", dialect))
        ]

    def _column(self, name: str) -> exp.Expr:
        if name not in self._read:
            if name in self._reading:
                raise DexError("request", f"`{name}` and `{self._reading[-1]}` are defined by each other.")
            self._reading.append(name)
            self._read[name] = self._define(self._wanted[name])
            self._reading.pop()
        return self._read[name].copy()

    def _define(self, wanted: Wanted) -> exp.Expr:
        label = f"`{wanted.name}`"
        whole = self._spelt_out(read_expression(wanted.expr or wanted.name, label, self.dialect), wanted)
        if wanted.time_grain:
            whole = truncated(whole, wanted.time_grain)
        for text in wanted.filter:
            condition = read_expression(text, f"The filter of {label}", self.dialect)
            whole = filtered(whole, self._spelt_out(condition, wanted, is_row_level=True), label)
        if any(one.find_ancestor(exp.AggFunc) for one in aggregates_in(whole)):
            raise DexError("request", f"{label} has an aggregate inside another, which takes two models.")
        return whole

    def _spelt_out(self, expression: exp.Expr, wanted: Wanted, is_row_level: bool = False) -> exp.Expr:
        """Outside an aggregate, an earlier formula comes before a field of its name. Elsewhere the field does."""
        earlier = list(self._wanted)[: list(self._wanted).index(wanted.name)]

        def spell(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            name = node.name.lower()
            if not node.table and name in self._wanted and name != wanted.name:
                is_outside = not is_row_level and not node.find_ancestor(exp.AggFunc, exp.Filter)
                is_formula = is_outside and name in earlier and not isinstance(self._column(name), exp.Column)
                if is_formula or not self.is_field(name):
                    return in_place_of(node, self._column(name))
            if wanted.via:
                node.set(VIA, ",".join(wanted.via))
            return self._with_time_grain(node)

        return expression.transform(spell)

    def _in_filter(self, condition: exp.Expr) -> exp.Expr:
        """A name is the requested column's, unless a field has it and the column is made from that field."""

        def spell(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            name = node.name.lower()
            if not node.table and name in self._wanted and not node.find_ancestor(exp.AggFunc, exp.Filter):
                column = self._column(name)
                is_made_from_it = any(one.name.lower() == name for one in column.find_all(exp.Column))
                if isinstance(column, exp.Column) or not (is_made_from_it and self.is_field(name)):
                    return in_place_of(node, column)
            return self._with_time_grain(node)

        return condition.transform(spell)

    def _with_time_grain(self, column: exp.Column) -> exp.Expr:
        """`created_at__week` is the week of `created_at`."""
        name, _, grain = column.name.lower().rpartition("__")
        if not name or grain not in TIME_GRAINS or self.is_field(column.name.lower()):
            return column
        field = column.copy()
        field.set("this", exp.to_identifier(name))
        return truncated(field, grain)


def read_expression(text: str, label: str, dialect: str) -> exp.Expr:
    if not (found := one_expression(text, dialect)):
        raise DexError("request", f"{label} must be one SQL expression, with no alias, subquery or Jinja.")
    if found.find(exp.Window):
        raise DexError("request", f"{label} has a window function. Write that model with `dex transform plan`.")
    if any(not isinstance(one.parent, exp.Count) for one in found.find_all(exp.Star)):
        raise DexError("request", f"{label} has a `*`. Name each column.")
    return found


def in_place_of(node: exp.Expr, value: exp.Expr) -> exp.Expr:
    has_operator = isinstance(value, exp.Binary | exp.Predicate | exp.Not)
    return exp.paren(value) if has_operator and node.parent else value


def truncated(value: exp.Expr, grain: str) -> exp.Expr:
    return exp.TimestampTrunc(this=value, unit=exp.var(grain.upper()))


def filtered(whole: exp.Expr, condition: exp.Expr, label: str) -> exp.Expr:
    """Each of its aggregates sees only the rows that meet the condition."""
    if not measures_in(whole) or measures_in(condition):
        raise DexError(
            "request",
            f"The filter of {label} must pick the rows of an aggregate. Put that of the model beside `grain`.",
        )
    root = exp.paren(whole)
    for measure in measures_in(root):
        if isinstance(measure, exp.Filter):
            measure.set("expression", exp.Where(this=exp.and_(measure.expression.this, condition)))
        else:
            measure.replace(exp.Filter(this=measure.copy(), expression=exp.Where(this=condition.copy())))
    result: exp.Expr = root.this.pop()
    return result


def without_integer_division(expression: exp.Expr) -> exp.Expr:
    """Where `/` would round a ratio down. `amount / 100`, which may be meant to, stays as it is."""
    for division in list(expression.find_all(exp.Div)):
        is_ratio = measures_in(division) or division.expression.find(exp.Column)
        if division.args.get("typed") and is_ratio and not division.find_ancestor(exp.AggFunc, exp.Filter):
            division.set("this", exp.Mul(this=division.this, expression=exp.Literal.number(FRACTIONAL_ONE)))
    return expression
