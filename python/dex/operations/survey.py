"""The types of what the macros hand to Python. They are the macros' own dicts, so a change to one is seen by both.

A survey is one look at a project and its warehouse: what the graph says, what the catalog holds and, as its stages
run, what was measured. tests/operations/test_types.py holds these types equal to what the macros return.
"""

from datetime import datetime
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
    only_schemas: list[tuple[str | None, str]]
    allowed: list[str]
    named: list[str]
    axes: list[str]
    scan: bool | None
    fail_on: Severity | None
    values_free: bool
    illustrate: bool
    any_target: bool
    project_only: bool
    no_warehouse: bool
    no_dbt_project: bool
    whole_warehouse: bool
    vendor: str
    layers: list[Json]
    verified_joins: list[Json]
    built: list[str]
    edited: list[str]
    accepting: bool
    recent: bool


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

    # What a baseline watches, as docs/baseline.md describes it.
    cardinality: NotRequired[int | None]
    length: NotRequired[float | None]
    blanks: NotRequired[int | None]
    negatives: NotRequired[int | None]
    nonzero: NotRequired[int | None]
    log_mean: NotRequired[float | None]
    log_spread: NotRequired[float | None]
    categories: NotRequired[Json | None]
    totals: NotRequired[Json | None]

    # A check's: a time column's latest value, placeholders aside, and how many rows are in the future.
    furthest: NotRequired[str | None]
    future: NotRequired[int]

    # The same measures over the newest rows, and over those that arrived since the baseline.
    newest: NotRequired[Json | None]
    arrived: NotRequired[Json]

    # And over the recent window at the baseline, and over the same rows now.
    recent: NotRequired[Json | None]
    known: NotRequired[Json]

    # What a profile saw in the values.
    content: NotRequired[Json]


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
    needs_filter: NotRequired[bool]
    row_estimate: NotRequired[int | None]
    definition: NotRequired[str | None]
    rank_score: NotRequired[float | None]
    claims: NotRequired[list[Json]]
    versioned_keys: NotRequired[list[Json]]

    # Its rows over time, as docs/baseline.md describes it.
    clock: NotRequired[Json | None]
    cursor: NotRequired[Json | None]
    history: NotRequired[Json | None]
    moves_with_time: NotRequired[Json]
    newest: NotRequired[Json | None]
    arrived: NotRequired[Json]
    arrivals: NotRequired[list[Json]]
    periods: NotRequired[Json]
    hours: NotRequired[Json]
    recent: NotRequired[Json | None]
    known: NotRequired[Json]

    # For a rule's own measurements, under the rule's name.
    measured: NotRequired[Json]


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
    out_of_reach: NotRequired[str]
    mirrors: NotRequired[str | None]


class Probe(TypedDict):
    """One row of aggregates. Each field is the dict to fill, the key, the kind of value, and its SQL."""

    sql: str
    reads: list[str]
    weight: int
    shares: str | None
    fields: list[tuple[Json, str | int, str, str]]
    label: NotRequired[str]
    shared: NotRequired[Json]
    rows_go_to: NotRequired[Json]
    payload: NotRequired[str]


class Finding(TypedDict):
    """A finding as a rule makes it, before it is grouped under its cause and published as a `dex.envelope.Finding`.

    The comment on the `finding` macro explains the keys. Judging adds the optional ones.
    """

    axis: str
    code: str
    severity: Severity
    identifier: str
    column: str | None
    detail: str
    exact: bool
    data: Json
    symptom: str
    variant: object
    subject: str
    node: str | None
    columns: list[str]
    parent: str | None
    also: list[str]
    metrics: list[str] | None
    id: NotRequired[str]
    group: NotRequired[int]
    above: NotRequired[Json]
    beside: NotRequired[Json]
    reach: NotRequired[Json]
    span: NotRequired[list[datetime]]
    incident: NotRequired[Json]
    join: NotRequired[Json]


class Baseline(TypedDict, total=False):
    """A parsed baseline, with each section by id. It is empty where there is none. See docs/baseline.md."""

    format: str
    format_version: int
    created_at: str
    project: str
    target: dict[str, str | None]
    salt: str
    relations: dict[str, Json]
    joins: dict[str, Json]
    nodes: dict[str, Json]
    definitions: dict[str, Json]


class Increment(TypedDict, total=False):
    """An incremental model's SQL: either `unknown`, with the reason, or the rest. Column names are in lower case."""

    unknown: str
    unfinished: bool  # with `unknown`, that a read which compiling needs did not run
    full_sql: str
    next_sql: str
    columns: list[str]  # those that a full refresh gives
    unstable: list[str]  # of those, the ones that each run fills differently
    carried: list[str]  # the ones that a run computes from the table's earlier rows
    watermarks: list[str]  # the table's own columns by which a run chooses its rows
    reads_itself: bool  # whether even a full refresh reads the table
    filters_rows: bool  # whether a run chooses its rows by a column that a full refresh does not
    plan: Json  # added by the `plan_increment` macro


class Survey(TypedDict):
    settings: Json
    dialect: Json
    nodes: dict[str, SurveyNode]
    definitions: dict[str, Json]
    declared: Json
    baseline: Baseline
    replaced_baseline: Baseline  # read by an operation, only for its flags of personal data
    relations: dict[str, Relation]
    claims: dict[str, list[SurveyNode]]
    owners: dict[str, SurveyNode]
    selected: dict[str, int | None] | None
    excluded: dict[str, int | None]
    stages: list[str]
    suppressed: dict[str, str]
    unfinished: list[str]
    warnings: list[str]
    declared_grains: dict[str, list[Json]]
    spellings: dict[str, str]
    unwatched: dict[str, int | None]
    narrowed: bool
    salt: str
    joins: dict[str, Json]
    verified_joins: list[Json]
    layers: dict[str, Json]
    reads_layers: bool
    values_free: bool
    illustrate: bool
    shares_views: bool
    declared_personal: NotRequired[Json]
    ran_out: NotRequired[bool]

    # A check's and a verification's. `rules` and `judge` name macros.
    rules: NotRequired[str]
    judge: NotRequired[str]
    scans: NotRequired[bool]
    analyses: NotRequired[dict[str, Analysis]]
    kinds: NotRequired[dict[str, Json]]
    found: NotRequired[list[Finding]]

    # A check's.
    axes: NotRequired[list[str]]
    unscanned_axes: NotRequired[list[str]]
    is_recent: NotRequired[bool]
    read_whole: NotRequired[dict[str, str]]

    # A verification's.
    results: NotRequired[dict[str, Json]]
    unbuilt: NotRequired[dict[str, object]]
    model_joins: NotRequired[list[Json]]
    increments: NotRequired[dict[str, Increment]]
    forks: NotRequired[dict[str, Json | None]]

    # An explanation's.
    cases: NotRequired[list[Json]]

    # A profile's.
    profiling: NotRequired[bool]
    edges: NotRequired[list[Json]]


class Job(TypedDict):
    """The surveys of one command, whose stages are run in order."""

    options: JobOptions
    surveys: list[Survey]
    offer: NotRequired[Json]
