"""Telling a view that only hands one raw table on. Its text tells, so the answer needs no warehouse."""

import re

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.learning import RAW_KINDS

SILENT_PARTS = re.compile(
    r"\{#.*?#\}|\{%.*?%\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}|--[^\n]*|/\*.*?\*/",
    re.DOTALL,
)
EXPRESSION = re.compile(r"\{\{.*?\}\}", re.DOTALL)
# With each Jinja expression written as `?`: the bare SELECT, or the same through one CTE.
SELECT_STAR = re.compile(
    r"select \* from \?|with (\w+) as \( ?select \* from \? ?\) ?select \* from \1",
)


def is_pass_through(node: Node, feeds_only_staging: bool) -> bool:
    """A body that is all macro calls counts only below staging models, as the base view of a package's is."""
    parents = set(node.depends_on.nodes)
    is_view = node.config.materialized in ("view", "ephemeral")
    if not is_view or node.language != "sql" or len(parents) != 1 or not min(parents).startswith(RAW_KINDS):
        return False
    words = EXPRESSION.sub(" ? ", SILENT_PARTS.sub(" ", node.raw_code)).lower().split()
    return bool(SELECT_STAR.fullmatch(" ".join(words))) or (set(words) == {"?"} and feeds_only_staging)
