models:
  - name: orders
    description: One row per order.
  - name: customers
    description: One row per customer.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
  - name: days
    description: The semantic layer's calendar.
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day

exposures:
  - name: weekly_trading_report
    type: dashboard
    owner:
      name: Finance
    depends_on:
      - metric('revenue')
      - ref('daily_visits')
