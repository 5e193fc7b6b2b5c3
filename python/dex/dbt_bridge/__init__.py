"""The only package that imports dbt."""
