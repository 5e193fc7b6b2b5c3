sources:
  - name: shop
    schema: raw
    tables:
      - name: customers
      - name: orders
      - name: items
        columns:
          - name: id
            data_tests: [unique]
      - name: visits
        config:
          meta:
            dex: {time_column: seen_at, settle_days: 5}
      - name: stock
        config:
          meta:
            dex: {rows_fall_high: 0.2}
      - name: scratch
