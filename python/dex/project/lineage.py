"""The analysis of every model in a project, cached by checksum under `.dex/local/`."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

import dex.sql
from dex.base.files import write_atomically
from dex.dbt_bridge.compiler import ModelCompiler, NotCompiled, digest
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.survey import Relation
from dex.project.graph import relation_key
from dex.sql.analysis import Analysis, analyse
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.tree import MissingColumn, Unknown


class CacheEntry(TypedDict, total=False):
    """A model's compiled SQL and its analysis, which holds while the relations in `inputs` keep their columns."""

    checksum: str | None
    sql: str
    inputs: dict[str, list[str] | None]
    analysis: Analysis


def catalog_of(session: Session, *states: Mapping[str, Relation | Json]) -> Catalog:
    """The columns of the macros' relations. A column that any of the `states` has counts."""
    credentials = session.adapter.config.credentials
    database = credentials.database or ""
    default_schema = session.warehouse.default_schema
    catalog = Catalog(search_path=[database, f"{database}.{default_schema}", f"{database}.{credentials.schema}"])
    for relations in states:
        for identifier, relation in relations.items():
            known = catalog.columns.get(identifier.lower(), [])
            catalog.columns[identifier.lower()] = list(dict.fromkeys([*known, *relation["columns"]]))
    return catalog


class Lineage:
    """Analyses models parents first, so that each sees the columns that its parents' SQL gives."""

    def __init__(self, session: Session, catalog: Catalog) -> None:
        self.session = session
        self.catalog = catalog
        self.dialect = session.warehouse.dialect
        self.not_compiled: dict[str, NotCompiled] = {}
        self.compiler = ModelCompiler(session)
        self._path = session.cache / "lineage.json"
        self._version = digest(version("sqlglot") + "".join(analyser_sources()))
        self._entries: dict[str, CacheEntry] = {}
        with contextlib.suppress(FileNotFoundError, ValueError):
            self._entries = json.loads(self._path.read_text(encoding="utf-8")).get(self._version, {})

    def analyse(self, ids: Iterable[str] | None = None) -> dict[str, Analysis]:
        """The analysis of each of these models, or of all."""
        nodes = self.session.manifest.nodes
        models = {
            id: nodes[id] for id in sorted(nodes if ids is None else ids) if id.startswith(("model.", "snapshot."))
        }
        stored = dict(self._entries)
        found: dict[str, Analysis] = {}
        for id in parents_first(models):
            self.session.progress(f"Reading SQL: model {len(found) + 1} of {len(models)}")
            found[id] = self._analyse(models[id])
            if "columns" in found[id] and id.startswith("model."):
                self.catalog.columns[relation_key(models[id])] = list(found[id]["columns"])
        if self._entries != stored:
            kept = {id: entry for id, entry in self._entries.items() if id in nodes}
            write_atomically(self._path, json.dumps({self._version: kept}))
        return found

    def sql(self, node: Node) -> str | NotCompiled:
        entry, checksum = self._entries.get(node.unique_id, {}), self.compiler.checksum(node)
        if checksum and entry.get("checksum") == checksum:
            return entry["sql"]
        sql = self.compiler.compile(node)
        if isinstance(sql, str):
            still_valid: CacheEntry = entry if entry.get("sql") == sql else {}
            self._entries[node.unique_id] = {**still_valid, "checksum": checksum, "sql": sql}
        return sql

    def _analyse(self, node: Node) -> Analysis:
        if node.language != "sql":
            return {"unknown": "it is a Python model"}
        sql = self.sql(node)
        if isinstance(sql, NotCompiled):
            self.not_compiled[node.unique_id] = sql
            if sql.unfinished:
                return {"unknown": sql.reason, "unfinished": True}
            return {"unknown": sql.reason}
        entry, columns = self._entries[node.unique_id], self.catalog.columns
        if "inputs" in entry and all(columns.get(key) == known for key, known in entry["inputs"].items()):
            return entry["analysis"]
        try:
            tree = resolve(sql, self.dialect, self.catalog)
            analysis = analyse(tree, columns.get(relation_key(node)))
        except MissingColumn as missing:
            return {"unknown": str(missing), "missing": missing.node.name}
        except Unknown as unknown:
            return {"unknown": str(unknown)}
        read = [*tree.relations, relation_key(node)] if tree.root.open else tree.relations
        inputs = {key: columns.get(key) for key in read}
        # Through JSON, so that a fresh analysis and a cached one are the same.
        fresh: CacheEntry = json.loads(json.dumps({"inputs": inputs, "analysis": analysis}))
        self._entries[node.unique_id] = entry | fresh
        return fresh["analysis"]


def parents_first(models: Mapping[str, Node]) -> list[str]:
    sorter = TopologicalSorter({id: node.depends_on.nodes for id, node in models.items()})
    try:
        return [id for id in sorter.static_order() if id in models]
    except CycleError as error:
        cycle = " -> ".join(models[id].name for id in error.args[1])
        raise ParseError(f"these models read each other: {cycle}.") from None


def analyser_sources() -> list[str]:
    """The cache is only as good as the code that filled it."""
    return [path.read_text(encoding="utf-8") for path in sorted(Path(dex.sql.__file__).parent.glob("*.py"))]
