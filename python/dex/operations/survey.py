"""The types of what the macros hand to Python. They are the macros' own dicts, so a change to one is seen by both.

A survey is one look at a project and its warehouse: what the graph says, what the catalog holds and, as its stages
run, what was measured. tests/operations/test_types.py holds these types equal to what the macros return.
"""

from typing import Literal, NotRequired, TypedDict

from dex.envelope import Json, Severity
from dex.sql.analysis import Analysis

Family = Literal[
    "integer", "decimal", "float", "text", "boolean", "uuid", "date", "timestamp", "instant", "json", "nested", "other"
]


class JobOptions(TypedDict, total=False):
    """What a job is asked to do. With `scan` None, the macros scan only where that is free."""

    called_from_python: bool
    select: list[str]
    exclude: list[str]
    schemas: list[str]
    allowed: list[str]
    axes: list[str]
    scan: bool | None
    fail_on: Severity | None
    values_free: bool
    illustrate: bool
    any_target: bool
    project_only: bool
    no_warehouse: bool
    no_dbt_project: bool
    layers: list[Json]
    verified_joins: list[Json]
    built: list[str]
    edited: list[str]


Flag = TypedDict("Flag", {"category": str, "confidence": float, "from": NotRequired[str]})


class Column(TypedDict):
    """A column as the catalog has it. The optional keys are what has been measured or flagged."""

    name: str
    type: str
    family: Family
    nullable: bool
    sql: str
    pii: NotRequired[Flag | None]
    cleared: NotRequired[bool | None]
    nulls: NotRequired[int]
    distinct: NotRequired[int]
    exact: NotRequired[bool]
    min: NotRequired[float | str | None]
    max: NotRequired[float | str | None]


class Grain(TypedDict):
    """Columns that may be a key, with exact counts once they are measured."""

    columns: list[str]
    rows: NotRequired[int]
    duplicates: NotRequired[int]
    null_rows: NotRequired[int]


class Relation(TypedDict):
    identifier: str
    database: str | None
    schema: str
    name: str
    type: str
    sql: str
    columns: dict[str, Column]
    rows: int | None
    grains: list[Grain]
    unreadable: str | None
    skipped: NotRequired[bool]
    unpaid: NotRequired[bool]
    row_estimate: NotRequired[int | None]
    definition: NotRequired[str | None]
    rank_score: NotRequired[float | None]


class SurveyNode(TypedDict):
    """A node of dbt's graph as the macros see it. `raw` is dbt's own record, and `meta` is its `meta.dex`."""

    id: str
    kind: str
    name: str
    identifier: str | None
    external: bool
    meta: Json
    settings: Json
    parents: list[str]
    children: list[str]
    raw: Json


class Probe(TypedDict):
    """One row of aggregates. Each field is the dict to fill, the key, the kind of value, and its SQL."""

    sql: str
    reads: list[str]
    weight: int
    shares: str | None
    fields: list[tuple[Json, str, str, str]]
    label: NotRequired[str]
    payload: NotRequired[str]


class Survey(TypedDict):
    settings: Json
    dialect: Json
    nodes: dict[str, SurveyNode]
    definitions: dict[str, Json]
    declared: Json
    baseline: Json
    relations: dict[str, Relation]
    claims: dict[str, list[SurveyNode]]
    owners: dict[str, SurveyNode]
    selected: dict[str, None] | None
    excluded: dict[str, None]
    stages: list[str]
    suppressed: dict[str, str]
    unfinished: list[str]
    warnings: list[str]
    declared_grains: dict[str, list[Json]]
    analyses: NotRequired[dict[str, Analysis]]
    found: NotRequired[list[Json]]
    edges: NotRequired[list[Json]]


class Job(TypedDict):
    """The surveys of one command, whose stages are run in order."""

    options: JobOptions
    surveys: list[Survey]
    offer: NotRequired[Json]
