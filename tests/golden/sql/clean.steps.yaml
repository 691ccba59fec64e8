version: 2
resources:
  orders:
    steps:
      - drop: [weight, fee, currency, day_text, details, placed_at]
      - rename: {name: customer}
      - filter: {col: paid}
      - compute:
          customer: {lower: {col: customer}}
          total: {multiply: [{col: price}, {col: quantity}]}
          paid_at: {to_utc: [{parse_ts: [{col: time_text}, ISO8601]}, Europe/Berlin]}
      - compute:
          share: {divide: [{col: price}, {col: total}]}
        where: {gt: [{col: total}, 0]}
