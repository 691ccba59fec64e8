version: 2
resources:
  orders:
    steps:
      - compute:
          total: {add: [{col: amount}, {convert: [{col: shipping}, USD, EUR, {col: placed_on}]}]}
