"""Which dbt packages the project had at the base, and where each can be read."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.base_files import BaseFiles
from dex.dbt_bridge.commands import install_packages
from dex.dbt_bridge.workspace import LOCK_FILE, PACKAGE_FILES, installed_packages, render_setting, write_yaml
from dex.errors import DexError

Entry = dict[str, Any]
ReadMapping = Callable[[Path], dict[str, Any]]
INSTALLED_MARK = "installed"


@dataclass
class Listed:
    """What a project asks for, itself and through its `local:` packages."""

    local: dict[str, Path] = field(default_factory=dict)
    remote: list[Entry] = field(default_factory=list)


def packages_at_base(project: Project, files: BaseFiles) -> tuple[dict[str, Path], dict[str, Path]]:
    """Folders by package name: those to use as they are, and those whose files git may have changed."""
    root = project.root
    before, after = list_packages(project, files.read_mapping), list_packages(project, read_mapping)
    # A lock file that git ignores is the branch's, and says nothing of the base.
    lock = files.read_mapping(root / LOCK_FILE) if root / LOCK_FILE in files.base.stored else {}
    pins_before, pins_after = pins(lock), pins(read_mapping(root / LOCK_FILE))
    are_pins_moved = pins_before and pins_after and digest(pins_before) != digest(pins_after)
    if are_pins_moved or digest(before.remote) != digest(after.remote):
        return install(project, files, before, lock), before.local
    installed = installed_packages(root, read_mapping(root / PROJECT_FILE))
    others = {name: path for name, path in installed.items() if name not in after.local | before.local}
    committed = {name: path for name, path in others.items() if path.resolve() / PROJECT_FILE in files.base.stored}
    return {name: path for name, path in others.items() if name not in committed}, committed | before.local


def list_packages(project: Project, read: ReadMapping) -> Listed:
    listed = Listed()
    waiting = [project.root]
    while waiting:
        folder = waiting.pop()
        for entry in (entry for name in PACKAGE_FILES for entry in entries(read(folder / name))):
            if "local" not in entry:
                listed.remote.append(entry)
                continue
            # dbt takes every local path from the root project, even one that a package lists.
            path = render_setting(str(entry["local"]), "packages.yml: `local`", project.options.vars)
            package = project.root / Path(path).expanduser()
            name = str(read(package / PROJECT_FILE).get("name") or package.name)
            if name not in listed.local:
                listed.local[name] = package
                waiting.append(package)
    return listed


def entries(document: dict[str, Any]) -> list[Entry]:
    listed = document.get("packages")
    return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []


def pins(lock: dict[str, Any]) -> list[Entry]:
    """A lock file's remote packages. Only newer versions of dbt write `name`."""
    return [{key: entry[key] for key in entry if key != "name"} for entry in entries(lock) if "local" not in entry]


def digest(packages: list[Entry]) -> str:
    lines = sorted({json.dumps(entry, sort_keys=True, default=str) for entry in packages})
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def install(project: Project, files: BaseFiles, listed: Listed, lock: dict[str, Any]) -> dict[str, Path]:
    """Installs the base's remote packages in a folder of their own, once for each set of them."""
    if not listed.remote:
        return {}
    folder = project.local / "base_packages" / digest([{"listed": digest(listed.remote), "pins": digest(pins(lock))}])
    if not (folder / INSTALLED_MARK).exists():
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        profile = read_mapping(project.root / PROJECT_FILE).get("profile")
        write_yaml(folder / PROJECT_FILE, {"name": "dex_base_packages", "profile": profile})
        # dbt honours a lock file only beside the very list that it was made from, and local paths do not hold here.
        write_yaml(folder / "packages.yml", {"packages": (listed.local and pins(lock)) or listed.remote})
        if lock and not listed.local:
            write_yaml(folder / LOCK_FILE, lock)
        try:
            install_packages(replace(project, root=folder))
        except DexError as error:
            raise DexError(
                "prerequisite",
                f"The base ({files.base.ref}) uses other packages than this branch, and they could not be installed. "
                f"{str(error).rstrip('.')}. Run the review where they can be fetched, or pass another --base.",
            ) from None
        (folder / INSTALLED_MARK).touch()
    return installed_packages(folder, {})
