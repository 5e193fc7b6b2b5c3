"""Models that read another's table by its name in plain text, with no `ref`."""

import re
from collections.abc import Iterator

from dex.commands.review.sides import Side

PART = r"""(?:\{\{[^}]*\}\}|[\w"`])+"""
QUALIFIED_TABLE = re.compile(rf"""(?i)\b(?:from|join)\s+(?:{PART}\.)?(?P<schema>{PART})\.["`]?(?P<name>\w+)""")


def plain_readers(side: Side, ids: set[str]) -> Iterator[tuple[str, str]]:
    """(reader, read) for each model that names the table of one of these nodes. A schema in Jinja may be any."""
    read = [side.nodes[id] for id in sorted(ids) if id in side.nodes]
    for id, reader in side.nodes.items():
        for found in QUALIFIED_TABLE.finditer(reader.raw_code) if read and id.startswith("model.") else ():
            schema = found["schema"].strip('"`').lower()
            for node in read:
                is_in_schema = "{{" in schema or schema == node.schema.lower()
                if is_in_schema and found["name"].lower() == node.identifier.lower() and node is not reader:
                    yield id, node.unique_id
