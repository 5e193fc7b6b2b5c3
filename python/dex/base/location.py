"""Finding the dbt project, its profile and its config."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dex.base.cache import CACHE_PATH
from dex.base.config import CONFIG_PATH, Config, read_config
from dex.base.files import read_mapping
from dex.envelope import CostSummary
from dex.errors import DexError

PROJECT_FILE = "dbt_project.yml"
LOCAL_PATH = Path(".dex/local")
NOT_PROJECTS = {"dbt_packages", "dbt_modules", "node_modules", "site-packages", "target"}

Progress = Callable[[str], None]


def silent(_message: str) -> None:
    """The progress callback that shows nothing."""


@dataclass(frozen=True)
class Options:
    """Where a command runs and what it may do: the flags that every command takes."""

    project_dir: Path | None = None
    repo_root: Path | None = None
    profiles_dir: Path | None = None
    target: str | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    connector: str | None = None
    path: Path | None = None
    scope: Sequence[str] = ()
    confirm: bool = False
    budget: float | None = None
    session_ceiling: float | None = None
    no_session_ceiling: bool = False
    values_free: bool = False
    illustrate: bool = False
    progress: Progress = silent
    allow_incomplete: bool = False


@dataclass(frozen=True)
class Project:
    """A dbt project on disk, and how to run it. Around a `bare` DuckDB file or a `profile`, dex makes one up."""

    root: Path
    profiles_dir: Path
    config: Config
    config_dir: Path
    options: Options
    bare: Path | None = None
    profile: str | None = None
    cost_summary: CostSummary = field(default_factory=CostSummary)

    @property
    def is_made_up(self) -> bool:
        return bool(self.bare or self.profile)

    @property
    def configured_database(self) -> Path | None:
        path = self.config.duckdb.path
        return (self.config_dir / Path(path).expanduser()).resolve() if path else None

    @property
    def local(self) -> Path:
        """The folder for what is never committed."""
        return self.root / LOCAL_PATH

    @property
    def target_folder(self) -> Path:
        """Where the user's own dbt commands leave their artifacts."""
        configured = read_mapping(self.root / PROJECT_FILE).get("target-path", "target")
        return self.root / str(from_environment("TARGET_PATH") or configured)

    @property
    def target(self) -> str | None:
        return None if self.bare else self.options.target or from_environment("TARGET") or self.config.dbt_target


def find_project(options: Options) -> Project:
    root = find_root(options)
    configured = nearest_config(root) or root
    return Project(root, find_profiles_dir(root, options), read_config(configured), configured, options)


def find_root(options: Options) -> Path:
    start = (options.repo_root or Path.cwd()).resolve()
    if not start.is_dir():
        raise DexError("request", f"The folder {start} does not exist.")
    named = options.project_dir or from_environment("PROJECT_DIR")
    root = Path(named).resolve() if named else search_from(start)
    if not (root / PROJECT_FILE).is_file():
        raise DexError("prerequisite", f"There is no {PROJECT_FILE} in {root}.")
    return root


def find_warehouse(options: Options) -> Project:
    """The dbt project or, where there is none, the DuckDB file that --path or the config names."""
    start = (options.repo_root or Path.cwd()).resolve()
    folder = nearest_config(start) or start
    bare = Project(folder, folder / LOCAL_PATH / "project", read_config(folder), folder, options)
    database = options.path or bare.configured_database
    named = options.project_dir or from_environment("PROJECT_DIR") or bare.config.dbt_project_dir
    if named or any((place / PROJECT_FILE).is_file() for place in (start, *start.parents)):
        return find_project(options)
    if not database:
        is_native = bare.config.semantic.documents and not any(start.glob(f"*/{PROJECT_FILE}"))
        return around_profile(bare) if is_native else find_project(options)
    if not database.is_file():
        raise DexError("prerequisite", f"The database {database} does not exist.")
    return replace(bare, bare=database)


def around_profile(project: Project) -> Project:
    """A semantic layer with no dbt project reaches its warehouse through the only profile in a profiles.yml."""
    try:
        folder = find_profiles_dir(project.root, project.options)
    except DexError as error:
        raise DexError("configuration", f"{error} For a DuckDB file, set `duckdb.path` instead.") from None
    names = [str(name) for name in read_mapping(folder / "profiles.yml") if name != "config"]
    if len(names) != 1:
        raise DexError(
            "configuration", f"With no dbt project, {folder / 'profiles.yml'} must hold exactly one profile."
        )
    return replace(project, profiles_dir=folder, profile=names[0])


def find_watched(options: Options) -> Project:
    """The dbt project or, where the config lists a native semantic layer, the folder of that config."""
    is_native = read_config(find_config_dir(options)).semantic.documents
    return find_warehouse(options) if is_native else find_project(options)


def find_plans_dir(options: Options) -> Path:
    return (
        find_watched(options).root if read_config(find_config_dir(options)).semantic.documents else find_root(options)
    )


def find_config_dir(options: Options) -> Path:
    """The folder whose `.dex/` holds the config, or would."""
    start = (options.project_dir or options.repo_root or Path.cwd()).resolve()
    project = next((folder for folder in (start, *start.parents) if (folder / PROJECT_FILE).is_file()), start)
    return nearest_config(start) or project


def nearest_config(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / CONFIG_PATH).is_file()), None)


def find_state_dir(options: Options) -> Path:
    """The folder whose `.dex/` holds the cache, for commands that need no warehouse."""
    start = (options.repo_root or Path.cwd()).resolve()
    if not options.project_dir and (start / CACHE_PATH).is_file():
        return start
    return find_warehouse(options).root


def search_from(start: Path) -> Path:
    """The project that holds `start`, that a config above it names, or the only one below it."""
    for folder in (start, *start.parents):
        if named := read_config(folder).dbt_project_dir:
            return (folder / named.replace("\\", "/")).resolve()
        if (folder / PROJECT_FILE).is_file():
            return folder
    for pattern in ("*", "*/*"):
        below = [path.parent.relative_to(start) for path in sorted(start.glob(f"{pattern}/{PROJECT_FILE}"))]
        below = [path for path in below if not any(part[0] == "." or part in NOT_PROJECTS for part in path.parts)]
        if len(below) == 1:
            return start / below[0]
        if below:
            names = ", ".join(map(str, below[:5]))
            raise DexError("request", f"There are several dbt projects here ({names}). Pick one with --project-dir.")
    raise DexError(
        "prerequisite",
        f"There is no dbt project in or around {start}. Pass --project-dir, or --path to explore a DuckDB file.",
    )


def find_profiles_dir(root: Path, options: Options) -> Path:
    named = options.profiles_dir or from_environment("PROFILES_DIR")
    places = [Path(named).expanduser()] if named else [root, Path.cwd(), Path.home() / ".dbt"]
    for place in places:
        if (place / "profiles.yml").is_file():
            return place.resolve()
    looked = " or ".join(dict.fromkeys(map(str, places)))
    raise DexError("configuration", f"There is no profiles.yml in {looked}. Name its folder with --profiles-dir.")


def from_environment(name: str) -> str | None:
    """One of dbt's own environment variables, under either of its prefixes."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")
