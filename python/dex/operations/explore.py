"""Profiles, relationships, and what names say: `macros/api/explore.sql`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.operations.survey import Column, Flag, Relation, Survey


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
