"""What a snapshot and a check share."""

from collections.abc import Sequence
from pathlib import Path

from dex.envelope import Json
from dex.project import Project

BASELINE_PATH = Path(".dex/snapshot.json")


def job_options(project: Project, objects: Sequence[str], exclude: Sequence[str], scan: bool) -> Json:
    """The macros' options. `driven` tells them that the caller survives a failed statement."""
    return {
        "driven": True,
        "select": list(objects),
        "exclude": list(exclude),
        "schemas": list(project.options.scope),
        "scan": (project.options.confirm or None) if scan else False,
    }
