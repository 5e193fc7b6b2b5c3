"""Reading and writing the baseline, in its file or in its table."""

from pathlib import Path
from typing import TypedDict

from dex.base.files import read_text, write_atomically
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.survey import Baseline

BASELINE_PATH = Path(".dex/snapshot.json")
SUMMARY_PATH = Path(".dex/snapshot.txt")
MEGABYTE = 10**6
LARGEST_BASELINE = 200 * MEGABYTE


class BaselineStore(TypedDict):
    """`place` is the file's path or the table's name. The lists are the lines of those files in `.dex/`."""

    in_table: bool
    place: str
    gitignore: list[str]
    gitattributes: list[str]


class WrittenBaseline(TypedDict):
    """The lines of a new baseline, and of its summary for people. A table has no summary."""

    lines: list[str]
    summary: list[str]


def baseline_store(session: Session) -> BaselineStore:
    store: BaselineStore = session.call("baseline_store")
    return store


def keep_gitignore(session: Session) -> None:
    path = session.project.root / ".dex" / ".gitignore"
    if not path.exists():
        write_lines(path, baseline_store(session)["gitignore"])


def stored_baseline(session: Session) -> str | None:
    """The baseline's text, if there is one."""
    if baseline_store(session)["in_table"]:
        session.connect()
        text: str | None = session.call("read_baseline_table")
        return text

    path = session.project.root / BASELINE_PATH
    if not path.is_file():
        return None
    if path.stat().st_size > LARGEST_BASELINE:
        raise DexError(
            "prerequisite",
            f"{BASELINE_PATH} is larger than {LARGEST_BASELINE // MEGABYTE} MB. Move it away, and exclude more.",
        )
    return read_text(path)


def parse_baseline(session: Session, text: str, *, allow_damaged: bool = False) -> Baseline:
    """A damaged baseline is refused, or with `allow_damaged` comes back empty."""
    baseline: Baseline = session.call("parse_baseline", text=text, if_damaged={} if allow_damaged else None)
    return baseline


def store_baseline(session: Session, written: WrittenBaseline) -> None:
    keep_gitignore(session)
    store, root = baseline_store(session), session.project.root
    if store["in_table"]:
        session.call("write_baseline_table", lines=written["lines"])
        return
    write_lines(root / BASELINE_PATH, written["lines"])
    write_lines(root / SUMMARY_PATH, written["summary"])
    attributes = root / ".dex" / ".gitattributes"
    if not attributes.exists():
        write_lines(attributes, store["gitattributes"])


def write_lines(path: Path, lines: list[str]) -> None:
    write_atomically(path, "\n".join(lines) + "\n")
