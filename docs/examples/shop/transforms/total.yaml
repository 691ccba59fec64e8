# Refused: the amount is in euros, and the shipping in dollars.
version: 2
resources:
  orders:
    steps:
      - compute:
          total: {add: [{col: amount}, {col: shipping}]}
