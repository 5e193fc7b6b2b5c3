name: pinned
version: "1.0.0"
profile: pinned

models:
  pinned:
    +materialized: table
