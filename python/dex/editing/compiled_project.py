"""One parse of the project, read as SQL with its names resolved."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, cast

from sqlglot import exp

import dex.cost.gate  # noqa: F401 (it lets compiling read rows, once that is confirmed)
from dex.dbt_bridge.compat.compiling import set_full_refresh
from dex.dbt_bridge.compiler import ModelCompiler, NotCompiled
from dex.dbt_bridge.nodes import Node, Resource
from dex.dbt_bridge.sent_queries import watching_queries
from dex.dbt_bridge.session import Session
from dex.editing.files import File, Files
from dex.editing.templates import Call
from dex.errors import DexError
from dex.operations.calls import job_options, open_profile
from dex.operations.survey import Relation
from dex.project.graph import path_of, relation_key, seed_header
from dex.project.lineage import Lineage, catalog_of
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.tree import Field, Tree, Unknown, copies

NODES_WITH_SQL = ("model", "snapshot", "test", "analysis", "operation")
# What a source map puts into a file, to see where it lands in the SQL.
MARK = re.compile(r"_dexmark(\d+)_")
# How an adapter asks for a relation's columns.
LISTS_COLUMNS = re.compile(r"(?i)(?:^|\()\s*(?:describe\s+(?!\(?\s*(?:select|with)\b)|show\s+columns\b)")


class SnapshotConfig(Protocol):
    snapshot_table_column_names: dict[str, str]


@dataclass(eq=False)
class Statement:
    """What a node compiles to. Without a `tree`, `trouble` says why.

    `sent` has the queries on its parents that its Jinja ran. A statement with a `query_number` is one of those.
    """

    node: Node
    is_increment: bool
    sql: str
    tree: Tree | None = None
    trouble: str | None = None
    is_yaml: bool = False
    sent: list[str] = field(default_factory=list)
    query_number: int | None = None


def key_of(node: Node) -> str:
    """The catalog's key for the name by which other nodes read this one."""
    return (
        f"__dbt__cte__{node.identifier}".lower() if getattr(node, "is_ephemeral_model", False) else relation_key(node)
    )


def sql_of(node: Node) -> str:
    """What a `ref` of the node compiles to."""
    return f"__dbt__cte__{node.identifier}" if getattr(node, "is_ephemeral_model", False) else str(node.relation_name)


def refers_to(call: Call, node: Node) -> bool:
    """Whether this is a `ref` whose literals name the node."""
    if call.name != "ref" or not call.arguments or call.arguments[-1].value != node.name:
        return False
    if len(call.arguments) > 1 and call.arguments[0].value != node.package_name:
        return False
    if getattr(node, "version", None) is None:
        return True
    version = call.keywords.get("v") or call.keywords.get("version")
    return version.value == str(node.version) if version else node.is_latest_version


