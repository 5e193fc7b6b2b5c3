import pytest

from tests.refactor.workshop import built_workshop


@pytest.fixture
def workshop(restored):
    return restored("workshop", built_workshop, "duckdb")


@pytest.fixture
def any_workshop(restored, warehouse):
    return restored("workshop", built_workshop, warehouse)
