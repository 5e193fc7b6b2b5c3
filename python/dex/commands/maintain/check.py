"""`dex maintain check`, and its one-axis forms."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.dbt_bridge.session import Session, open_session
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.operations.baseline import stored_baseline
from dex.operations.calls import job_options
from dex.operations.jobs import run_job
from dex.operations.pricing import open_gated
from dex.project.privacy import guard_findings
from dex.project.reach import add_lineage
from dex.project.semantic_layers.documents import layer_options


def check(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    axes: Sequence[str] = (),
    scan: bool = True,
    fail_on: Severity | None = None,
) -> Envelope:
    with open_session(project) as session:
        return run_check(
            session,
            job_options(project, objects, exclude, scan) | {"axes": list(axes), "fail_on": fail_on, "any_target": True},
        )[0]


def run_check(session: Session, options: Json) -> tuple[Envelope, Json]:
    """The report, and the survey that it was judged from."""
    if (text := stored_baseline(session)) is None:
        place = session.call("baseline_path")
        raise DexError(
            "prerequisite", f"There is no baseline at {place}. After a good build, run `dex maintain snapshot`."
        )
    baseline = session.call("parse_baseline", text=text)
    session.connect()
    options = session.call("read_options", options=options | layer_options(session.project))
    job = open_gated(
        session, "check", options, lambda given: session.call("open_check", options=given, baseline=baseline)
    )
    run_job(session, job)
    survey = job["surveys"][0]
    found = session.call("drift_findings", survey=survey)
    if guard_findings(session, survey, found):
        found = session.call("drift_findings", survey=survey)
    add_lineage(session, survey, found)
    return Envelope(**session.call("judge_check", job=job)), survey
