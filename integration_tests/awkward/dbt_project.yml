name: awkward
profile: awkward
model-paths: ["dbt models"]

vars:
  raw_schema: Raw Data
