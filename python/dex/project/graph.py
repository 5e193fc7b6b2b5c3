"""Questions about a project's nodes: their files, their relations, and what is below them."""

import csv
import io

from dex.dbt_bridge.nodes import Graph, Node, Resource


def path_of(node: Resource) -> str:
    return str(node.original_file_path).replace("\\", "/")


def yaml_path_of(node: Node) -> str | None:
    return str(node.patch_path).partition("://")[2].replace("\\", "/") if node.patch_path else None


def seed_header(text: str, delimiter: str = ",") -> list[str]:
    return next(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter), [])


def downstream(manifest: Graph, ids: set[str]) -> set[str]:
    manifest.build_parent_and_child_maps()
    queue, seen = list(ids), set(ids)
    for id in queue:
        children = set(manifest.child_map.get(id, [])) - seen
        seen |= children
        queue += children
    return seen


def reference(node: Node) -> str:
    if node.resource_type == "source":
        return f"source('{node.source_name}', '{node.name}')"
    return f"ref('{node.name}'" + (f", v={node.version!r})" if getattr(node, "version", None) else ")")


def relation_key(node: Node) -> str:
    return ".".join(part for part in (node.database, node.schema, node.identifier) if part).lower()
