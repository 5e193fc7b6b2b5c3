"""What a snapshot and a check share."""

from pathlib import Path
from typing import cast

from dex.base.files import read_text, write_atomically
from dex.dbt_bridge.session import Session
from dex.errors import DexError

BASELINE_PATH = Path(".dex/snapshot.json")
LARGEST_BASELINE = 200 * 10**6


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
