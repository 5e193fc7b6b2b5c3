"""What a snapshot and a check share."""

from collections.abc import Sequence
from pathlib import Path

from dex.envelope import Json
from dex.files import write_atomically
from dex.project import Project
from dex.runner.session import Session

BASELINE_PATH = Path(".dex/snapshot.json")


def job_options(project: Project, objects: Sequence[str], exclude: Sequence[str], scan: bool) -> Json:
    """The macros' options. `driven` tells them that the caller survives a failed statement."""
    return {
        "driven": True,
        "select": list(objects),
        "exclude": list(exclude),
        "schemas": list(project.options.scope),
        "values_free": project.options.values_free,
        "scan": (project.options.confirm or None) if scan else False,
    }


def keep_gitignore(session: Session) -> None:
    if not (path := session.project.root / ".dex" / ".gitignore").exists():
        write_atomically(path, "\n".join(session.call("gitignore_lines")) + "\n")
