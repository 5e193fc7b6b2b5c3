models:
  - name: in_python
    config:
      enabled: "{{ target.type == 'duckdb' }}"
      materialized: table
  - name: versioned
    latest_version: 2
    columns:
      - name: order_id
        data_tests:
          - unique:
              config: {severity: warn}
          - relationships:
              arguments: {to: "ref('aliased')", field: order_id}
    versions: [{v: 1}, {v: 2}]
