"""`dex transform lint`."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.envelope import Envelope, Severity
from dex.operations.calls import job_options
from dex.operations.session import open_session
from dex.project.conventions.problems import run_lint


def lint(
    project: Project, objects: Sequence[str], exclude: Sequence[str], strict: bool, fail_on: Severity | None
) -> Envelope:
    options = job_options(project, objects, exclude, scan=False)
    options["fail_on"] = fail_on
    with open_session(project) as session:
        return run_lint(session, options, strict)
