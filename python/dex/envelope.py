"""What every command returns."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NotRequired, Self, TypedDict

from dex.errors import DexError, Reason

Json = dict[str, Any]
Severity = Literal["low", "medium", "high"]

EXIT_ERROR = 1
EXIT_FINDING = 3
EXIT_INCOMPLETE = 4

# Most JSON readers hold a number as a double, which rounds an integer past this.
# An operation prints without Python, so the `envelope_json` macro draws the same line.
LARGEST_EXACT_INTEGER = 2**53

BYTE_UNITS = {"TB": 1e12, "GB": 1e9, "MB": 1e6}
# Shorter times are given to two significant digits.
WHOLE_SECONDS_FROM = 10


class Owner(TypedDict):
    """A person or a team, with the names of the nodes that they own among those that a finding concerns."""

    name: str | None
    email: str | None
    slack_id: str | None
    owns: list[str]


class Finding(TypedDict):
    """One thing that is wrong or has changed. docs/findings.md explains each `code`."""

    id: str
    axis: str
    code: str
    severity: Severity
    identifier: str
    column: str | None
    detail: str
    advice: str | None
    exact: bool
    data: Json
    impacted_models: list[str]
    impacted_metrics: list[str]
    impacted_exposures: list[str]
    impact_by: Literal["column", "node"]
    impact_unknown: dict[str, str]
    effects: list["Finding"]
    owners: NotRequired[list[Owner]]
    fingerprint: NotRequired[str]  # as `id`, but the same at any severity
    explanation: NotRequired[Json]

    # With `since`. `found_despite` is only on an earlier finding: see project/rechecked.py.
    change: NotRequired[Literal["new", "ongoing"]]
    previous_severity: NotRequired[Severity]
    found_despite: NotRequired[list[str]]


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
        return cls(status="error", data=error.data, errors=[str(error)], reason=error.reason)

    @property
    def findings(self) -> list[Finding]:
        """The findings, worst first."""
        return list(report_of(self).get("findings", []))

    @property
    def complete(self) -> bool:
        """Whether all the work that was asked for ran."""
        return self.status != "needs_confirmation" and bool(self.data.get("complete", self.status == "ok"))

    @property
    def exit_code(self) -> int:
        gate = report_of(self).get("fail_on")
        if self.status == "error":
            return EXIT_ERROR
        if gate and gate["met"]:
            return EXIT_FINDING
        if gate and not self.complete and not gate.get("allow_incomplete"):
            return EXIT_INCOMPLETE
        return 0

    def to_json(self) -> str:
        """One line of JSON, with the integers that a reader would round written as text."""
        return json.dumps(with_exact_integers(asdict(self)), allow_nan=False)

    def set_gate(self, fail_on: Severity | None, allow_incomplete: bool) -> None:
        """Records the gate, also on a run that ended before it judged anything."""
        if fail_on and self.status != "error":
            report_of(self).setdefault("fail_on", {"severity": fail_on, "met": False})
        if gate := report_of(self).get("fail_on"):
            gate["allow_incomplete"] = allow_incomplete


def report_of(envelope: Envelope) -> Json:
    """The data that has the findings and what was not checked. A build keeps them under `verification`."""
    return envelope.data.get("verification") or envelope.data


@dataclass
class CostSummary:
    """What the cost gate has to say of one command. `offer` is filled while a scan waits to be confirmed."""

    cost: Json = field(default_factory=dict)
    offer: Json = field(default_factory=dict)
    data: Json = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add_to(self, envelope: Envelope) -> None:
        envelope.cost |= self.cost
        envelope.warnings += self.warnings
        envelope.data |= self.data
        envelope.data["complete"] = envelope.complete and not self.offer
        if self.offer:
            envelope.data["offer"] = {"axes": ["measurements"]} | envelope.data.get("offer", {}) | self.offer
        if self.offer and envelope.status == "needs_confirmation":
            envelope.data |= {key: value for key, value in self.offer.items() if key.startswith(("per_table", "upper"))}


def with_exact_integers(value: object) -> object:
    if isinstance(value, dict):
        return {key: with_exact_integers(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [with_exact_integers(inner) for inner in value]
    return str(value) if isinstance(value, int) and abs(value) > LARGEST_EXACT_INTEGER else value


def amount_in_words(amount: float, unit: str) -> str:
    if unit != "bytes":
        return f"{amount:.2g} s" if amount < WHOLE_SECONDS_FROM else f"{amount:,.0f} s"
    for name, size in BYTE_UNITS.items():
        if amount >= size:
            return f"{amount / size:.3g} {name} ({amount:.0f} bytes)"
    return f"{amount:,.0f} bytes"
