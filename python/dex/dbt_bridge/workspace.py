"""A scratch dbt project: links to the user's files and packages, with dex's macros added.

It lets dex run where the package is not installed, and keeps dex's parse cache and artifacts out of
the user's `target/`.
"""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project
from dex.errors import DexError

PACKAGE_FILES = ("packages.yml", "dependencies.yml")
PACKAGES = "dbt_packages"
LOCK_FILE = "package-lock.yml"
NOT_LINKED = {PROJECT_FILE, *PACKAGE_FILES, PACKAGES, LOCK_FILE, ".dex", ".git"}
PUBLIC_MACROS = ["macros/operations", "macros/shipped"]
# Where dbt looks when a project does not say. Docs default to all the others.
DEFAULT_PATHS = {
    "model-paths": ["models"],
    "macro-paths": ["macros"],
    "seed-paths": ["seeds"],
    "snapshot-paths": ["snapshots"],
    "test-paths": ["tests"],
    "analysis-paths": ["analyses"],
    "function-paths": ["functions"],
}


def bundled_package() -> Path:
    """dex's own dbt package: inside the wheel, or the checkout that an editable install points to."""
    dex = Path(__file__).resolve().parents[1]
    return dex / "dbt_package" if (dex / "dbt_package").is_dir() else dex.parents[1]


def prepare(project: Project, edits: Mapping[str, str | None]) -> Path:
    """The workspace's folder, with `edits` in place of the project's own files. None deletes one."""
    folder = project.local / "project"
    if project.bare:
        return lay_out_bare(project.bare, folder)
    if project.profile:
        start_afresh(folder, {})
        write_yaml(folder / PROJECT_FILE, {"name": "bare", "profile": project.profile})
        return folder
    lay_out(project.root, folder, edits.get(PROJECT_FILE))
    for path, text in edits.items():
        if path in NOT_LINKED:
            continue
        # dbt does not follow a linked folder below the top, so the whole tree becomes links to files.
        top = folder / Path(path).parts[0]
        if top.is_symlink() and top.is_dir():
            top.unlink()
            shutil.copytree(project.root / top.name, top, copy_function=os.symlink)
        (folder / path).unlink(missing_ok=True)
        if text is not None:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
    return folder


def lay_out(root: Path, folder: Path, project_file: str | None) -> Path:
    settings = (yaml.safe_load(project_file) or {}) if project_file else read_mapping(root / PROJECT_FILE)
    packages = installed_packages(root, settings)
    if missing := missing_package_count(root):
        raise DexError("prerequisite", f"{missing} of the project's packages are not installed. Run `dbt deps`.")
    start_afresh(folder, packages)
    for entry in root.iterdir():
        if entry.name not in NOT_LINKED:
            (folder / entry.name).symlink_to(entry)
    for key, paths in settings.items():
        if str(key).endswith("-paths") and isinstance(paths, list):
            settings[key] = [link_inside(root, folder, path) for path in paths]
    write_yaml(folder / PROJECT_FILE, settings | {"packages-install-path": PACKAGES})
    return folder


def lay_out_bare(database: Path, folder: Path) -> Path:
    start_afresh(folder, {})
    # dbt renders a profile as Jinja.
    path = "{{ " + json.dumps(str(database), ensure_ascii=False) + " }}"
    target = {"type": "duckdb", "path": path, "config_options": {"access_mode": "READ_ONLY"}}
    write_yaml(folder / "profiles.yml", {"bare": {"target": "dev", "outputs": {"dev": target}}})
    write_yaml(folder / PROJECT_FILE, {"name": "bare", "profile": "bare"})
    return folder


def start_afresh(folder: Path, installed: dict[str, Path]) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    (folder / PACKAGES).mkdir(parents=True)
    # The bundled macros always match this Python, which an installed copy may not.
    others = {name: package for name, package in installed.items() if name != "dex"}
    for name, package in others.items():
        (folder / PACKAGES / name).symlink_to(package)
    lay_out_public_macros(folder / PACKAGES / "dex")
    listed = [{"local": f"{PACKAGES}/{name}"} for name in [*others, "dex"]]
    write_yaml(folder / "packages.yml", {"packages": listed})


def lay_out_public_macros(folder: Path) -> None:
    """dbt parses only what a project may call. `compat/own_macros.py` gives it the rest."""
    package = bundled_package()
    folder.mkdir()
    (folder / "macros").symlink_to(package / "macros")
    write_yaml(folder / PROJECT_FILE, read_mapping(package / PROJECT_FILE) | {"macro-paths": PUBLIC_MACROS})


def installed_packages(root: Path, settings: dict[str, Any]) -> dict[str, Path]:
    setting = str(settings.get("packages-install-path", PACKAGES))
    folder = root / render_setting(setting, f"{PROJECT_FILE}: `packages-install-path`", {})
    return {path.parent.name: path.parent for path in sorted(folder.glob(f"*/{PROJECT_FILE}"))}


def render_setting(setting: str, place: str, variables: Mapping[str, Any]) -> str:
    try:
        return SandboxedEnvironment().from_string(setting).render(env_var=os.environ.get, var=variables.get)
    except TemplateError as error:
        raise DexError("configuration", f"{place} is not valid: {error}.") from None


def missing_package_count(root: Path) -> int:
    """dbt's own test: it counts, since only `dbt deps` can tell what a listed package is named."""
    listed = [entry for name in PACKAGE_FILES for entry in read_mapping(root / name).get("packages") or []]
    return max(len(listed) - len(installed_packages(root, read_mapping(root / PROJECT_FILE))), 0)


def link_inside(root: Path, folder: Path, path: Any) -> Any:
    """A resource path that holds in the workspace. One that leaves the project gets a link of its own."""
    if not isinstance(path, str) or Path(os.path.normpath(root / path)).is_relative_to(root):
        return path
    link = folder / outside_name(path)
    if not link.is_symlink():
        link.symlink_to((root / path).resolve())
    return link.name


def outside_name(path: str) -> str:
    return "outside_" + "_".join(part for part in Path(path).parts if part.isidentifier())


def write_yaml(path: Path, document: dict[str, Any]) -> None:
    path.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
