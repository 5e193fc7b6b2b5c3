pii_overrides:
  - column: raw.customers.last_name
    reason: Made up.
profile_freshness_hours: 0
semantic:
  vendor: dbt
  ossie:
    files:
      - semantic/shop.ossie.yaml
