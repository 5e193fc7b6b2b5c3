"""`dex maintain check`, and its one-axis forms."""

from collections.abc import Sequence

from dex.cost.jobs import open_gated
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.layers.documents import layer_options
from dex.maintain.baseline import job_options, stored_baseline
from dex.maintain.reach import add_lineage
from dex.privacy import guard_findings
from dex.project import Project
from dex.runner.jobs import run_job
from dex.runner.session import Session, open_session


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
