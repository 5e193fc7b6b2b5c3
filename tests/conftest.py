import gc
import os

import pytest

from tests.support import postgres
from tests.support.faster_dbt import spare_repeated_work
from tests.support.projects import Sandbox, built_awkward, built_shop, built_tested

os.environ.update(DO_NOT_TRACK="1", DEX_DEBUG="")
for name in [name for name in os.environ if name.startswith("DBT_") and name != "DBT_UTILS_PATH"]:
    del os.environ[name]
gc.set_threshold(200_000)
spare_repeated_work()


@pytest.fixture(scope="module", autouse=True)
def short_collections():
    """What outlives a module is mostly dbt's code and caches, which the garbage collector need not walk again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def postgres_port():
    if not postgres.binaries():
        if os.environ.get("DEX_REQUIRE_POSTGRES"):
            pytest.fail("DEX_REQUIRE_POSTGRES is set, and no PostgreSQL server is installed")
        pytest.skip("no PostgreSQL server is installed, so the PostgreSQL tests did not run")
    with postgres.server() as port:
        yield port


@pytest.fixture(scope="module", params=["duckdb", pytest.param("postgres", marks=pytest.mark.exhaustive)])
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
def restored(sandbox):
    """A project that is built once, as it was before any test touched it."""
    built = {}

    def fresh(name, build, warehouse):
        if (name, warehouse) not in built:
            built[name, warehouse] = build(sandbox(name, warehouse)).save()
        return built[name, warehouse].restore()

    return fresh


@pytest.fixture
def shops(restored):
    """The demo's project, with a baseline."""
    return lambda warehouse: restored("plant_shop", built_shop, warehouse)


@pytest.fixture
def shop(shops):
    return shops("duckdb")


@pytest.fixture
def any_shop(shops, warehouse):
    return shops(warehouse)


@pytest.fixture
def awkward(restored, warehouse):
    return restored("awkward", built_awkward, warehouse)


@pytest.fixture
def any_tested(restored, warehouse):
    return restored("tested", built_tested, warehouse)


@pytest.fixture
def tested(restored):
    return restored("tested", built_tested, "duckdb")
