version: "0.1.1"
semantic_model:
  - name: shop
    datasets:
      - name: sales
        source: pinned.analytics.orders
        primary_key: [order_id]
        fields:
          - name: amount
            expression:
              dialects: [{dialect: ANSI_SQL, expression: amount}]
    metrics:
      - name: takings
        expression:
          dialects: [{dialect: ANSI_SQL, expression: sum(sales.amount)}]
