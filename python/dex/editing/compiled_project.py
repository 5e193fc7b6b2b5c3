"""One parse of the project, read as SQL with its names resolved."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, cast

import dex.cost.gate  # noqa: F401 (it lets compiling read rows, once that is confirmed)
from dex.dbt_bridge.compiler import ModelCompiler, NotCompiled
from dex.dbt_bridge.nodes import Node, Resource
from dex.dbt_bridge.session import Session
from dex.editing.files import File, Files
from dex.errors import DexError
from dex.operations.calls import job_options, open_profile
from dex.operations.survey import Relation
from dex.project.graph import path_of, relation_key, seed_header
from dex.project.lineage import Lineage, catalog_of
from dex.sql.catalog import Catalog
from dex.sql.resolve import dialect_of, resolve
from dex.sql.tree import Tree, Unknown


class Refreshable(Protocol):
    full_refresh: bool | None


class SnapshotConfig(Protocol):
    snapshot_table_column_names: dict[str, str]


@dataclass
class Statement:
    """What a node compiles to. Without a `tree`, `trouble` says why."""

    node: Node
    is_increment: bool
    sql: str
    tree: Tree | None = None
    trouble: str | None = None
    is_yaml: bool = False


def key_of(node: Node) -> str:
    """The catalog's key for the name by which other nodes read this one."""
    return (
        f"__dbt__cte__{node.identifier}".lower() if getattr(node, "is_ephemeral_model", False) else relation_key(node)
    )


def built_relations(session: Session) -> dict[str, Relation]:
    """The relations' columns, from free metadata. None are known when the warehouse is out of reach."""
    try:
        session.connect()
    except DexError:
        session.disconnect()
        return {}
    job = open_profile(session, job_options(session.project, (), (), scan=True))
    return job["surveys"][0]["relations"]


class CompiledProject:
    """With no `built`, no relation's columns are known, which is enough to compare two statements."""

    def __init__(self, session: Session, files: Files, built: dict[str, Relation] | None = None) -> None:
        self.session, self.files, self.built = session, files, built
        self.manifest = session.manifest
        self.manifest.build_parent_and_child_maps()
        self.compiler = ModelCompiler(session)
        self.dialect = dialect_of(session.connector)
        self.catalog: Catalog = catalog_of(session, built or {})
        self._learnt: set[str] = set()
        self._statements: dict[str, list[Statement]] = {}
        for node in self.manifest.nodes.values():
            if node.config.materialized == "incremental":
                cast(Refreshable, node.config).full_refresh = True

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.session, self.catalog)

    def columns(self, node: Node) -> list[str] | None:
        self._learn([node.unique_id])
        return self.catalog.columns.get(key_of(node))

    def file_of(self, node: Resource) -> File:
        return self.files.get(path_of(node), node.package_name)

    def has(self, node: Node, column: str) -> bool:
        return column.lower() in map(str.lower, self.columns(node) or ())

    def children(self, node: Node) -> list[Node]:
        nodes = self.manifest.nodes
        return [nodes[id] for id in self.manifest.child_map.get(node.unique_id, []) if id in nodes]

    def statements(self, node: Node) -> list[Statement]:
        """A full build's SQL, and then an incremental run's."""
        if node.unique_id not in self._statements:
            kinds = (False, True) if node.config.materialized == "incremental" else (False,)
            self._learn([node.unique_id] if len(kinds) > 1 else node.depends_on_nodes)
            self._statements[node.unique_id] = [self._compiled(node, kind) for kind in kinds]
        return self._statements[node.unique_id]

    def resolved(self, node: Node, sql: str, is_increment: bool = False) -> Statement:
        try:
            return Statement(node, is_increment, sql, resolve(sql, self.dialect, self.catalog))
        except Unknown as unknown:
            return Statement(node, is_increment, sql, trouble=str(unknown))

    def _compiled(self, node: Node, is_increment: bool) -> Statement:
        if getattr(node, "language", None) != "sql":
            return Statement(node, is_increment, "", trouble="it is a Python model")
        sql = self.compiler.render(node, is_incremental=is_increment)
        if isinstance(sql, NotCompiled):
            return Statement(node, is_increment, "", trouble=sql.reason)
        return self.resolved(node, sql, is_increment)

    def _learn(self, ids: Iterable[str]) -> None:
        """Puts these nodes' columns in the catalog, as their files give them, and those of all that they read."""
        nodes = self.manifest.nodes
        queue = [id for id in ids if id in nodes and id not in self._learnt] if self.built is not None else []
        for id in queue:
            queue += [one for one in nodes[id].depends_on_nodes if one in nodes and one not in {*queue, *self._learnt}]
            if id.startswith("seed."):
                header = self.files.get(path_of(nodes[id]), nodes[id].package_name).text.partition("\n")[0]
                self.catalog.columns[key_of(nodes[id])] = seed_header(header, nodes[id].config.delimiter)
        self._learnt.update(queue)
        for id, analysis in self._lineage.analyse(queue).items() if queue else ():
            if "columns" in analysis and id.startswith("model."):
                self.catalog.columns[key_of(nodes[id])] = list(analysis["columns"])
            elif "columns" in analysis:
                # A snapshot keeps each column that it ever had, and dbt's own.
                own = cast(SnapshotConfig, nodes[id].config).snapshot_table_column_names.values()
                stored = self.catalog.columns.get(key_of(nodes[id])) or own
                self.catalog.columns[key_of(nodes[id])] = list(dict.fromkeys([*analysis["columns"], *stored]))
