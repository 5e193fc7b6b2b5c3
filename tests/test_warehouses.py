"""A warehouse is one macro file and one Python module."""

import math
import re
from pathlib import Path

import pytest

from dex.base.config import Config
from dex.warehouses import Rows, Warehouse, known_warehouses, warehouse_named

MACROS = Path(__file__).parents[1] / "macros"


def test_an_adapter_s_macros_are_in_its_own_file():
    names = "|".join(known_warehouses())
    # Shipped macros are copied whole into projects, so they carry their own variants.
    for path in (one for one in MACROS.rglob("*.sql") if one.parent.name != "shipped"):
        text = path.read_text(encoding="utf-8")
        assert set(re.findall(rf"macro ({names})__", text)) <= {path.stem}, path
        assert not re.search(r"adapter\.type\(\) (==|!=|in|not in) ['\[]", text), path


def test_an_unknown_adapter_gets_the_portable_defaults():
    warehouse = warehouse_named("unheard_of")
    assert type(warehouse) is Warehouse
    assert (warehouse.dialect, warehouse.is_free, warehouse.cap(5)) == ("", False, None)
    assert warehouse.quote('a"b') == '"a""b"'


def test_each_module_gives_the_config_its_allowlist():
    config = Config.model_validate(
        {
            "snowflake": {"schemas": ["a"], "databases": ["raw", "raw.b"]},
            "clickhouse": {"databases": ["c"]},
            "bigquery": {"datasets": ["project.d"]},
        }
    )
    found = [config.allowed_schemas(name) for name in ("snowflake", "clickhouse", "bigquery", "duckdb", "budget")]
    assert found == [["a", "b"], ["c"], ["d"], [], []]


@pytest.mark.parametrize(
    ("name", "row", "seconds"),
    [
        ("postgres", ("1500",), 1.5),
        ("redshift", ("0",), math.inf),
        ("snowflake", ("STATEMENT_TIMEOUT_IN_SECONDS", "3600", "172800", "USER"), 3600),
        ("databricks", ("STATEMENT_TIMEOUT", "600"), 600),
        ("trino", ("query_max_run_time", "5.00m", "100.00d", "varchar"), 300),
        ("clickhouse", ("0",), math.inf),
    ],
)
def test_a_server_s_own_limit_is_read_in_its_unit(name, row, seconds, monkeypatch):
    warehouse = warehouse_named(name)
    monkeypatch.setattr(type(warehouse), "fetch", lambda *_: Rows([], [], [row]))
    assert warehouse.own_cap(connections=None) == seconds
