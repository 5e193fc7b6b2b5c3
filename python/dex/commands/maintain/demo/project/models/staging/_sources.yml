sources:
  - name: shop
    schema: raw
    tables:
      - name: customers
      - name: products
      - name: orders
        config:
          loaded_at_field: ordered_at
      - name: payments
      - name: visits
