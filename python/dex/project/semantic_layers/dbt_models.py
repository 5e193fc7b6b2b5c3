"""Read-only types for the semantic models in dbt's manifest."""

from collections.abc import Sequence
from enum import Enum
from typing import Protocol, cast

from dex.dbt_bridge.nodes import Dependent, Graph


class Element(Protocol):
    """An entity or a dimension."""

    name: str
    type: Enum
    expr: str | None


class NodeRelation(Protocol):
    relation_name: str


class Defaults(Protocol):
    agg_time_dimension: str | None


class SemanticModel(Dependent, Protocol):
    description: str | None
    node_relation: NodeRelation
    defaults: Defaults | None
    primary_entity: str | None
    entities: Sequence[Element]
    dimensions: Sequence[Element]


def semantic_models(manifest: Graph) -> list[SemanticModel]:
    return cast(list[SemanticModel], list(manifest.semantic_models.values()))
