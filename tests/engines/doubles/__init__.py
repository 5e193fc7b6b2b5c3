"""Warehouses that cannot run here. Each double stands under the real dbt adapter, in its driver's place."""
