"""`dex maintain snapshot`."""

import shutil
from collections.abc import Sequence

from dex.envelope import Envelope, Json
from dex.files import read_text, write_atomically
from dex.maintain.baseline import BASELINE_PATH, job_options
from dex.project import Project
from dex.runner import open_session
from dex.runner.jobs import run_job


def snapshot(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    project_only: bool = False,
    scan: bool = True,
) -> Envelope:
    path = project.root / BASELINE_PATH
    options = job_options(project, objects, exclude, scan) | {"project_only": project_only}
    # A damaged baseline can be replaced, but there is nothing in it to merge into.
    if_damaged: Json | None = None if objects or project_only else {}
    with open_session(project) as session:
        old = session.call("parse_baseline", text=read_text(path), if_damaged=if_damaged) if path.exists() else {}
        if not project_only:
            session.connect()
        job = session.call("open_snapshot", options=options, old=old)
        run_job(session, job)
        outcome = session.call("judge_snapshot", job=job)
        envelope = Envelope(**outcome["envelope"])
        if not outcome["lines"]:
            return envelope

        if path.exists() and not old:
            kept = shutil.copy(path, project.local / "snapshot.damaged.json")
            envelope.warnings.append(f"The old baseline was damaged, so no drift was reviewed. A copy is at {kept}.")
        if not (gitignore := path.with_name(".gitignore")).exists():
            write_atomically(gitignore, "\n".join(session.call("gitignore_lines")) + "\n")
        write_atomically(path, "\n".join(outcome["lines"]) + "\n")
        return envelope
