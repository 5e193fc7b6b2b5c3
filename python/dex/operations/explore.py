"""Profiles, relationships, and what names say: `macros/api/explore.sql`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NotRequired, TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.operations.survey import Column, Flag, Job, JobOptions, Relation, Survey


class ColumnName(TypedDict):
    """`words` are in lower case, joined by `_`. `pii` is the flag that the name and the type alone would earn."""

    words: str
    pii: Flag | None
    could_be_personal: bool


class RelationNames(TypedDict):
    """`entity` is what its rows are: `order_item`, for `stg_shop__order_items`."""

    words: str
    schema_words: str
    entity: str
    columns: dict[str, ColumnName]


class Choice(TypedDict):
    """Which relations a map profiles: in a large warehouse only the `top` few, unless `everything` is asked for."""

    everything: bool
    top: int


class ProfileJob(Job):
    chosen: NotRequired[list[str]]


class Coverage(TypedDict):
    checked: int
    total: int


class MissingReference(TypedDict):
    """`path`, `kind` and `name` are those of the definition that reads `what`."""

    path: str
    kind: str
    name: str
    what: str
    relation: str | None
    column: str | None


def open_exploration(session: Session, options: JobOptions, choose: Choice | None) -> ProfileJob:
    """The whole warehouse's catalog, with the stages that would profile it. It scans nothing."""
    return cast(ProfileJob, session.call("open_profile", options={**options, "choose": choose}))


def explore_envelope(
    session: Session, survey: Survey, data: Mapping[str, object], covered: Coverage | None = None
) -> Envelope:
    return Envelope(**session.call("explore_envelope", survey=survey, data=data, covered=covered))


def find_relationships(
    session: Session, survey: Survey, datasets: Sequence[Json], copies: Iterable[tuple[str, str]], by_overlap: bool
) -> list[Json]:
    """The joins that are declared or likely among profiled `datasets`, leaving out columns that are `copies`."""
    found = session.call(
        "find_relationships", survey=survey, datasets=datasets, copies=set(copies), by_overlap=by_overlap
    )
    return cast(list[Json], found)


def publish_relationships(session: Session, survey: Survey) -> list[Json]:
    """The survey's `edges` as the cache stores them, less those that measuring has ruled out."""
    return cast(list[Json], session.call("publish_relationships", survey=survey))


def read_view_definitions(session: Session, survey: Survey) -> None:
    """Give each of the survey's views its `definition`."""
    session.call("read_view_definitions", survey=survey)


def read_other_schema(session: Session, survey: Survey, database: str | None, schema: str) -> dict[str, Relation]:
    """The relations of a schema that the survey does not cover, each view with its definition."""
    return cast(dict[str, Relation], session.call("read_view_definitions", survey=survey, place=[database, schema]))


def missing_in_layers(session: Session, options: JobOptions) -> list[MissingReference]:
    """What the definitions of the options' `layers` read that does not exist."""
    return cast(list[MissingReference], session.call("missing_in_layers", options=options))


def read_names(session: Session, relations: Sequence[Relation]) -> list[RelationNames]:
    """What the names of each relation and of its columns say. It reads nothing from the warehouse."""
    return cast(list[RelationNames], session.call("read_names", relations=relations))


def read_header(session: Session, name: str, header: Iterable[str]) -> RelationNames:
    """As `read_names`, for a file of text columns such as a seed."""
    relation = {"name": name, "columns": {column: {"name": column, "family": "text"} for column in header}}
    return cast(RelationNames, session.call("read_names", relations=[relation])[0])


def planned_columns(
    session: Session, survey: Survey, described: Sequence[Sequence[str]], kinds: Mapping[str, object] | None = None
) -> dict[str, Column]:
    """The columns of a SELECT, from its (name, type) pairs, flagged by the declared `kinds` of personal data."""
    columns = session.call("planned_columns", survey=survey, described=described, kinds=kinds or {})
    return cast(dict[str, Column], columns)


def leave_unprofiled(session: Session, survey: Survey, identifiers: list[str]) -> None:
    session.call("leave_unprofiled", survey=survey, identifiers=identifiers)
