"""Every name in the fixture projects, renamed one at a time."""

import pytest

from dex.commands.maintain.demo import TEMPLATE
from tests.support.projects import REPOSITORY
from tests.support.sweep import sweep

# A source whose name is computed, one whose name is part of a path, and columns that a snapshot in YAML stores.
AWKWARD = {
    *("raw", "raw.names", "raw.extremes", "raw.people", "raw.wide", "raw.empty"),
    "files.rates",
    *("aliased.order_id", "aliased.from", "aliased.Order Date"),
}


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "folder", "count", "expected"),
    [("plant_shop", TEMPLATE, 37, set()), ("awkward", REPOSITORY / "integration_tests/awkward", 12, AWKWARD)],
)
def test_no_rename_breaks_the_build_or_changes_a_row(sandbox, name, folder, count, expected):
    project = sandbox(name).copy(folder)
    project.write("packages.yml", {"packages": [{"local": "vendored"}] if (folder / "vendored").exists() else []})
    project.dbt("deps")
    project.dbt("run-operation", "load_raw_data")
    renamed, refused = sweep(project, lambda model: "staging" in model.fqn and model.relation_name)
    assert set(refused) == expected, refused
    assert len(renamed) == count
