"""`dex transform lint`, and the same rules as a plan's warnings."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.dbt_bridge.session import open_session
from dex.envelope import Envelope, Severity
from dex.operations.calls import job_options
from dex.project.conventions.problems import open_survey, problems
from dex.project.conventions.subject import Subject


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
