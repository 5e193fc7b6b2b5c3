"""What the deep connection test asks of the macros: `macros/command/api/connect.sql`."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.operations.survey import Column, Family, JobOptions, Survey

MadeUpRow = Sequence[str | None]
ScratchKind = Literal["temporary", "schema"]


class BuiltTrial(TypedDict):
    columns: dict[str, Column]
    rows: int
    hash: str


def scratch_kind(session: Session) -> ScratchKind | None:
    """Where test mutation keeps its relations. None where dex knows no safe place."""
    return cast(ScratchKind | None, session.call("scratch_kind"))


def made_up_rows_sql(session: Session, survey: Survey, columns: Mapping[str, Family], rows: Sequence[MadeUpRow]) -> str:
    return str(session.call("made_up_rows_sql", survey=survey, columns=columns, rows=rows))


def open_survey_with_metadata(session: Session, options: JobOptions) -> Survey:
    return cast(Survey, session.call("open_survey_with_metadata", options=options))


def send(session: Session, sql: str) -> None:
    """A statement that gives no rows. Nothing is committed."""
    session.call("fetch_rows", sql=sql, wanted=False)


def create_ordinary_table(session: Session, survey: Survey, name: str, sql: str) -> None:
    with session.scanning():
        session.call("create_ordinary_table", survey=survey, name=name, sql=sql)


def change_scratch(session: Session, survey: Survey, sql: str) -> None:
    with session.scanning():
        session.call("change_scratch", survey=survey, sql=sql)


def build_trials(session: Session, survey: Survey, schema: str | None, selects: Sequence[str]) -> list[BuiltTrial]:
    with session.scanning():
        return cast(list[BuiltTrial], session.call("build_trials", survey=survey, schema=schema, selects=selects))


def write_store(session: Session, database: str | None, schema: str, lines: Sequence[str]) -> None:
    """As a baseline is written to its table, but in this schema."""
    with session.scanning():
        session.call("write_baseline_table", lines=lines, place=[database, schema])


def read_store(session: Session, database: str | None, schema: str) -> str | None:
    with session.scanning():
        return cast(str | None, session.call("read_baseline_table", place=[database, schema]))
