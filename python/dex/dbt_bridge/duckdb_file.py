"""What an embedded database needs that a server does not: a file that exists, and its lock back."""

import re
from pathlib import Path
from typing import Any

from dex.errors import DexError


def path_of(credentials: Any) -> Path | None:
    """The profile's database file; None for a server, for memory, and for a URL such as `md:`."""
    if credentials.type != "duckdb" or re.match(r":memory:|\w{2,}:", credentials.path):
        return None
    return Path(credentials.path).expanduser()


def working_folder(credentials: Any, root: Path) -> Path:
    """The project's folder, unless the database is found only from the shell's."""
    path = path_of(credentials)
    return Path.cwd() if path and path.exists() and not (root / path).exists() else root


def require_file(credentials: Any) -> None:
    """Connecting would create a missing file, and then report every table as dropped."""
    path = path_of(credentials)
    if path and not path.exists():
        raise DexError("prerequisite", f"The database {path.resolve()} does not exist. Run `dbt build` first.")


def release(adapter: Any) -> None:
    """dbt-duckdb keeps the file locked after its connections close."""
    if adapter.type() == "duckdb":
        adapter.connections.close_all_connections()
