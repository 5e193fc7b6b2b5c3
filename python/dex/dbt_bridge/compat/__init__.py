"""Everything that leans on dbt's internals. tests/test_compat.py checks each on every supported version of dbt."""
