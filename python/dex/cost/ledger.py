"""`.dex/spend.jsonl`: what each command reserved and was billed."""

import json
import statistics
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypedDict, TypeGuard

from filelock import FileLock, Timeout

from dex.base.location import LOCAL_PATH
from dex.errors import DexError

LEDGER_PATH = Path(".dex/spend.jsonl")
FORMAT_VERSION = 1
CALIBRATION_RUNS = 9

State = Literal["running", "settled", "stopped"]


class Entry(TypedDict):
    """`estimate` is uncalibrated. A command that did not finish its work is `stopped`."""

    dex_spend: int
    id: str
    connector: str
    command: str
    estimate: float
    reserved: float
    at: str
    state: State
    billed: float


def is_entry(line: object) -> TypeGuard[Entry]:
    return isinstance(line, dict) and line.keys() >= Entry.__required_keys__ and line["dex_spend"] == FORMAT_VERSION


@dataclass(frozen=True)
class Calibration:
    """What the last `runs` were billed, as a multiple of their uncalibrated estimates."""

    ratio: float = 1
    runs: int = 0


class Ledger:
    """Lines are only ever added. The last line with an `id` is that command's state."""

    def __init__(self, folder: Path, connector: str) -> None:
        self.path, self.connector = folder / LEDGER_PATH, connector
        self._holds = folder / LOCAL_PATH / "holds"
        self._holds.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._holds / "ledger.lock")

    def entries(self) -> list[Entry]:
        latest: dict[str, Entry] = {}
        text = self.path.read_text(encoding="utf-8-sig") if self.path.exists() else ""
        for line in text.splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # The last line of a command that was killed.
            if not is_entry(entry):
                raise DexError(
                    "prerequisite", f"{self.path} is damaged, or from exmergo-dex-core or a newer dex. Move it away."
                )
            latest[entry["id"]] = entry
        return [one for one in latest.values() if one["connector"] == self.connector]

    def calibration(self, command: str) -> Calibration:
        """From runs of the same command if there are any, since each kind of SQL misleads a planner in its own way."""
        whole = [one for one in self.entries() if one["state"] == "settled" and one["estimate"] and one["billed"]]
        alike = [one for one in whole if one["command"] == command] or whole
        ratios = [one["billed"] / one["estimate"] for one in alike[-CALIBRATION_RUNS:]]
        return Calibration(statistics.median(ratios), len(ratios)) if ratios else Calibration()

    def committed(self) -> float:
        """What today's commands were billed, and what those that are running may still be."""
        today = datetime.now(UTC).date().isoformat()
        total = 0.0
        for entry in self.entries():
            if entry["state"] == "running" and self._is_alive(entry["id"]):
                total += entry["reserved"]
            elif entry["at"].startswith(today):
                total += entry["billed"]
        return total

    def reserve(
        self, command: str, estimate: float, most: float, least: float, ceiling: float | None
    ) -> "Reservation | None":
        """Holds `most`, or what is left under the ceiling. None if that is less than `least`."""
        with self._lock:
            amount = most if ceiling is None else min(most, ceiling - self.committed())
            if amount < least or amount <= 0:
                return None
            id = uuid.uuid4().hex[:12]
            hold = FileLock(self._holds / id, thread_local=False)
            reservation = Reservation(self, hold, id, command, estimate, amount)
            reservation.hold.acquire()
            reservation.record(0)
            return reservation

    def append(self, entry: Entry) -> None:
        with self._lock, self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            ends_mid_line = file.read() not in (b"", b"\n")
            file.write((b"\n" if ends_mid_line else b"") + json.dumps(entry).encode() + b"\n")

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
    id: str
    command: str
    estimate: float
    amount: float

    def record(self, billed: float, state: State = "running") -> None:
        entry = Entry(
            dex_spend=FORMAT_VERSION,
            id=self.id,
            connector=self.ledger.connector,
            command=self.command,
            estimate=self.estimate,
            reserved=self.amount,
            at=datetime.now(UTC).isoformat(timespec="seconds"),
            state=state,
            billed=billed,
        )
        self.ledger.append(entry)

    def settle(self, billed: float, is_whole: bool) -> None:
        self.record(billed, "settled" if is_whole else "stopped")
        self.hold.release()
        Path(self.hold.lock_file).unlink(missing_ok=True)
