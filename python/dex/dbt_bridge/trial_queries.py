"""Statements that are expected to fail or to run long, on a connection that must outlive them."""

import contextlib
from collections.abc import Iterator

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.cancelling import interrupted_after
from dex.dbt_bridge.failures import BudgetReached, StatementError, root_cause
from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.warehouses import Rows


def rows_unless_refused(session: Session, sql: str) -> Rows | None:
    try:
        return rows_of(session, sql)
    except DbtBaseException as error:
        root_cause(error)  # It raises a Ctrl-C that the driver turned into an error.
        return None


@contextlib.contextmanager
def within(session: Session, seconds: float | None) -> Iterator[None]:
    """What runs longer is cancelled, and fails. Where that ends the connection, a new one takes its place."""
    try:
        with interrupted_after(session, seconds) as interrupted:
            yield
    except DexError as error:
        if interrupted.is_set() and not isinstance(error, BudgetReached):
            raise StatementError("It was cancelled.") from None
        raise
    finally:
        if interrupted.is_set() and session.warehouse.cancel_ends_connection:
            session.disconnect()
            session.connect()
