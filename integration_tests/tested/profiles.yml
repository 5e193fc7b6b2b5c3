tested:
  target: dev
  outputs:
    dev: {type: duckdb, path: tested.duckdb}
