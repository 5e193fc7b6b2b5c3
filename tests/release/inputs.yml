# What pin.py hands to dex. Before pinning a release, add the settings and declarations that it brings.

# Every key of `vars: dex:`. pin.py fills in `accepted`.
settings:
  accepted: []
  exclude: [raw.scratch]
  schema_naming: layered
  store: file
  baseline_max_age_days: 36500
  results_max_age_hours: 24
  rows_fall_low: 0.01
  rows_fall_medium: 0.1
  rows_fall_high: 0.5
  rows_growth: 0.1
  rows_spike: 2
  stale_after_hours: 48
  settle_days: 3
  period_shift: 0.1
  fanout_high: 2
  orphans_medium: 0.005
  orphans_high: 0.5
  null_rate_shift: 0.05
  scale_factor: 5
  max_categories: 50

declarations:
  - model: customers
    grain: customer_id
    columns:
      customer_id: {role: key}
      email: {role: attribute, pii: email}
      country: {role: dimension}
  - model: orders
    description: One row per order that was not cancelled.
    grain: [order_id]
    population:
      rule: Orders that stand
      filters:
        - {column: status, excludes: [cancelled]}
        - {column: status, includes: [placed, shipped, returned]}
    columns:
      order_id: {role: key, description: The order.}
      customer_id: {role: foreign_key, references: customers.customer_id, null_rule: never}
      status: {role: dimension}
      amount: {role: measure, aggregation: sum, additivity: additive, unit: EUR}
      discount: {role: measure, aggregation: avg, additivity: non_additive, unit: fraction}
      ordered_at: {role: time}
    assumptions:
      - {decision: Returns count as orders, chosen: true, evidence: request, detail: Finance nets them later.}

# The config that the project runs under.
project_config:
  pii_overrides: [{column: raw.customers.last_name, reason: Made up.}]
  # No profile is reused, so a command does the same on the day of the pin as years later.
  profile_freshness_hours: 0
  semantic.vendor: dbt
  semantic.ossie.files: [semantic/shop.ossie.yaml]

# Every key of `.dex/config.yml`, none at its default.
every_config_key:
  connector: duckdb
  duckdb.schemas: [raw]
  duckdb.path: pinned.duckdb
  duckdb.memory_limit: 1GB
  postgres.schemas: [raw]
  redshift.schemas: [raw]
  spark.schemas: [raw]
  bigquery.schemas: [raw]
  bigquery.datasets: [shop]
  clickhouse.schemas: [raw]
  clickhouse.databases: [shop]
  snowflake.schemas: [raw]
  snowflake.databases: [raw.shop]
  databricks.schemas: [raw]
  databricks.catalogs: [raw.shop]
  trino.schemas: [raw]
  trino.catalogs: [raw.shop]
  budget.ceiling: 60
  budget.session_ceiling: 600
  budget.no_session_ceiling: true
  dbt_project_dir: .
  dbt_target: dev
  pii_overrides:
    - {column: raw.customers.last_name, reason: Made up.}
    - {column_name: city, scope: raw.*, reason: Of a shop.}
  query.max_rows: 20
  query.max_cell_chars: 80
  query.timeout_seconds: 10
  mutation.timeout_seconds: 20
  conventions.resolved_keys: false
  conventions.strict: true
  conventions.layers.staging.folders: [bronze]
  conventions.layers.staging.prefixes: [bronze_]
  conventions.layers.intermediate.folders: [silver]
  conventions.layers.intermediate.prefixes: [silver_]
  conventions.layers.marts.folders: [gold]
  conventions.layers.marts.prefixes: [gold_]
  conventions.source_outside_staging: high
  conventions.staging_reads_many_sources: medium
  conventions.layer_reads_upwards: low
  conventions.misplaced_model: false
  conventions.missing_description: true
  conventions.untested_key: high
  conventions.personal_data_exposed: medium
  conventions.upstream_wildcard: low
  conventions.unqualified_column: false
  conventions.unclassified_column: true
  mart.large_rows: 1000
  semantic.vendor: ossie
  semantic.ossie.files: [semantic/shop.ossie.yaml]
  semantic.slayer.models: [semantic/orders.yaml]
  commit_co_author: Pinned <pinned@example.com>
  profile_top_n: 5
  profile_freshness_hours: 2

# The plan that is left waiting: a new file, a changed one and a deleted one.
waiting_edits:
  - path: models/countries.sql
    content: |
      select distinct country from {{ ref('customers') }}
  - path: models/disputes.sql
    content: |
      select order_id from {{ ref('orders') }} where status = 'contested'
  - path: models/refunds.sql
    op: delete
