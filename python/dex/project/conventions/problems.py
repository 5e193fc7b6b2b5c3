"""Running the convention rules over models."""

from collections.abc import Iterator
from typing import Any

from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError
from dex.project.conventions.rules import RULES
from dex.project.conventions.subject import Subject


def open_survey(session: Session, options: Json) -> Json:
    """Conventions are about files, so they are checked with the warehouse out of reach too."""
    try:
        session.connect()
        return dict(session.call("open_survey", options=options, baseline={}))
    except DexError as error:
        if error.reason not in ("connection", "prerequisite"):
            raise
        session.disconnect()
        survey = dict(session.call("open_survey", options=options | {"no_warehouse": True}, baseline={}))
        if session.manifest.sources:
            session.call("leave_unfinished", survey=survey, what="the columns of raw tables", why=str(error))
        return survey


def problems(subject: Subject, models: list[Any], strict: bool) -> Iterator[Json]:
    conventions = subject.session.project.config.conventions
    for rule in RULES:
        level = getattr(conventions, rule.code)
        if level is False:
            subject.survey["suppressed"][rule.code] = "It is turned off in .dex/config.yml."
        elif level or not rule.is_strict or strict or conventions.strict:
            for node in models:
                place = {"node": node.unique_id, "path": node.original_file_path}
                judged = {"code": rule.code, "severity": level if isinstance(level, str) else rule.severity}
                yield from (place | judged | vars(one) for one in rule.check(subject, node))
