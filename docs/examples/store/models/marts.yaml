marts_version: 1
marts:
  orders:
    grain: order
    base: order
    flatten:
      - {via: bought_by, prefix: buyer_}
      - {date: placed_at, role: placed}
    measures: [revenue, orders]
