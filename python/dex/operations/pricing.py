"""The price of a job's probes, and opening a job through the gate."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator

from dex.cost.estimates import Line, priced
from dex.cost.gate import account_of, admit
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.reuse import Reuse
from dex.operations.survey import Job, Survey

# The stages that can be listed before anything is measured. Each also stands for the later ones that follow from it.
LEADING_STAGES = {
    "list_column_statistics": 2,
    "list_table_checks": 1.2,
    "list_view_checks": 1.2,
    "list_row_checks": 2,
    "list_row_counts": 1,
}


def stage_lines(session: Session, survey: Survey, stages: list[str]) -> Iterator[Line]:
    """One line for each relation. Listing probes marks a survey, so a copy is listed."""
    shared = {
        id(survey[key]): survey[key]
        for key in ("nodes", "definitions", "claims", "owners", "analyses")
        if key in survey
    }
    twin, reuse = copy.deepcopy(survey, shared), Reuse(session)
    for stage in (one for one in stages if one in LEADING_STAGES):
        by_relation = defaultdict(list)
        for probe in reuse.unknown(twin, session.call(stage, survey=twin)):
            by_relation[probe["reads"][0]].append(probe)
        for identifier, probes in by_relation.items():
            for start in range(0, len(probes), 8):
                yield priced(
                    session,
                    identifier,
                    session.call("batch_sql", probes=probes[start : start + 8]),
                    LEADING_STAGES[stage],
                )


def job_lines(session: Session, job: Job) -> Iterator[Line]:
    for survey in job["surveys"]:
        yield from stage_lines(session, survey, survey["stages"])


def open_gated(
    session: Session,
    command: str,
    options: Json,
    open_job: Callable[[Json], Json],
    price: Callable[[Session, Json], Iterator[Line]] = job_lines,
) -> Json:
    """The job with its scans if the gate allows them, and else with only what is free."""
    if options["scan"] is False or options.get("project_only"):
        account_of(session).scans_are_off = True
        return open_job(options)
    job = open_job(options | {"scan": True})
    is_free = "surveys" in job and not any(survey["stages"] for survey in job["surveys"])
    return (
        job if is_free or admit(session, command, lambda: price(session, job)) else open_job(options | {"scan": None})
    )
