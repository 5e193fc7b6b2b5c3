"""Flagging personal data, and withholding what would tell it: `macros/api/privacy.sql`. Most change their arguments."""

from collections.abc import Mapping, Sequence
from typing import cast

from dex.dbt_bridge.session import Session
from dex.operations.survey import Relation, Survey


def flag_by_name(session: Session, survey: Survey, relations: Sequence[Relation]) -> None:
    """Flag columns by what the project declares, and by their names."""
    session.call("flag_by_name", survey=survey, relations=relations)


def flag_measured(session: Session, survey: Survey) -> None:
    """Flag measured columns by the shapes of their values."""
    session.call("flag_measured", survey=survey)


def withhold_flagged(session: Session, survey: Survey) -> None:
    """Drop the ranges and categories of flagged columns."""
    session.call("withhold_flagged", survey=survey)


def withhold_value_names(session: Session, relations: Mapping[str, object], every_pivot: bool = False) -> None:
    """Drop columns that a pivot has named after personal data. A relation needs only its `name` and `columns`."""
    session.call("withhold_value_names", relations=relations, every_pivot=every_pivot)


def withhold_traced_pivot(
    session: Session, relation: Relation, inputs: Mapping[str, Relation], sql: str, flagged: Sequence[str]
) -> None:
    """The same for one relation, from the SQL that made it and the names of its inputs' flagged columns."""
    session.call("withhold_traced_pivot", relation=relation, inputs=inputs, code=sql, flagged=flagged)


def mask_pivoted_names(session: Session, names: Sequence[str], code: str) -> list[str]:
    """A query's column names, with those that `code` does not spell out masked."""
    return cast(list[str], session.call("mask_pivoted_names", names=names, code=code))


def screening_statements(session: Session, survey: Survey) -> list[tuple[str, str]]:
    """The identifier and the SQL of each statement that would count personal shapes in the survey's relations."""
    return [(identifier, sql) for identifier, sql in session.call("screening_statements", survey=survey)]
