name: tested
profile: tested

models:
  tested:
    +materialized: table
