"""The project's lock, and writing several files so that all change or none does."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dex.base.files import write_atomically
from dex.base.location import LOCAL_PATH

STAGE_PATH = LOCAL_PATH / "stage"


@contextmanager
def locked(root: Path, progress: Callable[[str], None]) -> Iterator[None]:
    """No other dex command runs in the project until the block ends. A write that was killed is undone first."""
    local = root / LOCAL_PATH
    local.mkdir(parents=True, exist_ok=True)
    (local / ".gitignore").write_text("*\n")
    lock = FileLock(local / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress("Waiting for another dex command in this project")
        lock.acquire()
    try:
        roll_back(root)
        yield
    finally:
        lock.release()


def write_all(root: Path, files: Mapping[str, str | None]) -> None:
    """None deletes a file. Everything is staged first, so only renames happen in the project itself."""
    stage = root / STAGE_PATH
    stage.mkdir()
    try:
        for number, (path, text) in enumerate(files.items()):
            if text is not None:
                write_atomically(stage / f"{number}.new", text)
                shutil.copy(stage / f"{number}.new", stage / f"{number}.written")
            if (root / path).exists():
                shutil.copy2(root / path, stage / f"{number}.old")
                if text is not None:
                    shutil.copymode(root / path, stage / f"{number}.new")
        write_atomically(stage / "journal", json.dumps(list(files)))
        for number, (path, text) in enumerate(files.items()):
            if text is None:
                (root / path).unlink()
            else:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (stage / f"{number}.new").replace((root / path).resolve())
        (stage / "journal").unlink()
    finally:
        roll_back(root)


def roll_back(root: Path) -> None:
    """Undoes what a journal lists, except in a file that someone has changed since."""
    stage = root / STAGE_PATH
    journal = stage / "journal"
    for number, path in enumerate(json.loads(journal.read_text(encoding="utf-8")) if journal.exists() else []):
        file, old = (root / path).resolve(), stage / f"{number}.old"
        if file.is_relative_to(root) and content(file) == content(stage / f"{number}.written"):
            if old.exists():
                shutil.copy2(old, file)
            elif file.exists():
                file.unlink()
    if stage.exists():
        journal.unlink(missing_ok=True)
        shutil.rmtree(stage)


def content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
