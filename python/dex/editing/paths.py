"""Which files a plan may touch, and what kind each is."""

import posixpath
import re
from pathlib import Path, PurePosixPath

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE
from dex.errors import DexError

FOLDERS = {
    "model": "models",
    "macro": "macros",
    "snapshot": "snapshots",
    "seed": "seeds",
    "test": "tests",
    "analysis": "analyses",
}
YAML = (".yml", ".yaml")
# kind: (the resources whose folders may hold it, its endings)
KINDS = {
    "model_sql": (["model"], (".sql",)),
    "model_py": (["model"], (".py",)),
    "macro_sql": (["macro"], (".sql",)),
    "snapshot_sql": (["snapshot"], (".sql",)),
    "test_sql": (["test"], (".sql",)),
    "analysis_sql": (["analysis"], (".sql",)),
    "seed_csv": (["seed"], (".csv",)),
    "schema_yml": (list(FOLDERS), YAML),
    "semantic_yml": (["model"], YAML),
    "docs_md": (list(FOLDERS), (".md",)),
}
ROOT_FILES = {"project_yml": [PROJECT_FILE], "packages_yml": ["packages.yml", "dependencies.yml"]}


def inside(root: Path, given: str) -> str:
    """The path relative to the project, with forward slashes."""
    path = posixpath.normpath(given.replace("\\", "/"))
    if "\0" in path or re.match(r"\w:", path) or not (root / path).resolve().is_relative_to(root):
        raise DexError("guard", f"{given} is outside the project.")
    return (root / path).resolve().relative_to(root).as_posix()


def resource_folders(root: Path, resource: str) -> list[str]:
    given = read_mapping(root / PROJECT_FILE).get(f"{resource}-paths") or [FOLDERS.get(resource, "models")]
    return [posixpath.normpath(str(folder).replace("\\", "/")) for folder in given]


def require_kind(root: Path, path: str, kind: str | None) -> None:
    def places(name: str) -> list[str]:
        return ROOT_FILES.get(name) or [
            f"{folder}/" for one in KINDS[name][0] for folder in resource_folders(root, one)
        ]

    def fits(name: str) -> bool:
        if name in ROOT_FILES:
            return path in ROOT_FILES[name]
        return PurePosixPath(path).suffix in KINDS[name][1] and path.startswith(tuple(places(name)))

    if (root / path).is_dir():
        raise DexError("request", f"{path} is a folder.")
    if kind and kind not in KINDS | ROOT_FILES:
        raise DexError("request", f"{path}: `{kind}` is not a kind that dex plans: {', '.join(KINDS | ROOT_FILES)}.")
    if kind and not fits(kind):
        endings = f", and ends in {' or '.join(KINDS[kind][1])}" if kind in KINDS else ""
        raise DexError("request", f"{path} is wrong for `{kind}`, which is at {' or '.join(places(kind))}{endings}.")
    if not any(map(fits, KINDS | ROOT_FILES)):
        raise DexError("request", f"{path} is not a file that dbt reads in this project.")
