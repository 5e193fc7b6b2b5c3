"""The sweep that `dex maintain verify` and `dex transform build --verify` share."""

from typing import Any

from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Finding, Json, Severity
from dex.operations.jobs import run_job
from dex.operations.pricing import open_gated
from dex.project.forks import present_stamps
from dex.project.lineage import Lineage, catalog_of
from dex.project.reach import add_lineage


def sweep(session: Session, options: Json, run: Any) -> Envelope:
    session.connect()
    options = session.call("read_options", options=options)
    job = open_gated(session, "verify", options, lambda given: session.call("open_verify", options=given, run=run))
    survey = job["surveys"][0]
    survey["forks"] = present_stamps(session)
    lineage = Lineage(session, catalog_of(session, survey["relations"]))
    in_scope = set(survey["nodes"] if survey["selected"] is None else survey["selected"]) - set(survey["excluded"])
    survey["analyses"] = lineage.analyse(in_scope & set(survey["nodes"]))
    for id, failure in lineage.not_compiled.items():
        # A build has already said which nodes failed, and a model may need its parent built to compile.
        parents = survey["nodes"][id]["parents"]
        if failure.in_project and "built" not in options and not any(one in survey["unbuilt"] for one in parents):
            return does_not_compile(survey["nodes"][id]["name"], failure.message, options["fail_on"])
    run_job(session, job)
    add_lineage(session, survey, session.call("verify_findings", survey=survey))
    return Envelope(**session.call("judge_verify", job=job))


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
        exact=True,
        data={"message": cause},
        impacted_models=[],
        impacted_metrics=[],
        impacted_exposures=[],
        impact_by="node",
        impact_unknown={},
        effects=[],
    )
    data = {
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
    return Envelope(data=data | ({"fail_on": {"severity": fail_on, "met": True}} if fail_on else {}))
