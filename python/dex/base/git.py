"""The commit that a branch started from, and how the working tree differs from it. Nothing here changes git's state."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dex.base.location import PROJECT_FILE
from dex.errors import DexError

MAIN_BRANCHES = ("main", "master")
LINK, SUBMODULE = "120000", "160000"
# A git hook sets these, and they would hold for a submodule too.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
PATHS_PER_COMMAND = 200
DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."


@dataclass(frozen=True)
class Stored:
    """One entry of a commit. A submodule's files have the submodule as their repository."""

    repository: Path
    name: str
    mode: str
    object_id: str


@dataclass(frozen=True)
class Base:
    """The merge base of HEAD and `ref`.

    `changed` has every file whose content differs in the working tree, those in submodules too. `lost_submodules` are
    those that differ and whose files at the base this clone does not have.
    """

    ref: str
    commit: str
    repository: Path
    changed: frozenset[Path]
    lost_submodules: frozenset[Path] = frozenset()
    stored: Mapping[Path, Stored] = field(default_factory=dict, repr=False, compare=False)

    def read(self, path: Path) -> bytes | None:
        """The file's bytes as a checkout of the base would give them, or None if the base does not have it."""
        entry = self.stored.get(path)
        if not entry or entry.mode == SUBMODULE:
            return None
        how = ["blob"] if entry.mode == LINK else ["--filters", f"--path={entry.name}"]
        return output(entry.repository, "cat-file", *how, entry.object_id)

    def link_target(self, path: Path) -> str | None:
        """Where the path pointed at the base, if it was a symbolic link."""
        entry = self.stored.get(path)
        return os.fsdecode(self.read(path) or b"") if entry and entry.mode == LINK else None


def find_base(root: Path, ref: str | None) -> Base:
    """The base of the project in `root`. With no `ref`, that is where the branch left the main branch."""
    root = root.resolve()
    repository = find_repository(root)
    if not commit_of(repository, "HEAD"):
        raise DexError("prerequisite", "This repository has no commits to compare with. Run `git commit` first.")
    refs = default_refs(repository) if ref is None else named_refs(repository, ref)
    shown, commit = nearest_merge_base(repository, refs)
    found = Differences()
    found.add(repository, commit)
    if root / PROJECT_FILE not in found.stored:
        name = (root / PROJECT_FILE).relative_to(repository)
        raise DexError(
            "prerequisite",
            f"There is no {name} at the base ({shown}, {commit[:7]}), so there is nothing to compare with. "
            "Name a commit that has it with --base, or run `dex maintain verify`.",
        )
    changed = frozenset(path for path in found.changed if ".dex" not in path.relative_to(repository).parts)
    return Base(shown, commit, repository, changed, frozenset(found.lost_submodules), found.stored)


def find_repository(root: Path) -> Path:
    result = run(root, "rev-parse", "--show-toplevel")
    if not result.returncode:
        return Path(os.fsdecode(result.stdout).removesuffix("\n")).resolve()
    if b"not a git repository" in result.stderr:
        raise DexError("prerequisite", f"{root} is not in a git repository. Run `git init` and commit the project.")
    raise failure("rev-parse", result)


def named_refs(repository: Path, ref: str) -> list[str]:
    """The ref itself or, as a CI checkout has no local branches, the remote's branch of that name."""
    if found := existing(repository, ref, f"origin/{ref}"):
        return found[:1]
    raise missing_base(repository, ref)


