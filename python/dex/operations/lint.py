"""The steps of a lint. Its rules are Python's; the macros give them the project, and report what they find."""

from typing import TypedDict

from dex.dbt_bridge.session import Session
from dex.envelope import Severity
from dex.operations.maintain import JudgedJob
from dex.operations.survey import JobOptions, Survey


class Violation(TypedDict):
    """A rule that a model breaks. `about` sets apart two violations of one rule on one model."""

    node: str
    path: str
    code: str
    severity: Severity
    detail: str
    advice: str
    column: str | None
    about: str | None


class LintJob(JudgedJob):
    """`models` has the ids in scope. The caller fills in the names and the rules that it checked, and `problems`."""

    models: list[str]
    scope: list[str]
    codes: list[str]
    problems: list[Violation]


def open_lint(session: Session, options: JobOptions, unreachable: str | None = None) -> LintJob:
    """`unreachable` says why the warehouse cannot be read, if it cannot."""
    job: LintJob = session.call("open_lint", options=options, unreachable=unreachable)
    return job


def unclassified_columns(session: Session, survey: Survey, id: str, identifier: str, names: list[str]) -> list[str]:
    """Those of a model's columns that have no personal-data class, and whose names may be shown."""
    return list(session.call("unclassified_columns", survey=survey, id=id, identifier=identifier, names=names))
