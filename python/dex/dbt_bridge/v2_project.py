"""Telling a project that is written for dbt v2 from one that is broken, once dbt 1.x has failed to parse it."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.workspace import DEFAULT_PATHS
from dex.errors import DexError

FROM_V2_ON = re.compile(r"(>=?|=)?\s*2\.")
WRITTEN_BY_V2 = re.compile(rb'"dbt_version":\s*"2\.')
# A manifest starts with its metadata, and can be hundreds of megabytes long.
METADATA_BYTES = 1000


def is_for_v2(project: Project) -> bool:
    return requires_v2(project.root) or was_parsed_by_v2(project)


def v2_refusal(cause: str) -> DexError:
    return DexError(
        "prerequisite",
        f"The dex command runs on dbt {version('dbt-core')}, which cannot parse this dbt v2 project,"
        " so use dex's operations here, as in `dbt run-operation dex_check`.",
        {"parse_error": cause},
    )


def requires_v2(root: Path) -> bool:
    required = read_mapping(root / PROJECT_FILE).get("require-dbt-version") or []
    bounds = required if isinstance(required, list) else str(required).split(",")
    return any(FROM_V2_ON.match(str(bound).strip()) for bound in bounds)


def was_parsed_by_v2(project: Project) -> bool:
    """Whether v2 has parsed the files as they are now. A later edit may be a mistake that it would refuse too."""
    manifest = project.target_folder / "manifest.json"
    if not manifest.is_file():
        return False
    with manifest.open("rb") as file:
        if not WRITTEN_BY_V2.search(file.read(METADATA_BYTES)):
            return False
    parsed_at = manifest.stat().st_mtime
    return all(path.stat().st_mtime <= parsed_at for path in parsed_paths(project.root) if path.exists())


def parsed_paths(root: Path) -> Iterator[Path]:
    """The folders are among them, since that is where a deleted file shows."""
    settings = read_mapping(root / PROJECT_FILE)
    yield root / PROJECT_FILE
    for key, default in DEFAULT_PATHS.items():
        for folder in settings.get(key) or default:
            yield root / str(folder)
            yield from (root / str(folder)).rglob("*")
