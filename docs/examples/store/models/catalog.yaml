catalog_version: 1
vertical: retail
canonical_fields:
  amount: {entity: order, type: "decimal(12,2)", currency: EUR, tax_basis: net}
  shipping: {entity: order, type: "decimal(12,2)", currency: EUR, tax_basis: net}
  total:
    entity: order
    type: decimal(12,2)
    currency: EUR
    tax_basis: net
    recipes:
      - {id: summed, requires: [amount, shipping], expr: amount + shipping}
