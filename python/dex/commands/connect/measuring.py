"""A snapshot and a check of one scratch table. Both stay in memory, so the user's baseline is never involved."""

from dex.commands.connect.capability import Failed, require
from dex.commands.connect.scratch import Scratch
from dex.dbt_bridge.failures import BudgetReached
from dex.dbt_bridge.session import Session
from dex.envelope import Finding
from dex.operations.baseline import parse_baseline
from dex.operations.jobs import run_batch
from dex.operations.maintain import collect_findings, judge_job, judge_snapshot, open_check, open_snapshot
from dex.operations.probes import list_statements
from dex.operations.survey import Baseline, JobOptions, Survey


def snapshot_of(scratch: Scratch, name: str) -> Baseline:
    session = scratch.session
    job = open_snapshot(session, options_for(scratch, name), {})
    measure(session, job["surveys"][0])
    _, written = judge_snapshot(session, job)
    if not written:
        raise Failed("The snapshot gave no baseline.")
    return parse_baseline(session, "\n".join(written["lines"]))


def findings_since(scratch: Scratch, name: str, baseline: Baseline) -> list[Finding]:
    """Effects are listed beside their causes."""
    session = scratch.session
    job = open_check(session, options_for(scratch, name), baseline)
    measure(session, job["surveys"][0])
    collect_findings(session, job["surveys"][0])
    causes = judge_job(session, job).findings
    return [one for cause in causes for one in (cause, *cause["effects"])]


def options_for(scratch: Scratch, name: str) -> JobOptions:
    return scratch.options | {"select": [scratch.relation(name)["identifier"]]}


def measure(session: Session, survey: Survey) -> None:
    """Runs every stage, with no stored result used or kept. Unlike a job, it stops at a statement that fails."""
    for stage in survey["stages"]:
        for batch in list_statements(session, survey, stage):
            run_batch(session, survey, batch["probes"], batch["sql"])
        if survey.get("ran_out"):
            raise BudgetReached
        for relation in survey["relations"].values():
            require(not relation["unreadable"], f"The table could not be measured: {relation['unreadable']}")
        if survey["unfinished"]:
            raise Failed(survey["suppressed"][survey["unfinished"][0]])
