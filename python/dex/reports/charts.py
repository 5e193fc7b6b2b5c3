"""The before-and-after pairs in a finding's numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

from dex.envelope import Finding, Json

MOST_CHARTS = 4
# Smaller figures are given to three significant digits.
WHOLE_NUMBERS_FROM = 100
LABELS = {"row_count": "rows", "typical": "typical value", "distinct": "values", "fanout": "rows out for each row in"}


@dataclass(frozen=True)
class Chart:
    subject: str
    label: str
    before: float
    after: float

    @property
    def bars(self) -> Iterator[tuple[str, str, float]]:
        """Each bar's name, its figure and its share of the longer one."""
        longest = max(abs(self.before), abs(self.after)) or 1
        for name, value in (("before", self.before), ("after", self.after)):
            yield name, self._figure(value), abs(value) / longest

    def _figure(self, value: float) -> str:
        if self.label.endswith(("rate", "share")):
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= WHOLE_NUMBERS_FROM else f"{value:.3g}"


def pairs(data: Json) -> Iterator[tuple[str, object, object]]:
    for name in (key.removesuffix("_before") for key in data if key.endswith("_before")):
        yield (
            LABELS.get(name, name.replace("_", " ").replace("fraction", "share")),
            data[f"{name}_before"],
            data.get(f"{name}_after"),
        )
    if data.get("duplicate_rows") and data.get("row_count"):
        yield "rows for each key", 1, data["row_count"] / max(data["row_count"] - data["duplicate_rows"], 1)


def charts(finding: Finding) -> list[Chart]:
    """The cause's own first, and then one of each size of change among its effects."""
    found: dict[tuple[str, float, float], Chart] = {}
    for one in [finding, *finding["effects"]]:
        for label, before, after in pairs(one["data"]):
            if isinstance(before, int | float) and isinstance(after, int | float) and not isinstance(before, bool):
                subject = one["identifier"].rpartition(".")[2]
                found.setdefault((label, before, after), Chart(subject, label, before, after))
    return list(found.values())[:MOST_CHARTS]
