"""Running the convention rules over models."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from dex.base.config import Conventions
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.lint import LintJob, Violation, open_lint
from dex.operations.maintain import judge_job
from dex.operations.survey import JobOptions
from dex.project.conventions.rules import RULES
from dex.project.conventions.subject import Rule, Subject


def run_lint(session: Session, options: JobOptions, strict: bool) -> Envelope:
    job = open_job(session, options)
    subject = Subject(session, job["surveys"][0])
    in_scope = [session.manifest.nodes[id] for id in job["models"]]
    models = [model for model in in_scope if subject.is_own(model)]
    job["scope"] = sorted(model.search_name for model in models)
    job["codes"] = [rule.code for rule in RULES if is_on(rule, session.project.config.conventions, strict)]
    job["problems"] = list(problems(subject, models, strict))
    if count := sum(map(subject.is_pass_through, models)):
        why = "They only hand a raw table on, so a key's test and a description belong on what reads them."
        subject.survey["suppressed"][f"{count} pass-through view{'s' if count > 1 else ''}"] = why
    envelope = judge_job(session, job)
    envelope.data["layers"] = {name: asdict(one) for name, one in subject.layout.conventions.items()}
    return envelope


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


def is_on(rule: Rule, conventions: Conventions, strict: bool) -> bool:
    level = getattr(conventions, rule.code)
    return level is not False and bool(not rule.is_strict or level or strict or conventions.strict)


def problems(subject: Subject, models: Sequence[Node], strict: bool) -> Iterator[Violation]:
    conventions = subject.session.project.config.conventions
    for rule in RULES:
        # A severity, true or false; or None if the configuration does not name the rule.
        level = getattr(conventions, rule.code)
        if level is False:
            subject.survey["suppressed"][rule.code] = "It is turned off in .dex/config.yml."
        if not is_on(rule, conventions, strict):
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
                    advice=rule.advice,
                    column=problem.column,
                    about=problem.about,
                )
