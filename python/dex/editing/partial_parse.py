"""Working around dbt's partial parse, which loses track of a YAML entry whose name holds a dot or Jinja.

It takes the name of `model.shop.fin.daily` to be `fin`, and compares names before they are rendered. So when such an
entry changes, dbt keeps the old one too, and reports the two as duplicates.
"""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, from_environment
from dex.editing.paths import YAML
from dex.editing.store import Change

SECTIONS = ("models", "seeds", "snapshots", "analyses", "data_tests", "sources")
CONFUSING = re.compile(r"[.{]")
SAVED_PARSE = "partial_parse.msgpack"


def confusing_names(changes: Iterable[Change]) -> list[str]:
    """Such names, in the YAML files that change."""
    texts = [change.before for change in changes if change.before and change.path.endswith(YAML)]
    return [name for text in texts for name in entry_names(text) if CONFUSING.search(name)]


def entry_names(text: str) -> list[str]:
    # A plan may be what mends the file.
    with contextlib.suppress(yaml.YAMLError, ValueError, AttributeError, TypeError):
        document = yaml.safe_load(text)
        return [str(entry.get("name")) for section in SECTIONS for entry in document.get(section) or []]
    return []


def forget_saved_parse(local: Path) -> None:
    """Make dex's next parse a full one. `local` is the project's `.dex/local/`."""
    (local / "target" / SAVED_PARSE).unlink(missing_ok=True)


def forget_dbts_saved_parse(root: Path) -> None:
    """The same for the user's own dbt, if it keeps that cache inside the project."""
    folder = from_environment("TARGET_PATH") or read_mapping(root / PROJECT_FILE).get("target-path") or "target"
    saved = (root / str(folder) / SAVED_PARSE).resolve()
    if saved.is_relative_to(root):
        saved.unlink(missing_ok=True)


def partial_parse_warning(names: list[str]) -> str:
    return (
        f"dbt's partial parse loses track of {', '.join(names)} when its YAML changes, so applying clears that cache."
        " If dbt reports a duplicate in another checkout, run `dbt parse --no-partial-parse` there once."
    )
