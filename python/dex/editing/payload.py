"""The edits payload."""

from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from dex.base.json_or_yaml import parse
from dex.errors import DexError

MOST_PROBLEMS = 5
Shape = TypeVar("Shape", bound=BaseModel)
Scalar = str | bool | int | float


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Edit(Strict):
    path: str
    kind: str | None = None
    content: str | None = None
    op: Literal["upsert", "delete"] = "upsert"

    @model_validator(mode="after")
    def has_content(self) -> Self:
        if self.op == "upsert" and self.content is None:
            raise ValueError("an upsert needs `content`")
        return self


class Filter(Strict):
    column: str
    includes: list[Scalar] | None = None
    excludes: list[Scalar] | None = None


class Population(Strict):
    rule: str | None = None
    filters: list[Filter] | None = None


class Column(Strict):
    role: Literal["key", "foreign_key", "dimension", "time", "measure", "attribute"] | None = None
    description: str | None = None
    references: str | None = None
    null_rule: str | None = None
    aggregation: str | None = None
    additivity: Literal["additive", "semi_additive", "non_additive"] | None = None
    unit: str | None = None
    pii: str | None = None


class Assumption(Strict):
    decision: str
    chosen: Scalar
    evidence: Literal["request", "contract", "precedent", "data", "default"]
    detail: str | None = None


class Declaration(Strict):
    model: str
    description: str | None = None
    grain: list[str] | str | None = None
    population: Population | None = None
    columns: dict[str, Column] = {}
    assumptions: list[Assumption] | None = None

    @property
    def grain_columns(self) -> list[str]:
        return [self.grain] if isinstance(self.grain, str) else self.grain or []


class Payload(Strict):
    edits: list[Edit] = []
    declarations: list[Declaration] = []


def read_payload(given: object) -> Payload:
    return read_as(Payload, given, "The edits payload")


def read_as(shape: type[Shape], given: object, name: str) -> Shape:
    """From JSON or YAML text, or from what either parses to."""
    if isinstance(given, str):
        given = parse(given, name)
    if not isinstance(given, dict):
        raise DexError("request", f"{name} must be a mapping, with keys among {', '.join(shape.model_fields)}.")
    try:
        return shape.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        problems = [problem_at(one["loc"], one["msg"]) for one in error.errors()[:MOST_PROBLEMS]]
        if any(one["type"] == "extra_forbidden" and ")" in str(one["loc"][-1]) for one in error.errors()):
            problems.append("Inside `{…}`, YAML ends a value at a comma, so put the value in quotes.")
        raise DexError("request", f"{name} is not valid. {' '.join(problems)}") from None


def problem_at(keys: tuple[int | str, ...], message: str) -> str:
    place = f"`{'.'.join(map(str, keys))}`: " if keys else ""
    return f"{place}{message.removeprefix('Value error, ')}."
