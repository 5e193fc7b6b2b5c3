"""`dex explore semantic list`: the metrics, and what each can be grouped by."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from dex.base.extras import require_extra
from dex.base.location import Project
from dex.commands.semantic.declared import dropped_by_dbt
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.calls import empty_envelope
from dex.operations.session import open_session
from dex.project.semantic_layers.dbt_models import semantic_models
from dex.project.semantic_layers.documents import read_layer
from dex.project.semantic_layers.neutral import Layer

MOST_METRICS = 100


def list_semantic(
    project: Project, metrics: Sequence[str], for_dimension: Sequence[str], search: str | None, full: bool
) -> Envelope:
    vendor = project.config.semantic.chosen
    with open_session(project) as session:
        envelope = empty_envelope(session)
        data = dbt_listing(session) if vendor == "dbt" else native_listing(read_layer(project, vendor))
        envelope.warnings += dropped_by_dbt(project) if vendor == "dbt" else []
    require_known("metric", metrics, [one["name"] for one in data["metrics"]])
    shown = [
        one
        for one in data["metrics"]
        if (not metrics or one["name"] in metrics)
        and all(has_dimension(one, name) for name in for_dimension)
        and (search or "").lower() in f"{one['name']} {one['label'] or ''} {one['description'] or ''}".lower()
    ]
    kept = shown if full else shown[:MOST_METRICS]
    envelope.data |= data | {"vendor": vendor, "metrics": kept, "elided": {"metrics": len(shown) - len(kept)}}
    return envelope


def has_dimension(metric: Json, name: str) -> bool:
    """`name` may leave out the entities or the dataset in front, and use either `.` or `__` between its parts."""
    ending = "__" + name.replace(".", "__")
    return any(("__" + known.replace(".", "__")).endswith(ending) for known in metric["dimensions"])


def require_known(kind: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in (one for one in given if one not in known):
        nearest = get_close_matches(name, known, 3, 0.5)
        raise DexError(
            "request",
            f"There is no {kind} named `{name}`." + (f" The nearest: {', '.join(nearest)}." if nearest else ""),
        )


def dbt_listing(session: Session) -> Json:
    data: Json = {
        key: []
        for key in ("semantic_models", "metrics", "dimensions", "entities", "measures", "saved_queries", "unavailable")
    }
    if not session.manifest.semantic_models:
        return data | {"backend": "metricflow"}
    require_extra("semantic")
    from dex.project.semantic_layers.engine import Engine

    engine, nodes = Engine(session), session.manifest.nodes
    for model in semantic_models(session.manifest):
        primary = next((one.name for one in model.entities if one.type.value == "primary"), model.primary_entity)
        data["semantic_models"].append(
            {
                "name": model.name,
                "description": model.description,
                "model_ref": nodes[model.depends_on_nodes[0]].name,
                "relation": model.node_relation.relation_name,
                "primary_entity": primary,
                "agg_time_dimension": model.defaults and model.defaults.agg_time_dimension,
            }
        )
        for key in ("dimensions", "entities", "measures"):
            data[key] += [
                {
                    "name": one.name,
                    "semantic_model": model.name,
                    "expr": str(one.expr or one.name),
                    "description": one.description,
                }
                | ({"agg": one.agg.value} if key == "measures" else {"type": one.type.value})
                for one in getattr(model, key)
            ]
    data["metrics"] = [dbt_metric(engine, one) for one in sorted(engine.manifest.metrics, key=lambda one: one.name)]
    data["saved_queries"] = [
        {"name": one.name, "metrics": one.query_params.metrics} for one in engine.manifest.saved_queries
    ]
    return data | {"backend": "metricflow"}


def dbt_metric(engine: Any, metric: Any) -> Json:
    from dex.project.semantic_layers.engine import GRAINS, Unrenderable, full_name

    try:
        elements, problem = engine.group_bys([metric.name]), None
    except Unrenderable as error:
        elements, problem = [], str(error)
    times = [
        one.type_params.time_granularity.value for one in elements if one.name == "metric_time" and one.type_params
    ]
    finest = min((GRAINS.index(one) for one in times if one in GRAINS), default=len(GRAINS))
    return {
        "name": metric.name,
        "type": metric.type.value,
        "label": metric.label,
        "description": metric.description,
        "dimensions": sorted({full_name(one) for one in elements if hasattr(one, "dunder_name")}),
        "entities": sorted({one.name for one in elements if not hasattr(one, "dunder_name")}),
        "input_measures": sorted({one.name for one in metric.type_params.input_measures or []}),
        "input_metrics": sorted({one.name for one in metric.input_metrics})
        if metric.type.value in ("ratio", "derived")
        else [],
        "queryable_granularities": list(GRAINS[finest:]),
        "problem": problem,
    }


def native_listing(layer: Layer) -> Json:
    def reached(names: list[str]) -> list[str]:
        """The datasets that these join to without multiplying their rows."""
        for name in names:
            for join in layer.relationships:
                forth = join.child == name and join.cardinality in ("many_to_one", "one_to_one", "unknown")
                back = join.parent == name and join.cardinality in ("one_to_many", "one_to_one")
                names += [one for one in [join.parent] * forth + [join.child] * back if one not in names]
        return names

    fields = [
        (dataset, one) for dataset in layer.datasets for one in dataset.fields if not one.name.startswith("filter ")
    ]
    metrics = []
    for metric in layer.metrics:
        parts = [metric]
        for part in parts:
            parts += [one for one in layer.metrics if one.name in part.metrics and one not in parts]
        homes = sorted(
            {
                (found.name if (found := layer.dataset(use.dataset)) else use.dataset)
                for part in parts
                for use in part.uses
            }
        )
        within = {name for home in homes for name in reached([home])}
        metrics.append(
            {
                "name": metric.name,
                "type": "expression",
                "label": None,
                "description": metric.description,
                "expr": metric.expr,
                "semantic_models": homes,
                "dimensions": [f"{dataset.name}.{one.name}" for dataset, one in fields if dataset.name in within],
            }
        )
    return {
        "backend": "documents",
        "unavailable": layer.unavailable,
        "metrics": metrics,
        "semantic_models": [
            {
                "name": one.name,
                "description": one.description,
                "relation": ".".join(one.relation) or None,
                "keys": one.keys,
                "agg_time_dimension": one.time,
            }
            for one in layer.datasets
        ],
        "dimensions": [
            {
                "name": one.name,
                "semantic_model": dataset.name,
                "expr": one.expr,
                "type": "time" if one.is_time else "categorical",
            }
            for dataset, one in fields
        ],
        "entities": [],
        "measures": [],
    }
