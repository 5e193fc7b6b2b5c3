"""The files around a project, with no dbt and no warehouse: finding it, its config, its cache, its lock."""
