"""`dex maintain verify`, and the sweep that `dex transform build --verify` shares."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project, from_environment
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.session import Session, open_session
from dex.envelope import Envelope, Severity
from dex.operations.calls import job_options
from dex.project.verification import does_not_compile, sweep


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
