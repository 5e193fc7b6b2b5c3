"""SLayer model files. What dex watches is read here; `slayer_check.py` has SLayer itself judge a file."""

import re
from typing import Any

import pydantic
from pydantic import BaseModel, ValidationError

from dex.errors import refusal
from dex.project.semantic_layers import neutral
from dex.project.semantic_layers.neutral import Layer, Use

VERSION = 15
ENDINGS = (".yaml", ".yml")
# A formula's names, apart from strings, aggregations after a colon, functions, keyword arguments and keywords.
FORMULA_NAME = re.compile(
    r"""(?i)'[^']*'|"[^"]*"|\{\w+\}|:\s*\w+|\b\d[\w.]*|\b\w+\s*\(|\b\w+\s*=(?!=)(?=\S)"""
    r"|\b(?:and|or|not|in|is|like|between|case|when|then|else|end|null|none|true|false|distinct|\w+\s+from)\b"
    r"|([a-z_]\w*(?:\.(?:\w+|\*))*)"
)


class Column(BaseModel):
    name: str
    sql: str | None = None
    type: str = "TEXT"
    primary_key: bool = False
    unique: bool = False
    filter: str | None = None


class Measure(BaseModel):
    formula: str
    name: str | None = None
    description: str | None = None


class Join(BaseModel):
    target_model: str
    join_pairs: list[tuple[str, str]] = pydantic.Field(min_length=1)
    cardinality: str | None = None
    name: str | None = None


class Model(BaseModel):
    name: str
    sql_table: str | None = None
    sql: str | None = None
    source_queries: list[Any] | None = None
    description: str | None = None
    default_time_dimension: str | None = None
    filters: list[str] = []
    columns: list[Column] = []
    measures: list[Measure] = []
    joins: list[Join] = []


def validated(path: str, document: dict[str, Any]) -> Model:
    if document.get("version") != VERSION:
        raise refusal(
            f"{path}: `version` is {document.get('version', 'missing')}, and dex reads SLayer's format {VERSION}.", []
        )
    try:
        return Model.model_validate(document)
    except ValidationError as error:
        raise refusal(
            "This is not a valid SLayer model:", neutral.validation_problems(path, document, Model, error)
        ) from None


def read(documents: dict[str, dict[str, Any]]) -> Layer:
    layer = Layer("slayer", ["entities", "metrics"])
    models = {path: validated(path, document) for path, document in documents.items()}
    # A path may go through a join by the join's own name.
    targets = {join.name: join.target_model for model in models.values() for join in model.joins if join.name}
    for path, model in models.items():
        layer.datasets.append(dataset(layer, path, model, targets))
        layer.datasets[-1].content = {
            key: value for key, value in documents[path].items() if key not in ("measures", "joins")
        }
        for measure, given in zip(model.measures, documents[path].get("measures") or [], strict=True):
            metric = neutral.Metric(
                f"{model.name}.{measure.name or measure.formula}",
                path,
                measure.formula,
                description=measure.description,
                content=given,
            )
            for dotted in dict.fromkeys(filter(None, FORMULA_NAME.findall(measure.formula))):
                *hops, name = dotted.split(".")
                home = targets.get(hops[-1], hops[-1]) if hops else model.name
                if any(one.name == home and name in (other.name for other in one.measures) for one in models.values()):
                    metric.metrics.append(f"{home}.{name}")
                else:
                    metric.uses.append(Use(home, name))
            metric.uses = metric.uses or [Use(model.name, "*")]
            layer.metrics.append(metric)
        for join, given in zip(model.joins, documents[path].get("joins") or [], strict=True):
            ours, theirs = (list(side) for side in zip(*join.join_pairs, strict=True))
            name = f"{model.name}.{join.name or join.target_model}"
            layer.relationships.append(
                neutral.Relationship(
                    name, path, model.name, ours, join.target_model, theirs, join.cardinality or "unknown", given
                )
            )
    return layer


def dataset(layer: Layer, path: str, model: Model, targets: dict[str, str]) -> neutral.Dataset:
    fields, derived = [], {one.name for one in model.columns if one.sql and one.sql != one.name}
    parts = [(one.name, one.sql or one.name, one.filter, one.type) for one in model.columns]
    parts += [(f"filter {number}", sql, None, "") for number, sql in enumerate(model.filters, 1)]
    for name, sql, condition, kind in parts:
        place = f"{path}, column `{name}`"
        texts = [re.sub(r"\{\w+\}", "null", one) for one in (sql, condition) if one]
        names = [
            found for text in texts for found in (layer.names_in(text, "", place) if text != name else [("", name)])
        ]
        field = neutral.Field(
            name, f"{sql} where {condition}" if condition else sql, kind.upper() in ("DATE", "TIMESTAMP", "TIME")
        )
        for table, column in names:
            if table not in ("", model.name):
                home = table.rpartition("__")[2]
                field.uses.append(Use(targets.get(home, home), column))
            elif column in derived - {name}:
                field.uses.append(Use(model.name, column))
            else:
                field.columns.append(column)
        fields.append(field)
    primary = [one.name for one in model.columns if one.primary_key]
    keys = [key for key in [primary, *([one.name] for one in model.columns if one.unique)] if key]
    source = model.sql_table or model.sql or str(model.source_queries)
    relation = neutral.relation_parts(model.sql_table) if model.sql_table else []
    return neutral.Dataset(
        model.name, path, source, relation, fields, keys, model.default_time_dimension, model.description
    )
