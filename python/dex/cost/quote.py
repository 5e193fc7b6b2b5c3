"""A command's whole estimate, and how it is put to the user."""

import math
from dataclasses import dataclass

from dex.cost.estimates import Line
from dex.cost.ledger import LEDGER_PATH, Calibration
from dex.envelope import Json, amount_in_words
from dex.warehouses import Warehouse

# Keeps a float's own error from rounding 0.3 up to 0.301.
FLOAT_SLACK = 1e-9


@dataclass(frozen=True)
class Quote:
    warehouse: Warehouse
    lines: list[Line]
    calibration: Calibration

    @property
    def amounts(self) -> dict[str, float]:
        """By name, uncalibrated. A statement that has no price counts as the smallest."""
        amounts = dict.fromkeys((line.name for line in self.lines), 0.0)
        for line in self.lines:
            amounts[line.name] += self.warehouse.overhead if line.amount is None else line.amount
        return amounts

    @property
    def uncalibrated(self) -> float:
        return sum(self.amounts.values())

    @property
    def scale(self) -> float:
        """A dry run is a true bound, so bytes are shown as they are."""
        return self.calibration.ratio if self.warehouse.unit == "seconds" else 1

    @property
    def estimate(self) -> float:
        return self.uncalibrated * self.scale

    @property
    def likely(self) -> float:
        """Less than the estimate where bills have been below their dry runs."""
        return min(self.uncalibrated * self.calibration.ratio, self.estimate)

    @property
    def in_words(self) -> str:
        return amount_in_words(self.estimate, self.warehouse.unit)

    @property
    def unpriced(self) -> list[str]:
        return sorted({line.name for line in self.lines if line.amount is None})

    @property
    def quality(self) -> str:
        if self.unpriced:
            return "partial"
        if self.warehouse.unit == "bytes":
            return "dry_run"
        return "calibrated" if self.calibration.runs else "planner"

    @property
    def calibration_note(self) -> str:
        name, runs = self.warehouse.name, self.calibration.runs
        if not runs:
            return f"{LEDGER_PATH.as_posix()} has too little history on {name} to calibrate with."
        counted = "run" if runs == 1 else f"{runs} runs"
        return f"The last {counted} on {name} billed {self.calibration.ratio:.2g} times what the planner said."

    def as_cost(self, ceiling: float | None) -> Json:
        """The envelope's `cost`."""
        return {
            "paradigm": self.warehouse.unit,
            "estimate": rounded(self.estimate),
            "ceiling": ceiling,
            "estimate_quality": self.quality,
            "unit": self.warehouse.unit,
        }

    def as_offer(self) -> Json:
        """The envelope's `data.offer`."""
        unit, scale = self.warehouse.unit, self.scale
        dearest_first = sorted(self.amounts.items(), key=lambda pair: -pair[1])
        return {
            "estimate": rounded(self.estimate),
            "unit": unit,
            "estimate_quality": self.quality,
            f"per_table_{unit}": {name: rounded(amount * scale) for name, amount in dearest_first},
            "upper_bounds": sorted({line.name for line in self.lines if line.upper_bound}),
            "unpriced": self.unpriced,
            "calibration": self.calibration_note,
        }


def rounded(amount: float, digits: int = 3) -> float:
    """Upwards, so that a budget of the figure that is shown is enough."""
    step = 10.0 ** (math.floor(math.log10(amount)) - digits + 1) if amount > 0 else 1
    steps = math.ceil(amount / step - FLOAT_SLACK)
    return float(f"{steps * step:.{digits}g}")
