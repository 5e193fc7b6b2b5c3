"""Measuring a plan: `macros/command/api/plans.sql`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.survey import Relation, Survey


@dataclass(frozen=True)
class Select:
    """A SELECT, and the (name, type) of each of its columns."""

    sql: str
    columns: Sequence[tuple[str, str]]

    @property
    def names(self) -> list[str]:
        return [name.lower() for name, _ in self.columns]


class PlannedRelation(Relation):
    """A model that is not built yet. It `runs` if the warehouse accepts its `select`."""

    select: str
    runs: bool


class UnlikeRows(TypedDict):
    only_old: int
    only_new: int


class Reach(TypedDict):
    """Nodes by id, and metrics by name. `unknown` names the models whose lineage could not be read."""

    ids: list[str]
    metrics: list[str]
    unknown: Mapping[str, object]


def count_unlike_rows(session: Session, survey: Survey, old: Select, new: Select) -> UnlikeRows:
    """The rows that only one of two SELECTs gives, over the columns that they share. It scans."""
    with session.scanning():
        return cast(UnlikeRows, session.call("count_unlike_rows", survey=survey, old=vars(old), new=vars(new)))


def duplicates_of_grain(session: Session, survey: Survey, relation: Relation, names: Sequence[str]) -> str | None:
    """A grain's duplicates in words, or None if it holds. It scans."""
    with session.scanning():
        return cast(str | None, session.call("duplicates_of_grain", survey=survey, relation=relation, names=names))


def draft_declaration(session: Session, profile: Json, sql_grain: list[str] | None) -> Json:
    """What a profile suggests that a model means, as the envelope gives it."""
    return cast(Json, session.call("draft_declaration", profile=profile, sql_grain=sql_grain))


def reach_of_columns(session: Session, survey: Survey, id: str, columns: Sequence[str]) -> Reach:
    """What reads these columns of a model, at any distance."""
    return cast(Reach, session.call("reach_of_columns", survey=survey, id=id, columns=columns))


def owners_of_key(session: Session, models: Sequence[str], column: str) -> list[str]:
    """The models whose own rows the column is named after, as `order_id` is for `stg_orders`."""
    return cast(list[str], session.call("owners_of_key", models=models, column=column))
