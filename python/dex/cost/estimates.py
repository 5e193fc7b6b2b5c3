"""What a statement would cost, from the warehouse's own planner."""

from dataclasses import dataclass

from dex.dbt_bridge.queries import planned_cost
from dex.dbt_bridge.session import Session
from dex.errors import DexError

# What reading a plan of an unexpected shape raises.
UNREADABLE_PLAN = (LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Line:
    """One row of a breakdown. `amount` is None if the planner cannot say. An `upper_bound` may bill less."""

    name: str
    amount: float | None
    upper_bound: bool = False


def price(session: Session, sql: str) -> float | None:
    """None when the warehouse cannot plan the statement, or says nothing useful of it."""
    try:
        amount = planned_cost(session, sql)
    except (DexError, *UNREADABLE_PLAN):
        return None
    return None if amount is None else amount + session.warehouse.overhead


def priced(session: Session, name: str, sql: str, times: float = 1) -> Line:
    amount = price(session, sql)
    return Line(name, None if amount is None else amount * times)
