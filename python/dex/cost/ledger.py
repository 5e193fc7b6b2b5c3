"""`.dex/spend.jsonl`: what each command reserved and was billed."""

import json
import statistics
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from dex.envelope import Json
from dex.errors import DexError

LEDGER_PATH = Path(".dex/spend.jsonl")
FORMAT_VERSION = 1
KEYS = {"id", "connector", "command", "estimate", "reserved", "at", "state", "billed"}
CALIBRATION_RUNS = 9


@dataclass(frozen=True)
class Calibration:
    """What the last `runs` were billed, as a multiple of their uncalibrated estimates."""

    ratio: float = 1
    runs: int = 0


class Ledger:
    """Lines are only ever added. The last line with an `id` is that command's state."""

    def __init__(self, folder: Path, connector: str) -> None:
        self.path, self.connector = folder / LEDGER_PATH, connector
        self._holds = folder / ".dex" / "local" / "holds"
        self._holds.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._holds / "ledger.lock")

    def entries(self) -> list[Json]:
        latest: dict[str, Json] = {}
        for line in self.path.read_text(encoding="utf-8-sig").splitlines() if self.path.exists() else ():
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # The last line of a command that was killed.
            if not isinstance(entry, dict) or entry.get("dex_spend") != FORMAT_VERSION or not entry.keys() >= KEYS:
                raise DexError(
                    "prerequisite", f"{self.path} is damaged, or from exmergo-dex-core or a newer dex. Move it away."
                )
            latest[entry["id"]] = entry
        return [one for one in latest.values() if one["connector"] == self.connector]

    def calibration(self, command: str) -> Calibration:
        """From runs of the same command if there are any, since each kind of SQL misleads a planner in its own way."""
        whole = [one for one in self.entries() if one["state"] == "settled" and one["estimate"] and one["billed"]]
        alike = ([one for one in whole if one["command"] == command] or whole)[-CALIBRATION_RUNS:]
        return (
            Calibration(statistics.median(one["billed"] / one["estimate"] for one in alike), len(alike))
            if alike
            else Calibration()
        )

    def committed(self) -> float:
        """What today's commands were billed, and what those that are running may still be."""
        today = datetime.now(UTC).date().isoformat()
        return float(
            sum(
                one["reserved"]
                if one["state"] == "running" and self._is_alive(one["id"])
                else one["billed"] * one["at"].startswith(today)
                for one in self.entries()
            )
        )

    def reserve(
        self, command: str, estimate: float, most: float, least: float, ceiling: float | None
    ) -> "Reservation | None":
        """Holds `most`, or what is left under the ceiling. None if that is less than `least`."""
        with self._lock:
            amount = most if ceiling is None else min(most, ceiling - self.committed())
            if amount < least or amount <= 0:
                return None
            id = uuid.uuid4().hex[:12]
            reservation = Reservation(self, FileLock(self._holds / id, thread_local=False), amount)
            reservation.entry = {
                "dex_spend": FORMAT_VERSION,
                "id": id,
                "connector": self.connector,
                "command": command,
                "estimate": estimate,
                "reserved": amount,
            }
            reservation.hold.acquire()
            reservation.record(0)
            return reservation

    def append(self, entry: Json) -> None:
        with self._lock, self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            file.write(b"\n" * (file.read() not in (b"", b"\n")) + json.dumps(entry).encode() + b"\n")

    def _is_alive(self, id: str) -> bool:
        """The system lets go of a lock when its process ends, however that happens."""
        try:
            with FileLock(self._holds / id, timeout=0):
                return False
        except Timeout:
            return True


@dataclass
class Reservation:
    ledger: Ledger
    hold: FileLock
    amount: float
    entry: Json = field(default_factory=dict)

    def record(self, billed: float, state: str = "running") -> None:
        at = datetime.now(UTC).isoformat(timespec="seconds")
        self.ledger.append(self.entry | {"at": at, "state": state, "billed": billed})

    def settle(self, billed: float, is_whole: bool) -> None:
        self.record(billed, "settled" if is_whole else "stopped")
        self.hold.release()
        Path(self.hold.lock_file).unlink(missing_ok=True)
