"""`dex maintain check`, and its one-axis forms."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.commands.maintain.explanation.explainer import add_explanations
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Severity
from dex.errors import DexError
from dex.operations.baseline import baseline_store, parse_baseline, stored_baseline
from dex.operations.calls import job_options, target_name
from dex.operations.jobs import run_job
from dex.operations.maintain import collect_findings, judge_job, open_check
from dex.operations.pricing import has_stages, job_lines, open_gated
from dex.operations.session import open_session
from dex.operations.survey import Baseline, JobOptions, Survey
from dex.project.earlier import Earlier
from dex.project.privacy import guard_findings
from dex.project.reach import add_lineage
from dex.project.runs import remember, run_of
from dex.project.semantic_layers.documents import layer_options
from dex.project.since import mark_changes


def check(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    axes: Sequence[str] = (),
    scan: bool = True,
    fail_on: Severity | None = None,
    explain: bool = False,
    earlier: Earlier | None = None,
    recent: bool = False,
) -> Envelope:
    options = job_options(project, objects, exclude, scan)
    options |= {"axes": list(axes), "fail_on": fail_on, "any_target": True, "recent": recent}
    with open_session(project) as session:
        if earlier:
            earlier.require_target(target_name(session))
        envelope, survey = run_check(session, options)
        if earlier:
            mark_changes(envelope, earlier, survey)
        run = run_of("check", envelope, survey)
        remember(session, run)
        if explain:
            add_explanations(session, envelope, survey, run)
        return envelope


def run_check(session: Session, options: JobOptions) -> tuple[Envelope, Survey]:
    """The report, and the survey that it was judged from."""
    baseline = require_baseline(session)
    session.connect()
    options = options | layer_options(session.project)
    job = open_gated(
        session, "check", options, lambda allowed: open_check(session, allowed, baseline), job_lines, has_stages
    )
    run_job(session, job)

    survey = job["surveys"][0]
    below_findings = collect_findings(session, survey)
    if guard_findings(session, survey, survey["found"]):
        # The rules withhold what is flagged, and the flags may just have changed.
        below_findings = collect_findings(session, survey)
    add_lineage(session, survey, below_findings)
    return judge_job(session, job), survey


def require_baseline(session: Session) -> Baseline:
    text = stored_baseline(session)
    if text is None:
        place = baseline_store(session)["place"]
        raise DexError(
            "prerequisite", f"There is no baseline at {place}. After a good build, run `dex maintain snapshot`."
        )
    return parse_baseline(session, text)
