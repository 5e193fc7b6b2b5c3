"""What a snapshot and a check share."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from dex.base.files import read_text, write_atomically
from dex.base.location import Project
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError

BASELINE_PATH = Path(".dex/snapshot.json")
LARGEST_BASELINE = 200 * 10**6


def job_options(project: Project, objects: Sequence[str], exclude: Sequence[str], scan: bool) -> Json:
    """The macros' options. `called_from_python` tells them that the caller survives a failed statement.

    With `scan` null, they scan only where that is free. The gate sets it to true.
    """
    return {
        "called_from_python": True,
        "select": list(objects),
        "exclude": list(exclude),
        "schemas": list(project.options.scope),
        "values_free": project.options.values_free,
        "illustrate": project.options.illustrate,
        "scan": None if scan else False,
    }


def keep_gitignore(session: Session) -> None:
    if not (path := session.project.root / ".dex" / ".gitignore").exists():
        write_atomically(path, "\n".join(session.call("gitignore_lines")) + "\n")


def stored_baseline(session: Session) -> str | None:
    if session.call("stores_in_table"):
        session.connect()
        return cast(str | None, session.call("read_baseline_table"))
    path = session.project.root / BASELINE_PATH
    if path.is_file() and path.stat().st_size > LARGEST_BASELINE:
        raise DexError(
            "prerequisite",
            f"{BASELINE_PATH} is larger than {LARGEST_BASELINE // 10**6} MB. Move it away, and exclude more.",
        )
    return read_text(path) if path.is_file() else None
