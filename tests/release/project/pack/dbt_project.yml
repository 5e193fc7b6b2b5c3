name: pack
version: "1.0.0"

models:
  pack:
    +materialized: table
