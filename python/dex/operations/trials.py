"""Running mutation's trials. The macros list and judge them; this survives their errors, and limits their time."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.drivers import Rows
from dex.dbt_bridge.failures import BudgetReached, StatementError, root_cause
from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.envelope import Json


class TrialRunner:
    """One connection, and the scratch relations that end with it."""

    def __init__(self, session: Session, job: Json) -> None:
        self.session, self.job = session, job
        self._server_limit: float | None = None
        session.connect()
        session.call("open_scratch", job=job)
        session.before_closing.callback(session.call, "close_scratch", job=job)

    def run(self, subject: Json, trial: Json, seconds: float | None) -> float:
        """Returns the time taken."""
        start = time.monotonic()
        while True:
            try:
                left = seconds and max(seconds - (time.monotonic() - start), 0.01)
                with self._limited(left, seconds), self.session.scanning(seconds):
                    self.session.attempt("run_trial", job=self.job, subject=subject, trial=trial)
                return time.monotonic() - start
            except BudgetReached:
                trial |= {"unpaid": True, "rejected": "The budget ended before it ran.", "steps": []}
                return 0
            except StatementError as error:
                late = bool(seconds and time.monotonic() - start >= seconds)
                cause = f"It ran past the time limit of {seconds:.3g} s." if late else error.cause
                self.session.call("record_trial_error", job=self.job, trial=trial, cause=cause, timed_out=late)

    def select(self, sql: str, seconds: float) -> Rows | None:
        """The rows of a SELECT over made-up data; None if the warehouse refuses it."""
        try:
            with self._limited(seconds, seconds):
                return rows_of(self.session, sql)
        except DbtBaseException as error:
            root_cause(error)
            return None

    @contextlib.contextmanager
    def _limited(self, left: float | None, seconds: float | None) -> Iterator[None]:
        if template := self.job["scratch"].get("timeout"):
            if seconds != self._server_limit:
                self.session.call("execute_sql", sql=template % max((seconds or 0) * 1000, bool(seconds)))
                self._server_limit = seconds
            yield
            return
        connections, done = self.session.adapter.connections, threading.Event()

        def watch(connection: Any) -> None:
            # An interruption between two statements stops nothing, so it is repeated.
            wait = left
            while not done.wait(wait):
                connections.cancel(connection)
                wait = 0.05

        watcher = threading.Thread(target=watch, args=[connections.get_thread_connection()], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
