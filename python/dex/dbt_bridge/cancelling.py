"""Stopping a statement from the client."""

import contextlib
import contextvars
import threading
from collections.abc import Iterator

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.session import Session
from dex.errors import DexError

FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2


@contextlib.contextmanager
def interrupted_after(session: Session, seconds: float | None) -> Iterator[threading.Event]:
    """Cancels whatever this thread's connection runs once the time has passed. None is no limit.

    Yields an event that is set when it did.
    """
    adapter, warehouse = session.adapter, session.warehouse
    connection = adapter.connections.get_thread_connection()
    done, interrupted = threading.Event(), threading.Event()

    def cancel() -> None:
        with contextlib.suppress(DbtBaseException, DexError):  # The statement may have ended meanwhile.
            warehouse.cancel(adapter.connections, connection)

    def watch() -> None:
        if done.wait(seconds):
            return
        interrupted.set()
        # Some adapters cancel by sending SQL, for which this thread needs a connection of its own.
        with adapter.connection_named("dex_cancel"):
            cancel()
            # An interruption between two statements stops nothing, so it is repeated.
            pause = FIRST_PAUSE_SECONDS
            while not warehouse.cancel_ends_connection and not done.wait(pause):
                cancel()
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    watcher = threading.Thread(target=contextvars.copy_context().run, args=[watch], daemon=True)
    watcher.start()
    try:
        yield interrupted
    finally:
        done.set()
        watcher.join()
