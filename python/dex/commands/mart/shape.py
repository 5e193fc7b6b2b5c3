"""A request's expressions, sorted by the part that each plays in the model."""

from sqlglot import exp

from dex.commands.mart.expressions import Mention, beside_aggregates, measures_in, mentions
from dex.errors import DexError


class Shape:
    """`hidden` attributes only serve a formula. `where` picks rows before they are aggregated, and `having` after."""

    def __init__(self, grain: list[str], columns: dict[str, exp.Expr], conditions: list[exp.Expr]) -> None:
        self.grain = {name: columns[name] for name in grain}
        self.measured = {name: one for name, one in columns.items() if measures_in(one)}
        self.attributes = {name: one for name, one in columns.items() if name not in [*grain, *self.measured]}
        self.where = [one for one in conditions if not measures_in(one)]
        self.having = [one for one in conditions if measures_in(one)]
        for name in self.measured.keys() & self.grain.keys():
            raise DexError("request", f"`{name}` is an aggregate, so it cannot be part of the grain.")

        formulas = [*self.measured.values(), *self.having]
        known = {*self.grain.values(), *self.attributes.values()}
        beside = {one.name.lower(): one for whole in formulas for one in beside_aggregates(whole, known)}
        hidden = {f"{name}_value" if name in columns else name: one for name, one in beside.items()}
        self.hidden = set(hidden)
        self.attributes |= hidden
        self.measures = list(dict.fromkeys(one for whole in formulas for one in measures_in(whole)))

        self.fields = fields_of([*columns.values(), *conditions])
        self.grain_fields = fields_of(list(self.grain.values()))
        self.plain_grain_fields = [Mention.of(one) for one in self.grain.values() if isinstance(one, exp.Column)]
        self.filter_fields = fields_of(self.where)


def fields_of(expressions: list[exp.Expr]) -> list[Mention]:
    return list(dict.fromkeys(one for whole in expressions for one in mentions(whole)))
