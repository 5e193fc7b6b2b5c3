"""`dex demo`: a small shop, a baseline, a bad week, and the report."""

import contextlib
import shlex
import shutil
from pathlib import Path

from dex.base.location import Options, Project, find_project
from dex.commands.maintain.check import check
from dex.commands.maintain.snapshot import snapshot
from dex.envelope import Envelope, Severity
from dex.errors import DexError
from dex.operations.session import open_session

TEMPLATE = Path(__file__).with_name("project")

PLANTED = [
    "The newest payments arrived in euros, in a column meant for cents.",
    "A retry loaded three products twice.",
    "A backfill wiped a week of visits. `dbt run` stayed green through all three.",
    "The CRM renamed a column. That broke a view, which dex then cannot check.",
    "Someone changed which orders count as revenue.",
]
STEPS_AFTER_DRIFT = [
    "dex maintain explain             # trace the worst finding to its cause",
    "dex maintain check --explain --format html > report.html",
    "dex maintain snapshot revenue    # accept one change",
]
STEPS_WHEN_HEALTHY = [
    "dbt run-operation plant_incident    # load some bad payments",
    "dex maintain check --explain",
]


def run_demo(directory: Path, given: Options, fail_on: Severity | None = None, *, healthy: bool = False) -> Envelope:
    root = directory.resolve()
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise DexError("request", f"{directory} already exists and is not empty. Name a new folder: `dex demo DIR`.")
    shutil.copytree(TEMPLATE, root, dirs_exist_ok=True)
    project = find_project(
        Options(project_dir=root, profiles_dir=root, target="dev", illustrate=given.illustrate, progress=given.progress)
    )

    run_dbt(project, {"Loading raw data": "run-operation load_raw_data", "Building the models": "build"})
    snapshot(project)
    if not healthy:
        plant_drift(project)

    envelope = check(project, fail_on=fail_on)
    envelope.data |= {
        "project_dir": str(directory),
        "planted": [] if healthy else PLANTED,
        "next_steps": [f"cd {shlex.quote(str(directory))}", *(STEPS_WHEN_HEALTHY if healthy else STEPS_AFTER_DRIFT)],
    }
    return envelope


def plant_drift(project: Project) -> None:
    run_dbt(
        project,
        {
            "Planting bad loads": "run-operation plant_bad_loads",
            "Rebuilding the models": "run",
            "Renaming a column": "run-operation plant_renamed_column",
        },
    )
    metrics = project.root / "models" / "marts" / "_semantic.yml"
    metrics.write_text(metrics.read_text().replace("!= 'returned'", "= 'delivered'"))


def run_dbt(project: Project, steps: dict[str, str]) -> None:
    # A database of the same name in the shell's folder must not be taken for the demo's.
    with contextlib.chdir(project.root), open_session(project) as session:
        for message, command in steps.items():
            session.progress(message)
            if not session.invoke(*command.split()).success:
                raise DexError("execution_failure", f"The demo's `dbt {command}` failed in {project.root}.")
