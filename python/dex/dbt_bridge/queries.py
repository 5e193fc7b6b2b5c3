"""Running a user's own SELECT, read-only and within a time limit, and asking what one would cost."""

import contextlib
import time

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.cancelling import interrupted_after
from dex.dbt_bridge.compat.connections import fetch
from dex.dbt_bridge.failures import StatementError, root_cause
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.sql.limits import limited
from dex.warehouses import BilledByBytes, Rows

# What reading a plan of an unexpected shape raises.
UNREADABLE_PLAN = (LookupError, TypeError, ValueError)


def rows_of(session: Session, sql: str) -> Rows:
    return fetch(session.warehouse, session.adapter.connections, sql)


def select(session: Session, sql: str, limit: int, seconds: float, scans: bool = True) -> Rows:
    """`scans` is false for a SELECT that reads no table's rows."""
    session.disconnect()
    session.connect()
    warehouse = session.warehouse
    connections = session.adapter.connections
    start = time.monotonic()
    is_reading_rows = False
    try:
        for statement in warehouse.read_only(seconds):
            connections.add_select_query(statement)
        with interrupted_after(session, None if warehouse.timeout_sql else seconds):
            # With no rows read, an error is about the query's own words, and is safe to pass on.
            described = rows_of(session, f"select * from (\n{sql}\n) as dex_query limit 0")
            is_reading_rows = True
            with session.scanning(seconds) if scans else contextlib.nullcontext():
                return rows_of(session, limited(sql, limit, warehouse.dialect)) if limit else described
    except DbtBaseException as error:
        if time.monotonic() - start >= seconds:
            message = f"The query ran past query.timeout_seconds ({seconds:g}), and was stopped."
            raise DexError("guard", message) from None
        cause = session.safe_error(str(root_cause(error)), strict=is_reading_rows)
        raise DexError("execution_failure", f"The warehouse refused the query: {cause}") from None
    finally:
        session.disconnect()


def describe(session: Session, sql: str) -> list[tuple[str, str]]:
    """The names and types of a SELECT's columns. It reads no rows."""
    result = select(session, sql, 0, session.project.config.query.timeout_seconds, scans=False)
    return list(zip(result.columns, result.types, strict=True))


def planned_cost(session: Session, sql: str) -> float | None:
    """In the warehouse's unit, by its own planner. None where it has none, or that does not tell."""
    session.connect()
    try:
        return planned_in_this_thread(session, sql)
    except DbtBaseException as error:
        session.disconnect()
        raise StatementError(session.safe_error(str(root_cause(error)))) from None


def planned_in_this_thread(session: Session, sql: str) -> float | None:
    warehouse = session.warehouse
    if isinstance(warehouse, BilledByBytes):
        return warehouse.dry_run(session.adapter.connections, sql)
    if not warehouse.explain_sql:
        return None
    plan = rows_of(session, warehouse.explain_sql % sql).rows
    try:
        return warehouse.estimate(plan)
    except UNREADABLE_PLAN:
        return None
