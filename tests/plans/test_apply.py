"""A plan is written whole or not at all."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dex import Dex, DexError
from dex.editing.store import Change, new_plan

BEFORE = {"a.sql": "old a\r\n", "b.sql": "old b"}
AFTER = {"a.sql": "new a", "c.sql": "new c"}

KILLED = """
import os, pathlib, dex
replace = pathlib.Path.replace
pathlib.Path.replace = lambda self, to: os._exit(9) if to.name == "c.sql" else replace(self, to)
dex.Dex().apply()
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: x")
    (tmp_path / "models").mkdir()
    for name, text in BEFORE.items():
        (tmp_path / "models" / name).write_bytes(text.encode())
    changes = [Change(path=f"models/{name}", before=BEFORE.get(name), after=AFTER.get(name)) for name in BEFORE | AFTER]
    new_plan("Change three files", changes, []).save(tmp_path)
    return tmp_path


def models(root):
    return {path.name: path.read_bytes().decode() for path in (root / "models").iterdir()}


def plan_id(root):
    return Dex(root).plans().data["plans"][0]["plan_id"]


def test_applying_twice_at_once_writes_once(root):
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(Dex(root).apply, [plan_id(root)] * 4))
    assert sorted(len(report.data["written"]) for report in reports) == [0, 0, 0, 3]
    assert models(root) == AFTER
    assert reports[0].data["commit_trailer"] == "Co-authored-by: dex <dex@example.invalid>"
    assert not Dex(root).plans().data["plans"][0]["pending"]


def test_an_edit_since_planning_needs_confirmation_and_is_kept(root):
    (root / "models/a.sql").write_text("mine")
    report = Dex(root).apply()
    assert (report.status, [one["path"] for one in report.data["conflicts"]]) == (
        "needs_confirmation",
        ["models/a.sql"],
    )
    assert models(root) == BEFORE | {"a.sql": "mine"}
    Dex(root, confirm=True).apply()
    assert models(root) == AFTER
    assert [path.read_text() for path in root.glob(".dex/local/replaced/*/models/a.sql")] == ["mine"]


def test_a_killed_apply_is_undone_by_the_next_command(root):
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=root, check=False).returncode == 9
    with pytest.raises(DexError, match="no plan"):
        Dex(root).apply("other")
    assert models(root) == BEFORE
    Dex(root).apply()
    assert models(root) == AFTER


def test_a_write_that_fails_leaves_nothing_behind(root):
    (root / "models/c.sql").mkdir()
    with pytest.raises(IsADirectoryError):
        Dex(root).apply()
    (root / "models/c.sql").rmdir()
    assert models(root) == BEFORE
