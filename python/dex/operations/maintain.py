"""The steps of a check, a verification and a snapshot."""

from collections.abc import Sequence
from typing import TypedDict

from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.operations.baseline import WrittenBaseline
from dex.operations.survey import Baseline, Job, JobOptions, Survey


class JudgedJob(Job):
    """`judge` names the macro that makes the job's envelope."""

    judge: str


class CheckJob(JudgedJob):
    """`offered_axes` wait for leave to scan."""

    offered_axes: list[str]


class SnapshotJob(Job):
    """Its last survey becomes the baseline. One before it reviews the drift that is being accepted."""

    to_measure: list[str]
    waiting: bool


class RunResults(TypedDict, total=False):
    """What dex reads of dbt's run_results.json."""

    metadata: Json
    results: Sequence[Json]


class OriginalHashes(TypedDict):
    sql_hash: str
    contract_hash: str


def open_check(session: Session, options: JobOptions, baseline: Baseline) -> CheckJob:
    job: CheckJob = session.call("open_check", options=options, baseline=baseline)
    return job


def open_verify(session: Session, options: JobOptions, run: RunResults | None) -> JudgedJob:
    job: JudgedJob = session.call("open_verify", options=options, run=run)
    return job


def collect_findings(session: Session, survey: Survey) -> set[str]:
    """Fill `survey["found"]`, and return the ids of the nodes below the columns that have a finding."""
    return set(session.call("collect_findings", survey=survey))


def judge_job(session: Session, job: JudgedJob) -> Envelope:
    return Envelope(**session.call("judge_job", job=job))


def open_snapshot(session: Session, options: JobOptions, old: Baseline) -> SnapshotJob:
    job: SnapshotJob = session.call("open_snapshot", options=options, old=old)
    return job


def judge_snapshot(session: Session, job: SnapshotJob) -> tuple[Envelope, WrittenBaseline | None]:
    """The report, and the new baseline. There is none while the scans wait to be confirmed."""
    outcome = session.call("judge_snapshot", job=job)
    return Envelope(**outcome["envelope"]), outcome["written"]


def hash_original(session: Session, original: Node, contract: str) -> OriginalHashes:
    """The hashes by which a fork remembers the package's model."""
    hashes: OriginalHashes = session.call(
        "hash_original", code=original.raw_code, macros=original.depends_on.macros, contract=contract
    )
    return hashes
