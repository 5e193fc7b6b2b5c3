plant_shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: plant_shop.duckdb
      schema: analytics
