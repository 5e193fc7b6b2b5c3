"""Plants defects in models, and reports the ones that their tests miss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dex.base.location import Project
from dex.commands.mutate.elements import require_writable, write_report
from dex.commands.mutate.propose import propose
from dex.commands.mutate.subjects import Model, Subjects, note_reads, write_sql
from dex.cost.estimates import Line
from dex.dbt_bridge.session import Session, open_session
from dex.envelope import Envelope, Json
from dex.operations.calls import job_options, require_dev_target
from dex.operations.pricing import open_gated
from dex.operations.trials import TrialRunner
from dex.project.build_price import Pricer
from dex.project.lineage import catalog_of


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
    options = job_options(project, asked.select, (), scan=True) | {
        key: getattr(asked, key) for key in ("max_mutants", "downstream", "check_equivalence", "show_sql")
    }
    with open_session(project) as session:
        require_dev_target(session)
        session.connect()
        job = open_gated(
            session, "mutate", options, lambda given: session.call("open_mutation", options=given), mutation_lines
        )
        models = run_mutants(session, job) if job["scans"] else []
        envelope = Envelope(**session.call("judge_mutation", job=job))
        if models and asked.report:
            write_report(
                asked.report, envelope.data, {model.subject["path"]: model.subject["source"] for model in models}
            )
        if models and asked.propose:
            propose(session, job, models, envelope)
        return envelope


def mutation_lines(session: Session, job: Json) -> Iterator[Line]:
    """Each trial builds the model and reads it once for its tests. Two more trials run it as it is."""
    pricer, nodes = Pricer(session), session.manifest.nodes
    trials = job["limit"] / len(job["subjects"]) + 2
    for subject in job["subjects"]:
        for one in [subject, *subject["readers"]]:
            yield Line(one["name"], trials * (pricer.select(nodes[one["id"]]) + pricer.read(nodes[one["id"]])))


def run_mutants(session: Session, job: Json) -> list[Model]:
    subjects, models = Subjects(session, job), dict[str, Model]()
    for subject in job["subjects"]:
        session.progress(f"Compiling {subject['name']} and its tests")
        models[subject["id"]] = subjects.prepare(subject)

    bench = TrialRunner(session, job)
    for model in models.values():
        if "select" in model.subject:
            session.progress(f"Testing {model.subject['name']} as it is")
            seconds = bench.run(model.subject, session.call("open_baseline", job=job, subject=model.subject), None)
            model.seconds = session.project.config.mutation.timeout_seconds or 5 + 10 * seconds
            require_faithful_sql(bench, model)
            note_reads(model, catalog_of(session, job["survey"]["relations"]))

    chosen = [models[subject["id"]] for subject in session.call("choose_mutants", job=job)]
    for model in chosen:
        write_sql(model, model.subject["mutants"])
        original, *trials = session.call("list_trials", job=job, subject=model.subject)
        bench.run(model.subject, original, None)
        for number, trial in enumerate(trials, 1):
            session.progress(f"Testing {model.subject['name']}: mutant {number} of {len(trials)}")
            bench.run(model.subject, trial, model.seconds)
    return chosen


def require_faithful_sql(bench: TrialRunner, model: Model) -> None:
    """Mutants are written by sqlglot. If its copy of the model does not run, every one would be rejected."""
    if model.mutable and not model.subject["baseline"]["rejected"]:
        copy = bench.select(f"select * from (\n{model.mutable.sql(None)}\n) as t where 1 = 0", model.seconds)
        if not copy:
            model.subject["sql_mutants"] = []
            reason = "There are none, because sqlglot cannot write its SQL back."
            bench.job["survey"]["suppressed"][f"SQL mutants of {model.subject['name']}"] = reason
