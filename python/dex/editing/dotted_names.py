"""Working around a fault of dbt's partial parse, which takes the name of `model.shop.fin.daily` to be `fin`.

When the YAML entry of such a node changes, dbt keeps the old entry too, and reports the two as duplicates.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import yaml

from dex.editing.paths import YAML
from dex.editing.store import Change

DESCRIBED_KINDS = ("models", "seeds", "snapshots", "analyses", "data_tests")


def redescribed_dotted_names(changes: Iterable[Change]) -> list[str]:
    """The nodes with a dot in their name that are described in a YAML file which changes."""
    return [name for change in changes if change.path.endswith(YAML) for name in dotted_names(change.before or "")]


def dotted_names(text: str) -> list[str]:
    # A plan may be what mends the file.
    with contextlib.suppress(yaml.YAMLError, ValueError, AttributeError, TypeError):
        document = yaml.safe_load(text)
        names = [str(entry.get("name")) for kind in DESCRIBED_KINDS for entry in document.get(kind) or []]
        return [name for name in names if "." in name]
    return []


def forget_saved_parse(local: Path) -> None:
    """Make dex's next parse a full one. `local` is the project's `.dex/local/`."""
    (local / "target" / "partial_parse.msgpack").unlink(missing_ok=True)


def partial_parse_warning(names: list[str]) -> str:
    return (
        f"dbt's partial parse can trip over the dot in {', '.join(names)} when its YAML changes."
        " If dbt reports two entries for it, run `dbt parse --no-partial-parse` once."
    )
