"""A finding's series against its expected band. Places are percentages, so the chart fits any width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from dex.envelope import Finding, Json
from dex.reports.answers import explanation_of

# About so many steps between the lowest and the highest gridline.
STEPS = 3
ROUND_STEPS = (1, 2, 5, 10)
WHOLE_NUMBERS_FROM = 1_000
UNITS_BY_DAYS = {1: "day", 7: "week"}
SUFFIXES = {"T": 1e12, "B": 1e9, "M": 1e6}


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    period: str
    value: str
    expected: str
    band: str
    is_affected: bool


@dataclass(frozen=True)
class SeriesChart:
    """`band`, `expected` and `line` are SVG point lists. `ticks` has each gridline's label and height."""

    caption: str
    has_band: bool
    points: list[Point]
    band: str
    expected: str
    line: str
    ticks: list[tuple[str, float]]

    @property
    def affected(self) -> list[Point]:
        return [point for point in self.points if point.is_affected]

    @property
    def half_step(self) -> float:
        return self.points[0].x


def series_chart(finding: Finding) -> SeriesChart | None:
    data = finding["data"]
    if not data.get("series"):
        return None
    # Restated totals have no band: the baseline's total is expected exactly.
    has_band = "low" in data["series"][0]
    series = [dict.fromkeys(["low", "high"], one["expected"]) | one for one in data["series"]]
    caption, is_share = measure_of(finding)
    # An explanation may date the fault before its first alarm.
    first = min(data["first"], explanation_of(finding).get("began") or data["first"])
    # A period with few rows has a huge band, which may leave the chart rather than flatten the rest.
    usual_band = [median(one[key] for one in series) for key in ("low", "high")]
    ticks = round_ticks([*usual_band, *(one[key] for one in series for key in ("value", "expected"))])

    def x_of(number: int) -> float:
        return round(100 * (number + 0.5) / len(series), 2)

    def y_of(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    def places(key: str) -> list[str]:
        return [f"{x_of(number)},{y_of(one[key])}" for number, one in enumerate(series)]

    def point_of(number: int, one: Json) -> Point:
        value, expected, low, high = (figure(one[key], is_share) for key in ("value", "expected", "low", "high"))
        is_affected = first <= one["period"] <= data["last"] and (has_band or one["value"] != one["expected"])
        band = f"{low} to {high}" if has_band else expected
        period = one["period"][: len("YYYY-MM-DDTHH:MM")].replace("T", " ")
        return Point(x_of(number), y_of(one["value"]), period, value, expected, band, is_affected)

    return SeriesChart(
        caption=f"{caption}, by {unit_of(data)}",
        has_band=has_band,
        points=[point_of(number, one) for number, one in enumerate(series)],
        band=" ".join([*places("high"), *reversed(places("low"))]),
        expected=" ".join(places("expected")),
        line=" ".join(places("value")),
        ticks=[(tick_label(tick, is_share), y_of(tick)) for tick in ticks],
    )


def unit_of(data: Json) -> str:
    if "period_unit" in data:
        return str(data["period_unit"])
    return UNITS_BY_DAYS.get(data["period_days"], f"{data['period_days']} days")


def measure_of(finding: Finding) -> tuple[str, bool]:
    """What the series measures, and whether that is a share of the rows."""
    data, column = finding["data"], finding["column"]
    if "total_before" in data:
        return f"The total of {column}", False
    if "typical_before" in data:
        return f"A typical {column}", False
    if data.get("kind") == "level":
        return f"The mean of {column}", False
    if finding["code"] == "period_rows_unusual":
        # Rows are counted, where repeats are a share.
        return ("Rows", False) if isinstance(data["observed"], int) else ("Rows that repeat another", True)
    if "null_fraction_before" in data or "fraction_before" in data:
        return f"Rows where {column} is {data['kind']}", True
    return f"Rows with such a {column}", True


def round_ticks(values: Iterable[float]) -> list[float]:
    """Round numbers, evenly spaced, that enclose the values and zero."""
    ordered = sorted([0, *values])
    least, most = ordered[0], ordered[-1] if any(ordered) else 1
    rough = (most - least) / STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = power * min(ROUND_STEPS, key=lambda factor: abs(math.log(power * factor / rough)))
    return [number * step for number in range(math.floor(least / step), math.ceil(most / step) + 1)]


def figure(value: float, is_share: bool) -> str:
    if is_share:
        return f"{100 * value:.3g}%"
    return f"{value:,.0f}" if abs(value) >= WHOLE_NUMBERS_FROM else f"{value:.4g}"


def tick_label(value: float, is_share: bool) -> str:
    for suffix, size in SUFFIXES.items():
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return figure(value, is_share)
