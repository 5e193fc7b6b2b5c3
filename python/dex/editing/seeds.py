"""What a plan may not put in a seed."""

import csv
import io
import re

from dex.dbt_bridge.nodes import Node
from dex.editing.states import Comparison
from dex.errors import DexError
from dex.operations.explore import read_header
from dex.project.graph import path_of, seed_header
from dex.project.privacy import is_cleared


def refuse_bad_seeds(change: Comparison) -> None:
    for node in change.after.manifest.nodes.values():
        if node.resource_type == "seed" and (text := change.draft.files.get(path_of(node))):
            refuse_misreading(node, text)
            refuse_personal_data(change, node, text)


def refuse_misreading(node: Node, text: str) -> None:
    """dbt takes the first line for the header, and splits it only at the seed's own delimiter."""
    header, place = seed_header(text, node.config.delimiter), f"{path_of(node)}:1:"
    if len(header) == 1 and (other := re.search(r"[;\t|,]", header[0])):
        raise DexError("request", f"{place} the header has {other[0]!r} between its names. Set the seed's `delimiter`.")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=node.config.delimiter)
    if not all(name.strip() for name in header) or any(len(row) > len(header) for row in rows):
        raise DexError("request", f"{place} the first line must name every column, with no title above it.")


def refuse_personal_data(change: Comparison, node: Node, text: str) -> None:
    identifier = f"{node.database}.{node.schema}.{node.alias}"
    header = [name.strip() for name in seed_header(text, node.config.delimiter)]
    for name, column in read_header(change.session, node.name, header)["columns"].items():
        flag = column["pii"]
        if flag and not is_cleared(change.session.project.config, identifier, name):
            raise DexError(
                "guard",
                f"{path_of(node)}:1: `{name}` looks like personal data ({flag['category']}), and a seed goes into"
                f" git. If it is not, a person can add `{node.alias}.{name}` to pii_overrides in .dex/config.yml.",
            )
