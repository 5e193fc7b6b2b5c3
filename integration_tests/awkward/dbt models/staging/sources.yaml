sources:
  - name: "{{ 'ra' ~ 'w' }}"
    schema: "{{ var('raw_schema') }}"
    tables:
      - name: names
        identifier: Odd Names
        columns:
          - name: OrderID
            quote: true
            tests: [unique]
          - name: from
            quote: true
            data_tests:
              - unique:
                  config: {where: '"OrderID" <= 3'}
      - name: extremes
      - name: people
      - name: wide
      - name: empty
        columns:
          - name: id
            data_tests: [unique]
          - name: parent_id
            tests:
              - relationships: {to: "source('raw', 'empty')", field: id}

  - name: files
    config:
      enabled: "{{ target.type == 'duckdb' }}"
    meta:
      external_location: data/{name}.csv
    tables:
      - name: rates
