models:
  pack:
    rates:
      +enabled: false
  pinned:
    +materialized: table
name: pinned
profile: pinned
vars:
  dex:
    accepted:
    - id: no_rows-9bf0de6d
      reason: Nothing was refunded yet.
    baseline_max_age_days: 36500
    exclude:
    - raw.scratch
    fanout_high: 2
    max_categories: 50
    null_rate_shift: 0.05
    orphans_high: 0.5
    orphans_medium: 0.005
    period_shift: 0.1
    results_max_age_hours: 24
    rows_fall_high: 0.5
    rows_fall_low: 0.01
    rows_fall_medium: 0.1
    rows_growth: 0.1
    rows_spike: 2
    scale_factor: 5
    schema_naming: layered
    settle_days: 3
    stale_after_hours: 48
    store: file
version: 1.0.0
