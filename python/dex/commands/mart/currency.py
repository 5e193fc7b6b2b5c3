"""Amounts in different currencies are not added up."""

import re
from collections.abc import Iterable

from sqlglot import exp

from dex.commands.mart.expressions import function_of, mentions, terms
from dex.errors import DexError

CURRENCY = re.compile(r"(?i)(.*_)?(currency|ccy)(_(code|iso|id))?")
MONEY = re.compile(
    r"(?i)(^|_)(amount|amt|balance|cents|charge|cost|discount|fee|gross|income|margin|net|paid|payment|price|profit"
    r"|refund|revenue|salary|sales|spend|subtotal|tax|total|value)s?(_|$)"
)
NOT_MONEY = re.compile(r"(?i)(^|_)(count|quantity|qty|units|items|rate|pct|percent|usd|eur|gbp|jpy|chf|cad|aud)(_|$)")
CONVERTS = re.compile(r"(?i)currency|ccy|(^|_)(fx|exchange|conversion)(_|$)")


def require_currency(measure: exp.Expr, inputs: Iterable[str], grain: Iterable[str]) -> None:
    """`inputs` are the `table.column` names beside the measure's amounts, and `grain` what it is grouped by."""
    money = [
        one.name for term in terms(measure) for one in term if MONEY.search(one.name) and not NOT_MONEY.search(one.name)
    ]
    currency = next((one for one in inputs if CURRENCY.fullmatch(one.rpartition(".")[2])), None)
    is_handled = any(map(CURRENCY.fullmatch, grain)) or any(CONVERTS.search(one.name) for one in mentions(measure))
    if isinstance(function_of(measure), exp.Sum | exp.Avg) and money and currency and not is_handled:
        raise DexError(
            "guard",
            f"`{money[0]}` is money, and {currency} says that its currency varies. Add the currency to the grain.",
        )
