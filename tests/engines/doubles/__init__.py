"""Warehouses that cannot run here. Each stands under the real dbt adapter, in its driver's place or behind it."""
