"""A native semantic layer in terms that belong to no vendor. `macros/project/native_layers.sql` takes it from here."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlglot import exp

from dex.sql.parsing import parse
from dex.sql.tree import Unknown


@dataclass
class Use:
    """A name in a dataset: one of its fields, or failing that a column of its relation."""

    dataset: str
    name: str


@dataclass
class Field:
    """`columns` are those of the dataset's relation that `expr` reads, and `uses` what it reads elsewhere."""

    name: str
    expr: str
    is_time: bool = False
    columns: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)


@dataclass
class Dataset:
    """`relation` is the parts of a table's name. It is empty when `source` is a query."""

    name: str
    path: str
    source: str
    relation: list[str]
    fields: list[Field]
    keys: list[list[str]]
    time: str | None = None
    description: str | None = None
    content: object = None

    def field(self, name: str) -> Field | None:
        return next((one for one in self.fields if one.name.lower() == name.lower()), None)

    def column(self, name: str) -> str:
        """A key may be given by the field that renames it."""
        found = self.field(name)
        return found.columns[0] if found and [found.expr.strip('"`')] == found.columns else name


@dataclass
class Relationship:
    name: str
    path: str
    child: str
    columns: list[str]
    parent: str
    parent_columns: list[str]
    cardinality: str = "many_to_one"
    content: object = None


@dataclass
class Metric:
    """`metrics` are the others that it is made from."""

    name: str
    path: str
    expr: str
    uses: list[Use] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    description: str | None = None
    content: object = None


@dataclass
class Layer:
    """`problems` are faults that still let the layer be read, and `notes` say what could not be checked."""

    vendor: str
    unavailable: list[str]
    datasets: list[Dataset] = field(default_factory=list)
    relationships: list[Relationship] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def dataset(self, name: str) -> Dataset | None:
        return next((one for one in self.datasets if one.name.lower() == name.lower()), None)

    def names_in(self, sql: str, dialect: str, place: str) -> list[tuple[str, str]]:
        """The (qualifier, name) of each column in an expression."""
        try:
            # Converters for Tableau write `[table].[column]`, and call it ANSI.
            (tree,) = parse(f"select (\n{sql}\n)", "tsql" if "].[" in sql else dialect)
        except (Unknown, ValueError):
            self.problems.append(f"{place}: `{sql.strip()}` is not a SQL expression.")
            return []
        if len(list(tree.find_all(exp.Select))) > 1:
            self.notes.append(f"{place}: the names inside its subquery were not checked.")
        found = [one for one in tree.find_all(exp.Column) if one.parent_select is tree and not one.is_star]
        return list(dict.fromkeys((one.table, one.name) for one in found))


def relation_parts(source: str) -> list[str]:
    for dialect in ("", "bigquery"):
        try:
            table = getattr(parse(f"select * from {source}", dialect)[0].args.get("from_"), "this", None)
        except Unknown:
            continue
        if isinstance(table, exp.Table) and isinstance(table.this, exp.Identifier) and not table.alias:
            return [] if source.lower().split()[0] in ("select", "with") else [part.name for part in table.parts]
    return []


def explain(path: str, document: Any, problem: Any, known_keys: list[str]) -> str:
    """One of pydantic's errors, with the names of the elements on the way to it."""
    *keys, last = problem["loc"] or [""]
    trail, here = [], document
    for key in keys:
        try:
            here = here[key]
        except (KeyError, IndexError, TypeError):
            break
        name = here.get("name") if isinstance(here, dict) else None
        trail.append(
            f" `{name}`" if isinstance(key, int) and name else f" {key + 1}" if isinstance(key, int) else f", {key}"
        )
    place = path + "".join(trail)
    if problem["type"] == "extra_forbidden":
        nearest = get_close_matches(str(last), known_keys, 1, 0)
        return f"{place}: [unknown_key] `{last}`." + (f" The nearest valid key is `{nearest[0]}`." if nearest else "")
    message = (
        "is required"
        if problem["type"] == "missing"
        else f"is not valid: {problem['msg'].removeprefix('Value error, ')}"
    )
    return f"{place}: {f'`{last}`' if last != '' else 'the document'} {message.rstrip('.')}."


def keys_at(model: type[BaseModel], location: tuple[Any, ...]) -> list[str]:
    """The keys that the schema allows beside the one at this location."""
    schema = model.model_json_schema()
    here = schema
    for key in [*location[:-1], None]:
        while "$ref" in here or "anyOf" in here:
            here = schema["$defs"][here["$ref"].rpartition("/")[2]] if "$ref" in here else here["anyOf"][0]
        if key is not None:
            here = here.get("items", {}) if isinstance(key, int) else here.get("properties", {}).get(key, {})
    return list(here.get("properties", {}))


def validation_problems(path: str, document: Any, model: type[BaseModel], error: ValidationError) -> list[str]:
    return [explain(path, document, one, keys_at(model, one["loc"])) for one in error.errors()]
