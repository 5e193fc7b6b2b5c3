import gc
import os

import pytest

from tests.support import postgres
from tests.support.projects import REPOSITORY, Sandbox, built_shop

os.environ.update(DO_NOT_TRACK="1", DEX_DEBUG="")
for name in [name for name in os.environ if name.startswith("DBT_") and name != "DBT_UTILS_PATH"]:
    del os.environ[name]
gc.set_threshold(200_000)


@pytest.fixture(scope="session")
def postgres_port():
    if not postgres.binaries():
        if os.environ.get("DEX_REQUIRE_POSTGRES"):
            pytest.fail("DEX_REQUIRE_POSTGRES is set, and no PostgreSQL server is installed")
        pytest.skip("no PostgreSQL server is installed, so the PostgreSQL tests did not run")
    with postgres.server() as port:
        yield port


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def warehouse(request):
    return request.param


@pytest.fixture(scope="session")
def sandbox(request, tmp_path_factory):
    """Makes a dbt project with a database of its own."""

    def make(name, warehouse="duckdb"):
        port = request.getfixturevalue("postgres_port") if warehouse == "postgres" else None
        return Sandbox(tmp_path_factory.mktemp(name) / "a project", name, port)

    return make


@pytest.fixture(scope="session")
def shops(sandbox):
    """The demo's project, built and with a baseline, as it was before any test touched it."""
    built = {}

    def fresh(warehouse):
        if warehouse not in built:
            built[warehouse] = built_shop(sandbox("plant_shop", warehouse))
        return built[warehouse].restore()

    return fresh


@pytest.fixture
def shop(shops):
    return shops("duckdb")


@pytest.fixture
def any_shop(shops, warehouse):
    return shops(warehouse)


@pytest.fixture(scope="session")
def awkward_built(sandbox, warehouse):
    project = (
        sandbox("awkward", warehouse).copy(REPOSITORY / "integration_tests/awkward").install({"local": "vendored"})
    )
    project.dbt("run-operation", "load_raw_data")
    project.dbt("build")
    project.operation("dex_snapshot")
    return project.save()


@pytest.fixture
def awkward(awkward_built):
    return awkward_built.restore()
