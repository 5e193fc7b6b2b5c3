"""What is known of how a table was built, which may not be what its model's file says now."""

import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.session import Session

CREATES_TABLE = re.compile(r"""(?i)\bcreate\s+(?:or\s+replace\s+)?(?:\w+\s+)?table\s+((?:"[^"]*"|`[^`]*`|[\w.])+)""")
# Under a contract, dbt creates the table empty and then inserts from the model's SELECT.
INSERTED_SELECT = re.compile(r"(?is)\bfrom\s*(\(.*\))\s*as\s+model_subq")
CREATED_SELECT = re.compile(r"(?is)\bas\b\s*((?:\(|select\b|with\b|--|/\*).*)")
# The files of a checkout are all written within about this long.
CHECKOUT_SECONDS = 2


class Builds:
    """dbt keeps each model's last statement under `target/run`, and leaves it there when the model's file goes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._root = session.project.root

    def select(self, key: str) -> str | None:
        """The SELECT from which dbt last made this table, if that is known."""
        return self._selects.get(key)

    def predates(self, model_path: str) -> bool:
        """Whether a model's file was edited after the last time that anything can have been built."""
        file = self._root / model_path
        database = self._session.database_file
        witnesses = [database] if database else [folder / "run_results.json" for folder in self._target_folders]
        times = [one.stat().st_mtime for one in witnesses if one.is_file()]
        if not file.is_file():
            return False
        if not times:
            return Path(model_path).as_posix() in self._uncommitted
        checked_out = (self._root / PROJECT_FILE).stat().st_mtime + CHECKOUT_SECONDS
        return file.stat().st_mtime > max(*times, checked_out)

    @cached_property
    def _target_folders(self) -> list[Path]:
        if self._session.project.is_made_up:
            return []
        return [self._session.project.target_folder, self._session.cache / "target"]

    @cached_property
    def _uncommitted(self) -> list[str]:
        """The files that differ from git's last commit; none outside a repository."""
        command = ["git", "diff", "--name-only", "--relative", "--diff-filter=M", "-z", "HEAD"]
        try:
            listed = subprocess.run(command, cwd=self._root, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return []
        return os.fsdecode(listed).split("\0")

    @cached_property
    def _selects(self) -> dict[str, str]:
        files = [file for folder in self._target_folders for file in folder.glob("run/**/*.sql") if file.is_file()]
        found = {}
        for file in sorted(files, key=lambda file: file.stat().st_mtime):
            text = file.read_text(encoding="utf-8", errors="replace")
            if not (created := CREATES_TABLE.search(text)):
                continue
            if select := INSERTED_SELECT.search(text, created.end()) or CREATED_SELECT.search(text, created.end()):
                key = re.sub(r'["`]', "", created[1]).lower().removesuffix("__dbt_tmp")
                found[key] = select[1].strip().rstrip(";")
        return found
