"""Plants defects in models, and reports the ones that their tests miss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dex.base.location import Project
from dex.commands.mutate.elements import require_writable, write_report
from dex.commands.mutate.subjects import Model, SubjectCompiler, note_reads, write_sql
from dex.commands.mutate.ties import run_original
from dex.cost.estimates import Line
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope
from dex.operations.calls import job_options, require_dev_target
from dex.operations.mutation import (
    MutationJob,
    MutationOptions,
    choose_mutants,
    judge_mutation,
    list_trials,
    open_baseline,
    open_mutation,
)
from dex.operations.pricing import open_gated
from dex.operations.session import open_session
from dex.operations.trials import TrialRunner
from dex.project.build_price import Pricer
from dex.project.lineage import catalog_of

# The model runs twice as it is: for its tests, and for the rows that mutants are compared with.
UNMUTATED_TRIALS = 2
# A mutant may take this many times as long as the model, and the grace on top, so that only a runaway is stopped.
TIMEOUT_FACTOR = 10
TIMEOUT_GRACE_SECONDS = 5


@dataclass(frozen=True)
class Mutation:
    select: Sequence[str]
    max_mutants: int | None
    downstream: bool | None
    check_equivalence: bool | None
    show_sql: bool
    propose: bool
    report: Path | None


def mutate(project: Project, asked: Mutation) -> Envelope:
    if asked.report:
        require_writable(asked.report)
    options: MutationOptions = {
        **job_options(project, asked.select, (), scan=True),
        "max_mutants": asked.max_mutants,
        "downstream": asked.downstream,
        "check_equivalence": asked.check_equivalence,
        "show_sql": asked.show_sql,
        "propose": asked.propose,
    }
    with open_session(project) as session:
        require_dev_target(session)
        session.connect()
        job = open_gated(session, "mutate", options, lambda given: open_mutation(session, given), mutation_lines)
        models = run_mutants(session, job) if job["scans"] else []
        envelope = judge_mutation(session, job)
        if models and asked.report:
            sources = {model.subject["path"]: model.subject["source"] for model in models}
            write_report(asked.report, envelope, sources)
        if models and asked.propose:
            from dex.commands.mutate.propose import propose_tests  # A plain run starts faster without the editors.

            propose_tests(session, job, models, envelope)
        return envelope


def mutation_lines(session: Session, job: MutationJob) -> Iterator[Line]:
    """Each trial builds the model and reads it once for its tests."""
    pricer = Pricer(session)
    # A warehouse that charges always has a cap.
    trials = (job["limit"] or 0) / len(job["subjects"]) + UNMUTATED_TRIALS
    for subject in job["subjects"]:
        for built in (subject, *subject["readers"]):
            node = session.manifest.nodes[built["id"]]
            yield Line(built["name"], trials * (pricer.select(node) + pricer.read(node)))


def run_mutants(session: Session, job: MutationJob) -> list[Model]:
    """Run every trial, and return the models that have mutants."""
    compiler = SubjectCompiler(session, job)
    models: dict[str, Model] = {}
    for subject in job["subjects"]:
        session.progress(f"Compiling {subject['name']} and its tests")
        models[subject["id"]] = compiler.prepare(subject)

    runner = TrialRunner(session, job)
    for model in models.values():
        if "select" in model.subject:
            run_baseline(runner, model)

    chosen = [models[subject["id"]] for subject in choose_mutants(session, job)]
    for model in chosen:
        write_sql(model, model.subject["mutants"])
        original, *trials = list_trials(session, job, model.subject)
        run_original(runner, model, original)
        for number, trial in enumerate(trials, 1):
            session.progress(f"Testing {model.subject['name']}: mutant {number} of {len(trials)}")
            runner.run(model.subject, trial, model.seconds)
    return chosen


def run_baseline(runner: TrialRunner, model: Model) -> None:
    """Test the model as it is, which also gives its mutants their time limit."""
    session, job = runner.session, runner.job
    session.progress(f"Testing {model.subject['name']} as it is")
    seconds = runner.run(model.subject, open_baseline(session, job, model.subject), None)
    configured = session.project.config.mutation.timeout_seconds
    model.seconds = configured or TIMEOUT_GRACE_SECONDS + TIMEOUT_FACTOR * seconds
    drop_unwritable_mutants(runner, model)
    note_reads(model, catalog_of(session, job["survey"]["relations"]))


def drop_unwritable_mutants(runner: TrialRunner, model: Model) -> None:
    """Mutants are written by sqlglot. If its copy of the model does not run, every one would be rejected."""
    if not model.mutable or model.subject["baseline"]["rejected"]:
        return
    if not runner.select(f"select * from (\n{model.mutable.sql(None)}\n) as t where 1 = 0", model.seconds):
        model.subject["sql_mutants"] = []
        reason = "There are none, because sqlglot cannot write its SQL back."
        runner.job["survey"]["suppressed"][f"SQL mutants of {model.subject['name']}"] = reason
