"""Running a job's statements. The macros list and judge them; this adds what Jinja cannot do."""

from collections.abc import Callable
from itertools import count

from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.dbt_bridge.session import Session
from dex.operations.calls import fetch_rows
from dex.operations.parallel import in_rounds, started_together
from dex.operations.probes import Batch, batch_sql, list_statements, record_probes
from dex.operations.reuse import Reuse
from dex.operations.survey import Job, Probe, Survey


def run_job(session: Session, job: Job, after: Callable[[Survey, str], None] | None = None) -> None:
    """`after` is told of each stage that has run."""
    stages = [(survey, stage) for survey in job["surveys"] for stage in survey["stages"]]
    reuse = Reuse(session)
    for step, (survey, stage) in enumerate(stages, 1):
        run_stage(session, survey, stage, reuse, f"Measuring: step {step} of {len(stages)}")
        if after:
            after(survey, stage)
    reuse.save()


def run_stage(session: Session, survey: Survey, stage: str, reuse: Reuse, heading: str) -> None:
    batches = unanswered_batches(session, survey, stage, reuse)
    numbers = count(1)
    for together in in_rounds(session, batches):
        with started_together(session, together) as answers:
            for batch, answer in zip(together, answers, strict=True):
                session.progress(f"{heading}, statement {next(numbers)} of {len(batches)}")
                if answer:
                    record_probes(session, survey, batch["probes"], rows=answer.rows)
                else:
                    run_batch(session, survey, batch["probes"], batch["sql"])


def unanswered_batches(session: Session, survey: Survey, stage: str, reuse: Reuse) -> list[Batch]:
    """A stage's statements, less the probes that earlier results answer."""
    batches = []
    for batch in list_statements(session, survey, stage):
        probes = reuse.fill(survey, batch["probes"])
        if len(probes) == len(batch["probes"]):
            batches.append(batch)
        elif probes:
            batches.append(Batch(probes=probes, sql=batch_sql(session, probes)))
    return batches


def run_batch(session: Session, survey: Survey, probes: list[Probe], sql: str | None = None) -> None:
    """Runs the probes as one statement, which is `sql` if that is known already."""
    try:
        with session.scanning():
            rows = fetch_rows(session, sql or batch_sql(session, probes))
    except BudgetReached as stop:
        if stop.others_may_fit and len(probes) > 1:
            run_halves(session, survey, probes)
        else:
            record_probes(session, survey, probes, unpaid=True)
    except StatementError as error:
        session.connect()
        if len(probes) > 1:
            run_halves(session, survey, probes)
        else:
            record_probes(session, survey, probes, failure=error.cause)
    else:
        record_probes(session, survey, probes, rows=rows)


def run_halves(session: Session, survey: Survey, probes: list[Probe]) -> None:
    """Halves a batch that failed until the probes at fault stand alone."""
    middle = len(probes) // 2
    for half in (probes[:middle], probes[middle:]):
        if readable := [probe for probe in half if not already_failed(survey, probe)]:
            run_batch(session, survey, readable)


def already_failed(survey: Survey, probe: Probe) -> bool:
    return len(probe["reads"]) == 1 and bool(survey["relations"][probe["reads"][0]]["unreadable"])
