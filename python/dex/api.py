"""The Python API: one method for each command."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from dex.envelope import Envelope, Severity
from dex.maintain.check import check
from dex.maintain.snapshot import snapshot
from dex.maintain.verify import verify
from dex.project import Options, Progress, find_project, silent
from dex.transform.build import Build, build
from dex.transform.deps import deps

StrPath = str | PathLike[str]


class Dex:
    """A dbt project. Each method returns an `Envelope`, or raises `DexError`.

    The arguments are the command's flags of the same names. dbt keeps process-wide state, so make
    one call at a time in a process.
    """

    def __init__(
        self,
        project_dir: StrPath | None = None,
        *,
        repo_root: StrPath | None = None,
        profiles_dir: StrPath | None = None,
        target: str | None = None,
        vars: Mapping[str, Any] | None = None,
        connector: str | None = None,
        path: StrPath | None = None,
        scope: Sequence[str] = (),
        confirm: bool = False,
        progress: Progress = silent,
    ) -> None:
        self._options = Options(
            project_dir=absolute(project_dir),
            repo_root=absolute(repo_root),
            profiles_dir=absolute(profiles_dir),
            target=target,
            vars=vars or {},
            connector=connector,
            path=absolute(path),
            scope=names(scope),
            confirm=confirm,
            progress=progress,
        )

    def snapshot(
        self, objects: Sequence[str] = (), *, exclude: Sequence[str] = (), project_only: bool = False, scan: bool = True
    ) -> Envelope:
        """Writes the baseline. With `objects`, accepts the present state of only those."""
        project = find_project(self._options)
        return snapshot(project, names(objects), exclude=names(exclude), project_only=project_only, scan=scan)

    def check(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        axes: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Reports what changed since the baseline, on `axes` or on all five."""
        project = find_project(self._options)
        return check(project, names(objects), exclude=names(exclude), axes=names(axes), scan=scan, fail_on=fail_on)

    def verify(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Reports what is wrong with the project now, with no baseline."""
        return verify(find_project(self._options), names(objects), exclude=names(exclude), scan=scan, fail_on=fail_on)

    def build(
        self,
        select: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        full_refresh: bool = False,
        install_deps: bool = True,
        verify: bool = False,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Runs `dbt build` on a dev target. `select` and `exclude` are dbt's own selectors."""
        request = Build(texts(select), texts(exclude), full_refresh, install_deps, verify or bool(fail_on), fail_on)
        return build(find_project(self._options), request)

    def deps(self) -> Envelope:
        """Installs the project's dbt packages."""
        return deps(find_project(self._options))


def absolute(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser().resolve()


def texts(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def names(given: Sequence[str]) -> list[str]:
    """The names in a list or in one string, each of which may be separated by commas."""
    return [name.strip() for text in texts(given) for name in text.split(",") if name.strip()]
