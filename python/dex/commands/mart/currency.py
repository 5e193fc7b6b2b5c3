"""Amounts in different currencies are not added up."""

import re
from collections.abc import Iterable

from sqlglot import exp

from dex.commands.mart.choices import Progress, Unusable
from dex.commands.mart.claims import Claim, OneValue
from dex.commands.mart.expressions import Mention, function_of, mentions, terms
from dex.commands.mart.facts import Fact
from dex.commands.mart.finder import Finder
from dex.commands.mart.shape import Shape
from dex.errors import DexError

CURRENCY = re.compile(r"(?i)(.*_)?(currency|ccy)(_(code|iso|id))?")
MONEY = re.compile(
    r"(?i)(^|_)(amount|amt|balance|cents|charge|cost|discount|fee|gross|income|margin|net|paid|payment|price|profit"
    r"|refund|revenue|salary|sales|spend|subtotal|tax|total|value)s?(_|$)"
)
NOT_MONEY = re.compile(r"(?i)(^|_)(count|quantity|qty|units|items|rate|pct|percent|usd|eur|gbp|jpy|chf|cad|aud)(_|$)")
CONVERTS = re.compile(r"(?i)currency|ccy|(^|_)(fx|exchange|conversion)(_|$)")
ADVICE = "Add the currency to the grain, or filter on one."


def unconverted_money(measure: exp.Expr, fixed: Iterable[str]) -> str | None:
    """The first amount of money that the measure adds up. `fixed` columns have one value in each of its groups."""
    is_handled = any(map(CURRENCY.fullmatch, fixed)) or any(CONVERTS.search(one.name) for one in mentions(measure))
    if is_handled or not isinstance(function_of(measure), exp.Sum | exp.Avg):
        return None
    names = (one.name for term in terms(measure) for one in term)
    return next((name for name in names if MONEY.search(name) and not NOT_MONEY.search(name)), None)


def require_currency(measure: exp.Expr, inputs: Iterable[str], grain: Iterable[str]) -> None:
    """`inputs` are the `table.column` names beside the measure's amounts, and `grain` what it is grouped by."""
    money = unconverted_money(measure, grain)
    currency = next((one for one in inputs if CURRENCY.fullmatch(one.rpartition(".")[2])), None)
    if money and currency:
        raise DexError("guard", f"`{money}` is money, and {currency} says that its currency may vary. {ADVICE}")


def require_one_currency(finder: Finder, fact: Fact, shape: Shape) -> list[Claim]:
    """The claims that each sum of money has a single currency, where the request does not see to that."""
    if fact.is_at_grain:
        return []
    claims: list[Claim] = []
    for measure, places in fact.own.items():
        if not (money := unconverted_money(measure, fixed_columns(fact, shape))):
            continue
        # An order's currency is also that of its items.
        above = [
            one.column.table
            for name in ("currency", "currency_code")
            for one in finder.reachable(fact.table, Mention(name))
            if len(one.path) == 1 and not one.is_inferred
        ]
        tables = [fact.table, *(one.column.table for one in places.values()), *above]
        currencies = [one for table in tables for one in table.columns.values() if CURRENCY.fullmatch(one.name)]
        if not currencies:
            continue
        # Of several, `payout_currency` goes with `payout_amount`.
        currency = max(currencies, key=lambda one: len(set(one.name.lower().split("_")) & set(money.split("_"))))
        claims.append(claim := OneValue(currency))
        if not finder.evidence.may_hold([claim]):
            varies = "may vary" if finder.evidence.verdict(claim) is None else "varies"
            message = f"`{money}` is money, and {currency} says that its currency {varies}. {ADVICE}"
            raise Unusable(message, Progress.VARIES_IN_GRAIN)
    return claims


def fixed_columns(fact: Fact, shape: Shape) -> list[str]:
    """Those of the grain, and those that the filter gives one value."""
    fields = [one for whole in (shape.grain | shape.attributes).values() for one in mentions(whole)]
    for condition in shape.where:
        has_one_value = isinstance(condition, exp.EQ) or (
            isinstance(condition, exp.In) and len(condition.expressions) == 1
        )
        if has_one_value and len(mentions(condition)) == 1:
            fields += mentions(condition)
    return [fact.shared[one].column.name for one in fields]
