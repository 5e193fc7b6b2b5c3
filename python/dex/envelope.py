"""What every command returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypedDict

from dex.errors import DexError, Reason

Json = dict[str, Any]
Severity = Literal["low", "medium", "high"]


class Finding(TypedDict):
    """One thing that is wrong or has changed. docs/findings.md explains each `code`."""

    id: str
    axis: str
    code: str
    severity: Severity
    identifier: str
    column: str | None
    detail: str
    exact: bool
    data: Json
    impacted_models: list[str]
    impacted_metrics: list[str]
    impacted_exposures: list[str]
    impact_by: Literal["column", "node"]
    impact_unknown: dict[str, str]
    effects: list["Finding"]


@dataclass
class Envelope:
    """The result of a command; `--format json` prints exactly these fields."""

    status: Literal["ok", "needs_confirmation", "error"] = "ok"
    data: Json = field(default_factory=dict)
    connection: Json = field(default_factory=lambda: dict.fromkeys(["connector", "target", "source"]))
    cost: Json = field(
        default_factory=lambda: dict.fromkeys(["paradigm", "estimate", "ceiling", "estimate_quality", "unit"])
    )
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    diffs: list[Json] = field(default_factory=list)
    reason: Reason | None = None

    @classmethod
    def of_error(cls, error: DexError) -> Self:
        return cls(status="error", errors=[str(error)], reason=error.reason)

    @property
    def findings(self) -> list[Finding]:
        """The findings, worst first."""
        return list(self._report.get("findings", []))

    @property
    def exit_code(self) -> int:
        if self.status == "error":
            return 1
        return 3 if self._report.get("fail_on", {}).get("met") else 0

    @property
    def _report(self) -> Json:
        return self.data.get("verification") or self.data
