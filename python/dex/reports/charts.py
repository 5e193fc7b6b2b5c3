"""The before-and-after pairs in a finding's numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

from dex.envelope import Finding, Json

MOST_CHARTS = 4
LABELS = {"row_count": "rows", "typical": "typical value", "distinct": "values"}


@dataclass(frozen=True)
class Chart:
    subject: str
    label: str
    before: float
    after: float

    @property
    def bars(self) -> Iterator[tuple[str, str, float]]:
        """Each bar's name, its figure and its share of the longer one."""
        for name, value in (("before", self.before), ("after", self.after)):
            is_share = self.label.endswith(("rate", "fraction"))
            figure = f"{value:.1%}" if is_share else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
            yield name, figure, abs(value) / (max(abs(self.before), abs(self.after)) or 1)


def pairs(data: Json) -> Iterator[tuple[str, object, object]]:
    for name in (key.removesuffix("_before") for key in data if key.endswith("_before")):
        yield LABELS.get(name, name.replace("_", " ")), data[f"{name}_before"], data.get(f"{name}_after")
    if data.get("duplicate_rows") and data.get("row_count"):
        yield "rows for each key", 1, data["row_count"] / max(data["row_count"] - data["duplicate_rows"], 1)


def charts(finding: Finding) -> list[Chart]:
    """The cause's own first, and then one of each size of change among its effects."""
    found: dict[tuple[str, float, float], Chart] = {}
    for one in [finding, *finding["effects"]]:
        for label, before, after in pairs(one["data"]):
            if isinstance(before, int | float) and isinstance(after, int | float) and not isinstance(before, bool):
                found.setdefault(
                    (label, before, after), Chart(one["identifier"].rpartition(".")[2], label, before, after)
                )
    return list(found.values())[:MOST_CHARTS]
