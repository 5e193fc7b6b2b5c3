"""Statements that are expected to fail or to run long, on a connection that must outlive them."""

import contextlib
import threading
from collections.abc import Iterator

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.failures import root_cause
from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.warehouses import Rows

INTERRUPT_EVERY_SECONDS = 0.05


def rows_unless_refused(session: Session, sql: str) -> Rows | None:
    try:
        return rows_of(session, sql)
    except DbtBaseException as error:
        root_cause(error)  # It raises a Ctrl-C that the driver turned into an error.
        return None


@contextlib.contextmanager
def interrupted_after(session: Session, seconds: float | None) -> Iterator[None]:
    """Cancel whatever this thread's connection runs once the time has passed. None is no limit."""
    connections = session.adapter.connections
    connection = connections.get_thread_connection()
    done = threading.Event()

    def watch() -> None:
        # An interruption between two statements stops nothing, so it is repeated.
        wait = seconds
        while not done.wait(wait):
            session.warehouse.cancel(connections, connection)
            wait = INTERRUPT_EVERY_SECONDS

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
