"""Athena, which gets the portable defaults, and Trino's functions."""

from dex.warehouses._warehouse import Warehouse
from dex.warehouses.trino import Trino


class Athena(Warehouse):
    safe_functions = Trino.safe_functions
    schema_keys = ()


WAREHOUSE = Athena
