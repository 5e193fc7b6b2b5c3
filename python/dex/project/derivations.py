"""Lineage between a warehouse's relations, whether dbt made them or not."""

import re
from functools import cached_property

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.explore import read_other_schema
from dex.operations.survey import Relation, Survey
from dex.project.graph import relation_key
from dex.project.lineage import Lineage, catalog_of
from dex.sql.analysis import Analysis, analyse
from dex.sql.catalog import Catalog
from dex.sql.parsing import only_statement
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown


class Derivations:
    """How each relation of a survey is made from others: by its dbt node, or by a view's own SQL.

    `relations` grows by those that SQL names outside the survey's schemas.
    """

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session = session
        self.survey = survey
        self.relations = {identifier.lower(): one for identifier, one in survey["relations"].items()}
        self.catalog = catalog_of(session, survey["relations"])
        # Unlike `catalog`, which is what a query may name, this takes in relations outside the survey.
        self._everything = catalog_of(session, survey["relations"])
        self._dialect = session.warehouse.dialect
        self._analyses: dict[str, Analysis] = {}
        self._parents: dict[str, set[str]] = {}
        self._given_sql: dict[str, str] = {}
        self._schemas_read = {key.rpartition(".")[0] for key in self.relations}
        nodes = session.manifest.nodes.values()
        self.nodes = {relation_key(node): node for node in nodes if node.resource_type in ("model", "snapshot")}

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.session, catalog_of(self.session, self.survey["relations"]))

    def take_as_given(self, key: str, sql: str, parents: set[str]) -> None:
        """Spares compiling a model whose SQL the caller has."""
        self._given_sql[key] = sql
        self._parents[key] = (parents & self.relations.keys()) - {key}

    def refresh_columns(self, key: str) -> None:
        """Takes up a relation's columns, where they have turned out to differ from the catalog's."""
        names = list(self.relations[key]["columns"])
        self._everything.columns[key] = names
        if self.relations[key].get("withheld_columns") and self._lineage.catalog.columns.get(key) != names:
            self._lineage.catalog.columns[key] = names
            self._analyses.pop(key, None)
        if key in self.catalog.columns:
            self.catalog.columns[key] = names

    def is_derived(self, key: str) -> bool:
        return bool(self.relations[key].get("definition")) or key in self.nodes

    def parents(self, key: str) -> set[str]:
        """The relations that one reads. A view counts by what is in the warehouse, whoever made it."""
        if key not in self._parents:
            relation, found = self.relations[key], set[str]()
            if definition := relation.get("definition"):
                found = self.read_by(definition, relation)
            elif node := self.nodes.get(key):
                declared = self._stored_parents(node)
                for parent in declared:
                    self._look_up(parent)
                found = declared | self.read_by(self.model_sql(key), relation)
            self._parents[key] = (found & self.relations.keys()) - {key}
        return self._parents[key]

    def upstream(self, keys: set[str]) -> set[str]:
        queue = list(keys)
        for key in queue:
            queue += self.parents(key) - set(queue)
        return set(queue)

    def model_sql(self, key: str) -> str:
        """A model's compiled SQL or, failing that, its code."""
        if key in self._given_sql:
            return self._given_sql[key]
        node = self.nodes[key]
        sql = self._lineage.sql(node) if node.language == "sql" else None
        return sql if isinstance(sql, str) else str(node.raw_code)

    def read_by(self, sql: str, relation: Relation) -> set[str]:
        """The relations that a relation's SQL names. Where it cannot be parsed, any whose name is a word of it."""
        try:
            query = self._query(sql)
        except Unknown:
            words = set(re.findall(r"\w+", sql.lower()))
            return {key for key, one in self.relations.items() if set(re.findall(r"\w+", one["name"].lower())) <= words}
        ctes = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
        found = set()
        for table in query.find_all(exp.Table):
            if not table.name:
                continue
            if table.db and self._catalog_for(relation).key_of(table) not in self.relations:
                self._read_schema(table.catalog or self.session.adapter.config.credentials.database, table.db)
            # A CTE may hide a table of its own name, which its body then reads.
            cte = table.find_ancestor(exp.CTE)
            if table.db or table.name.lower() not in ctes or (cte and cte.alias.lower() == table.name.lower()):
                found.add(self._catalog_for(relation).key_of(table))
        return found & self.relations.keys()

    def analyses(self, keys: set[str]) -> dict[str, Analysis]:
        wanted = keys - self._analyses.keys()
        known = {key: self._given_sql.get(key) or self.relations[key].get("definition") for key in wanted}
        models = {key: self.nodes[key].unique_id for key in wanted if not known[key]}
        by_id = self._lineage.analyse(models.values()) if models else {}
        for key, sql in known.items():
            self._analyses[key] = self.analyse_sql(sql, self.relations[key]) if sql else by_id[models[key]]
        return {key: self._analyses[key] for key in keys}

    def analyse_sql(self, sql: str, relation: Relation) -> Analysis:
        """The analysis of the SQL that made a relation."""
        try:
            tree = resolve(self._query(sql), self._dialect, self._catalog_for(relation))
            # A view may name its columns apart from its query.
            is_view = bool(relation.get("definition"))
            if is_view and not tree.root.open and len(tree.root.fields) == len(relation["columns"]):
                for one, name in zip(tree.root.fields, relation["columns"], strict=True):
                    one.name = name
            return analyse(tree, list(relation["columns"]))
        except Unknown as unknown:
            return {"unknown": str(unknown)}

    def _stored_parents(self, node: Node) -> set[str]:
        manifest, found = self.session.manifest, set()
        for id in node.depends_on.nodes:
            parent = manifest.nodes.get(id) or manifest.sources.get(id)
            if parent:
                inlined = getattr(parent, "is_ephemeral_model", False)
                found |= self._stored_parents(parent) if inlined else {relation_key(parent)}
        return found

    def _look_up(self, key: str) -> None:
        """Reads the schema of a model or a source that the survey left out."""
        if key not in self.relations and (node := self._graph_nodes.get(key)):
            self._read_schema(node["database"], node["schema"])

    @cached_property
    def _graph_nodes(self) -> dict[str, Json]:
        return {one["identifier"].lower(): one["raw"] for one in self.survey["nodes"].values() if one["identifier"]}

    def _read_schema(self, database: str | None, schema: str) -> None:
        place = ".".join(filter(None, [database, schema])).lower()
        if place in self._schemas_read:
            return
        self._schemas_read.add(place)
        try:
            found = read_other_schema(self.session, self.survey, database, schema)
        except DexError:
            return  # The database does not exist, or this user may not look into it.
        for identifier, relation in found.items():
            if self.relations.setdefault(identifier.lower(), relation) is relation:
                for catalog in (self._everything, self._lineage.catalog):
                    catalog.columns.setdefault(identifier.lower(), list(relation["columns"]))

    def _query(self, sql: str) -> exp.Expr:
        statement = only_statement(sql, self._dialect)
        query: exp.Expr = statement.expression if isinstance(statement, exp.Create) else statement
        if not query or isinstance(query, exp.Command):
            raise Unknown("sqlglot cannot parse its SQL")
        return query

    def _catalog_for(self, relation: Relation) -> Catalog:
        binds_in_own_schema = self.session.warehouse.views_bind_in_own_schema and relation.get("definition")
        own_first = [f"{relation['database']}.{relation['schema']}"] if binds_in_own_schema else []
        return Catalog(self._everything.columns, [*own_first, *self.catalog.search_path])
