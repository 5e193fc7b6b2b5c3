connector: duckdb
duckdb:
  schemas:
    - raw
  path: pinned.duckdb
  memory_limit: 1GB
postgres:
  schemas:
    - raw
redshift:
  schemas:
    - raw
spark:
  schemas:
    - raw
bigquery:
  schemas:
    - raw
  datasets:
    - shop
clickhouse:
  schemas:
    - raw
  databases:
    - shop
snowflake:
  schemas:
    - raw
  databases:
    - raw.shop
databricks:
  schemas:
    - raw
  catalogs:
    - raw.shop
trino:
  schemas:
    - raw
  catalogs:
    - raw.shop
budget:
  ceiling: 60
  session_ceiling: 600
  no_session_ceiling: true
dbt_project_dir: .
dbt_target: dev
pii_overrides:
  - column: raw.customers.last_name
    reason: Made up.
  - column_name: city
    scope: raw.*
    reason: Of a shop.
query:
  max_rows: 20
  max_cell_chars: 80
  timeout_seconds: 10
mutation:
  timeout_seconds: 20
conventions:
  resolved_keys: false
  strict: true
  layers:
    staging:
      folders:
        - bronze
      prefixes:
        - bronze_
    intermediate:
      folders:
        - silver
      prefixes:
        - silver_
    marts:
      folders:
        - gold
      prefixes:
        - gold_
  source_outside_staging: high
  staging_reads_many_sources: medium
  layer_reads_upwards: low
  misplaced_model: false
  missing_description: true
  untested_key: high
  personal_data_exposed: medium
  upstream_wildcard: low
  unqualified_column: false
  unclassified_column: true
mart:
  large_rows: 1000
semantic:
  vendor: ossie
  ossie:
    files:
      - semantic/shop.ossie.yaml
  slayer:
    models:
      - semantic/orders.yaml
commit_co_author: Pinned <pinned@example.com>
profile_top_n: 5
profile_freshness_hours: 2
