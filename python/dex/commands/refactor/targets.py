"""What a name stands for in the project."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TypeVar

from dex.dbt_bridge.nodes import Graph, Macro, Node
from dex.errors import DexError

RELATIONS = ("model", "seed", "snapshot")
KINDS = ("column", "var", *RELATIONS, "macro", "source")

Defined = TypeVar("Defined", Node, Macro)


@dataclass(frozen=True)
class Target:
    """`word` is the name as files spell it. A source's `table` is None when the whole source is meant.

    `nodes` are a model's versions, a source's tables, or the relation that has a column.
    `macros` are a macro's implementations.
    """

    kind: str
    name: str
    word: str
    nodes: tuple[Node, ...] = ()
    package: str | None = None
    table: str | None = None
    macros: tuple[Macro, ...] = ()

    @property
    def definitions(self) -> tuple[Node | Macro, ...]:
        return (*self.nodes, *self.macros)

    @property
    def ids(self) -> set[str]:
        return {node.unique_id for node in self.definitions}


def project_name(manifest: Graph) -> str:
    return str(manifest.metadata.project_name)


def all_nodes(manifest: Graph) -> list[Node]:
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
        return find_column(manifest, name)
    if kind == "source":
        return find_source(manifest, name)
    if kind == "macro":
        return find_macro(manifest, name)
    nodes = [one for one in all_nodes(manifest) if one.resource_type == kind and is_called(one, name)]
    nodes, package = nearest(manifest, nodes)
    return Target(kind, name, nodes[0].name, tuple(nodes), package) if nodes else None


def find_column(manifest: Graph, name: str) -> Target | None:
    """A column's own name may hold dots, as `Attend.` and `sum(t.amount)` do."""
    dots = [position for position, character in enumerate(name) if character == "."]
    found = (find_column_of(manifest, name[:dot], name[dot + 1 :]) for dot in reversed(dots))
    return next(filter(None, found), None)


def find_column_of(manifest: Graph, owner: str, column: str) -> Target | None:
    candidates = (find_target(manifest, kind, owner) for kind in (*RELATIONS, "source"))
    table = next(filter(None, candidates), None) or find_version(manifest, owner)
    if table is None or (table.kind == "source" and not table.table):
        return None
    return Target("column", f"{owner}.{column}", column, table.nodes, table.package)


def find_version(manifest: Graph, name: str) -> Target | None:
    """One version of a model, as in `orders.v2`."""
    model_name, _, version = name.rpartition(".v")
    model = find_target(manifest, "model", model_name)
    if model is None:
        return None
    versions = tuple(one for one in model.nodes if str(one.version) == version)
    return replace(model, nodes=versions) if versions else None


def find_source(manifest: Graph, name: str) -> Target | None:
    sources = [one for one in all_nodes(manifest) if one.resource_type == "source"]
    whole = [one for one in sources if one.source_name == name]
    nodes, package = nearest(manifest, whole or [one for one in sources if f"{one.source_name}.{one.name}" == name])
    if not nodes:
        return None
    table = None if whole else nodes[0].name
    return Target("source", name, table or name, tuple(nodes), package, table)


def find_macro(manifest: Graph, name: str) -> Target | None:
    """A dispatched macro and its `adapter__` implementations share one name. A generic test goes without `test_`."""
    pool = list(manifest.macros.values())
    called = [one for one in pool if is_called(one, name)] or [one for one in pool if is_called(one, f"test_{name}")]
    macros, package = nearest(manifest, called)
    if not macros:
        return None
    neighbours = [one for one in pool if one.package_name == macros[0].package_name]
    for word in (macros[0].name.partition("__")[2], macros[0].name):
        dispatchers = [one for one in neighbours if one.name == word and "dispatch" in one.macro_sql]
        if dispatchers:
            implementations = [one for one in neighbours if one.name.partition("__")[2] == word]
            return Target("macro", name, word, package=package, macros=(*dispatchers, *implementations))
    return Target("macro", name, macros[0].name, package=package, macros=tuple(macros))


def is_called(resource: Node | Macro, name: str) -> bool:
    return name in (resource.name, f"{resource.package_name}.{resource.name}")


def nearest(manifest: Graph, found: list[Defined]) -> tuple[list[Defined], str | None]:
    """The project's own, which hide a package's. Failing those, the first package's, with its name."""
    own = [one for one in found if one.package_name == project_name(manifest)]
    if own or not found:
        return own, None
    package = found[0].package_name
    return [one for one in found if one.package_name == package], package


def require_target(manifest: Graph, kind: str, name: str) -> Target:
    if kind not in KINDS:
        raise DexError("request", f"`{kind}` is not a kind. Give one of {', '.join(KINDS)}.")
    if target := find_target(manifest, kind, name):
        return target
    if kind == "column" and "." not in name:
        raise DexError("request", f"Name a column with its model, as in `orders.{name}`.")
    kind, name = ("model", name.rpartition(".")[0]) if kind == "column" else (kind, name)
    nodes = [one for one in all_nodes(manifest) if one.resource_type == kind]
    names = {f"{one.source_name}.{one.name}" if kind == "source" else one.name for one in nodes}
    if kind == "macro":
        names = {one.name for one in manifest.macros.values()}
    others = [f"It is a {other}." for other in (*RELATIONS, "source", "macro") if find_target(manifest, other, name)]
    hints = others or [f"Did you mean `{one}`?" for one in get_close_matches(name, names, 1)]
    raise DexError("request", " ".join([f"The project has no {kind} named `{name}`.", *hints[:1]]))
