"""Inputs that differ between the sides, and that a review can give only one version of."""

import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from dex.commands.review.sides import Side
from dex.dbt_bridge.nodes import Node
from dex.sql.names import unquoted

PART = r"""(?:\{\{[^}]*\}\}|[\w"`])+"""
QUALIFIED_TABLE = re.compile(rf"""(?i)\b(?:from|join)\s+(?:{PART}\.)?(?P<schema>{PART})\.["`]?(?P<name>\w+)""")
DATA_FILES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz", ".txt")
QUOTED_PATH = re.compile(r"""['"]([^'"\n]*[./][^'"\n]*)['"]""")


class BlindSpot(NamedTuple):
    """A node that reads `what` in a way that dex cannot follow, and a sentence that says so."""

    id: str
    what: str
    doubt: str


def file_readers(side: Side, changed: Collection[Path]) -> Iterator[BlindSpot]:
    """The models and sources that read, by its path, a data file that the branch changes."""
    files = sorted(path for path in changed if path.suffix.lower() in DATA_FILES)
    for id, node in side.nodes.items() if files else ():
        for pattern in paths_read_by(node):
            for file in files:
                if fnmatch(file.as_posix(), f"*/{pattern.lstrip('./')}"):
                    doubt = f"{side.label(id)} reads {file.name}, which the branch changes and both sides would share."
                    yield BlindSpot(id, file.name, doubt)


def paths_read_by(node: Node) -> list[str]:
    """As patterns, in which whatever Jinja or dbt-duckdb fills in may be anything."""
    if node.resource_type == "source":
        settings = {**getattr(node, "source_meta", {}), **node.meta, **node.config.to_dict(), **node.config.meta}
        location = str(settings.get("external_location", ""))
        location = re.sub(r"\{(name|identifier)\}", lambda found: str(getattr(node, found[1])), location)
        texts = QUOTED_PATH.findall(location) or [location]
    else:
        texts = QUOTED_PATH.findall(re.sub(r"\{\{.*?\}\}", "*", node.raw_code))
    return [re.sub(r"\{\w*\}", "*", text) for text in texts if Path(text).suffix.lower() in DATA_FILES]


def plain_readers(side: Side, ids: set[str]) -> Iterator[BlindSpot]:
    """The models that name the table of one of these nodes with no `ref`. A schema in Jinja may be any."""
    read = [side.nodes[id] for id in sorted(ids) if id in side.nodes]
    for id, reader in side.nodes.items():
        for found in QUALIFIED_TABLE.finditer(reader.raw_code) if read and id.startswith("model.") else ():
            schema = unquoted(found["schema"]).lower()
            for node in read:
                is_in_schema = "{{" in schema or schema == node.schema.lower()
                if is_in_schema and found["name"].lower() == node.identifier.lower() and node is not reader:
                    name = side.label(node.unique_id)
                    yield BlindSpot(id, name, f"{side.label(id)} reads {name} with no `ref`, which dex cannot follow.")
