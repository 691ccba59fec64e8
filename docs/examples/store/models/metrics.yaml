metrics_version: 1
metrics:
  revenue: {grain: order, additivity: additive, agg: sum, expr: total}
  orders: {grain: order, additivity: additive, agg: count, expr: id}
  order_value:
    additivity: ratio
    ratio: {numerator: revenue, denominator: orders}
