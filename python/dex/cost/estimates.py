"""What a statement would cost, from the warehouse's own planner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from dex.dbt_bridge.queries import planned_cost, planned_in_this_thread
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.workers import side_by_side
from dex.errors import DexError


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
    except DexError:
        return None
    return None if amount is None else amount + session.warehouse.overhead


def priced(session: Session, name: str, sql: str, times: float = 1) -> Line:
    amount = price(session, sql)
    return Line(name, None if amount is None else amount * times)


def priced_together(session: Session, named: Sequence[tuple[str, str]], times: float) -> list[Line]:
    """A line for each (name, statement). One that another connection cannot plan is tried again on the session's."""
    amounts: list[float | None] = [None] * len(named)
    if session.threads > 1 and len(named) > 1:
        plan, statements = partial(planned_in_this_thread, session), [sql for _, sql in named]
        with side_by_side(session, plan, statements, session.threads) as answers:
            amounts = list(answers)
    overhead = session.warehouse.overhead
    return [
        priced(session, name, sql, times) if amount is None else Line(name, (amount + overhead) * times)
        for (name, sql), amount in zip(named, amounts, strict=True)
    ]
