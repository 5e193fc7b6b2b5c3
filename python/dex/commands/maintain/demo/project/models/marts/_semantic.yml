semantic_models:
  - name: orders
    model: ref('orders')
    defaults:
      agg_time_dimension: ordered_at
    entities:
      - {name: order, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
      - {name: category, type: categorical}
    measures:
      - {name: order_amount, agg: sum, expr: amount}
      - {name: cash, agg: sum, expr: amount_paid}
      - {name: order_count, agg: sum, expr: "1"}

  - name: customers
    model: ref('customers')
    entities:
      - {name: customer, type: primary, expr: customer_id}
    dimensions:
      - {name: country, type: categorical}

metrics:
  - name: revenue
    label: Revenue
    type: simple
    type_params:
      measure: order_amount
    filter: "{{ Dimension('order__status') }} != 'returned'"

  - name: cash_collected
    label: Cash collected
    type: simple
    type_params:
      measure: cash

  - name: order_count
    label: Orders
    type: simple
    type_params:
      measure: order_count

  - name: average_order_value
    label: Average order value
    type: ratio
    type_params:
      numerator: revenue
      denominator: order_count
