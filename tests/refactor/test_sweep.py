"""Every name in the fixture projects, renamed one at a time."""

import pytest

from dex.demo import TEMPLATE
from tests.support.projects import REPOSITORY
from tests.support.sweep import sweep


@pytest.mark.parametrize(
    ("name", "folder", "expected"),
    [("plant_shop", TEMPLATE, set()), ("awkward", REPOSITORY / "integration_tests/awkward", set())],
)
def test_no_rename_breaks_the_build_or_changes_a_row(sandbox, name, folder, expected):
    project = sandbox(name).copy(folder)
    project.write("packages.yml", {"packages": [{"local": "vendored"}] if (folder / "vendored").exists() else []})
    project.dbt("deps")
    project.dbt("run-operation", "load_raw_data")
    renamed, refused = sweep(project, lambda model: "staging" in model.fqn and model.relation_name)
    assert set(refused) == expected, refused
    assert len(renamed) > len(refused)
