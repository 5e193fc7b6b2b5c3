snapshots:
  - name: history
    relation: ref('aliased')
    config: {unique_key: order_id, strategy: check, check_cols: all}
