canonical_fields:
  net_eur: {type: "decimal(12,2)", currency: EUR, tax_basis: net}
fx_rates:
  relation: fx_rate
  from: from_ccy
  to: to_ccy
  rate: rate
  valid_from: valid_from
  valid_to: valid_to
