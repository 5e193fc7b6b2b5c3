"""A reader's questions about findings, answered in words: how bad, since when, how far, and what to do."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from dex.envelope import Finding, Json
from dex.reports.terminal import counted, listed

MOST_NAMES = 4
SHORT_COMMIT = 7
RELATION = re.compile(r"[^./]+\.([^./]+\.[^./]+)")
# What each severity says of one finding, and of several.
HARM = {
    "high": ("is broken", "are broken"),
    "medium": ("may be wrong", "may be wrong"),
    "low": ("is worth knowing", "are worth knowing"),
}
# A check reports these even if they were so at the baseline.
MAY_PREDATE_THE_BASELINE = {
    "broken_relationship",
    "dangling_reference",
    "dangling_source",
    "declared_grain_not_unique",
    "orphan_relation",
    "relation_unreadable",
}
PERIOD_FORMATS = {
    "hour": "%A %Y-%m-%d, %H:%M",
    "day": "%A %Y-%m-%d",
    "week": "the week of %Y-%m-%d",
    "month": "%B %Y",
}
ORIGINS = {"data": "The data changed", "code": "The code changed", "unknown": "Cause unknown"}


def harm_in_words(findings: Sequence[Finding]) -> str:
    """`2 things are broken, and 3 may be wrong`"""
    counts: Counter[str] = Counter(one["severity"] for one in findings)
    clauses: list[str] = []
    for severity, (singular, plural) in HARM.items():
        if number := counts[severity]:
            subject = f"{number:,}" if clauses else counted(number, "thing")
            clauses.append(f"{subject} {singular if number == 1 else plural}")
    return joined(clauses, ", and ")


def place_of(finding: Finding) -> str:
    """A relation without its database, or a definition's name."""
    return without_database(finding["identifier"])


def without_database(identifier: str) -> str:
    relation = RELATION.fullmatch(identifier)
    return relation[1] if relation else identifier


def reach_of(findings: Sequence[Finding]) -> dict[str, list[str]]:
    """The names reached, by their kind. What people read comes first."""
    names = {
        "exposure": [name for one in findings for name in one["impacted_exposures"]],
        "metric": [name for one in findings for name in one["impacted_metrics"]],
        "model": [name for one in findings for name in one["impacted_models"]],
    }
    return {kind: list(dict.fromkeys(found)) for kind, found in names.items() if found}


def reach_in_words(findings: Sequence[Finding]) -> str:
    """`1 exposure (kpis), 4 metrics and 5 models`"""
    parts = [
        counted(len(names), kind) + (f" ({listed(names, MOST_NAMES)})" if kind == "exposure" else "")
        for kind, names in reach_of(findings).items()
    ]
    return joined(parts)


def joined(parts: Sequence[str], last_link: str = " and ") -> str:
    return last_link.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def changes_in_words(findings: Sequence[Finding], resolved: Sequence[Finding]) -> str:
    counts = Counter(one.get("change") for one in findings)
    return (
        f"Since the earlier result: {counts['new']:,} new, {counts['ongoing']:,} ongoing, {len(resolved):,} resolved."
    )


def explanation_of(finding: Mapping[str, Any]) -> Json:
    """What `maintain explain` found, if it was asked."""
    return finding.get("explanation") or {}


def since(finding: Finding, baseline: str | None) -> str | None:
    """When it began, as closely as is known. `baseline` is the time at which that was taken."""
    explanation, data = explanation_of(finding), finding["data"]
    if "period_unit" in data and not explanation.get("began"):
        unit = data["period_unit"]
        first = period_in_words(data["first"], unit)
        if data["ongoing"]:
            return f"{first}, and it goes on."
        if data["first"] == data["last"]:
            return f"{first} only. It has passed."
        return f"{first} to {period_in_words(data['last'], unit, is_first=False)}. It has passed."
    if began := explanation.get("began"):
        unit = data.get("period_unit") or ("day" if len(began) == len("YYYY-MM-DD") else "hour")
        if note := explanation.get("time_note"):
            return f"{period_in_words(began, unit)}. {note}"
        state = {True: ", and it goes on.", False: ". It has passed.", None: "."}[explanation.get("ongoing")]
        return period_in_words(began, unit) + state
    if baseline and finding["code"] not in MAY_PREDATE_THE_BASELINE:
        return f"Some time after the baseline of {baseline}. {explanation.get('time_note') or ''}".rstrip()
    return explanation.get("time_note")


def period_in_words(period: str, unit: str, is_first: bool = True) -> str:
    """`is_first` is for the opening of a sentence."""
    words = datetime.fromisoformat(period).strftime(PERIOD_FORMATS[unit])
    return words[0].upper() + words[1:] if is_first else words


def basis_of(finding: Finding) -> str:
    """What was inferred, in a finding that is not exact. Its counts are measured all the same."""
    if "period_unit" in finding["data"]:
        return "what is usual comes from the table's own history"
    if finding["data"].get("window") == "inferred":
        return "the new rows are judged by how the table's totals moved"
    return "a likely reading of the measurements, not a proof"


def origin_in_words(explanation: Json) -> str | None:
    origin = explanation.get("origin")
    return origin and (origin["words"] or ORIGINS[origin["changed"]])


def commit_lines(explanation: Json) -> Iterator[str]:
    for one in explanation.get("commits") or []:
        yield f"{one['sha'][:SHORT_COMMIT]} {one['subject']} ({one['author']}, {one['date'][: len('YYYY-MM-DD')]})"


def next_commands(finding: Finding, may_accept: bool) -> list[tuple[str, str]]:
    """Each command, after what it is for."""
    if explanation := explanation_of(finding):
        return [("", command) for command in explanation["next"]]
    id = shlex.quote(finding["id"])
    commands = [] if finding["axis"] == "convention" else [("Find the cause", f"dex maintain explain {id}")]
    if may_accept:
        commands.append(("If it is intended", f'dex maintain accept {id} --reason "Intended"'))
    return commands
