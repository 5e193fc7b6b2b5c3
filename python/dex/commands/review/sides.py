"""One side of a review: the project before the branch or after it, and the tables that stand for its nodes."""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dex.dbt_bridge.compat.scratch import Place, forget_relations, give_ephemeral_models_tables, moved
from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Parse, Session
from dex.operations.calls import job_options, open_survey
from dex.operations.plans import PlannedRelation
from dex.operations.review import table_columns
from dex.operations.survey import Column, Relation
from dex.project.graph import relation_key
from dex.project.lineage import catalog_of
from dex.sql.analysis import Analysis, analyse
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.tree import Tree, Unknown

HOLDS_ROWS = ("model", "seed", "snapshot")


@dataclass
class Table:
    """A scratch table. `schema` and `sql` name it in SQL. Its columns are read when they are first needed."""

    place: Place
    schema: str
    sql: str
    columns: dict[str, Column] | None = None


class Stored(NamedTuple):
    """A node that is read where it stands. Its relation is None if the catalog has none, as for a file."""

    relation: Relation | None


class Failure(NamedTuple):
    """Why a node has no rows: a build `fails` on it, or what a build would give is `unknown`.

    `origin` is the id of the node at fault. It is `unfinished` if dex could have found out, with more leave or budget.
    """

    kind: Literal["fails", "unknown"]
    reason: str
    origin: str
    unfinished: bool = False


Outcome = Table | Stored | Failure


class Compiled(NamedTuple):
    """`sql` reads scratch tables, and `shown` is the same with their real names. `header` runs before it."""

    sql: str
    shown: str
    header: list[str]


class Side:
    def __init__(self, session: Session, name: str, parse: Parse) -> None:
        self.session = session
        self.name = name
        self.parse = parse
        self.manifest = parse.manifest
        self.outcomes: dict[str, Outcome] = {}
        self.compiled: dict[str, Compiled] = {}
        self._relations: dict[str, PlannedRelation] = {}
        self._analyses: dict[str, Analysis] = {}
        give_ephemeral_models_tables(self.manifest)
        self.nodes = {id: node for id, node in self.manifest.nodes.items() if node.resource_type in HOLDS_ROWS}
        self._builders = {relation_key(node): id for id, node in self.nodes.items()}
        self.nodes |= self.manifest.sources

        self.enter()
        self.compiler = ModelCompiler(session)
        self.survey = open_survey(session, job_options(session.project, (), (), scan=True))
        self.stored = {identifier.lower(): relation for identifier, relation in self.survey["relations"].items()}

    def enter(self) -> None:
        """Makes this the project that macros and Jinja see."""
        self.session.use(self.parse)

    def parents(self, id: str) -> list[str]:
        """Of a node or a test. A source that names the table of a seed or a model has that for its parent."""
        if id in self.manifest.sources:
            builder = self._builders.get(relation_key(self.nodes[id]))
            return [builder] if builder else []
        reader = self.manifest.nodes.get(id) or self.manifest.unit_tests[id]
        return [parent for parent in dict.fromkeys(reader.depends_on_nodes) if parent in self.nodes]

    def label(self, id: str) -> str:
        node = self.nodes[id]
        if node.resource_type == "source":
            return f"{node.source_name}.{node.name}"
        return self.survey["nodes"][id]["name"]

    def stored_relation(self, id: str) -> Relation | None:
        return self.stored.get(relation_key(self.nodes[id]))

    @contextmanager
    def reading_scratch(self, ids: list[str]) -> Iterator[None]:
        """Inside, Jinja finds each of these nodes in its scratch table, if it has one."""
        self.enter()
        forget_relations(self.session.adapter)
        with ExitStack() as stack:
            for id in ids:
                if isinstance(table := self.outcomes.get(id), Table):
                    stack.enter_context(moved(self.nodes[id], table.place))
            yield

    def columns(self, table: Table) -> dict[str, Column]:
        if table.columns is None:
            table.columns = table_columns(self.session, self.survey, table.schema, table.sql)
        return table.columns

    def relation(self, id: str) -> Relation | None:
        """What macros measure for a node. It has the node's own identifier, and reads the node's outcome."""
        outcome = self.outcomes.get(id)
        if not isinstance(outcome, Table):
            return outcome.relation if isinstance(outcome, Stored) else None
        key = relation_key(self.nodes[id])
        if key not in self._relations or self._relations[key]["sql"] != outcome.sql:
            self._relations[key] = self.relation_of(id, outcome)
        return self._relations[key]

    def relation_of(self, id: str, table: Table) -> PlannedRelation:
        node = self.nodes[id]
        return {
            "identifier": self.survey["nodes"][id]["identifier"] or relation_key(node),
            "database": node.database,
            "schema": node.schema,
            "name": node.identifier,
            "type": "table",
            "sql": table.sql,
            "select": f"select * from {table.sql}",
            "runs": True,
            "columns": copy.deepcopy(self.columns(table)),
            "rows": None,
            "grains": [],
            "unreadable": None,
        }

    def show_relations(self, ids: set[str]) -> None:
        """Leaves in the survey only the relations of these nodes, as this side has them."""
        found = filter(None, map(self.relation, sorted(ids)))
        self.survey["relations"] = {relation["identifier"]: relation for relation in found}

    def ancestors(self, ids: set[str]) -> set[str]:
        """With the nodes themselves."""
        queue = list(ids)
        for id in queue:
            queue += [parent for parent in self.parents(id) if parent not in queue]
        return set(queue)

    def tree(self, id: str, sql: str | None = None) -> Tree:
        """A model's SQL with its names resolved. Its columns come from relations by their real names."""
        sql = sql or self.compiled[id].sql
        return resolve(sql, self.session.warehouse.dialect, self._catalog(id))

    def relations_read(self, id: str, sql: str) -> set[str]:
        try:
            return self.tree(id, sql).relations
        except Unknown:
            return set()

    def analysis(self, id: str) -> Analysis:
        if id not in self._analyses:
            relation = self.relation(id)
            self._analyses[id] = self.analyse(id, self.compiled[id].sql, relation and list(relation["columns"]))
        return self._analyses[id]

    def analyse(self, id: str, sql: str, columns: list[str] | None = None) -> Analysis:
        try:
            return analyse(self.tree(id, sql), columns)
        except Unknown as unknown:
            return {"unknown": str(unknown)}

    def _catalog(self, id: str) -> Catalog:
        catalog = catalog_of(self.session)
        for parent in self.parents(id):
            key, outcome = relation_key(self.nodes[parent]), self.outcomes.get(parent)
            if relation := self.relation(parent):
                catalog.columns[key] = list(relation["columns"])
            if isinstance(outcome, Table):
                catalog.stand_ins[outcome.place.key] = key
        return catalog


def place_of(node: Node) -> Place:
    return Place(node.database, node.schema, node.identifier)
