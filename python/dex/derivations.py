"""Lineage between a warehouse's relations, whether dbt made them or not."""

from functools import cached_property
from typing import Any

from sqlglot import exp

from dex.envelope import Json
from dex.lineage import Lineage, catalog_of, relation_key
from dex.runner.session import Session
from dex.sql.analysis import Analysis, analyse
from dex.sql.catalog import Catalog
from dex.sql.parsing import parse
from dex.sql.resolve import dialect_of, resolve
from dex.sql.tree import Unknown


class Derivations:
    """How each relation of a survey is made from others: by its dbt node, or by a view's own SQL."""

    def __init__(self, session: Session, survey: Json) -> None:
        self.session = session
        self.survey = survey
        self.relations: dict[str, Json] = {identifier.lower(): one for identifier, one in survey["relations"].items()}
        self.catalog = catalog_of(session, survey["relations"])
        self._analyses: dict[str, Analysis] = {}
        nodes = session.manifest.nodes.values()
        self._nodes = {relation_key(node): node for node in nodes if node.resource_type in ("model", "snapshot")}

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.session, catalog_of(self.session, self.survey["relations"]))

    @cached_property
    def parents(self) -> dict[str, set[str]]:
        """The relations that each one reads. A view counts by what is in the warehouse, whoever made it."""
        found: dict[str, set[str]] = {}
        for key, relation in self.relations.items():
            if relation.get("definition"):
                try:
                    tables = self._view_query(relation).find_all(exp.Table)
                    found[key] = {self._catalog_for(relation).key_of(table) for table in tables if table.name}
                except Unknown:
                    text = relation["definition"].lower()
                    found[key] = {other for other, one in self.relations.items() if one["name"].lower() in text}
            elif node := self._nodes.get(key):
                found[key] = self._stored_parents(node)
        return {key: (parents & self.relations.keys()) - {key} for key, parents in found.items()}

    def upstream(self, keys: set[str]) -> set[str]:
        queue = list(keys)
        for key in queue:
            queue += self.parents.get(key, set()) - set(queue)
        return set(queue)

    def analyses(self, keys: set[str]) -> dict[str, Analysis]:
        wanted = keys - self._analyses.keys()
        models = {key: self._nodes[key].unique_id for key in wanted if not self.relations[key].get("definition")}
        by_id = self._lineage.analyse(models.values()) if models else {}
        for key in wanted:
            self._analyses[key] = by_id[models[key]] if key in models else self._analyse_view(self.relations[key])
        return {key: self._analyses[key] for key in keys}

    def _stored_parents(self, node: Any) -> set[str]:
        manifest, found = self.session.manifest, set()
        for id in node.depends_on.nodes:
            parent = manifest.nodes.get(id) or manifest.sources.get(id)
            if parent:
                inlined = getattr(parent, "is_ephemeral_model", False)
                found |= self._stored_parents(parent) if inlined else {relation_key(parent)}
        return found

    def _view_query(self, relation: Json) -> exp.Expr:
        [statement] = parse(relation["definition"], dialect_of(self.session.connector))
        query: exp.Expr = statement.expression if isinstance(statement, exp.Create) else statement
        if not query or isinstance(query, exp.Command):
            raise Unknown("sqlglot cannot parse its SQL")
        return query

    def _catalog_for(self, relation: Json) -> Catalog:
        place = f"{relation['database']}.{relation['schema']}"
        own_first = [place] if self.session.connector == "duckdb" else []
        return Catalog(self.catalog.columns, [*own_first, *self.catalog.search_path])

    def _analyse_view(self, relation: Json) -> Analysis:
        try:
            tree = resolve(self._view_query(relation), dialect_of(self.session.connector), self._catalog_for(relation))
            # A view may name its columns apart from its query.
            if not tree.root.open and len(tree.root.fields) == len(relation["columns"]):
                for one, name in zip(tree.root.fields, relation["columns"], strict=True):
                    one.name = name
            return analyse(tree, list(relation["columns"]))
        except Unknown as unknown:
            return {"unknown": str(unknown)}
