"""Finding the base in git, and laying the project out as it stood there."""

import os
import shutil
import subprocess

import pytest

from dex.base.git import find_base
from dex.base.location import Options, find_project
from dex.dbt_bridge.base_workspace import prepare_base
from dex.dbt_bridge.commands import install_packages, invoke, project_flags
from dex.errors import DexError

PROJECT = "name: shop\nprofile: shop\n"
PROFILES = "shop: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}\n"


@pytest.fixture(autouse=True)
def plain_git(monkeypatch):
    monkeypatch.delenv("GITHUB_BASE_REF", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    command = ["git", *settings, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (folder / name).unlink()
        else:
            (folder / name).write_text(text)


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "A change")
    return git(folder, "rev-parse", "HEAD")


def repository(folder, files, branch="main"):
    folder.mkdir()
    git(folder, "init", "-b", branch)
    commit(folder, files)
    return folder


@pytest.fixture
def repo(tmp_path):
    files = {"dbt_project.yml": PROJECT, "profiles.yml": PROFILES, "models/a.sql": "select 1"}
    folder = repository(tmp_path / "a repo", files | {".gitignore": "dbt_packages\nlogs\nignored*\n"})
    git(folder, "checkout", "-b", "work")
    return folder


def changed(base):
    return {str(path.relative_to(base.repository)) for path in base.changed}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".dex" not in path.parts}


def refusal(root, ref=None):
    with pytest.raises(DexError) as caught:
        prepare_base(find_project(Options(project_dir=root)), find_base(root, ref))
    return str(caught.value)


def models_at_base(root, ref=None):
    """Each model's text, as dbt itself finds it in the base's workspace."""
    project = find_project(Options(project_dir=root))
    result = invoke(["parse", *project_flags(project, prepare_base(project, find_base(root, ref)))])
    assert result.success, result.exception
    assert "macro.dex.dex_check" in result.result.macros
    return {node.name: node.raw_code for node in result.result.nodes.values()}


def package(name, sql, folder="."):
    return {f"{folder}/dbt_project.yml": f"name: {name}\n", f"{folder}/models/{name}.sql": sql}


def test_every_kind_of_change_is_found_and_git_is_left_as_it_was(repo):
    odd = 'models/-é "x"\n*.sql'
    names = ["committed", "staged", "unstaged", "deleted", "touched", "undone", "uncached", "assumed", odd]
    start = commit(repo, dict.fromkeys(names, "old"))
    commit(repo, {"committed": "new", "undone": "new"})
    write(repo, {"staged": "new"})
    git(repo, "add", "staged")
    git(repo, "rm", "--cached", "uncached")
    git(repo, "update-index", "--assume-unchanged", "assumed")
    write(repo, dict.fromkeys(["unstaged", "untracked", "ignored", "assumed", ".dex/cache.json", odd], "new"))
    write(repo, {"deleted": None, "undone": "old"})
    os.utime(repo / "touched", (1, 1))
    before = contents(repo)
    base = find_base(repo, start)
    assert changed(base) == {"committed", "staged", "unstaged", "deleted", "untracked", "assumed", odd}
    assert [base.read(repo / name) for name in (odd, "deleted", "untracked")] == [b"old", b"old", None]
    assert contents(repo) == before


def test_a_file_is_read_as_a_checkout_would_give_it(repo):
    commit(repo, {".gitattributes": "*.csv text eol=crlf\n", "a.csv": "a\n1\n"})
    (repo / "a.csv").write_bytes(b"a\r\n1\r\n")
    base = find_base(repo, "HEAD")
    assert (base.read(repo / "a.csv"), changed(base)) == (b"a\r\n1\r\n", set())


def test_the_default_base_is_the_nearer_copy_of_the_main_branch(repo, tmp_path, monkeypatch):
    git(repo, "checkout", "-b", "trunk")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", repo, clone)
    ahead = commit(repo, {"theirs": "1"})
    git(clone, "fetch")
    git(clone, "checkout", "-b", "mine", "origin/trunk")
    commit(clone, {"mine": "1"})
    base = find_base(clone, None)
    assert (base.ref, base.commit, changed(base)) == ("origin/trunk", ahead, {"mine"})
    git(clone, "branch", "-f", "trunk", "HEAD")
    assert find_base(clone, None).ref == "trunk"
    monkeypatch.setenv("GITHUB_BASE_REF", "work")
    assert changed(find_base(clone, None)) == {"mine", "theirs"}
    assert find_base(clone, "main").ref == "origin/main"


def test_later_commits_on_main_are_no_change_in_a_linked_worktree(repo, tmp_path):
    git(repo, "checkout", "main")
    commit(repo, {"later": "1"})
    git(repo, "worktree", "add", tmp_path / "linked", "work")
    write(tmp_path / "linked", {"models/a.sql": "select 2"})
    base = find_base(tmp_path / "linked", None)
    assert (base.ref, changed(base)) == ("main", {"models/a.sql"})


