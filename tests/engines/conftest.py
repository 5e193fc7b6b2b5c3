import os
from contextlib import ExitStack
from importlib import import_module

import pytest

from tests.engines import servers
from tests.engines.warehouse import Warehouse

ENGINE = os.environ.get("DEX_ENGINE", "duckdb")
DOUBLES = ("bigquery", "redshift", "databricks")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """The project, built and with a baseline, on the engine that DEX_ENGINE names."""
    folder = tmp_path_factory.mktemp(ENGINE)
    with ExitStack() as running:
        if ENGINE in DOUBLES:
            double, target = running.enter_context(import_module(f"tests.engines.doubles.{ENGINE}").start())
        else:
            double, target = None, running.enter_context(getattr(servers, ENGINE)(folder))
        project = Warehouse(folder / "project", target, double).install().load().build()
        project.first_snapshot = project.dex.snapshot()
        yield project


@pytest.fixture(autouse=True)
def every_statement_is_understood(engine):
    """dex survives a statement that fails, so a test could pass in spite of one."""
    yield
    if engine.double:
        refused, engine.double.refused = engine.double.refused, []
        assert not refused, "\n\n".join(f"{reason}\n{sql[:1500]}" for reason, sql in refused[:3])
