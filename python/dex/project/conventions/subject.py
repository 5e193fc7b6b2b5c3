"""What the rules look at. Whatever is costly is worked out only if a rule asks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Severity
from dex.operations.survey import Survey
from dex.project.conventions.layers import layer_of
from dex.project.graph import relation_key
from dex.project.lineage import Lineage, catalog_of
from dex.project.privacy import flag_without_a_scan, is_private
from dex.sql.resolve import resolve
from dex.sql.tree import Tree, Unknown


@dataclass(frozen=True)
class Problem:
    """`about` sets apart two problems of one rule on one model."""

    detail: str
    column: str | None = None
    about: str | None = None


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    check: Callable[["Subject", Any], Iterable[Problem]]
    is_strict: bool = False


class Subject:
    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey, self.manifest = session, survey, session.manifest
        self.layers = session.project.config.conventions.layers
        self._trees: dict[str, Tree | None] = {}

    def layer(self, node: Node) -> str:
        return layer_of(self.layers, node)

    def parents(self, node: Node, kind: str) -> list[Any]:
        every = self.manifest.sources if kind == "source" else self.manifest.nodes
        return [every[id] for id in dict.fromkeys(node.depends_on.nodes) if id.startswith(f"{kind}.")]

    def is_own(self, node: Node) -> bool:
        return bool(node.package_name == self.manifest.metadata.project_name)

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.session, catalog_of(self.session, self.survey["relations"]))

    def columns(self, node: Node) -> list[str]:
        """As the model's SQL gives them, or else as it was built."""
        ids = [node.unique_id]
        for id in ids:
            ids += [one.unique_id for one in self.parents(self.manifest.nodes[id], "model") if one.unique_id not in ids]
        analysis = self._lineage.analyse(ids)[node.unique_id]
        known = self._lineage.catalog.columns.get(relation_key(node))
        if known is None:
            self.survey["suppressed"][f"the columns of {node.name}"] = f"Unknown, because {analysis['unknown']}."
        return known or []

    def tree(self, node: Node) -> Tree | None:
        if node.unique_id not in self._trees:
            self.columns(node)
            sql = ModelCompiler(self.session).render(node) if node.language == "sql" else None
            try:
                if not isinstance(sql, str):
                    raise Unknown("it does not compile" if sql else "it is a Python model")
                self._trees[node.unique_id] = resolve(sql, self._lineage.dialect, self._lineage.catalog)
            except Unknown as unknown:
                self._trees[node.unique_id] = None
                self.survey["suppressed"][f"the SQL of {node.name}"] = f"Unknown, because {unknown}."
        return self._trees[node.unique_id]

    def private_columns(self, node: Node) -> dict[str, str]:
        """The category of each flagged column, in the model as its files stand, built or not."""
        self.columns(node)
        relations = dict(self.survey["relations"])
        for one in self.survey["nodes"].values():
            names = self._lineage.catalog.columns.get((one["identifier"] or "").lower())
            if one["kind"] == "model" and names:
                built = relations.get(one["identifier"], {}).get("columns", {})
                columns = {name: dict(built.get(name) or {"name": name, "family": "text"}) for name in names}
                relations[one["identifier"]] = {
                    "identifier": one["identifier"],
                    "name": one["name"],
                    "columns": columns,
                }
        identifier = self.survey["nodes"][node.unique_id]["identifier"]
        if identifier not in relations:
            return {}
        flag_without_a_scan(self.session, self.survey | {"relations": relations}, [identifier])
        columns = relations[identifier]["columns"]
        return {name: one["pii"]["category"] for name, one in columns.items() if is_private(one)}
