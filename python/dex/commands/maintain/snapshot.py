"""`dex maintain snapshot`."""

from collections.abc import Iterator, Sequence

from dex.base.cache import read_cache
from dex.base.files import write_atomically
from dex.base.location import Project
from dex.cost.estimates import Line
from dex.dbt_bridge.session import Session, open_session
from dex.envelope import Envelope, Json
from dex.operations.baseline import BASELINE_PATH, keep_gitignore, stored_baseline
from dex.operations.calls import job_options
from dex.operations.jobs import run_job
from dex.operations.pricing import job_lines, open_gated
from dex.operations.survey import Job, Survey
from dex.project.privacy import Flags
from dex.project.semantic_layers.documents import layer_options


def snapshot(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    project_only: bool = False,
    scan: bool = True,
) -> Envelope:
    options = job_options(project, objects, exclude, scan) | {"project_only": project_only} | layer_options(project)
    # A damaged baseline can be replaced, but there is nothing in it to merge into.
    if_damaged: Json | None = None if objects or project_only else {}
    with open_session(project) as session:
        text = stored_baseline(session)
        old = session.call("parse_baseline", text=text, if_damaged=if_damaged) if text is not None else {}
        if not project_only:
            session.connect()

        def open_job(given: Json) -> Json:
            job: Job = session.call(
                "open_snapshot", options=given | {"verified_joins": verified_joins(project)}, old=old
            )
            return job

        job = open_gated(session, "snapshot", options, open_job, lines_with_screening)
        if project_only:
            run_job(session, job)
        else:
            measure(session, job)
        outcome = session.call("judge_snapshot", job=job)
        envelope = Envelope(**outcome["envelope"])
        if not outcome["lines"]:
            return envelope

        if text is not None and not old:
            write_atomically(kept := project.local / "snapshot.damaged.json", text)
            envelope.warnings.append(f"The old baseline was damaged, so no drift was reviewed. A copy is at {kept}.")
        keep_gitignore(session)
        if session.call("stores_in_table"):
            session.call("write_baseline_table", lines=outcome["lines"])
        else:
            write_atomically(project.root / BASELINE_PATH, "\n".join(outcome["lines"]) + "\n")
        return envelope


def verified_joins(project: Project) -> list[Json]:
    names = {"child": "from_dataset", "columns": "from_columns", "parent": "to_dataset", "parent_columns": "to_columns"}
    edges = read_cache(project.root).relationships
    return [{ours: edge[theirs] for ours, theirs in names.items()} for edge in edges if edge["verified"]]


def lines_with_screening(session: Session, job: Job) -> Iterator[Line]:
    yield from job_lines(session, job)
    survey = job["surveys"][-1]
    yield from Flags(session, survey).screening_lines(to_be_measured(session, survey))


def to_be_measured(session: Session, survey: Survey) -> list[str]:
    return [one["identifier"] for one in session.call("readable_relations", survey=survey)]


def measure(session: Session, job: Job) -> None:
    """Runs the job with its flags settled first, so that nothing is measured or reviewed that would tell a value."""
    *reviews, survey = job["surveys"]
    session.call("read_metadata", survey=survey)
    flags = Flags(session, survey)
    flags.settle(survey["relations"])
    if survey["stages"]:
        flags.screen(to_be_measured(session, survey))
    run_job(session, job, after=flags.after_stage)
    flags.settle(survey["relations"])
    for review in reviews:
        session.call("share_flags", survey=survey, other=review)
