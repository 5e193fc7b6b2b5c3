"""The only package that imports dbt."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from dex.project import Project

if TYPE_CHECKING:
    from dex.runner.session import Session


def open_session(project: Project) -> AbstractContextManager["Session"]:
    """Parses the project with dex's macros beside it. dbt takes seconds to import, so that waits until now."""
    project.options.progress("Starting dbt")
    from dex.runner.session import parsed_session

    return parsed_session(project)
