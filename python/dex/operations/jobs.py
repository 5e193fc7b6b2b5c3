"""Running a job's statements. The macros list and judge them; this adds what Jinja cannot do."""

import contextlib
from collections.abc import Callable

from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.parallel import side_by_side
from dex.operations.reuse import Reuse
from dex.operations.survey import Job, Survey

LIGHT_ROWS = 1_000_000


def run_job(session: Session, job: Job, after: Callable[[Json, str], None] | None = None) -> None:
    """`after` is told of each stage that has run."""
    stages = [(survey, stage) for survey in job["surveys"] for stage in survey["stages"]]
    reuse = Reuse(session)
    for step, (survey, stage) in enumerate(stages, 1):
        batches = session.call("list_batches", survey=survey, stage=stage)
        # Large scans use every core as it is, and would hold their memory together.
        is_light = all(probe["weight"] <= LIGHT_ROWS for probes in batches for probe in probes)
        goes_ahead = session.connector == "duckdb" and len(batches) > 1 and is_light
        with side_by_side(session) if goes_ahead else contextlib.nullcontext() as start:
            answers = [start(session.call("batch_sql", probes=probes)) if start else None for probes in batches]
            for number, (probes, answer) in enumerate(zip(batches, answers, strict=True), 1):
                session.progress(f"Measuring: step {step} of {len(stages)}, statement {number} of {len(batches)}")
                if answer and (rows := answer.result()):
                    session.call("fill_probes", probes=probes, rows=rows)
                elif left := reuse.fill(survey, probes):
                    run_batch(session, survey, left)
        if after:
            after(survey, stage)
    reuse.save()


def run_batch(session: Session, survey: Survey, probes: list[Json]) -> None:
    """Runs the probes as one statement. If that fails, halves it until the probes at fault stand alone."""
    try:
        with session.scanning():
            session.call("run_batch", probes=probes)
    except BudgetReached:
        for probe in probes:
            session.call("record_unpaid", survey=survey, probe=probe)
    except StatementError as error:
        session.connect()
        if len(probes) == 1:
            session.call("record_failure", survey=survey, probe=probes[0], reason=error.cause)
            return
        middle = len(probes) // 2
        for half in (probes[:middle], probes[middle:]):
            if readable := [probe for probe in half if not already_failed(survey, probe)]:
                run_batch(session, survey, readable)


def already_failed(survey: Survey, probe: Json) -> bool:
    return len(probe["reads"]) == 1 and bool(survey["relations"][probe["reads"][0]]["unreadable"])
