"""The files as they stood at the base: the working tree, ignored files included, with the changed ones put back."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import yaml

from dex.base.files import yaml_problem
from dex.base.git import Base
from dex.errors import DexError

NEVER_COPIED = {".dex", ".git"}
# As many as Linux follows.
MOST_LINKS = 40


class BaseFiles:
    """Reads and lays out paths of the working tree as they were at the base."""

    def __init__(self, base: Base) -> None:
        self.base = base
        # For each folder, the entries that are or hold a file which the base has and the branch changed.
        self.restored: dict[Path, set[str]] = defaultdict(set)
        for path in base.changed & base.stored.keys():
            for entry in (path, *path.parents[:-1]):
                self.restored[entry.parent].add(entry.name)

    def resolve(self, path: Path, links_left: int = MOST_LINKS) -> Path:
        """The path with symbolic links followed as they pointed at the base."""
        real = Path(path.anchor)
        for part in path.parts[1:]:
            real = real.parent if part == ".." else real / part
            self.require_submodule(real)
            if links_left and (target := self.link_target(real)):
                real = self.resolve(real.parent / target, links_left - 1)
        return real

    def link_target(self, path: Path) -> str | None:
        if path in self.base.changed:
            return self.base.link_target(path)
        return str(path.readlink()) if path.is_symlink() else None

    def require_submodule(self, path: Path) -> None:
        if path in self.base.lost_submodules:
            name, commit = path.relative_to(self.base.repository), self.base.stored[path].object_id
            raise DexError(
                "prerequisite",
                f"The submodule {name} was at {commit[:7]} at the base, and this clone does not have that commit. "
                f"Check the submodule out, and run `git fetch origin {commit}` in it.",
            )

    def is_folder(self, real: Path) -> bool:
        return real in self.restored or (real not in self.base.changed and real.is_dir())

    def names_in(self, folder: Path) -> list[str]:
        present = [path.name for path in folder.iterdir()] if folder.is_dir() and not folder.is_symlink() else []
        return sorted({*present, *self.restored.get(folder, ())} - NEVER_COPIED)

    def read(self, path: Path) -> bytes | None:
        real = self.resolve(path)
        if real in self.base.changed:
            return self.base.read(real)
        return real.read_bytes() if real.is_file() else None

    def read_mapping(self, path: Path) -> dict[str, Any]:
        """A YAML file's top-level mapping; a file that is missing or empty has no keys."""
        try:
            document = yaml.safe_load(self.read(path) or b"")
        except (yaml.YAMLError, ValueError) as error:
            raise self.unusable(f"{path.name} is not valid YAML: {yaml_problem(error)}") from None
        if not isinstance(document, dict | None):
            raise self.unusable(f"{path.name} does not hold a mapping of keys to values")
        return document or {}

    def unusable(self, problem: str) -> DexError:
        where = f"{self.base.ref}, {self.base.commit[:7]}"
        return DexError("configuration", f"At the base ({where}), {problem}. Name another base with --base.")

    def place(self, source: Path, destination: Path) -> None:
        """Makes `destination` what `source` was. A folder becomes real folders, as dbt follows no link to one."""
        self._place(self.resolve(source), destination)

    def _place(self, real: Path, destination: Path) -> None:
        if self.is_folder(real):
            destination.mkdir(parents=True)
            for name in self.names_in(real):
                self._place_entry(real / name, destination / name)
        elif real not in self.base.changed:
            if real.exists():
                destination.symlink_to(real)
        elif (content := self.base.read(real)) is not None:
            # Exclusive creation cannot write through a link into the user's file.
            with destination.open("xb") as file:
                file.write(content)

    def _place_entry(self, entry: Path, destination: Path) -> None:
        self.require_submodule(entry)
        if not self.link_target(entry):
            self._place(entry, destination)
        # dbt would not have looked into a linked folder.
        elif not self.is_folder(real := self.resolve(entry)):
            self._place(real, destination)
