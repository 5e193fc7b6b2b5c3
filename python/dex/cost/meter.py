"""Keeping statements within a reservation, and counting what they are billed."""

import contextlib
import re
import threading
import time

from dex.cost.ledger import Reservation
from dex.dbt_bridge.compat.connections import Connections, Send
from dex.dbt_bridge.failures import BudgetReached
from dex.dbt_bridge.session import Session
from dex.warehouses import BilledByBytes

# These read no rows, and must still work once the budget has ended.
HOUSEKEEPING = re.compile(
    r"(?is)(\s|/\*.*?\*/|--[^\n]*\n)*+(begin|commit|rollback|drop|use|set|show|describe)\b[^;]*;?\s*(/\*.*\*/\s*)?"
)
HOUSEKEEPING_SECONDS = 60
ENDS_A_TRANSACTION = re.compile(r"(?i)\b(commit|rollback)\b")
SECONDS_BETWEEN_RECORDS = 2
# A bill is rounded up, so a statement's cap leaves this much room over its dry run.
BYTES_CAP_FACTOR = 2
BYTES_CAP_MARGIN = 32 * 2**20


class Meter:
    def __init__(self, session: Session, reservation: Reservation) -> None:
        self.session, self.reservation = session, reservation
        self.billed, self.is_reached = 0.0, False
        self._lock, self._recorded = threading.Lock(), time.monotonic()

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
        self._server_caps = session.warehouse.cap_sql is not None
        self._shortest = session.warehouse.shortest_cap
        self._running = 0
        self._counted_until = 0.0
        self._capped_connections: set[int] = set()

    def __call__(self, connections: Connections, sql: str, send: Send) -> object:
        connection = connections.get_thread_connection()
        if not self._is_metered(sql):
            if id(connection) in self._capped_connections and not ENDS_A_TRANSACTION.search(sql):
                with contextlib.suppress(Exception):  # A spoilt transaction takes no statement, and ends soon.
                    self._cap(connections, HOUSEKEEPING_SECONDS)
                self._capped_connections.discard(id(connection))
            return send()
        left = self._seconds_left()
        if self.is_reached or left < self._shortest:
            raise self._stop()
        seconds = min(left, max(self.session.scan_limit or left, self._shortest))
        self._cap(connections, seconds)
        self._capped_connections.add(id(connection))
        interrupter = threading.Timer(seconds, connections.cancel, [connections.get_thread_connection()])
        start = self._start()
        try:
            if not self._server_caps:
                interrupter.start()
            return send()
        except Exception:
            reached_its_cap = time.monotonic() - start >= seconds - self._shortest
            if reached_its_cap and seconds == left:
                raise self._stop() from None
            raise
        finally:
            interrupter.cancel()
            self._finish()

    def _seconds_left(self) -> float:
        with self._lock:
            uncounted = time.monotonic() - self._counted_until if self._running else 0
            return self.reservation.amount - self.billed - uncounted

    def _cap(self, connections: Connections, seconds: float) -> None:
        if statement := self.session.warehouse.cap(seconds):
            connections.execute(statement)

    def _start(self) -> float:
        with self._lock:
            now = time.monotonic()
            if not self._running:
                self._counted_until = now
            self._running += 1
            return now

    def _finish(self) -> None:
        with self._lock:
            now = time.monotonic()
            self._running -= 1
            self.billed += now - self._counted_until
            self._counted_until = now
            if self._server_caps:
                # The server stopped at the cap. What is over it is the answer's way back.
                self.billed = min(self.billed, self.reservation.amount)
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
        cap = self._set_cap_aside(sql, expected=self._warehouse.dry_run(connections, sql))
        billed = 0
        try:
            self._warehouse.cap_bytes(connections, cap)
            result = send()
            billed = self._warehouse.billed(result)
            return result
        except Exception as error:
            if self._warehouse.is_over_cap(error):
                raise self._stop() from None
            raise
        finally:
            self._warehouse.cap_bytes(connections, None)
            with self._lock:
                self.billed += billed
                self._set_aside -= cap
                self._record()

    def _set_cap_aside(self, sql: str, expected: int) -> int:
        with self._lock:
            left = int(self.reservation.amount - self.billed) - self._set_aside
            if self.is_reached or expected > left:
                raise self._stop()
            is_script = ";" in sql.strip().rstrip(";")
            if is_script and not self._set_aside:
                cap = left  # A dry run cannot see through a script.
            else:
                cap = min(left, expected * BYTES_CAP_FACTOR + BYTES_CAP_MARGIN)
            self._set_aside += cap
            return cap


def meter_for(session: Session, reservation: Reservation) -> SecondsMeter | BytesMeter:
    if isinstance(session.warehouse, BilledByBytes):
        return BytesMeter(session, reservation, session.warehouse)
    return SecondsMeter(session, reservation)
