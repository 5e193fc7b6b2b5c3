"""What is known of how a table was built, which may not be what its model's file says now."""

import re
from functools import cached_property
from pathlib import Path

from dex.files import read_mapping
from dex.project import PROJECT_FILE, from_environment
from dex.runner.session import Session

CREATES_TABLE = re.compile(
    r"""(?isx) \bcreate \s+ (?:or\s+replace\s+)? (?:\w+\s+)? table \s+
    (?P<name> (?: "[^"]*" | `[^`]*` | [\w.] )+ ) .*? \bas\b \s* (?P<select> (?: \( | select\b | with\b ) .* )"""
)
# The files of a checkout are all written within about this long.
CHECKOUT_SECONDS = 2


class Builds:
    """dbt keeps each model's last statement under `target/run`, and leaves it there when the model's file goes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._root = session.project.root

    def selects(self, key: str) -> list[str]:
        """The SELECTs from which dbt is known to have made this table."""
        return self._selects.get(key, [])

    def predates(self, model_path: str) -> bool:
        """Whether a model's file was edited after the last time that anything can have been built."""
        file = self._root / model_path
        database = self._session.database_file
        witnesses = [database] if database else [folder / "run_results.json" for folder in self._target_folders]
        times = [one.stat().st_mtime for one in witnesses if one.is_file()]
        if not times or not file.is_file():
            return False
        checked_out = (self._root / PROJECT_FILE).stat().st_mtime + CHECKOUT_SECONDS
        return file.stat().st_mtime > max(*times, checked_out)

    @cached_property
    def _target_folders(self) -> list[Path]:
        if self._session.project.is_made_up:
            return []
        configured = read_mapping(self._root / PROJECT_FILE).get("target-path", "target")
        return [self._root / str(from_environment("TARGET_PATH") or configured), self._session.cache / "target"]

    @cached_property
    def _selects(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder in self._target_folders:
            for file in sorted(folder.glob("run/**/*.sql")):
                text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
                if created := CREATES_TABLE.search(text):
                    key = re.sub(r'["`]', "", created["name"]).lower().removesuffix("__dbt_tmp")
                    found.setdefault(key, []).append(created["select"].strip().rstrip(";"))
        return found
