from contextlib import ExitStack
from importlib import import_module

import pytest

from tests.engines import servers
from tests.engines.support import CLOUDS, DOUBLES, ENGINE
from tests.engines.warehouse import Warehouse


@pytest.fixture(scope="package")
def engine(tmp_path_factory):
    """The project, built and with a baseline, on the engine that DEX_ENGINE names."""
    folder = tmp_path_factory.mktemp(ENGINE)
    with ExitStack() as running:
        if ENGINE in CLOUDS:
            vendor, target = running.enter_context(import_module(f"tests.engines.doubles.{ENGINE}").start())
        else:
            vendor, target = None, running.enter_context(getattr(servers, ENGINE)(folder))
        project = Warehouse(folder / "project", target, double=vendor if ENGINE in DOUBLES else None)
        project.vendor = vendor
        project.install().load().build()
        project.first_snapshot = project.dex.snapshot()
        yield project


@pytest.fixture(autouse=True)
def every_statement_is_understood(engine):
    """dex survives a statement that fails, so a test could pass in spite of one."""
    yield
    if engine.vendor:
        engine.vendor.reset()
        refused, engine.vendor.refused = engine.vendor.refused, []
        assert not refused, "\n\n".join(f"{reason}\n{sql[:1500]}" for reason, sql in refused[:3])
