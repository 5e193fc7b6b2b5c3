models:
  - name: customers
  - name: orders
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
