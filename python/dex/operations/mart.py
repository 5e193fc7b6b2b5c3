"""The macros of macros/command/api/mart.sql."""

from typing import NotRequired, TypedDict

from dex.dbt_bridge.session import Session
from dex.operations.survey import Grain, Probe, Relation, Survey

# The most groups that a table's rows are hashed into, to compare them between two probes.
BUCKETS = 2**16


class Watermark(TypedDict):
    """What was measured of a column. `values` is 1 if it is constant, and `newest` leaves out the future."""

    column: str
    rows: int
    nulls: int
    future: int
    values: int
    newest: str | None
    unmarked: NotRequired[int]
    late: NotRequired[int]


class SourceProbe(TypedDict):
    """Running the `probes` fills the `marks` and the `key`."""

    probes: list[Probe]
    marks: list[Watermark]
    key: Grain | None
    watermark: str | None


class Counts(TypedDict, total=False):
    """Empty until its probe has run. What is `keyed` has no null in the counted columns."""

    rows: int
    groups: int
    keyed_rows: int
    keyed_groups: int
    matched_rows: int


class Reach(TypedDict):
    downstream_models: list[str]
    metrics: list[str]
    exposures: list[str]


def open_probe(
    session: Session, survey: Survey, relation: Relation, key: list[str], watermark: str | None
) -> SourceProbe:
    job: SourceProbe = session.call("open_probe", survey=survey, relation=relation, key=key, watermark=watermark)
    return job


def bucket_sql(
    session: Session, survey: Survey, relation: Relation, key: list[str], watermark: str, upto: str
) -> str | None:
    """A SELECT of digests of the rows whose watermark is before `upto`; None where dex has no hash."""
    sql: str | None = session.call(
        "bucket_sql", survey=survey, relation=relation, key=key, watermark=watermark, upto=upto, buckets=BUCKETS
    )
    return sql


def watermark_faults(session: Session, marks: list[Watermark]) -> dict[str, list[str]]:
    """Why each watermark would lose rows, by its column."""
    return dict(session.call("watermark_faults", marks=marks))


def incremental_config(
    session: Session, key: list[str] | None = None, period: str | None = None, family: str | None = None
) -> dict[str, object]:
    """The config of a model that updates rows by `key`, or else replaces each `period` that it loads."""
    return dict(session.call("incremental_config", key=key, period=period, family=family))


def key_counts_probe(session: Session, survey: Survey, relation: Relation, names: list[str], counts: Counts) -> Probe:
    probe: Probe = session.call("key_counts_probe", survey=survey, relation=relation, names=names, counts=counts)
    return probe


def match_counts_probe(
    session: Session,
    survey: Survey,
    child: Relation,
    names: list[str],
    parent: Relation,
    parent_names: list[str],
    counts: Counts,
) -> Probe:
    probe: Probe = session.call(
        "match_counts_probe",
        survey=survey,
        child=child,
        names=names,
        parent=parent,
        parent_names=parent_names,
        counts=counts,
    )
    return probe


def mart_reach(session: Session, survey: Survey, ids: list[str]) -> Reach:
    reach: Reach = session.call("mart_reach", survey=survey, ids=ids)
    return reach
