"""dbt's semantic definitions as the project's YAML has them, in the top-level form or embedded in a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dex.base.location import PROJECT_FILE, Project
from dex.base.yaml_nodes import Key
from dex.commands.semantic.changes import Name
from dex.dbt_bridge.semantic_manifest import READS_EMBEDDED_FORM
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.paths import YAML

SECTIONS = {"semantic_model": "semantic_models", "metric": "metrics", "saved_query": "saved_queries"}
# The keys of a model's entry, and of its columns', that make up an embedded semantic model.
MODEL_KEYS = ("semantic_model", "agg_time_dimension", "primary_entity", "derived_semantics")
COLUMN_KEYS = ("entity", "dimension", "granularity")


@dataclass(frozen=True)
class Declared:
    path: str
    keys: list[Key]
    value: Any

    @property
    def is_embedded(self) -> bool:
        return self.keys[0] == "models"


def declared_in(draft: Draft) -> dict[Name, Declared]:
    paths = sorted(path for path in Files(draft).own if path.endswith(YAML) and path != PROJECT_FILE)
    marked = [
        path
        for path in paths
        if any(word in (draft.text(path) or "") for word in ("semantic_model", "metrics", "saved_queries"))
    ]
    return {name: one for path in marked for name, one in entries(path, draft.document(path))}


def named(items: Any) -> list[tuple[int, dict[str, Any]]]:
    return [
        (n, one)
        for n, one in enumerate(items if isinstance(items, list) else [])
        if isinstance(one, dict) and "name" in one
    ]


def entries(path: str, document: dict[str, Any]) -> Iterator[tuple[Name, Declared]]:
    for kind, section in SECTIONS.items():
        yield from (
            ((kind, str(one["name"])), Declared(path, [section, n], one)) for n, one in named(document.get(section))
        )
    for number, model in named(document.get("models")):
        if model.get("semantic_model"):
            yield ("semantic_model", embedded_name(model)), Declared(path, ["models", number], embedded_part(model))
        for n, one in named(model.get("metrics")):
            yield ("metric", str(one["name"])), Declared(path, ["models", number, "metrics", n], one)


def embedded_name(model: dict[str, Any]) -> str:
    given = model["semantic_model"]
    return str((given.get("name") if isinstance(given, dict) else None) or model["name"])


def embedded_part(model: dict[str, Any]) -> dict[str, Any]:
    columns = {
        one["name"]: {key: one[key] for key in COLUMN_KEYS if key in one} for _, one in named(model.get("columns"))
    }
    return {key: model[key] for key in MODEL_KEYS if key in model} | {
        "columns": {name: one for name, one in columns.items() if one}
    }


def dropped_by_dbt(project: Project) -> list[str]:
    paths = (
        []
        if READS_EMBEDDED_FORM
        else sorted({one.path for one in declared_in(Draft(project.root)).values() if one.is_embedded})
    )
    return [f"{path} has definitions embedded in a model, which dbt ignores before 1.12." for path in paths]
