"""Keeping statements within a reservation, and counting what they are billed."""

import contextlib
import re
import threading
import time
from typing import Any

from dex.cost.ledger import Reservation
from dex.dbt_bridge.drivers import Send, cap_bytes, dry_run_bytes
from dex.dbt_bridge.failures import BudgetReached
from dex.dbt_bridge.session import Session

# These read no rows, and must still work once the budget has ended.
HOUSEKEEPING = re.compile(
    r"(?is)(\s|/\*.*?\*/|--[^\n]*\n)*+(begin|commit|rollback|drop|use|set|show|describe)\b[^;]*;?\s*(/\*.*\*/\s*)?"
)
HOUSEKEEPING_SECONDS = 60
SECONDS_BETWEEN_RECORDS = 2


class Meter:
    def __init__(self, session: Session, reservation: Reservation) -> None:
        self.session, self.reservation = session, reservation
        self.billed, self.is_reached = 0.0, False
        self._lock, self._recorded = threading.Lock(), time.monotonic()

    def _stop(self) -> BudgetReached:
        self.is_reached = True
        return BudgetReached()

    def _record(self) -> None:
        """So that a command that is killed is still charged for most of what it ran."""
        if time.monotonic() - self._recorded > SECONDS_BETWEEN_RECORDS:
            self._recorded = time.monotonic()
            self.reservation.record(self.billed)


class SecondsMeter(Meter):
    """Counts the time during which any statement runs, so that the threads of a build share one deadline."""

    def __init__(self, session: Session, reservation: Reservation) -> None:
        super().__init__(session, reservation)
        self._cap: str | None = session.call("metadata_sql").get("cap")
        self._least = 1 if "%(seconds)" in (self._cap or "") else 0.001
        self._running, self._since, self._capped = 0, 0.0, set[int]()

    def __call__(self, connections: Any, sql: str, send: Send) -> Any:
        connection = id(connections.get_thread_connection())
        if not self.session.is_scanning or HOUSEKEEPING.fullmatch(sql):
            if connection in self._capped and not re.search(r"(?i)\b(commit|rollback)\b", sql):
                with contextlib.suppress(Exception):  # A spoilt transaction takes no statement, and ends soon.
                    self._limit(connections, HOUSEKEEPING_SECONDS)
                self._capped.discard(connection)
            return send()
        with self._lock:
            left = self.reservation.amount - self.billed - (time.monotonic() - self._since if self._running else 0)
        if self.is_reached or left < self._least:
            raise self._stop()
        seconds = min(left, max(self.session.scan_limit or left, self._least))
        self._limit(connections, seconds)
        self._capped.add(connection)
        timer = threading.Timer(seconds, connections.cancel, [connections.get_thread_connection()])
        start = self._start()
        try:
            if not self._cap:
                timer.start()
            return send()
        except Exception:
            if seconds == left and time.monotonic() - start >= seconds - self._least:
                raise self._stop() from None
            raise
        finally:
            timer.cancel()
            self._finish()

    def _limit(self, connections: Any, seconds: float) -> None:
        if self._cap:
            connections.execute(self._cap % {"seconds": seconds, "milliseconds": min(seconds * 1000, 2**31 - 1)})

    def _start(self) -> float:
        with self._lock:
            now = time.monotonic()
            self._since, self._running = self._since if self._running else now, self._running + 1
            return now

    def _finish(self) -> None:
        with self._lock:
            now, self._running = time.monotonic(), self._running - 1
            self.billed, self._since = self.billed + now - self._since, now
            # The server stopped at the cap. What is over it is the answer's way back.
            self.billed = min(self.billed, self.reservation.amount) if self._cap else self.billed
            self._record()


class BytesMeter(Meter):
    """Each BigQuery job is dry-run first. Its cap is set aside while it runs, so that threads cannot share one."""

    _promised = 0

    def __call__(self, connections: Any, sql: str, send: Send) -> Any:
        if not self.session.is_scanning or HOUSEKEEPING.fullmatch(sql):
            return send()
        expected = dry_run_bytes(connections, sql)
        with self._lock:
            left = int(self.reservation.amount - self.billed) - self._promised
            if self.is_reached or expected > left:
                raise self._stop()
            # A dry run cannot see through a script, and a bill is rounded up.
            most = left if ";" in sql.strip().rstrip(";") and not self._promised else min(left, expected * 2 + 2**25)
            self._promised += most
        billed = 0
        try:
            cap_bytes(connections, most)
            job, rows = send()
            billed = job.total_bytes_billed or 0
            return job, rows
        except Exception as error:
            if "bytes billed" in str(error):
                raise self._stop() from None
            raise
        finally:
            cap_bytes(connections, None)
            with self._lock:
                self.billed, self._promised = self.billed + billed, self._promised - most
                self._record()
