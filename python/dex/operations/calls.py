"""The macro calls that most commands share."""

from collections.abc import Sequence
from typing import cast

from dex.base.location import Project
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.operations.survey import Job, JobOptions, Survey

Row = Sequence[object]


def job_options(project: Project, objects: Sequence[str], exclude: Sequence[str], scan: bool) -> JobOptions:
    """With `scan` true, the macros scan only where that is free, until the cost gate allows more."""
    return {
        "called_from_python": True,
        "select": list(objects),
        "exclude": list(exclude),
        "schemas": list(project.options.scope),
        "values_free": project.options.values_free,
        "illustrate": project.options.illustrate,
        "scan": None if scan else False,
    }


def open_survey(session: Session, options: JobOptions) -> Survey:
    """Read the project and the warehouse's catalog. It scans nothing."""
    return cast(Survey, session.call("open_survey", options=options, baseline={}))


def open_profile(session: Session, options: JobOptions) -> Job:
    """As `open_survey`, over the whole warehouse, with the stages that would profile it."""
    return cast(Job, session.call("open_profile", options=options))


def publish_profiles(session: Session, survey: Survey) -> list[Json]:
    """The profile of each relation in scope that was measured."""
    return cast(list[Json], session.call("publish_profiles", survey=survey))


def target_name(session: Session) -> str:
    return str(empty_envelope(session).connection["target"]["name"])


def empty_envelope(session: Session) -> Envelope:
    """An envelope that names the connection, for a command to fill."""
    return Envelope(**session.call("open_envelope"))


def require_dev_target(session: Session) -> None:
    """Refuse a target that looks like production."""
    session.call("require_dev_target")


def fetch_rows(session: Session, sql: str) -> list[Row]:
    return list(session.call("fetch_rows", sql=sql))
