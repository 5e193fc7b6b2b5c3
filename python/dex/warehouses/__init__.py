"""One module for each dbt adapter, named after the adapter's type. Adding the module is all that registers it."""

import pkgutil
from functools import cache
from importlib import import_module

from dex.warehouses._warehouse import TAG, BilledByBytes, Rows, Warehouse

__all__ = ["TAG", "BilledByBytes", "Rows", "Warehouse", "known_warehouses", "warehouse_named", "warehouse_speaking"]


@cache
def known_warehouses() -> dict[str, Warehouse]:
    """By adapter type. Each module here whose name has no leading underscore sets `WAREHOUSE` to its class."""
    names = sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    return {name: import_module(f"{__name__}.{name}").WAREHOUSE(name) for name in names}


def warehouse_named(adapter_type: str) -> Warehouse:
    """An adapter that has no module gets the portable defaults."""
    return known_warehouses().get(adapter_type) or Warehouse(adapter_type)


@cache
def warehouse_speaking(dialect: str) -> Warehouse:
    """For code that has only a sqlglot dialect's name."""
    known = known_warehouses()
    if dialect in known:
        return known[dialect]
    return next((one for one in known.values() if dialect and one.dialect == dialect), Warehouse(dialect))
