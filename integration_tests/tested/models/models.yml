sources:
  - name: raw
    tables: [{name: sales}, {name: shops}]

models:
  - name: live_sales
    columns:
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [open, paid]}
  - name: sales
    columns:
      - name: sale_id
        data_tests: [unique]
      - name: shop_id
        data_tests:
          - not_null:
              name: few_sales_lack_a_shop
              config: {error_if: ">10", warn_if: ">10"}
          - relationships:
              name: shops_exist
              arguments: {to: "source('raw', 'shops')", field: shop_id}
              config: {severity: warn}
      - name: status
        data_tests:
          - accepted_values:
              name: early_sales_are_open
              arguments: {values: [open]}
              config: {where: sale_id = 1}
  - name: takings
    config:
      contract: {enforced: true}
    columns:
      - name: size
        data_type: text
        constraints: [{type: not_null}]
      - name: sales
        data_type: integer
      - name: amount
        data_type: decimal(12, 2)

unit_tests:
  - name: only_paid_sales_count
    model: takings
    given:
      - input: ref('sales')
        rows:
          - {size: small, status: paid}
          - {size: small, status: open}
    expect:
      rows: [{sales: 1}]
