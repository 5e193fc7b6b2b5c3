"""Marking a run's findings as new, ongoing or resolved since an earlier run."""

from collections.abc import Callable
from typing import get_args

from dex.envelope import Envelope, Finding, Severity
from dex.operations.survey import Survey
from dex.project.earlier import Earlier, with_effects
from dex.project.rechecked import obstacles, was_rechecked

SEVERITIES = get_args(Severity)
OF_ONE_RUN = ("change", "previous_severity", "explanation")
WITHHELD = "The details are from an earlier run, and are withheld."


def mark_changes(envelope: Envelope, earlier: Earlier, survey: Survey | None) -> None:
    """Adds `change` to each finding, and `resolved`, `not_rechecked` and `changed` to the data.

    With no survey, the project did not parse, and so nothing was checked.
    """
    data = envelope.data
    present = list(with_effects(data["findings"]))
    groups = [*earlier.findings, *earlier.carried]
    missing = list(with_effects(groups))
    for finding in present:
        finding["change"] = "new"
    # An accepted finding is still there, so it is paired too.
    unpaired = [*present, *map(Finding.copy, with_effects(data["accepted"]))]
    for are_one in (is_same_fault, is_same_incident, is_same_place):
        unpaired = pair_off(unpaired, missing, are_one)

    resolved, carried = [], []
    for group in groups:
        gone = [kept(one, earlier, survey) for one in with_effects([group]) if any(one is lost for lost in missing)]
        checked = [one for one in gone if survey and was_rechecked(one, data, survey)]
        carried += under_their_cause([one for one in gone if one not in checked], group)
        # An effect that went while its cause stands is no news.
        if checked and checked[0]["id"] == group["id"]:
            resolved += under_their_cause(checked, group)

    has_new = any(one["change"] == "new" for one in present)
    has_other_gaps = set(data["unfinished"]) != set(earlier.unfinished)
    data |= {"resolved": resolved, "not_rechecked": carried, "changed": bool(has_new or resolved or has_other_gaps)}


def pair_off(
    findings: list[Finding], missing: list[Finding], are_one: Callable[[Finding, Finding], bool]
) -> list[Finding]:
    """Marks each finding that has a counterpart, and takes that out of `missing`. Returns the other findings."""
    unpaired = []
    for finding in findings:
        position = next((n for n, before in enumerate(missing) if are_one(finding, before)), None)
        if position is None:
            unpaired.append(finding)
            continue
        before = missing.pop(position)
        has_risen = SEVERITIES.index(finding["severity"]) > SEVERITIES.index(before["severity"])
        finding["change"] = "new" if has_risen or are_one is is_same_place else "ongoing"
        if finding["severity"] != before["severity"]:
            finding["previous_severity"] = before["severity"]
    return unpaired


def is_same_fault(now: Finding, before: Finding) -> bool:
    """An id changes with severity, and a fingerprint does not. An older dex wrote no fingerprints."""
    return now["id"] == before["id"] or now.get("fingerprint", "") == before.get("fingerprint")


def is_same_incident(now: Finding, before: Finding) -> bool:
    """The first period of an incident can move as more of it is seen, or as it grows old."""
    if not (is_about_periods(now) and is_about_periods(before) and place_of(now) == place_of(before)):
        return False
    return bool(now["data"]["first"] <= before["data"]["last"] and before["data"]["first"] <= now["data"]["last"])


def is_same_place(now: Finding, before: Finding) -> bool:
    """The fault took another form, as when more categories go. That is news, and the old form is not mended."""
    return not is_about_periods(now) and not is_about_periods(before) and place_of(now) == place_of(before)


def is_about_periods(finding: Finding) -> bool:
    return finding["data"].get("window") == "period"


def place_of(finding: Finding) -> list[object]:
    details = [finding["data"].get(key) for key in ("node", "joins", "label", "period_unit")]
    return [finding["code"], finding["identifier"], finding["column"], *details]


def kept(finding: Finding, earlier: Earlier, survey: Survey | None) -> Finding:
    """An earlier finding as this run's result holds it, without its effects."""
    copy = finding.copy()
    copy["effects"] = []
    for key in OF_ONE_RUN:
        copy.pop(key, None)  # type: ignore[misc]
    if survey and "found_despite" not in copy:
        was_found = any(finding is one for one in with_effects(earlier.findings))
        copy["found_despite"] = obstacles(finding, earlier.suppressed, earlier.findings, survey) if was_found else []
    if survey and survey["values_free"]:
        copy["detail"] = WITHHELD
        copy["data"] = {key: value for key, value in copy["data"].items() if key in ("node", "joins", "period_unit")}
    return copy


def under_their_cause(findings: list[Finding], cause: Finding) -> list[Finding]:
    if findings and findings[0]["id"] == cause["id"]:
        findings[0]["effects"] = findings[1:]
        return findings[:1]
    return findings