def unaliased_expression(output: Field) -> Field | None:
    """The computed item behind an output, if it has no alias, so that the warehouse makes up its name."""
    for one in copies(output):
        if isinstance(one.item, exp.Alias):
            return None
        if one.item and one.expression is not None and not isinstance(one.expression, exp.Column):
            return one
    return None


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
        self._add_parents_of_a_build()
        self.manifest.build_parent_and_child_maps()
        self.compiler = ModelCompiler(session)
        self.dialect = session.warehouse.dialect
        self.catalog: Catalog = catalog_of(session, built or {})
        self._learnt: set[str] = set()
        self._statements: dict[str, list[Statement]] = {}
        self._queries: dict[str, list[Statement]] = {}
        self._built_columns = {key.lower(): list(one["columns"]) for key, one in (built or {}).items()}
        for node in self.manifest.nodes.values():
            if node.config.materialized == "incremental":
                set_full_refresh(node, True)

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.session, self.catalog)

    def columns(self, node: Node) -> list[str] | None:
        self._learn([node.unique_id])
        return self.catalog.columns.get(key_of(node))

    def built_columns(self, node: Node) -> list[str]:
        """As the warehouse has and spells them. Empty if the node is not built."""
        return self._built_columns.get(key_of(node), [])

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

    def queries(self, node: Node) -> list[Statement]:
        """What the node's Jinja asks of its parents while it compiles, as through `run_query`."""
        if node.unique_id not in self._queries:
            self._queries[node.unique_id] = [
                replace(self.resolved(node, sql, statement.is_increment), query_number=number)
                for statement in self.statements(node)
                for number, sql in enumerate(statement.sent)
            ]
        return self._queries[node.unique_id]

    def render(self, node: Node, code: str | None, is_increment: bool) -> tuple[str | NotCompiled, list[str]]:
        """The SQL of the node, or of `code` in its place, and the queries on its parents that the Jinja ran."""
        with watching_queries(self.session, lambda sql: MARK.sub("", sql)) as sent:
            sql = self.compiler.render(node, code, is_increment)
        nodes = self.manifest.nodes
        parents = [sql_of(one) for one in [node, *(nodes[id] for id in node.depends_on_nodes if id in nodes)]]
        reads = [query for query in sent if not LISTS_COLUMNS.search(query)]
        return sql, [query for query in reads if any(parent in query for parent in parents)]

    def resolved(self, node: Node, sql: str, is_increment: bool = False) -> Statement:
        try:
            return Statement(node, is_increment, sql, resolve(sql, self.dialect, self.catalog))
        except Unknown as unknown:
            return Statement(node, is_increment, sql, trouble=str(unknown))

    def _compiled(self, node: Node, is_increment: bool) -> Statement:
        if getattr(node, "language", None) != "sql":
            return Statement(node, is_increment, "", trouble="it is a Python model")
        sql, sent = self.render(node, None, is_increment)
        if isinstance(sql, NotCompiled):
            return Statement(node, is_increment, "", trouble=sql.reason)
        statement = replace(self.resolved(node, sql, is_increment), sent=sent)
        if statement.tree:
            self._name_expressions(node, statement.tree)
        return statement

    def _name_expressions(self, node: Node, tree: Tree) -> None:
        """Gives each output that is an expression with no alias the name that the warehouse made up for it."""
        built, outputs = self.built_columns(node), tree.root.fields
        if tree.root.open or len(built) != len(outputs):
            return
        for output, name in zip(outputs, built, strict=True):
            if unaliased_expression(output):
                for one in copies(output):
                    one.name = name

    def _add_parents_of_a_build(self) -> None:
        """A `ref` under a test of `flags.WHICH` makes a parent when `dbt build` parses it, but not in `dbt parse`."""
        nodes = self.manifest.nodes.values()
        for node in (one for one in nodes if "flags.WHICH" in one.raw_code and path_of(one).endswith(".sql")):
            calls = self.file_of(node).template.calls
            parents = [one for one in nodes if one.is_refable and any(refers_to(call, one) for call in calls)]
            known = cast(list[str], node.depends_on.nodes)
            known += [one.unique_id for one in parents if one.unique_id not in known and one is not node]

    def _output_names(self, node: Node, analysed: list[str]) -> list[str]:
        """Lineage does not know the names that the warehouse makes up."""
        built = [name.lower() for name in self.built_columns(node)]
        if len(built) != len(analysed) or built == [name.lower() for name in analysed]:
            return analysed
        tree = self._compiled(node, is_increment=False).tree
        if tree is None or len(tree.root.fields) != len(analysed):
            return analysed
        return [one.name for one in tree.root.fields]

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
                self.catalog.columns[key_of(nodes[id])] = self._output_names(nodes[id], list(analysis["columns"]))
            elif "columns" in analysis:
                # A snapshot keeps each column that it ever had, and dbt's own.
                own = cast(SnapshotConfig, nodes[id].config).snapshot_table_column_names.values()
                stored = self.catalog.columns.get(key_of(nodes[id])) or own
                self.catalog.columns[key_of(nodes[id])] = list(dict.fromkeys([*analysis["columns"], *stored]))
