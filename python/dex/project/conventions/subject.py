"""What the rules look at. Whatever is costly is worked out only if a rule asks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Severity
from dex.operations.survey import Column, Relation, Survey, SurveyNode
from dex.project.conventions.layout import Layout
from dex.project.conventions.pass_through import is_pass_through
from dex.project.graph import relation_key
from dex.project.lineage import Lineage, catalog_of
from dex.project.privacy import flag_without_a_scan, is_private
from dex.sql.resolve import resolve
from dex.sql.tree import Tree, Unknown

MOST_NAMES_SHOWN = 5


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
    check: Callable[["Subject", Node], Iterable[Problem]]
    advice: str
    is_strict: bool = False


class Subject:
    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey, self.manifest = session, survey, session.manifest
        self.models = [one for one in self.manifest.nodes.values() if one.resource_type == "model" and self.is_own(one)]
        self.layout = Layout(session.project.config.conventions.layers, self.models)
        self._trees: dict[str, Tree | None] = {}

    def layer(self, node: Node) -> str:
        return self.layout.layer(node)

    def is_pass_through(self, node: Node) -> bool:
        layers_below = {self.layer(reader) for reader in self.layout.readers(node)}
        return is_pass_through(node, feeds_only_staging=layers_below == {"staging"})

    def parents(self, node: Node, kind: str) -> list[Node]:
        every = self.manifest.sources if kind == "source" else self.manifest.nodes
        return [every[id] for id in dict.fromkeys(node.depends_on.nodes) if id.startswith(f"{kind}.")]

    def is_own(self, node: Node) -> bool:
        return node.package_name == self.manifest.metadata.project_name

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
        for model in self.survey["nodes"].values():
            key = model["identifier"] or ""
            names = self._lineage.catalog.columns.get(key.lower())
            if model["kind"] == "model" and names:
                relations[key] = as_written(model, names, relations.get(key))

        identifier = self.survey["nodes"][node.unique_id]["identifier"]
        if identifier is None or identifier not in relations:
            return {}
        flag_without_a_scan(self.session, {**self.survey, "relations": relations}, [identifier])
        return {
            name: flag["category"]
            for name, column in relations[identifier]["columns"].items()
            if is_private(column) and (flag := column.get("pii"))
        }


def as_written(model: SurveyNode, names: list[str], built: Relation | None) -> Relation:
    """The relation that a model's SQL would build. A column that is not built yet is taken for text."""
    built_columns = built["columns"] if built else {}
    columns = {
        name: built_columns[name].copy()
        if name in built_columns
        else Column(name=name, type="text", family="text", nullable=True, sql=name)
        for name in names
    }
    # It has no `type`, which is how the flags tell a planned relation from one whose rows are stored.
    return cast(Relation, {"identifier": model["identifier"], "name": model["name"], "columns": columns})


def first_few(names: list[str]) -> str:
    """As in `a, b, c, d, e and 2 more`."""
    shown = ", ".join(names[:MOST_NAMES_SHOWN])
    left_out = len(names) - MOST_NAMES_SHOWN
    return f"{shown} and {left_out} more" if left_out > 0 else shown
