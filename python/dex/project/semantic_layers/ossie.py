"""Apache Ossie documents, versions 0.1.1 and 0.2.0.dev0."""

from collections import Counter
from typing import Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, ValidationError

from dex.errors import refusal
from dex.project.semantic_layers import neutral
from dex.project.semantic_layers.neutral import Layer, Use

VERSIONS = ("0.1.1", "0.2.0.dev0")
ENDINGS = (".ossie.yaml", ".ossie.yml", ".ossie.json")
# In order of preference, with sqlglot's name for each. The others are not SQL.
SQL_DIALECTS = {"ANSI_SQL": "", "SNOWFLAKE": "snowflake", "DATABRICKS": "databricks", "BIGQUERY": "bigquery"}
Dialect = Literal["ANSI_SQL", "SNOWFLAKE", "DATABRICKS", "BIGQUERY", "MDX", "TABLEAU", "MAQL"]
DataType = Literal[
    "String", "Integer", "Decimal", "Float", "Boolean", "Date", "Time", "DateTime", "DateTimeTz", "Opaque"
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Extension(Strict):
    vendor_name: str
    data: str


class Element(Strict):
    name: str
    ai_context: str | dict[str, Any] | None = None
    custom_extensions: list[Extension] = []


class Spelling(Strict):
    dialect: Dialect
    expression: str


class Expression(Strict):
    dialects: list[Spelling] = pydantic.Field(min_length=1)


class Dimension(Strict):
    is_time: bool | None = None


class Metric(Element):
    expression: Expression
    description: str | None = None
    datatype: DataType | None = None


class Field(Metric):
    dimension: Dimension | None = None
    label: str | None = None


class Dataset(Element):
    source: str
    description: str | None = None
    primary_key: list[str] = []
    unique_keys: list[list[str]] = []
    fields: list[Field] = []


class Relationship(Element):
    child: str = pydantic.Field(alias="from")
    to: str
    from_columns: list[str] = pydantic.Field(min_length=1)
    to_columns: list[str] = pydantic.Field(min_length=1)


class Model(Element):
    description: str | None = None
    datasets: list[Dataset] = pydantic.Field(min_length=1)
    relationships: list[Relationship] = []
    metrics: list[Metric] = []


class Document(Strict):
    version: str
    semantic_model: list[Model]


class Release(Document):
    """Version 0.1.1."""

    dialects: list[Dialect] = []
    vendors: list[str] = []


def validated(path: str, document: dict[str, Any]) -> Document:
    if "ontology" in document:
        raise refusal(
            f"{path} is an Ossie ontology ({document.get('name', 'unnamed')}). dex reads semantic models only.", []
        )
    if str(document.get("version")) not in VERSIONS:
        raise refusal(
            f"{path}: `version` is {document.get('version', 'missing')}, and dex reads {' and '.join(VERSIONS)}.", []
        )
    shape = Release if document["version"] == VERSIONS[0] else Document
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        raise refusal(
            "This is not a valid Ossie document:", neutral.validation_problems(path, document, shape, error)
        ) from None


def read(documents: dict[str, dict[str, Any]]) -> Layer:
    layer = Layer("ossie", ["entities", "measures"])
    models = [
        (path, model) for path, document in documents.items() for model in validated(path, document).semantic_model
    ]
    owners = Counter(
        name
        for _, model in models
        for name in {one.name for one in [*model.datasets, *model.metrics, *model.relationships]}
    )
    for path, model in models:
        Reader(layer, path, model, {name for name, count in owners.items() if count > 1}).read()
    return layer


class Reader:
    """Names are local to a semantic model, so one that several models use gets its model's name in front."""

    def __init__(self, layer: Layer, path: str, model: Model, shared: set[str]) -> None:
        self.layer, self.path, self.model, self.shared = layer, path, model, shared
        self.datasets = {one.name.lower(): self.full(one.name) for one in model.datasets}

    def full(self, name: str) -> str:
        return f"{self.model.name}.{name}" if name in self.shared else name

    def local(self, dataset: str) -> str:
        return self.datasets.get(
            dataset.lower(), f"{self.model.name}.{dataset}" if self.layer.dataset(dataset) else dataset
        )

    def read(self) -> None:
        self.layer.datasets += map(self.dataset, self.model.datasets)
        self.layer.metrics += map(self.metric, self.model.metrics)
        self.layer.relationships += [
            neutral.Relationship(
                self.full(one.name),
                self.path,
                self.local(one.child),
                one.from_columns,
                self.local(one.to),
                one.to_columns,
                content=one.model_dump(),
            )
            for one in self.model.relationships
        ]

    def spelt(self, expression: Expression, place: str) -> tuple[str, list[tuple[str, str]]]:
        """All of an expression's spellings as one text, and the names that the first in SQL reads."""
        given: dict[str, str] = {one.dialect: one.expression for one in expression.dialects}
        readings = [
            self.layer.names_in(given[name], dialect, place) for name, dialect in SQL_DIALECTS.items() if name in given
        ]
        if others := sorted(given.keys() - SQL_DIALECTS.keys()):
            self.layer.notes.append(f"{place}: its {' and '.join(others)} expression is not SQL, and was not checked.")
        text = (
            "; ".join(f"{name}: {sql}" for name, sql in sorted(given.items()))
            if len(given) > 1
            else expression.dialects[0].expression
        )
        return given.get("ANSI_SQL", text) if len(set(given.values())) == 1 else text, next(iter(readings), [])

    def dataset(self, given: Dataset) -> neutral.Dataset:
        fields = []
        for one in given.fields:
            text, names = self.spelt(one.expression, f"{self.path}, field `{given.name}.{one.name}`")
            others = [
                (table, name) for table, name in names if table.lower() in self.datasets.keys() - {given.name.lower()}
            ]
            # A qualifier that names no dataset is a struct, or the table's own name.
            own = [
                name if table.lower() in ("", given.name.lower(), given.source.rpartition(".")[2].lower()) else table
                for table, name in names
                if (table, name) not in others
            ]
            is_time = (
                one.dimension.is_time
                if one.dimension and one.dimension.is_time is not None
                else str(one.datatype).startswith(("Date", "Time"))
            )
            fields.append(
                neutral.Field(one.name, text, is_time, own, [Use(self.local(table), name) for table, name in others])
            )
        keys = [key for key in [given.primary_key, *given.unique_keys] if key]
        relation = neutral.relation_parts(given.source)
        return neutral.Dataset(
            self.full(given.name),
            self.path,
            given.source,
            relation,
            fields,
            keys,
            None,
            given.description,
            given.model_dump(),
        )

    def metric(self, given: Metric) -> neutral.Metric:
        place = f"{self.path}, metric `{given.name}`"
        text, names = self.spelt(given.expression, place)
        metric = neutral.Metric(
            self.full(given.name), self.path, text, description=given.description, content=given.model_dump()
        )
        for table, name in names:
            having = [
                one.name for one in self.model.datasets if name.lower() in (field.name.lower() for field in one.fields)
            ]
            homes = [table] if table else having or [one.name for one in self.model.datasets]
            if not table and not having and name != given.name and name in (one.name for one in self.model.metrics):
                metric.metrics.append(self.full(name))
            elif len(homes) == 1:
                metric.uses.append(Use(self.local(homes[0]), name))
            else:
                self.layer.notes.append(f"{place}: `{name}` names no dataset, so it was not checked.")
        return metric
