"""Whether a run looked again for an earlier finding. One that it did not look for is never resolved."""

import re
from collections.abc import Iterable

from dex.envelope import Finding, Json
from dex.operations.survey import Survey
from dex.project.earlier import with_effects

RESULT_CODES = {"node_failed", "node_warned", "node_skipped"}
# Entries of `suppressed` that can hide only some codes, by how they begin. Any other can hide all.
HIDES_ONLY: dict[str, set[str]] = {
    "failed and skipped nodes": RESULT_CODES,
    "build of ": RESULT_CODES,
    "renames": {"possible_rename"},
    "dimension values": {"dimension_cardinality_changed"},
    # `axes_run` speaks for a whole axis.
    **{axis: set() for axis in ("volume", "grain", "values")},
}
# Faults that leave nothing to measure.
HIDE_A_RELATION = {"table_dropped", "dangling_source", "relation_unreadable", "no_relation", "no_rows"}
HIDE_A_COLUMN = {"column_dropped", "column_missing", "column_retyped", "possible_rename"}


def was_rechecked(finding: Finding, data: Json, survey: Survey) -> bool:
    """`data` is this run's. The finding's `found_despite` has the obstacles that did not keep it from being found."""
    if finding["axis"] not in data["axes_run"] or not is_in_scope(finding, survey):
        return False
    if is_of_a_result_not_read(finding, survey) or is_of_periods_left_out(finding, data):
        return False
    harmless = set(finding.get("found_despite", [])) - set(data["unfinished"])
    return set(obstacles(finding, data["suppressed"], data["findings"], survey)) <= harmless


def obstacles(finding: Finding, suppressed: Iterable[str], findings: list[Finding], survey: Survey) -> list[str]:
    """What could hide a finding in a run: the work that was skipped there, and the codes of other faults."""
    names = names_of(finding, survey)
    skipped = [what for what in suppressed if may_hide(what, finding["code"], names)]
    return skipped + [other["code"] for other in with_effects(findings) if leaves_nothing(other, finding)]


def may_hide(what: str, code: str, names: set[str]) -> bool:
    for opening, codes in HIDES_ONLY.items():
        applies = what.startswith(opening) if opening.endswith(" ") else what == opening
        if applies and code not in codes:
            return False
    is_about_one_object = any(mark in what for mark in (" of ", " -> ", "."))
    return not is_about_one_object or any(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", what) for name in names)


def leaves_nothing(other: Finding, finding: Finding) -> bool:
    if other["identifier"] != finding["identifier"] or other["code"] == finding["code"]:
        return False
    is_emptied = other["data"].get("row_count_after") == 0
    is_same_column = other["column"] in (None, *(finding["column"] or "").split(", "))
    return is_emptied or other["code"] in HIDE_A_RELATION or (other["code"] in HIDE_A_COLUMN and is_same_column)


def is_in_scope(finding: Finding, survey: Survey) -> bool:
    ids = {finding["identifier"], *subjects(finding, survey)}
    is_selected = survey["selected"] is None or not ids.isdisjoint(survey["selected"])
    return is_selected and ids.isdisjoint(survey["excluded"])


def names_of(finding: Finding, survey: Survey) -> set[str]:
    return {finding["identifier"], *subjects(finding, survey).values()}


def subjects(finding: Finding, survey: Survey) -> dict[str, str]:
    """{id: name} for the nodes and definitions that a finding's identifier stands for, now or in the baseline."""
    baseline = survey["baseline"]
    sections = (survey["nodes"], survey["definitions"], baseline.get("nodes", {}), baseline.get("definitions", {}))
    return {
        id: one["name"]
        for section in sections
        for id, one in section.items()
        if finding["identifier"] == (one.get("identifier") or one["name"])
    }


def is_of_a_result_not_read(finding: Finding, survey: Survey) -> bool:
    """A test that failed has not passed until it runs again."""
    node = finding["data"].get("node")
    return finding["code"] in RESULT_CODES and node is not None and node not in survey.get("results", {})


def is_of_periods_left_out(finding: Finding, data: Json) -> bool:
    """A check judges only so many periods, so an incident can grow too old to be seen."""
    return f"{finding['data'].get('period_unit')}s of {finding['identifier']}" in data["suppressed"]
