awkward:
  target: dev
  outputs:
    dev: {type: duckdb, path: awkward.duckdb, schema: analytics}
