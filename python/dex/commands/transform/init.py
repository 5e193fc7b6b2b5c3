"""`dex transform init`: a new dbt project."""

import os
import re
from dataclasses import replace
from pathlib import Path

from dex.base.location import Options, find_project
from dex.base.yaml_nodes import dump
from dex.editing.diffs import diff
from dex.editing.draft import as_text
from dex.editing.shipped_macros import standalone
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.calls import open_survey
from dex.operations.session import open_session
from dex.operations.survey import JobOptions
from dex.warehouses import Warehouse, known_warehouses

THREADS = 4
MOST_NAMED = 5
PACKAGES = {"packages": [{"package": "dbt-labs/dbt_utils", "version": [">=1.3.0", "<2.0.0"]}]}
SCHEMA = "dbt_dev"
LAYERS = {"staging": "view", "intermediate": "view", "marts": "table"}
CALENDAR = """\
select cast(date_day as date) as date_day
from ({{ dbt.date_spine('day', "cast('2020-01-01' as date)", "cast('2040-01-01' as date)") }}) as days
"""


def init(options: Options, name: str, layered_schemas: bool, packages: bool) -> Envelope:
    offered = {one.name: one for one in known_warehouses().values() if one.profile is not None}
    if options.connector not in offered:
        raise DexError("request", f"Say which warehouse the project is for with --connector: {', '.join(offered)}.")
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or name in ("dex", "dbt"):
        raise DexError("request", f"`{name}` cannot name a dbt project. Use letters, digits and underscores.")
    root = options.project_dir or (options.repo_root or Path.cwd()) / name
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise DexError("request", f"{root} already exists and is not empty.")

    files = project_files(name, target(offered[options.connector], options, root), layered_schemas)
    write(root, files)
    schemas = [SCHEMA, *(f"{layer}_dev" for layer in LAYERS if layered_schemas)]
    warnings = occupied(replace(options, project_dir=root, profiles_dir=root, target="dev"), schemas)
    if packages:
        # Only now, since dbt parses no project whose packages are not installed.
        listed = {"packages.yml": dump(PACKAGES)}
        write(root, listed)
        files |= listed
    data = {"project_name": name, "project_dir": str(root), "connector": options.connector, "created": sorted(files)}
    return Envelope(
        data=data, warnings=warnings, diffs=[diff(path, None, text) for path, text in sorted(files.items())]
    )


def target(warehouse: Warehouse, options: Options, root: Path) -> dict[str, object]:
    connection = dict(warehouse.profile or {})
    if options.path and "path" in connection:
        connection["path"] = as_text(Path(os.path.relpath(options.path, root)).as_posix())
    return {"type": warehouse.name, **connection, "schema": SCHEMA, "threads": THREADS}


def project_files(name: str, dev: dict[str, object], layered: bool) -> dict[str, str]:
    layers = {
        layer: {"+materialized": kind} | ({"+schema": layer} if layered else {}) for layer, kind in LAYERS.items()
    }
    day = {"name": "date_day", "data_tests": ["unique", "not_null"]}
    return {
        "dbt_project.yml": dump({"name": name, "version": "1.0.0", "profile": name, "models": {name: layers}}),
        "profiles.yml": dump({name: {"target": "dev", "outputs": {"dev": dev}}}),
        ".gitignore": "target/\nlogs/\ndbt_packages/\n*.duckdb\n.user.yml\n",
        ".dex/config.yml": dump({"connector": dev["type"]}),
        "models/marts/calendar.sql": CALENDAR,
        "models/marts/calendar.yml": dump(
            {"models": [{"name": "calendar", "description": "One row a day.", "columns": [day]}]}
        ),
        **({"macros/generate_schema_name.sql": standalone("generate_schema_name")} if layered else {}),
    }


def write(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def occupied(options: Options, schemas: list[str]) -> list[str]:
    try:
        with open_session(find_project(options)) as session:
            if session.database_file and not session.database_file.exists():
                return []
            session.connect()
            survey = open_survey(session, JobOptions(whole_warehouse=True, allowed=schemas))
    except DexError as error:
        return [f"The target's schemas were not looked at: {error}"]
    names = ", ".join(sorted(survey["relations"])[:MOST_NAMED])
    return [f"The target's schemas already hold {names}. A model of the same name would replace one."] if names else []
