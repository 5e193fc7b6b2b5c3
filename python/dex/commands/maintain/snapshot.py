"""`dex maintain snapshot`."""

from collections.abc import Iterator, Sequence

from dex.base.cache import read_cache
from dex.base.files import write_atomically
from dex.base.location import Project
from dex.cost.estimates import Line
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.operations.baseline import parse_baseline, store_baseline, stored_baseline
from dex.operations.calls import job_options
from dex.operations.jobs import run_job
from dex.operations.maintain import SnapshotJob, judge_snapshot, open_snapshot
from dex.operations.pricing import has_stages, job_lines, open_gated
from dex.operations.session import open_session
from dex.operations.survey import Baseline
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
    options = job_options(project, objects, exclude, scan) | layer_options(project)
    options["project_only"] = project_only
    # A damaged baseline can be replaced, but there is nothing in it to merge into.
    replaces_all = not objects and not project_only
    with open_session(project) as session:
        old_text = stored_baseline(session)
        old: Baseline = {} if old_text is None else parse_baseline(session, old_text, allow_damaged=replaces_all)
        if not project_only:
            session.connect()
        options["verified_joins"] = verified_joins(project)

        job = open_gated(
            session,
            "snapshot",
            options,
            lambda allowed: open_snapshot(session, allowed, old),
            lines_with_screening,
            has_stages,
        )
        if not project_only:
            measure(session, job)
        envelope, written = judge_snapshot(session, job)
        if not written:
            return envelope

        if old_text is not None and not old:
            copy = project.local / "snapshot.damaged.json"
            write_atomically(copy, old_text)
            envelope.warnings.append(f"The old baseline was damaged, so no drift was reviewed. A copy is at {copy}.")
        store_baseline(session, written)
        return envelope


def verified_joins(project: Project) -> list[Json]:
    """The relationships that `dex explore` has measured, which the baseline then watches."""
    return [
        {
            "child": edge["from_dataset"],
            "columns": edge["from_columns"],
            "parent": edge["to_dataset"],
            "parent_columns": edge["to_columns"],
        }
        for edge in read_cache(project.root).relationships
        if edge["verified"]
    ]


def lines_with_screening(session: Session, job: SnapshotJob) -> Iterator[Line]:
    """The price of the job, and of screening for personal data what it will measure."""
    yield from job_lines(session, job)
    yield from Flags(session, job["surveys"][-1]).screening_lines(job["to_measure"])


def measure(session: Session, job: SnapshotJob) -> None:
    """Runs the job with its flags settled first, so that nothing is measured or reviewed that would tell a value."""
    survey = job["surveys"][-1]
    flags = Flags(session, survey)
    flags.settle(survey["relations"])
    if survey["stages"]:
        flags.screen(job["to_measure"])
    run_job(session, job, after=flags.after_stage)
    flags.settle(survey["relations"])
