given:
  fx_rate:
    - {from_ccy: USD, to_ccy: EUR, rate: 0.90, valid_from: 2026-01-01, valid_to: 2026-02-01}
    - {from_ccy: USD, to_ccy: EUR, rate: 0.80, valid_from: 2026-02-01}

cases:
  shipping is converted at the rate of its day:
    given:
      orders:
        - {id: 1, placed_on: 2026-01-31, amount: 100.00, shipping: 10.00}
        - {id: 2, placed_on: 2026-02-01, amount: 100.00, shipping: 10.00}
    expect:
      - {id: 1, total: 109.00}
      - {id: 2, total: 108.00}

  a day without a rate stops the run:
    given:
      orders:
        - {id: 3, placed_on: 2025-12-31, amount: 100.00, shipping: 10.00}
    issue: LostValue
