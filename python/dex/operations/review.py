"""A review's scratch tables, tests and findings: `macros/command/api/review.sql`."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict, cast

from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json, Severity
from dex.operations.survey import Column, Finding, Relation, Survey


class Result(TypedDict):
    """How a test or a model ran. `safe_message` quotes no value."""

    status: Literal["pass", "warn", "fail", "error"]
    failures: NotRequired[int]
    safe_message: NotRequired[str]


class UnitTestSql(TypedDict):
    sql: str
    rows: list[Json]
    expected_sql: str | None


class Window(TypedDict):
    condition: str
    since: str


class Reshaped(TypedDict):
    """How many columns a model gains and loses."""

    added: int
    removed: int


class RemovedTest(TypedDict):
    name: str
    subject: str | None


class BranchEdits(TypedDict):
    reshaped: dict[str, Reshaped]
    removed_tests: list[RemovedTest]


class Covered(TypedDict):
    checked: int
    total: int


def open_scratch(session: Session) -> str | None:
    """The database that will hold the scratch schemas. It refuses a target that looks like production."""
    return cast(str | None, session.call("open_review_scratch"))


def create_schema(session: Session, survey: Survey, database: str | None, schema: str) -> str:
    """The new schema, as SQL."""
    return str(session.call("create_review_schema", survey=survey, database=database, schema=schema))


def drop_schema(session: Session, survey: Survey, database: str | None, schema: str) -> None:
    session.call("drop_review_schema", survey=survey, database=database, schema=schema)


def create_table(session: Session, survey: Survey, name: str, sql: str, header: Sequence[str] = ()) -> None:
    with session.scanning():
        session.call("create_review_table", survey=survey, name=name, sql=sql, header=list(header))


def table_columns(session: Session, survey: Survey, schema: str, name: str) -> dict[str, Column]:
    return cast(dict[str, Column], session.call("review_table_columns", survey=survey, schema=schema, name=name))


def literals_of_row(session: Session, survey: Survey, name: str, columns: Mapping[str, Column]) -> list[str]:
    return cast(list[str], session.call("literals_of_row", survey=survey, name=name, columns=columns))


def window_of_source(session: Session, survey: Survey, relation: Relation, days: int) -> Window | None:
    with session.scanning():
        return cast(Window | None, session.call("window_of_source", survey=survey, relation=relation, days=days))


def run_data_test(session: Session, survey: Survey, sql: str, config: Json) -> Result:
    with session.scanning():
        return cast(Result, session.call("run_data_test", survey=survey, sql=sql, config=config))


def run_unit_test(session: Session, survey: Survey, unit: UnitTestSql, columns: Mapping[str, Column]) -> Result:
    with session.scanning():
        return cast(Result, session.call("run_unit_test", survey=survey, unit=unit, columns=columns))


def keeps_contract(session: Session, survey: Survey, id: str, name: str) -> bool:
    with session.scanning():
        return bool(session.call("keeps_contract", survey=survey, id=id, name=name))


def open_verification(session: Session, survey: Survey, ids: Sequence[str], results: Mapping[str, Result]) -> None:
    """Gives the survey the stages that verify these nodes."""
    session.call("open_side_verification", survey=survey, ids=ids, results=results)


def findings_before(session: Session, before: Survey, after: Survey) -> list[Finding]:
    return cast(list[Finding], session.call("findings_before", survey=before, after=after))


def judge_review(
    session: Session,
    after: Survey,
    before: Survey,
    earlier: list[Finding],
    edits: BranchEdits,
    covered: Covered,
    fail_on: Severity | None,
) -> Envelope:
    """`earlier` is what `findings_before` gave."""
    return Envelope(
        **session.call(
            "judge_review",
            survey=after,
            before=before,
            found_before=earlier,
            edits=edits,
            covered=covered,
            fail_on=fail_on,
        )
    )
