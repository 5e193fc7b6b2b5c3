"""The steps of an explanation."""

from collections.abc import Sequence
from typing import TypedDict

from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.survey import Job, Survey


class Lead(TypedDict):
    """What its rule knew of a finding, as plain data.

    `incident` tells the series of a finding about periods, and `join` is the number of a join inside a model. `effects`
    are those in the same relation. An `unbuilt` finding is about rows that only a review's scratch tables held.
    """

    id: str
    code: str
    axis: str
    identifier: str
    column: str | None
    columns: list[str]
    data: Json
    node: str | None
    incident: Json | None
    join: int | None
    effects: list["Lead"]
    unbuilt: bool


class Measured(TypedDict):
    """When and where a fault lies. `withheld_detail` replaces the words of a finding whose column is now flagged."""

    began: str | None
    ongoing: bool | None
    time_note: str | None
    segments: list[Json]
    segments_note: str | None
    sql: str | None
    withheld_detail: str | None


def axis_of_code(session: Session, code: str) -> str | None:
    axis: str | None = session.call("axis_of_code", code=code)
    return axis


def edited_nodes(session: Session, survey: Survey) -> set[str]:
    return set(session.call("edited_nodes", survey=survey))


def open_explanation(session: Session, survey: Survey, leads: Sequence[Lead]) -> Job:
    job: Job = session.call("open_explanation", survey=survey, leads=leads)
    return job


def judge_explanation(session: Session, survey: Survey) -> list[Measured]:
    return list(session.call("judge_explanation", survey=survey))
