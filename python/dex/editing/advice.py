"""What a plan's author should know, though it stops nothing."""

import csv
import io
import posixpath
import re
from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.editing.shipped_macros import missing_macros
from dex.editing.states import Comparison
from dex.project.graph import path_of, relation_key, yaml_path_of


def plan_warnings(change: Comparison) -> Iterator[str]:
    nodes = change.after.manifest.nodes
    for id, analysis in change.after.analyses.items():
        node = nodes[id]
        if id in change.edited:
            for name in missing_macros(change, node):
                yield f"{path_of(node)} calls {name}, which is missing. `dex transform macro {name}` plans a copy."
            if "unknown" in analysis:
                yield f"The columns of {node.name} were not checked, because {analysis['unknown']}."
            elif change.session.project.config.conventions.resolved_keys:
                yield from raw_foreign_keys(change, node, list(analysis["columns"]))
        if (id in change.edited or yaml_path_of(node) in change.draft.files) and "columns" in analysis:
            yield from yaml_disagreement(node, list(analysis["columns"]))
    for id in change.before.analyses.keys() - nodes.keys():
        gone = change.before.manifest.nodes[id]
        if (path := yaml_path_of(gone)) and change.draft.find(path, ["models"], gone.name):
            yield f"{path} still describes {gone.name}, which the plan removes."
    for one in change.draft.changes():
        was, now = (
            (len(list(csv.reader(io.StringIO(text or "", newline="")))) - 1 for text in (one.before, one.after))
            if one.path.endswith(".csv")
            else (0, 0)
        )
        if one.before and one.after and was != now:
            yield f"{one.path} goes from {was:,} rows to {now:,}. What that does to the models below was not measured."
    if change.draft.files.keys() & {"packages.yml", "dependencies.yml"}:
        yield "The plan was checked with today's packages. Run `dex transform deps` after applying it."


def yaml_disagreement(node: Node, selected: list[str]) -> Iterator[str]:
    listed = [name.strip('"') for name in node.columns if "." not in name]
    for names, others, words in (
        (listed, selected, "lists {}, which the model does not select"),
        (selected, listed, "does not list {}, which the model selects"),
    ):
        if listed and (extra := [name for name in names if name.lower() not in map(str.lower, others)]):
            yield f"The YAML of {node.search_name} {words.format(', '.join(extra))}."


def raw_foreign_keys(change: Comparison, node: Node, columns: list[str]) -> Iterator[str]:
    """A new `x_id` with nothing else about x, in a folder whose other models give `x_id` a companion."""
    folder, known = posixpath.dirname(path_of(node)), change.lineage.catalog.columns
    siblings = {
        other.name: known.get(relation_key(other), [])
        for other in change.after.manifest.nodes.values()
        if other.resource_type == "model" and other is not node and posixpath.dirname(path_of(other)) == folder
    }

    def owns(model: str, key: str) -> bool:
        return bool(change.session.call("names_own_rows", relation={"name": model}, column=key))

    def companion(names: list[str], entity: str) -> str | None:
        return next(
            (name for name in names if re.fullmatch(rf"(?i){re.escape(entity)}_(name|label|title)", name)), None
        )

    for key in set(columns) - set(change.before.columns(node.unique_id) or []):
        entity = key[:-3]
        if not key.lower().endswith("_id") or companion(columns, entity):
            continue
        resolving = [name for name, names in siblings.items() if companion(names, entity) and not owns(name, key)]
        raw = [name for name, names in siblings.items() if key in names and not companion(names, entity)]
        if resolving and len(resolving) >= len(raw) and not owns(node.name, key):
            yield (
                f"{node.name} exposes the raw foreign key {key}, which {', '.join(sorted(resolving)[:3])} resolve to"
                f" {companion(siblings[resolving[0]], entity)}."
                " If that is house style, set conventions.resolved_keys to false."
            )
