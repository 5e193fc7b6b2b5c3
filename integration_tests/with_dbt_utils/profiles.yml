with_dbt_utils:
  target: dev
  outputs:
    dev: {type: duckdb, path: with_dbt_utils.duckdb, schema: analytics}
