"""`dex maintain verify`."""

import json
from collections.abc import Sequence
from pathlib import Path

from dex.base.location import Project
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Severity
from dex.operations.calls import job_options, target_name
from dex.operations.maintain import RunResults
from dex.operations.session import open_session
from dex.operations.survey import JobOptions, Survey
from dex.project.earlier import Earlier
from dex.project.runs import remember, run_of
from dex.project.since import mark_changes
from dex.project.verification import does_not_compile, surveyed_sweep


def verify(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    scan: bool = True,
    fail_on: Severity | None = None,
    earlier: Earlier | None = None,
) -> Envelope:
    options = job_options(project, objects, exclude, scan)
    options["fail_on"] = fail_on
    try:
        with open_session(project) as session:
            if earlier:
                earlier.require_target(target_name(session))
            envelope, survey = surveyed_verify(session, options)
            remember(session, run_of("verify", envelope, survey))
    except ParseError as error:
        envelope, survey = does_not_compile(project.root.name, error.cause, fail_on), None
    if earlier:
        mark_changes(envelope, earlier, survey)
    return envelope


def surveyed_verify(session: Session, options: JobOptions) -> tuple[Envelope, Survey]:
    results = run_results_path(session.project)
    if not results.is_file():
        return surveyed_sweep(session, options, None)
    return surveyed_sweep(session, options | JobOptions(edited=edited_since(session, results)), read_run(results))


def run_results_path(project: Project) -> Path:
    return project.target_folder / "run_results.json"


def read_run(path: Path) -> RunResults:
    """The file as it stands: the macros say what is wrong with one that dbt did not write."""
    try:
        run: RunResults = json.loads(path.read_bytes())
    except ValueError:
        return {}
    return run


def edited_since(session: Session, results: Path) -> list[str]:
    """The nodes whose file is newer than the run results, which therefore speak of other code."""
    ran = results.stat().st_mtime
    nodes = [*session.manifest.nodes.values(), *session.manifest.unit_tests.values()]
    files = {node.unique_id: session.folder / node.original_file_path for node in nodes}
    return [id for id, file in files.items() if file.is_file() and file.stat().st_mtime > ran]
