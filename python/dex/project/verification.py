"""The sweep that `dex maintain verify` and `dex transform build --verify` share."""

from collections.abc import Iterator

from dex.cost.estimates import Line
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Finding, Json, Severity
from dex.operations.jobs import run_job
from dex.operations.maintain import RunResults, collect_findings, judge_job, open_verify
from dex.operations.pricing import has_stages, job_lines, open_gated
from dex.operations.survey import Job, JobOptions, Survey
from dex.project.forks import present_stamps
from dex.project.increments import read_increments
from dex.project.lineage import Lineage, catalog_of
from dex.project.reach import add_lineage


def sweep(session: Session, options: JobOptions, run: RunResults | None) -> Envelope:
    return surveyed_sweep(session, options, run)[0]


def surveyed_sweep(session: Session, options: JobOptions, run: RunResults | None) -> tuple[Envelope, Survey]:
    """The report, and the survey that it was judged from."""
    session.connect()
    job = open_gated(
        session, "verify", options, lambda allowed: open_verify(session, allowed, run), verify_lines, has_stages
    )
    survey = job["surveys"][0]
    survey["forks"] = present_stamps(session)

    lineage = Lineage(session, catalog_of(session, survey["relations"]))
    survey["analyses"] = lineage.analyse(nodes_in_scope(survey))
    # A build has already said which nodes failed.
    if "built" not in options:
        for id, failure in lineage.not_compiled.items():
            node = survey["nodes"][id]
            # A model may need its parent built in order to compile.
            lacks_a_parent = any(parent in survey["unbuilt"] for parent in node["parents"])
            if failure.in_project and not lacks_a_parent:
                return does_not_compile(node["name"], failure.message, options["fail_on"]), survey

    if survey["scans"]:
        add_increments(session, survey)
    run_job(session, job)
    add_lineage(session, survey, collect_findings(session, survey))
    return judge_job(session, job), survey


def verify_lines(session: Session, job: Job) -> Iterator[Line]:
    """The job's price, with that of comparing its incremental models."""
    add_increments(session, job["surveys"][0])
    return job_lines(session, job)


def add_increments(session: Session, survey: Survey) -> None:
    """Compiles those that pricing has not. Jinja that reads rows must wait until the gate is open."""
    known = {id: one for id, one in survey.get("increments", {}).items() if not one.get("unfinished")}
    survey["increments"] = known | read_increments(session, survey, nodes_in_scope(survey) - known.keys())


def nodes_in_scope(survey: Survey) -> set[str]:
    ids = survey["nodes"].keys() - survey["excluded"].keys()
    return ids if survey["selected"] is None else ids & survey["selected"].keys()


def does_not_compile(identifier: str, cause: str, fail_on: Severity | None) -> Envelope:
    """The one finding that no macro can make, since macros need a project that compiles."""
    finding = Finding(
        id="project_does_not_compile",
        axis="verify",
        code="project_does_not_compile",
        severity="high",
        identifier=identifier,
        column=None,
        detail=f"The project does not compile: {cause}",
        advice="Mend the file that it names.",
        exact=True,
        data={"message": cause},
        impacted_models=[],
        impacted_metrics=[],
        impacted_exposures=[],
        impact_by="node",
        impact_unknown={},
        effects=[],
        owners=[],
        fingerprint="project_does_not_compile",
    )
    data: Json = {
        "complete": False,
        "unfinished": ["every other check"],
        "findings": [finding],
        "finding_count": 1,
        "accepted": [],
        "axes_run": ["verify"],
        "scope": [],
        "model_count": 0,
        "suppressed": {"every other check": "The project does not compile."},
    }
    if fail_on:
        data["fail_on"] = {"severity": fail_on, "met": True}
    return Envelope(data=data)
