"""What a name stands for in the project."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from dex.dbt_bridge.nodes import Graph
from dex.errors import DexError

RELATIONS = ("model", "seed", "snapshot")
KINDS = ("column", "var", *RELATIONS, "macro", "source")


@dataclass(frozen=True)
class Target:
    """`word` is the name as files spell it. A source's `table` is None when the whole source is meant.

    `nodes` are a model's versions, a source's tables, a macro's implementations, or the relation that has a column.
    """

    kind: str
    name: str
    word: str
    nodes: tuple[Any, ...] = ()
    package: str | None = None
    table: str | None = None

    @property
    def ids(self) -> set[str]:
        return {node.unique_id for node in self.nodes}


def project_name(manifest: Graph) -> str:
    return str(manifest.metadata.project_name)


def all_nodes(manifest: Graph) -> list[Any]:
    """Nodes and sources, switched on or off."""
    return [
        *manifest.nodes.values(),
        *manifest.sources.values(),
        *(one for some in manifest.disabled.values() for one in some),
    ]


def find_target(manifest: Graph, kind: str, name: str) -> Target | None:
    if kind == "var":
        return Target(kind, name, name)
    if kind == "column":
        owner, _, column = name.rpartition(".")
        table = next((one for kind in (*RELATIONS, "source") if (one := find_target(manifest, kind, owner))), None)
        name_of, _, version = owner.rpartition(".v")
        if not table and (model := find_target(manifest, "model", name_of)):
            versions = tuple(one for one in model.nodes if str(one.version) == version)
            table = replace(model, nodes=versions) if versions else None
        is_one = table and (table.kind != "source" or table.table)
        return Target(kind, name, column, table.nodes, table.package) if table and is_one else None
    if kind == "source":
        sources = [one for one in all_nodes(manifest) if one.resource_type == "source"]
        whole = [one for one in sources if one.source_name == name]
        nodes = whole or [one for one in sources if f"{one.source_name}.{one.name}" == name]
        table_name = None if whole or not nodes else nodes[0].name
        return owned(manifest, kind, name, table_name or name, nodes, table_name)
    pool = (
        list(manifest.macros.values())
        if kind == "macro"
        else [one for one in all_nodes(manifest) if one.resource_type == kind]
    )
    for word in [name, f"test_{name}"] if kind == "macro" else [name]:
        nodes = [one for one in pool if word in (one.name, f"{one.package_name}.{one.name}")]
        if target := owned(manifest, kind, name, nodes[0].name if nodes else "", nodes):
            return family(target, pool) if kind == "macro" else target
    return None


def owned(
    manifest: Graph, kind: str, name: str, word: str, nodes: list[Any], table: str | None = None
) -> Target | None:
    """The project's own nodes hide a package's."""
    if not nodes:
        return None
    own = [one for one in nodes if one.package_name == project_name(manifest)]
    package = None if own else nodes[0].package_name
    return Target(kind, name, word, tuple(own or [one for one in nodes if one.package_name == package]), package, table)


def family(macro: Target, pool: list[Any]) -> Target:
    """A dispatched macro and its `adapter__` implementations share one name."""
    near = [one for one in pool if one.package_name == macro.nodes[0].package_name]
    for word in (macro.word.partition("__")[2], macro.word):
        head = [one for one in near if one.name == word and "dispatch" in one.macro_sql]
        if head:
            members = [one for one in near if one.name.partition("__")[2] == word]
            return Target("macro", macro.name, word, (*head, *members), macro.package)
    return macro


def require_target(manifest: Graph, kind: str, name: str) -> Target:
    if kind not in KINDS:
        raise DexError("request", f"`{kind}` is not a kind. Give one of {', '.join(KINDS)}.")
    if target := find_target(manifest, kind, name):
        return target
    if kind == "column" and "." not in name:
        raise DexError("request", f"Name a column with its model, as in `orders.{name}`.")
    kind, name = ("model", name.rpartition(".")[0]) if kind == "column" else (kind, name)
    pool = [one for one in [*all_nodes(manifest), *manifest.macros.values()] if one.resource_type == kind]
    names = {f"{one.source_name}.{one.name}" if kind == "source" else one.name for one in pool}
    others = [f"It is a {other}." for other in (*RELATIONS, "source", "macro") if find_target(manifest, other, name)]
    hints = others or [f"Did you mean `{one}`?" for one in get_close_matches(name, names, 1)]
    raise DexError("request", " ".join([f"The project has no {kind} named `{name}`.", *hints[:1]]))
