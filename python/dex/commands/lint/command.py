"""`dex transform lint`."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.envelope import Envelope, Severity
from dex.operations.calls import job_options
from dex.operations.maintain import judge_job
from dex.operations.session import open_session
from dex.project.conventions.problems import open_job, problems
from dex.project.conventions.subject import Subject


def lint(
    project: Project, objects: Sequence[str], exclude: Sequence[str], strict: bool, fail_on: Severity | None
) -> Envelope:
    options = job_options(project, objects, exclude, scan=False)
    options["fail_on"] = fail_on
    with open_session(project) as session:
        job = open_job(session, options)
        subject = Subject(session, job["surveys"][0])
        in_scope = [session.manifest.nodes[id] for id in job["models"]]
        models = [model for model in in_scope if subject.is_own(model)]
        job["scope"] = sorted(model.search_name for model in models)
        job["problems"] = list(problems(subject, models, strict))
        return judge_job(session, job)
