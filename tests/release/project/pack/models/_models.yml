models:
  - name: rates
    columns:
      - name: id
        data_tests: [unique]
