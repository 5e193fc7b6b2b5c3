"""The price of a job's probes, and opening a job through the gate."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from dex.cost.estimates import Line, priced_together
from dex.cost.gate import account_of, admit
from dex.dbt_bridge.session import Session
from dex.operations.probes import batch_sql, list_statements
from dex.operations.reuse import Reuse
from dex.operations.survey import Job, JobOptions, Probe, Survey

AnyJob = TypeVar("AnyJob", bound=Mapping[str, object])
AnyOptions = TypeVar("AnyOptions", bound=JobOptions)

# The stages that can be listed before anything is measured. The price of each is multiplied, to stand for the later
# stages that follow from its results.
LEADING_STAGES = {
    "list_column_statistics": 2,
    "list_table_checks": 2,
    "list_view_checks": 2,
    "list_row_checks": 2,
    "list_row_counts": 1,
    "list_increment_bounds": 3,
    "list_onsets": 1,
    "list_segments": 2,
}
PROBES_A_PLAN = 8
# Large parts of a survey that listing probes only reads.
NOT_COPIED = ("nodes", "definitions", "claims", "owners", "analyses")


def stage_lines(session: Session, survey: Survey, stages: list[str]) -> Iterator[Line]:
    """One line for each relation. Listing probes marks a survey, so a copy is listed."""
    shared = {id(part): part for key, part in survey.items() if key in NOT_COPIED}
    twin = copy.deepcopy(survey, shared)
    reuse = Reuse(session)
    for stage in stages:
        if stage not in LEADING_STAGES:
            continue
        listed = [probe for batch in list_statements(session, twin, stage) for probe in batch["probes"]]
        named = [
            (identifier, batch_sql(session, probes[start : start + PROBES_A_PLAN]))
            for identifier, probes in by_relation(reuse.unknown(twin, listed)).items()
            for start in range(0, len(probes), PROBES_A_PLAN)
        ]
        yield from priced_together(session, named, LEADING_STAGES[stage])


def by_relation(probes: list[Probe]) -> dict[str, list[Probe]]:
    grouped = defaultdict(list)
    for probe in probes:
        name = probe["reads"][0] if probe["reads"] else probe["label"]
        grouped[name].append(probe)
    return grouped


def job_lines(session: Session, job: Job) -> Iterator[Line]:
    for survey in job["surveys"]:
        yield from stage_lines(session, survey, survey["stages"])


def has_stages(job: Job) -> bool:
    return any(survey["stages"] for survey in job["surveys"])


def open_gated(
    session: Session,
    command: str,
    options: AnyOptions,
    open_job: Callable[[AnyOptions], AnyJob],
    price: Callable[[Session, AnyJob], Iterable[Line]],
    needs_scans: Callable[[AnyJob], bool] = lambda _: True,
) -> AnyJob:
    """The job with its scans if the gate allows them, and else with only what is free."""
    if options["scan"] is False or options.get("project_only"):
        account_of(session).scans_are_off = True
        return open_job(options)
    job = open_job(with_scan(options, True))
    if not needs_scans(job) or admit(session, command, lambda: price(session, job)):
        return job
    return open_job(with_scan(options, None))


def with_scan(options: AnyOptions, scan: bool | None) -> AnyOptions:
    changed = copy.copy(options)
    changed["scan"] = scan
    return changed