def test_each_unusable_base_names_the_next_step(repo, tmp_path, monkeypatch):
    assert "git fetch origin +gone:refs/remotes/origin/gone" in refusal(repo, "gone")
    assert "is no branch" in refusal(repo, "--all")
    write(repo, {"new/dbt_project.yml": PROJECT, "new/profiles.yml": PROFILES})
    assert "no new/dbt_project.yml at the base" in refusal(repo / "new")
    broken = commit(repo, {"dbt_project.yml": "name: ["})
    commit(repo, {"dbt_project.yml": PROJECT})
    assert f"{broken[:7]}), dbt_project.yml is not valid YAML" in refusal(repo, broken)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    assert "fetch-depth: 0" in refusal(tmp_path / "shallow", "main")
    git(repo, "checkout", "--orphan", "apart")
    assert "git commit" in refusal(repo)
    commit(repo, {})
    assert "no commit in common" in refusal(repo)
    git(repo, "branch", "-D", "main")
    assert "no branch named main or master" in refusal(repo)
    shutil.rmtree(repo / ".git")
    assert "git init" in refusal(repo)
    monkeypatch.setenv("PATH", "")
    assert "Install git" in refusal(repo)


def test_dbt_reads_the_project_as_it_stood_at_the_base(tmp_path):
    names = ["same", "deep/edited", "deep/er/kept", "gone/deleted", "moved"]
    files = {f"dbt/sql/models/{name}.sql": "select 1" for name in names}
    files |= {"shared/outside.sql": "select 1", "elsewhere/target.sql": "select 1", ".gitignore": "ignored*"}
    files |= package("edited_package", "select 1", "libs/one") | package("dropped_package", "select 1", "libs/two")
    files["dbt/dbt_project.yml"] = PROJECT + "model-paths: [sql/models, ../shared]\n"
    files["dbt/packages.yml"] = "packages: [{local: ../libs/one}, {local: ../libs/two}]"
    repo = repository(tmp_path / "repo", files | {"dbt/profiles.yml": PROFILES})
    root, models = repo / "dbt", repo / "dbt/sql/models"
    (models / "linked.sql").symlink_to("../../../elsewhere/target.sql")
    (models / "repointed.sql").symlink_to("same.sql")
    commit(repo, {})
    shutil.rmtree(models / "gone")
    shutil.rmtree(repo / "libs/two")
    (models / "moved.sql").rename(models / "deep/renamed.sql")
    (models / "repointed.sql").unlink()
    (models / "repointed.sql").symlink_to("added.sql")
    write(models, {"deep/edited.sql": "select 2", "added.sql": "select 2", "ignored.sql": "select 1"})
    write(repo, {"shared/outside.sql": "select 2", "elsewhere/target.sql": "select 2"})
    write(repo, package("edited_package", "select 2", "libs/one") | package("new_package", "select 2", "libs/new"))
    write(root, {"packages.yml": "packages: [{local: ../libs/one}, {local: ../libs/new}]", "dbt_project.yml": PROJECT})
    install_packages(find_project(Options(project_dir=root)))
    before = contents(repo)
    expected = ["same", "edited", "kept", "deleted", "moved", "outside", "linked", "repointed", "ignored"]
    assert models_at_base(root) == dict.fromkeys([*expected, "edited_package", "dropped_package"], "select 1")
    assert {path: text for path, text in contents(repo).items() if path in before} == before


@pytest.mark.parametrize("local", ["", ", {local: lib}"])
def test_the_packages_of_the_base_are_installed_once_when_they_differ(repo, tmp_path, local):
    remote = repository(tmp_path / "remote", package("remote", "select 1"))
    listed = f"packages: [{{git: '{remote.as_uri()}', revision: main, warn-unpinned: false}}{local}]"
    write(repo, {"packages.yml": listed} | package("lib", "select 1", "lib"))
    project = find_project(Options(project_dir=repo))
    install_packages(project)
    commit(repo, {})
    prepare_base(project, find_base(repo, "HEAD"))
    assert not (project.local / "base_packages").exists()
    commit(remote, package("remote", "select 2"))
    write(repo, {"package-lock.yml": None})
    install_packages(project)
    prepare_base(project, find_base(repo, "HEAD"))
    shutil.rmtree(remote)
    assert models_at_base(repo, "HEAD")["remote"] == "select 1"
    assert (repo / "dbt_packages/remote/models/remote.sql").read_text() == "select 2"
    shutil.rmtree(project.local)
    assert "could not be installed. `dbt deps` failed" in refusal(repo, "HEAD")


def test_a_submodule_is_read_at_its_old_commit_or_named(repo, tmp_path):
    remote = repository(tmp_path / "remote", {"inner.sql": "select 1"})
    git(repo, "submodule", "add", remote, "models/shared")
    start = commit(repo, {})
    commit(repo / "models/shared", {"inner.sql": "select 2", "more.sql": "select 2"})
    commit(repo, {})
    assert changed(find_base(repo, start)) == {"models/shared/inner.sql", "models/shared/more.sql"}
    assert models_at_base(repo, start) == {"a": "select 1", "inner": "select 1"}
    git(repo, "submodule", "deinit", "-f", "models/shared")
    assert "The submodule models/shared was at" in refusal(repo, start)
