"""A warehouse is one macro file and one Python module."""

import re
from pathlib import Path

from dex.base.config import Config
from dex.warehouses import Warehouse, known_warehouses, warehouse_named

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
