"""Listing a stage's statements, and recording what came of them."""

from collections.abc import Sequence
from typing import TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.operations.calls import Row
from dex.operations.survey import Probe, Survey


class Batch(TypedDict):
    """Probes that share one statement. Each row of its result is a probe's position here, and its payload."""

    probes: list[Probe]
    sql: str


def list_statements(session: Session, survey: Survey, stage: str) -> list[Batch]:
    return cast(list[Batch], session.call("list_statements", survey=survey, stage=stage))


def batch_sql(session: Session, probes: Sequence[Probe]) -> str:
    return str(session.call("batch_sql", probes=probes))


def record_probes(
    session: Session,
    survey: Survey,
    probes: Sequence[Probe],
    *,
    rows: Sequence[Row] = (),
    failure: str | None = None,
    unpaid: bool = False,
) -> None:
    """Give one of: the batch's `rows`, the `failure` that stopped it, or that the budget ended first."""
    session.call("record_probes", survey=survey, probes=probes, rows=rows, failure=failure, unpaid=unpaid)
