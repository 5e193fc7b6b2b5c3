"""What a plan's author should know, though it stops nothing."""

import csv
import io
import posixpath
import re
from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.editing.draft import Draft
from dex.editing.shipped_macros import missing_macros
from dex.editing.states import Comparison
from dex.operations.plans import owners_of_key
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.sql.names import unquoted

KEY_ENDING = "_id"
MOST_PRECEDENTS = 3


def plan_warnings(change: Comparison) -> Iterator[str]:
    for id in change.after.analyses:
        yield from model_warnings(change, change.after.manifest.nodes[id])
    yield from leftover_descriptions(change)
    yield from resized_seeds(change.draft)
    if change.draft.files.keys() & {"packages.yml", "dependencies.yml"}:
        yield "The plan was checked with today's packages. Run `dex transform deps` after applying it."


def model_warnings(change: Comparison, node: Node) -> Iterator[str]:
    analysis = change.after.analyses[node.unique_id]
    is_edited = node.unique_id in change.edited
    if is_edited:
        for name in missing_macros(change, node):
            yield f"{path_of(node)} calls {name}, which is missing. `dex transform macro {name}` plans a copy."
        if "unknown" in analysis:
            yield f"The columns of {node.name} were not checked, because {analysis['unknown']}."
        elif change.session.project.config.conventions.resolved_keys:
            yield from raw_foreign_keys(change, node, list(analysis["columns"]))
    if "columns" in analysis and (is_edited or yaml_path_of(node) in change.draft.files):
        yield from yaml_disagreement(node, list(analysis["columns"]))


def leftover_descriptions(change: Comparison) -> Iterator[str]:
    for id in change.before.analyses.keys() - change.after.manifest.nodes.keys():
        gone = change.before.manifest.nodes[id]
        if (path := yaml_path_of(gone)) and change.draft.find(path, ["models"], gone.name):
            yield f"{path} still describes {gone.name}, which the plan removes."


def resized_seeds(draft: Draft) -> Iterator[str]:
    for one in draft.changes():
        if not (one.path.endswith(".csv") and one.before and one.after):
            continue
        was, now = row_count(one.before), row_count(one.after)
        if was != now:
            yield f"{one.path} goes from {was:,} rows to {now:,}. What that does to the models below was not measured."


def row_count(seed: str) -> int:
    return len(list(csv.reader(io.StringIO(seed, newline="")))) - 1


def yaml_disagreement(node: Node, selected: list[str]) -> Iterator[str]:
    # A name with a dot is a field of a struct, unless the model selects just that.
    listed = [unquoted(name) for name in node.columns if "." not in name or unquoted(name) in selected]
    if not listed:
        return
    if extra := absent_from(selected, listed):
        yield f"The YAML of {node.search_name} lists {extra}, which the model does not select."
    if extra := absent_from(listed, selected):
        yield f"The YAML of {node.search_name} does not list {extra}, which the model selects."


def absent_from(known: list[str], names: list[str]) -> str:
    lowered = {name.lower() for name in known}
    return ", ".join(name for name in names if name.lower() not in lowered)


def raw_foreign_keys(change: Comparison, node: Node, columns: list[str]) -> Iterator[str]:
    """A new `x_id` with nothing else about x, in a folder whose other models give `x_id` a companion."""
    siblings = sibling_columns(change, node)
    for key in sorted(set(columns) - set(change.before.columns(node.unique_id) or [])):
        if not key.lower().endswith(KEY_ENDING) or companion(columns, key):
            continue
        accompanied = [name for name, names in siblings.items() if companion(names, key)]
        raw = [name for name, names in siblings.items() if key in names and name not in accompanied]
        owners = owners_of_key(change.session, [node.name, *accompanied], key) if accompanied else []
        resolving = [name for name in accompanied if name not in owners]
        if resolving and len(resolving) >= len(raw) and node.name not in owners:
            precedents = ", ".join(sorted(resolving)[:MOST_PRECEDENTS])
            yield (
                f"{node.name} exposes the raw foreign key {key}, which {precedents} resolve to"
                f" {companion(siblings[resolving[0]], key)}."
                " If that is house style, set conventions.resolved_keys to false."
            )


def sibling_columns(change: Comparison, node: Node) -> dict[str, list[str]]:
    """The columns of each other model in the node's folder."""
    folder = posixpath.dirname(path_of(node))
    return {
        other.name: change.after.catalog.columns.get(relation_key(other), [])
        for other in change.after.manifest.nodes.values()
        if other.resource_type == "model" and other is not node and posixpath.dirname(path_of(other)) == folder
    }


def companion(names: list[str], key: str) -> str | None:
    """The column that puts a key in words, as `store_name` does for `store_id`."""
    entity = re.escape(key[: -len(KEY_ENDING)])
    return next((name for name in names if re.fullmatch(rf"(?i){entity}_(name|label|title)", name)), None)
