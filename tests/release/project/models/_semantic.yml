semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: ordered_at}
    entities:
      - {name: order, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
    measures:
      - {name: order_amount, agg: sum, expr: amount}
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
    type_params: {measure: order_amount}
    filter: "{{ Dimension('order__status') }} != 'returned'"

saved_queries:
  - name: revenue_by_status
    query_params:
      metrics: [revenue]
      group_by: ["Dimension('order__status')"]
