import os

import pytest

from dex.commands.maintain.demo import TEMPLATE
from tests.v2.twins import Twins

INSTALLATION = os.environ.get("DEX_DBT_V2")
# These tests belong to `make test-dbt-v2`, which installs that dbt and sets the variable.
collect_ignore_glob = [] if INSTALLATION else ["test_*.py"]


@pytest.fixture(scope="session")
def twins_of():
    return lambda project: Twins(project, INSTALLATION)


@pytest.fixture
def twin_shop(restored, twins_of):
    """The demo's project, built by v2, with both baselines. v2 does not read its semantic layer, so that is gone."""

    def build(project):
        twins = twins_of(project.copy(TEMPLATE).install())
        (project.root / "models/marts/_semantic.yml").unlink()
        project.edit("models/marts/_models.yml", "metric('revenue')", "ref('orders')")
        twins.v2("run-operation", "load_raw_data")
        twins.v2("build")
        twins.snapshot()
        return project

    return twins_of(restored("plant_shop", build, "duckdb"))
