models:
  - name: customers
    config:
      meta:
        dex:
          grain:
            - customer_id
          contains_pii: true
    columns:
      - name: customer_id
        data_tests:
          - unique
          - not_null
        config:
          meta:
            dex:
              role: key
      - name: email
        config:
          meta:
            dex:
              role: attribute
              pii: email
      - name: country
        config:
          meta:
            dex:
              role: dimension
  - name: orders
    description: One row per order that was not cancelled.
    config:
      meta:
        dex:
          grain:
            - order_id
          population:
            rule: Orders that stand
            filters:
              - column: status
                excludes:
                  - cancelled
              - column: status
                includes:
                  - placed
                  - shipped
                  - returned
          assumptions:
            - decision: Returns count as orders
              chosen: true
              evidence: request
              detail: Finance nets them later.
    columns:
      - name: order_id
        data_tests:
          - unique
          - not_null
        description: The order.
        config:
          meta:
            dex:
              role: key
      - name: customer_id
        config:
          meta:
            dex:
              role: foreign_key
              references: customers.customer_id
              null_rule: never
        data_tests:
          - not_null
          - relationships:
              arguments:
                to: ref('customers')
                field: customer_id
      - name: status
        config:
          meta:
            dex:
              role: dimension
      - name: amount
        config:
          meta:
            dex:
              role: measure
              aggregation: sum
              additivity: additive
              unit: EUR
      - name: discount
        config:
          meta:
            dex:
              role: measure
              aggregation: avg
              additivity: non_additive
              unit: fraction
      - name: ordered_at
        config:
          meta:
            dex:
              role: time
  - name: order_lines
    config:
      meta:
        dex:
          allow_fanout: [items]
  - name: dutch_orders
    config:
      meta:
        dex: {allow_row_loss: true}
  - name: disputes
    config:
      meta:
        dex: {allow_empty: true}
  - name: days
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day

exposures:
  - name: trading_report
    type: dashboard
    owner: {name: Finance}
    depends_on: ["metric('revenue')"]
