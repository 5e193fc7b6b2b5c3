import os

import pytest

from tests.engines import doubles, servers
from tests.engines.warehouse import Warehouse

ENGINE = os.environ.get("DEX_ENGINE", "duckdb")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """The project, built and with a baseline, on the engine that DEX_ENGINE names."""
    folder = tmp_path_factory.mktemp(ENGINE)
    with (getattr(servers, ENGINE, None) or getattr(doubles, ENGINE))(folder) as target:
        project = Warehouse(folder / "project", target).install().load()
        doubles.build(project) if hasattr(doubles, ENGINE) else project.dbt("run")
        project.first_snapshot = project.dex.snapshot()
        yield project
