"""`dex transform lint`, and the same rules as a plan's warnings."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from dex.conventions.rules import RULES
from dex.conventions.subject import Subject
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.maintain.baseline import job_options
from dex.plans.paths import YAML
from dex.plans.store import Change
from dex.project import Project
from dex.runner.session import Session, open_session

MOST_WARNINGS = 10


def lint(
    project: Project, objects: Sequence[str], exclude: Sequence[str], strict: bool, fail_on: Severity | None
) -> Envelope:
    with open_session(project) as session:
        options = session.call(
            "read_options", options=job_options(project, objects, exclude, False) | {"fail_on": fail_on}
        )
        survey = open_survey(session, options)
        ids = session.call("models_in_scope", survey=survey)
        subject = Subject(session, survey)
        models = list(filter(subject.is_own, (session.manifest.nodes[id] for id in ids)))
        found, scope = list(problems(subject, models, strict)), sorted(one.search_name for one in models)
        return Envelope(**session.call("judge_lint", survey=survey, problems=found, scope=scope, fail_on=fail_on))


def convention_warnings(session: Session, changes: Sequence[Change]) -> list[str]:
    """For the models whose SQL, YAML entry or exposure changes. The session must hold the changes."""
    paths = {one.path for one in changes}
    entries = {(one.path, name) for one in changes if one.path.endswith(YAML) for name in changed_entries(one)}

    def is_touched(node: Any) -> bool:
        path, patch = (
            one.replace("\\", "/") for one in (node.original_file_path, getattr(node, "patch_path", None) or "")
        )
        is_changed = (path in paths and not path.endswith(YAML)) or entries & {
            (path, node.name),
            (patch.partition("://")[2], node.name),
        }
        return bool(is_changed) and node.package_name == manifest.metadata.project_name

    manifest = session.manifest
    exposed = {id for one in manifest.exposures.values() if is_touched(one) for id in one.depends_on.nodes}
    models = [
        one for id, one in manifest.nodes.items() if id.startswith("model.") and (is_touched(one) or id in exposed)
    ]
    if not models:
        return []
    subject = Subject(session, open_survey(session, job_options(session.project, (), (), False)))
    found = sorted(problems(subject, models, strict=False), key=lambda one: one["severity"] != "high")
    more = f"And {len(found) - MOST_WARNINGS} more on conventions, which `dex transform lint` lists."
    return [f"{one['detail']} ({one['code']})" for one in found[:MOST_WARNINGS]] + [more] * (len(found) > MOST_WARNINGS)


def changed_entries(change: Change) -> list[str]:
    def entries(text: str | None) -> list[Any]:
        with contextlib.suppress(yaml.YAMLError, AttributeError, TypeError):  # The plan may be what mends the file.
            document = yaml.safe_load(text or "{}")
            return [one for key in ("models", "exposures") for one in document.get(key) or [] if isinstance(one, dict)]
        return []

    before = entries(change.before)
    return [str(one.get("name")) for one in entries(change.after) if one not in before]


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
