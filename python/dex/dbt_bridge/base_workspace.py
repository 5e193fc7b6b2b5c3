"""A second scratch project: the user's project as it stood at the base, with dex's macros added."""

import os
import shutil
from pathlib import Path
from typing import Any

from dex.base.git import Base
from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.base_files import BaseFiles
from dex.dbt_bridge.base_packages import packages_at_base
from dex.dbt_bridge.workspace import DEFAULT_PATHS, NOT_LINKED, PACKAGES, outside_name, start_afresh, write_yaml


def prepare_base(project: Project, base: Base) -> Path:
    """The folder of the project at the base, laid out as `workspace.prepare` lays out the working tree."""
    files = BaseFiles(base)
    folder, package_copies = project.local / "base" / "project", project.local / "base" / "packages"
    if package_copies.exists():
        shutil.rmtree(package_copies)
    packages, versioned = packages_at_base(project, files)
    # The workspace always has the bundled dex.
    versioned.pop("dex", None)
    for number, (name, source) in enumerate(sorted(versioned.items())):
        if files.read(source / PROJECT_FILE) is None:
            raise files.unusable(f"the local package {os.path.relpath(source, project.root)} has no {PROJECT_FILE}")
        if not name.isidentifier():
            raise files.unusable(f"a local package has the name {name!r}, which dbt does not allow")
        packages[name] = package_copies / str(number)
        lay_out_package(files, source, packages[name])
    start_afresh(folder, packages)
    settings = lay_out_at_base(files, project.root, folder)
    write_yaml(folder / PROJECT_FILE, settings | {"packages-install-path": PACKAGES})
    return folder


def lay_out_package(files: BaseFiles, source: Path, folder: Path) -> None:
    """Its project file keeps its bytes where it can: if they differ, dbt parses everything again."""
    settings = lay_out_at_base(files, source, folder)
    project_file = files.resolve(source) / PROJECT_FILE
    if settings == files.read_mapping(project_file):
        (folder / PROJECT_FILE).write_bytes(files.read(project_file) or b"")
    else:
        write_yaml(folder / PROJECT_FILE, settings)


def lay_out_at_base(files: BaseFiles, source: Path, folder: Path) -> dict[str, Any]:
    """Fills `folder` with a project's or a package's files, and returns the settings that hold there."""
    root = files.resolve(source)
    settings = files.read_mapping(root / PROJECT_FILE)
    folder.mkdir(parents=True, exist_ok=True)
    inside = set()
    for key, paths in (DEFAULT_PATHS | settings).items():
        if not (str(key).endswith("-paths") and isinstance(paths, list)):
            continue
        for index, path in enumerate(paths):
            normal = Path(os.path.normpath(root / str(path)))
            if normal.is_relative_to(root):
                inside.add(normal.relative_to(root))
                if Path(str(path)).is_absolute():
                    paths[index] = str(normal.relative_to(root))
                continue
            paths[index] = outside_name(str(path))
            if not os.path.lexists(folder / paths[index]):
                files.place(root / str(path), folder / paths[index])
    place_entries(files, root, folder, inside, NOT_LINKED)
    return settings


def place_entries(files: BaseFiles, source: Path, folder: Path, resources: set[Path], left_out: set[str]) -> None:
    """Lays out a folder's files, and the `resources` below it. Any other folder is linked: dbt does not read it."""
    for name in files.names_in(source):
        if name in left_out:
            continue
        below = {path.relative_to(name) for path in resources if path.is_relative_to(name)}
        is_read = Path() in resources or Path() in below
        if not (is_read or below) and (source / name).is_dir():
            (folder / name).symlink_to(source / name)
        elif below and not is_read:
            (folder / name).mkdir()
            place_entries(files, files.resolve(source / name), folder / name, below, set())
        elif is_read or source / name not in files.restored:
            files.place(source / name, folder / name)
