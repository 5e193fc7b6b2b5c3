"""`dex maintain verify`, and the sweep that `dex transform build --verify` shares."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dex.cost.jobs import open_gated
from dex.envelope import Envelope, Finding, Json, Severity
from dex.files import read_mapping
from dex.forks import present_stamps
from dex.lineage import Lineage, catalog_of
from dex.maintain.baseline import job_options
from dex.maintain.reach import add_lineage
from dex.project import PROJECT_FILE, Project, from_environment
from dex.runner.failures import ParseError
from dex.runner.jobs import run_job
from dex.runner.session import Session, open_session


def verify(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    scan: bool = True,
    fail_on: Severity | None = None,
) -> Envelope:
    folder = from_environment("TARGET_PATH") or read_mapping(project.root / PROJECT_FILE).get("target-path", "target")
    path = project.root / str(folder) / "run_results.json"
    try:
        with open_session(project) as session:
            options = job_options(project, objects, exclude, scan) | {"fail_on": fail_on}
            if not path.is_file():
                return sweep(session, options, None)
            return sweep(session, options | {"edited": edited_since(session, path)}, read_run(path))
    except ParseError as error:
        return does_not_compile(project.root.name, error.cause, fail_on)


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


def read_run(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        return {}


def edited_since(session: Session, results: Path) -> list[str]:
    """The nodes whose file is newer than the run results, which therefore speak of other code."""
    ran = results.stat().st_mtime
    nodes = [*session.manifest.nodes.values(), *session.manifest.unit_tests.values()]
    files = {node.unique_id: session.folder / node.original_file_path for node in nodes}
    return [id for id, file in files.items() if file.is_file() and file.stat().st_mtime > ran]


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
