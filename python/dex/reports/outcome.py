"""What an alert says of a run and of a finding, in words that Slack, JUnit and the terminal share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dex.envelope import Envelope, Finding, Json, Owner
from dex.reports.terminal import counted, incomplete_line, listed

MOST_NAMES = 2


def why_incomplete(envelope: Envelope) -> str | None:
    """With the way to go on, which the terminal gives in the report itself."""
    why = incomplete_line(envelope)
    hint = envelope.data.get("offer", envelope.data).get("hint", "")
    return f"{why} {hint}" if why and hint not in why else why


def relations_differ(data: Json) -> bool:
    return "same_rows" in data and (not data["same_rows"] or bool(data["schema_changes"]))


def changes_in_words(data: Json) -> str | None:
    """`1 new, 2 ongoing, 1 resolved`, for a run that was compared with an earlier one."""
    if "resolved" not in data:
        return None
    counts = Counter(finding["change"] for finding in data["findings"])
    parts = {
        "new": counts["new"],
        "ongoing": counts["ongoing"],
        "resolved": len(data["resolved"]),
        "not checked again": len(data["not_rechecked"]),
    }
    return ", ".join(f"{number:,} {word}" for word, number in parts.items() if number) or "no change"


def change_of(finding: Finding) -> str | None:
    """`new`, `ongoing`, `worse, was low`"""
    change, before = finding.get("change"), finding.get("previous_severity")
    if before:
        return f"{'worse' if change == 'new' else change}, was {before}"
    new_effects = sum(effect.get("change") == "new" for effect in finding["effects"])
    return f"ongoing, {counted(new_effects, 'new effect')}" if change == "ongoing" and new_effects else change


def is_news(finding: Finding) -> bool:
    return any(one.get("change") != "ongoing" for one in (finding, *finding["effects"]))


def place_of(finding: Finding) -> str:
    return finding["identifier"] + (f" ({finding['column']})" if finding["column"] else "")


def in_brief(finding: Finding) -> str:
    return f"{in_words(finding['code'])} in {place_of(finding)}"


def facts_of(finding: Finding) -> Iterator[tuple[str, str]]:
    """(label, words) for what is known of a finding besides its detail and its owners."""
    explanation = finding.get("explanation") or {}
    if explanation.get("summary"):
        yield "Why", explanation["summary"]
    reached = {
        "model": finding["impacted_models"],
        "metric": finding["impacted_metrics"],
        "exposure": finding["impacted_exposures"],
    }
    if parts := [
        f"{counted(len(names), noun)} ({listed(names, MOST_NAMES)})" for noun, names in reached.items() if names
    ]:
        yield "Reaches", ", ".join(parts)
    places: dict[str, dict[str, None]] = {}
    for effect in finding["effects"]:
        places.setdefault(effect["code"], {})[effect["identifier"].rpartition(".")[2]] = None
    if places:
        yield (
            "Effects",
            "; ".join(f"{in_words(code)} in {listed(list(names), MOST_NAMES)}" for code, names in places.items()),
        )
    if finding["advice"]:
        yield "To do", finding["advice"]


def in_words(code: str) -> str:
    return code.replace("_", " ")


def owner_in_words(owner: Owner) -> str:
    name = owner["name"] or owner["email"] or owner["slack_id"] or ""
    return f"{name} ({owner['email']})" if owner["email"] and owner["email"] != name else name


def owners_in_words(owners: Sequence[Owner]) -> str:
    return ", ".join(map(owner_in_words, owners))


def survivor_in_words(mutant: Json) -> str:
    return f"{mutant['defect']} Add {mutant['suggested_test']}."
