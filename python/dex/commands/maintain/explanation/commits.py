"""The commits that touch the files of some nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dex.base.git import answer, find_repository, is_shallow, records
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.baseline import BASELINE_PATH
from dex.project.graph import path_of, yaml_path_of

FIELDS = {"sha": "%H", "date": "%cI", "author": "%an", "subject": "%s"}
MOST_COMMITS = 20
# With no baseline to count from, only the latest are listed.
MOST_UNDATED_COMMITS = 5


@dataclass(frozen=True)
class Changes:
    """The newest commit is first. Paths are from the project's folder."""

    commits: list[Json] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    suppressed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class History:
    """What happened since a review's `base`, or else since the baseline that was taken at `baseline_time`."""

    session: Session
    base: str | None
    baseline_time: str | None

    def of(self, ids: Sequence[str]) -> Changes:
        paths, root = self._paths(ids), self.session.project.root
        if not paths:
            return Changes()
        try:
            repository = find_repository(root)
            commits = self._commits(paths)
            status = records(root, "--literal-pathspecs", "status", "--porcelain", "--no-renames", "-z", "--", *paths)
        except DexError:
            return Changes(suppressed={"commits": "The project is not in a git repository with commits."})
        edited = {(repository / entry[len("XY ") :]).resolve() for entry in status}
        shallow = {"older commits": "The clone is shallow."} if is_shallow(repository) else {}
        return Changes(commits, [path for path in paths if (root / path).resolve() in edited], shallow)

    def _commits(self, paths: Sequence[str]) -> list[Json]:
        if self.base:
            return self._log(paths, f"{self.base}..HEAD")
        if not self.baseline_time:
            return self._log(paths, "HEAD")[:MOST_UNDATED_COMMITS]
        # A branch that was merged after the baseline may have been committed before it.
        root = self.session.project.root
        at_baseline = answer(root, "rev-list", "-1", "--first-parent", f"--before={self._moment}", "HEAD")
        with_baseline = answer(root, "log", "-1", "--format=%H", "--", str(BASELINE_PATH))
        is_committed = with_baseline and not answer(root, "status", "--porcelain", "--", str(BASELINE_PATH))
        known = with_baseline if is_committed else at_baseline
        return self._log(paths, f"{known}..HEAD" if known else "HEAD")

    @property
    def _moment(self) -> str:
        return f"{str(self.baseline_time)[:19]}Z"

    def _log(self, paths: Sequence[str], commits: str) -> list[Json]:
        layout = f"--format={'%n'.join(FIELDS.values())}"
        arguments = ["log", "-z", "--no-show-signature", f"-{MOST_COMMITS}", layout, commits, "--", *paths]
        entries = records(self.session.project.root, "--literal-pathspecs", *arguments)
        return [dict(zip(FIELDS, entry.split("\n"), strict=False)) for entry in entries]

    def _paths(self, ids: Sequence[str]) -> list[str]:
        """The nodes' own files, and those of the macros that they reach. A package's are not in this repository."""
        manifest = self.session.manifest
        project = manifest.metadata.project_name
        paths: list[str | None] = []
        macros: list[str] = []
        for id in ids:
            if node := manifest.nodes.get(id):
                macros += node.depends_on.macros
                paths += [path_of(node), yaml_path_of(node)] if node.package_name == project else []
            elif definition := manifest.metrics.get(id) or manifest.semantic_models.get(id):
                paths.append(path_of(definition))
        for id in macros:
            macro = manifest.macros[id]
            macros += set(macro.depends_on.macros) - set(macros)
            paths += [path_of(macro)] if macro.package_name == project else []
        return [path for path in dict.fromkeys(paths) if path]
