"""Running mutation's trials. The macros list and judge them; this survives their errors, and limits their time."""

import contextlib
import time
from collections.abc import Iterator

from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.trial_queries import rows_unless_refused, within
from dex.operations.calls import fetch_rows
from dex.operations.mutation import MutationJob, Subject, Trial
from dex.warehouses import Rows

# What a trial that is resumed at its deadline still gets.
LEAST_SECONDS = 0.01


class TrialRunner:
    """One connection, and the scratch relations that end with it."""

    def __init__(self, session: Session, job: MutationJob) -> None:
        self.session = session
        self.job = job
        self._server_limit: float | None = None
        session.connect()
        session.call("open_scratch", job=job)
        session.before_closing.callback(lambda: session.call("close_scratch", job=job))

    def run(self, subject: Subject, trial: Trial, seconds: float | None) -> float:
        """Run a trial to its end, resuming it after each error. Return the time taken."""
        start = time.monotonic()
        last_error = None
        while True:
            left = max(seconds - (time.monotonic() - start), LEAST_SECONDS) if seconds else None
            try:
                with self._limited(left, seconds), self.session.scanning(seconds):
                    self.session.attempt("run_trial", job=self.job, subject=subject, trial=trial, last_error=last_error)
                break
            except BudgetReached:
                trial["unpaid"] = True
                trial["rejected"] = "The budget ended before it ran."
                return 0
            except StatementError as error:
                last_error = error.cause
            if seconds and time.monotonic() - start >= seconds:
                trial["rejected"] = f"It ran past the time limit of {seconds:.3g} s."
                break
        return time.monotonic() - start

    def select(self, sql: str, seconds: float) -> Rows | None:
        """The rows of a SELECT over made-up data; None if the warehouse refuses it."""
        with self._limited(seconds, seconds):
            return rows_unless_refused(self.session, sql)

    @contextlib.contextmanager
    def _limited(self, left: float | None, seconds: float | None) -> Iterator[None]:
        """A server that can is told to give each statement `seconds`. Any other is interrupted after `left`."""
        set_timeout = self.job["scratch"].get("timeout")
        if not set_timeout:
            with within(self.session, left):
                yield
            return
        if seconds != self._server_limit:
            milliseconds = max(seconds * 1000, 1) if seconds else 0  # To the server, 0 is no limit.
            fetch_rows(self.session, set_timeout % milliseconds)
            self._server_limit = seconds
        yield
