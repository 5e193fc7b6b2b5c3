"""Reading the result of an earlier run, which `--since` compares with."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from dex.envelope import Envelope, Finding, Json, Severity
from dex.errors import DexError

TEXT_KEYS = ("id", "axis", "code", "severity", "identifier", "detail")
LIST_KEYS = ("impacted_models", "impacted_metrics", "impacted_exposures", "effects")
HOW_TO_MAKE = "Give a result that --save or --format json wrote."


@dataclass(frozen=True)
class Earlier:
    """`findings` are those that the run found, and `carried` those from before it that it could not check."""

    findings: list[Finding] = field(default_factory=list)
    carried: list[Finding] = field(default_factory=list)
    suppressed: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    target: str | None = None

    def require_target(self, name: str) -> None:
        if self.target not in (None, name):
            raise DexError(
                "request",
                f"The earlier result is from the target `{self.target}`, and this run is on `{name}`."
                " Keep a file for each target.",
            )


def read_earlier(given: Envelope | Mapping[str, object] | Path | bytes, command: str) -> Earlier:
    """`command` is `check` or `verify`. Bytes are the content of a file."""
    name = str(given) if isinstance(given, Path) else "The earlier result"
    result = parsed(given, name)
    if not isinstance(result, Mapping) or not isinstance(data := result.get("data"), dict):
        raise DexError("request", f"{name} is not a result of dex. {HOW_TO_MAKE}")
    if result.get("status") == "error":
        raise DexError("request", f"{name} is from a run that failed. Give the last result that was not an error.")
    if "findings" not in data or command_of(data) not in (command, None):
        raise DexError("request", f"{name} is not from `dex maintain {command}`. Keep a file for each command.")

    findings, carried = data["findings"], data.get("not_rechecked", [])
    suppressed, unfinished = data.get("suppressed", {}), data.get("unfinished", [])
    if not (
        are_findings(findings) and are_findings(carried) and isinstance(suppressed, dict) and are_texts(unfinished)
    ):
        raise DexError("request", f"{name} is damaged: its findings are not as dex writes them. {HOW_TO_MAKE}")
    return Earlier(findings, carried, list(suppressed), unfinished, target_of(result))


def parsed(given: Envelope | Mapping[str, object] | Path | bytes, name: str) -> object:
    if isinstance(given, Mapping):
        return given
    if isinstance(given, Envelope):
        return json.loads(given.to_json())
    try:
        content = given.read_bytes() if isinstance(given, Path) else given
    except OSError as error:
        raise DexError("request", f"The earlier result {name} cannot be read: {error.strerror}.") from None
    if not content.strip():
        raise DexError("request", f"{name} is empty. A shell's `>` empties a file before dex reads it, so use --save.")
    try:
        # From bytes, this reads a byte-order mark, and the UTF-16 that PowerShell's `>` writes.
        return json.loads(content)
    except (ValueError, RecursionError):
        raise DexError("request", f"{name} is not JSON. {HOW_TO_MAKE}") from None


def command_of(data: Json) -> str | None:
    """None for a result that does not say."""
    if "axes_run" not in data:
        return None
    if "baseline" in data:
        return "check"
    return "verify" if data["axes_run"] == ["verify"] and "verdict" not in data else "another"


def target_of(result: Mapping[str, object]) -> str | None:
    match result:
        case {"connection": {"target": {"name": str(name)}}}:
            return name
    return None


def are_findings(given: object) -> bool:
    return isinstance(given, list) and all(map(is_finding, given))


def is_finding(given: object) -> bool:
    return (
        isinstance(given, dict)
        and are_texts([given.get(key) for key in TEXT_KEYS])
        and given["severity"] in get_args(Severity)
        and isinstance(given.get("column", 0), str | None)
        and isinstance(given.get("data"), dict)
        and all(isinstance(given.get(key), list) for key in LIST_KEYS)
        and are_findings(given["effects"])
    )


def are_texts(given: object) -> bool:
    return isinstance(given, list) and all(isinstance(one, str) for one in given)


def with_effects(findings: Iterable[Finding]) -> Iterator[Finding]:
    for finding in findings:
        yield finding
        yield from finding["effects"]
