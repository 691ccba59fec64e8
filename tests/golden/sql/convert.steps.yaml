version: 2
resources:
  orders:
    steps:
      - drop: [name, quantity, weight, price, paid, day_text, time_text, details]
      - declare: {fee: {currency: {column: currency}}}
      - compute:
          fee_eur: {convert: [{col: fee}, {col: currency}, EUR, {col: placed_at}]}
