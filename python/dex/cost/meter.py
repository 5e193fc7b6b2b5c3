"""Keeping statements within a reservation, and counting what they are billed."""

import contextlib
import math
import re
import threading
import time

from dex.cost.ledger import Reservation
from dex.cost.limits import HOST_CAP, host_cap
from dex.dbt_bridge.cancelling import interrupted_after
from dex.dbt_bridge.compat.connections import Connections, Send
from dex.dbt_bridge.failures import BudgetReached
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.warehouses import BilledByBytes

# These read no rows, and must still work once the budget has ended.
HOUSEKEEPING = re.compile(
    r"(?is)(\s|/\*.*?\*/|--[^\n]*\n)*+"
    r"(begin|commit|rollback|drop|use|set|reset|alter\s+session|show|describe)\b[^;]*;?\s*(/\*.*\*/\s*)?"
)
ENDS_A_TRANSACTION = re.compile(r"(?i)\b(commit|rollback)\b")
SECONDS_BETWEEN_RECORDS = 2
# A bill is rounded up, so a statement's cap leaves this much room over its dry run.
BYTES_CAP_FACTOR = 2
BYTES_CAP_MARGIN = 32 * 2**20
BYTES_CAP_CLIMB = 4


class Meter:
    def __init__(self, session: Session, reservation: Reservation) -> None:
        self.session, self.reservation = session, reservation
        self.billed, self.is_reached = 0.0, False
        self.warnings: list[str] = []
        self._lock, self._recorded = threading.Condition(), time.monotonic()

    def restore(self, connections: Connections) -> None:
        """Takes dex's cap off this thread's connection."""

    def run_job(self, model: str, submit: Send) -> object:
        """A Python model's job, which no warehouse lets dex cap."""
        if host_cap() is not None:
            raise DexError("guard", f"{HOST_CAP} is set, and the job of a Python model cannot be capped.")
        if self.is_reached:
            raise self._stop()
        return self._run_job(model, submit)

    def _run_job(self, model: str, submit: Send) -> object:
        self.warnings.append(f"The Python model {model} ran as a job with no cap, and its cost is not in the bill.")
        return submit()

    def _is_metered(self, sql: str) -> bool:
        return self.session.is_scanning and not HOUSEKEEPING.fullmatch(sql)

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
        self._shortest = session.warehouse.shortest_cap
        self._running = 0
        self._counted_until = 0.0
        self._capped_connections: set[int] = set()
        self._own_cap: float | None = None

    def __call__(self, connections: Connections, sql: str, send: Send) -> object:
        if not self._is_metered(sql):
            if not ENDS_A_TRANSACTION.search(sql):
                self.restore(connections)
            return send()
        left = self._seconds_left()
        if self.is_reached or left < self._shortest:
            raise self._stop()
        seconds = min(left, max(self.session.scan_limit or left, self._shortest))
        server_caps = self.session.warehouse.can_cap(connections)
        if server_caps:
            self._cap(connections, seconds)
        start = self._start()
        try:
            with contextlib.nullcontext() if server_caps else interrupted_after(self.session, seconds):
                return send()
        except Exception:
            reached_its_cap = time.monotonic() - start >= seconds - self._shortest
            if reached_its_cap and seconds == left:
                raise self._stop() from None
            raise
        finally:
            self._finish(was_capped=server_caps)

    def _cap(self, connections: Connections, seconds: float) -> None:
        """Never above the limit that an administrator or the profile has set."""
        warehouse = self.session.warehouse
        if self._own_cap is None:
            self._own_cap = warehouse.own_cap(connections)
        connections.execute(warehouse.cap(min(seconds, self._own_cap)))
        self._capped_connections.add(id(connections.get_thread_connection()))

    def restore(self, connections: Connections) -> None:
        connection = connections.get_if_exists()
        if id(connection) not in self._capped_connections:
            return
        self._capped_connections.discard(id(connection))
        if connection.state == "open":
            with contextlib.suppress(Exception):  # A spoilt transaction takes no statement, and ends soon.
                connections.execute(self.session.warehouse.uncap_sql)

    def _run_job(self, model: str, submit: Send) -> object:
        self.warnings.append(f"The Python model {model} ran as a job with no cap. Its time is in the bill.")
        self._start()
        try:
            return submit()
        finally:
            self._finish(was_capped=False)

    def _seconds_left(self) -> float:
        with self._lock:
            uncounted = time.monotonic() - self._counted_until if self._running else 0
            return self.reservation.amount - self.billed - uncounted

    def _start(self) -> float:
        with self._lock:
            now = time.monotonic()
            if not self._running:
                self._counted_until = now
            self._running += 1
            return now

    def _finish(self, was_capped: bool) -> None:
        with self._lock:
            now = time.monotonic()
            self._running -= 1
            spent = now - self._counted_until
            self._counted_until = now
            if was_capped:
                # The server stopped at the cap. What is over it is the answer's way back.
                spent = min(spent, max(self.reservation.amount - self.billed, 0))
            self.billed += spent
            self._record()


class BytesMeter(Meter):
    """Each statement is dry-run first. Its cap is set aside while it runs, so that threads cannot share one."""

    def __init__(self, session: Session, reservation: Reservation, warehouse: BilledByBytes) -> None:
        super().__init__(session, reservation)
        self._warehouse = warehouse
        self._set_aside = 0

    def __call__(self, connections: Connections, sql: str, send: Send) -> object:
        if not self._is_metered(sql):
            return send()
        expected = self._warehouse.dry_run(connections, sql)
        is_script = ";" in sql.strip().rstrip(";")  # A dry run cannot see through one.
        wanted = math.inf if is_script else (expected or 0) * BYTES_CAP_FACTOR + BYTES_CAP_MARGIN
        while True:
            cap = self._set_cap_aside(wanted, least=expected or 0)
            try:
                return self._send_capped(connections, send, cap)
            except Exception as error:
                if not self._warehouse.is_over_cap(error):
                    raise
            # A job that is over its cap is not billed. So one of unknown size can climb to the cap that it needs.
            if expected is not None or cap < wanted:
                raise BudgetReached(others_may_fit=True)
            wanted *= BYTES_CAP_CLIMB

    def _send_capped(self, connections: Connections, send: Send, cap: int) -> object:
        """A job whose bill is hidden is charged its cap."""
        billed = 0
        try:
            self._warehouse.cap_bytes(connections, cap)
            result = send()
            shown = self._warehouse.billed(result)
            billed = cap if shown is None else shown
            return result
        finally:
            self._warehouse.cap_bytes(connections, None)
            with self._lock:
                self.billed += billed
                self._set_aside -= cap
                self._record()
                self._lock.notify_all()

    def _set_cap_aside(self, wanted: float, least: int) -> int:
        """It waits for other threads' statements if their caps leave too little."""
        with self._lock:
            self._lock.wait_for(lambda: not self._set_aside or self._bytes_left() >= wanted)
            left = self._bytes_left()
            if self.is_reached or least > left:
                raise self._stop()
            cap = int(min(left, wanted))
            self._set_aside += cap
            return cap

    def _bytes_left(self) -> int:
        return int(self.reservation.amount - self.billed) - self._set_aside


def meter_for(session: Session, reservation: Reservation) -> SecondsMeter | BytesMeter:
    if isinstance(session.warehouse, BilledByBytes):
        return BytesMeter(session, reservation, session.warehouse)
    return SecondsMeter(session, reservation)
