"""Running the convention rules over models."""

from collections.abc import Iterator, Sequence

from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.lint import LintJob, Violation, open_lint
from dex.operations.survey import JobOptions
from dex.project.conventions.rules import RULES
from dex.project.conventions.subject import Subject


def open_job(session: Session, options: JobOptions) -> LintJob:
    """Conventions are about files, so they are checked with the warehouse out of reach too."""
    try:
        session.connect()
        return open_lint(session, options)
    except DexError as error:
        if error.reason not in ("connection", "prerequisite"):
            raise
        session.disconnect()
        return open_lint(session, options, unreachable=str(error))


def problems(subject: Subject, models: Sequence[Node], strict: bool) -> Iterator[Violation]:
    conventions = subject.session.project.config.conventions
    for rule in RULES:
        # A severity, true or false; or None if the configuration does not name the rule.
        level = getattr(conventions, rule.code)
        if level is False:
            subject.survey["suppressed"][rule.code] = "It is turned off in .dex/config.yml."
            continue
        if rule.is_strict and not (level or strict or conventions.strict):
            continue
        severity = rule.severity if level in (True, None) else level
        for node in models:
            for problem in rule.check(subject, node):
                yield Violation(
                    node=node.unique_id,
                    path=node.original_file_path,
                    code=rule.code,
                    severity=severity,
                    detail=problem.detail,
                    column=problem.column,
                    about=problem.about,
                )
