sources:
  - name: raw
    tables: [{name: stock}]

models:
  - name: stock
    data_tests:
      - dbt_utils.unique_combination_of_columns:
          arguments:
            combination_of_columns: [store, item]
