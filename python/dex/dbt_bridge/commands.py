"""dbt's own commands, run in this process."""

import contextlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner

from dex.base.location import Project
from dex.dbt_bridge.failures import one_line
from dex.dbt_bridge.nodes import Graph
from dex.envelope import Json
from dex.errors import DexError

# dex speaks for itself, and does not phone home.
QUIET = [
    *("--log-level", "none", "--no-use-colors", "--no-debug", "--no-print"),
    *("--no-send-anonymous-usage-stats", "--no-version-check"),
]


def invoke(arguments: list[str], manifest: Graph | None = None, listen: Callable[[Any], None] | None = None) -> Any:
    result = dbtRunner(manifest=manifest, callbacks=[listen] if listen else []).invoke(arguments)
    if isinstance(result.exception, KeyboardInterrupt):
        raise result.exception
    return result


def project_flags(project: Project, folder: Path) -> list[str]:
    return [
        *QUIET,
        *("--project-dir", str(folder), "--profiles-dir", str(project.profiles_dir)),
        *("--vars", json.dumps(dict(project.options.vars), default=str)),
        *(("--target", project.target) if project.target else ()),
    ]


def install_packages(project: Project) -> None:
    project.options.progress("Installing packages")
    # `dbt deps` moves into the project's folder, and stays there.
    with contextlib.chdir(project.root):
        result = invoke(["deps", *project_flags(project, project.root)])
    if not result.success:
        message = re.sub(r"(?<=://)[^/\s]+@", "", one_line(result.exception))
        raise DexError("execution_failure", f"`dbt deps` failed: {message}")


def build_project(project: Project, arguments: list[str]) -> list[Json]:
    """Runs `dbt build` in the user's own project, which gets its log and its artifacts as usual."""

    def listen(event: Any) -> None:
        if event.info.name in ("LogStartLine", "LogStartBatch"):
            project.options.progress(f"Building {event.data.index} of {event.data.total}: {event.data.description}")

    project.options.progress("Starting the build")
    result = invoke(["build", *arguments, *project_flags(project, project.root)], listen=listen)
    if result.exception:
        raise DexError("execution_failure", f"`dbt build` stopped: {one_line(result.exception)}")
    return [
        {
            "name": one.node.name,
            "unique_id": one.node.unique_id,
            "resource_type": str(one.node.resource_type),
            "status": str(one.status),
            "execution_time": round(one.execution_time, 3),
            "message": one.message,
            "failures": one.failures,
        }
        for one in result.result.results
    ]