def default_refs(repository: Path) -> list[str]:
    """The local and the remote copy of the branch that this one will be merged into."""
    if target := os.environ.get("GITHUB_BASE_REF"):
        if found := existing(repository, target, f"origin/{target}"):
            return found
        raise missing_base(repository, target)
    remote_head = answer(repository, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    named = [remote_head.removeprefix("refs/remotes/origin/")] if remote_head else []
    # A clone of one branch takes that for the remote's default.
    if named == [answer(repository, "branch", "--show-current")]:
        named = [*MAIN_BRANCHES, *named]
    for branch in (*named, *MAIN_BRANCHES):
        if found := existing(repository, branch, f"origin/{branch}"):
            return found
    if is_shallow(repository):
        raise missing_base(repository, MAIN_BRANCHES[0])
    raise DexError("request", "This repository has no branch named main or master. Name the base with --base.")


def missing_base(repository: Path, ref: str) -> DexError:
    branch = ref.removeprefix("origin/")
    fetch = f"git fetch origin {shlex.quote(f'+{branch}:refs/remotes/origin/{branch}')}"
    advice = f"Name another with --base, or run `{fetch}`."
    if is_shallow(repository):
        advice += f" This clone is shallow too. {DEEPEN}"
    return DexError("request", f"The base {ref!r} is no branch, tag or commit of this repository. {advice}")


def nearest_merge_base(repository: Path, refs: list[str]) -> tuple[str, str]:
    """(ref, merge base) for the ref that leaves the fewest commits on the branch."""
    bases = {ref: answer(repository, "merge-base", "HEAD", commit_of(repository, ref)) for ref in refs}
    if found := [(ref, commit) for ref, commit in bases.items() if commit]:
        return min(found, key=lambda one: int(output(repository, "rev-list", "--count", f"{one[1]}..HEAD")))
    if is_shallow(repository):
        raise DexError("prerequisite", f"This clone is too shallow to find where the branch left {refs[0]}. {DEEPEN}")
    raise DexError("request", f"HEAD and {refs[0]} have no commit in common. Name another base with --base.")


def existing(repository: Path, *refs: str) -> list[str]:
    return [ref for ref in refs if commit_of(repository, ref)]


def commit_of(repository: Path, ref: str) -> str:
    """The commit that the ref names, or nothing."""
    if ref.startswith(("-", "^")) or "\0" in ref:
        return ""
    return answer(repository, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def is_shallow(repository: Path) -> bool:
    return answer(repository, "rev-parse", "--is-shallow-repository") == "true"


@dataclass
class Differences:
    """What a commit holds and where the working tree differs, gathered over a repository and its submodules."""

    stored: dict[Path, Stored] = field(default_factory=dict)
    changed: set[Path] = field(default_factory=set)
    lost_submodules: set[Path] = field(default_factory=set)

    def add(self, repository: Path, commit: str) -> None:
        entries = stored_entries(repository, commit)
        self.stored |= entries
        to_hash = []
        for path in suspects(repository, commit):
            entry = entries.get(path)
            if entry and entry.mode == SUBMODULE:
                self.add_submodule(path, entry.object_id)
            elif entry and entry.mode != LINK and path.is_file() and not path.is_symlink():
                to_hash.append(entry)
            elif entry and entry.mode == LINK and path.is_symlink():
                if os.fsencode(path.readlink()) != output(repository, "cat-file", "blob", entry.object_id):
                    self.changed.add(path)
            elif not entry and (path / ".git").exists() and not path.is_symlink():
                self.changed.update(files_below(path))
            elif entry or os.path.lexists(path):
                self.changed.add(path)
        self.changed.update(repository / entry.name for entry in with_other_content(repository, to_hash))

    def add_submodule(self, path: Path, commit: str) -> None:
        if (path / ".git").exists() and commit_of(path, commit):
            self.add(path, commit)
        else:
            self.lost_submodules.add(path)
            self.changed.add(path)


def stored_entries(repository: Path, commit: str) -> dict[Path, Stored]:
    entries = {}
    for record in records(repository, "ls-tree", "-r", "-z", commit):
        details, name = record.split("\t", 1)
        mode, _, object_id = details.split()
        entries[repository / name] = Stored(repository, name, mode, object_id)
    return entries


def suspects(repository: Path, commit: str) -> set[Path]:
    """The paths that may differ. `git diff` would settle it, but it rewrites the index even with no optional locks."""
    names = records(repository, "diff-index", "--name-only", "-z", "--ignore-submodules=none", commit, "--")
    names += records(repository, "ls-files", "-z", "--others", "--exclude-standard")
    # git does not look at a file marked assume-unchanged (a small letter) or skip-worktree (S), but dbt does.
    for record in records(repository, "ls-files", "-z", "-v"):
        tag, name = record.split(" ", 1)
        if (tag.islower() or tag == "S") and (repository / name).is_file():
            names.append(name)
    return {repository / name for name in names}


def with_other_content(repository: Path, entries: list[Stored]) -> list[Stored]:
    """The entries whose file in the working tree would not be stored as it was."""
    hashes: list[str] = []
    for start in range(0, len(entries), PATHS_PER_COMMAND):
        names = [entry.name for entry in entries[start : start + PATHS_PER_COMMAND]]
        hashes += output(repository, "hash-object", "--", *names).decode().split()
    return [entry for entry, now in zip(entries, hashes, strict=True) if now != entry.object_id]


def files_below(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts and path.is_file()]


def records(repository: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(record) for record in output(repository, *arguments).split(b"\0") if record]


def answer(repository: Path, *arguments: str) -> str:
    """The one line that git prints, or nothing if it fails."""
    result = run(repository, *arguments)
    return "" if result.returncode else os.fsdecode(result.stdout).strip()


def output(repository: Path, *arguments: str) -> bytes:
    result = run(repository, *arguments)
    if result.returncode:
        raise failure(arguments[0], result)
    return result.stdout


def failure(command: str, result: subprocess.CompletedProcess[bytes]) -> DexError:
    message = " ".join(result.stderr.decode(errors="replace").split())
    return DexError("prerequisite", f"`git {command}` failed: {message}")


def run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in HOOK_VARIABLES}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    command = ["git", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except FileNotFoundError:
        raise DexError("prerequisite", "A review needs git, which is not on the PATH. Install git.") from None
