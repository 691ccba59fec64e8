catalog: catalog.yaml
connections:
  shop:
    path: data/
    preview: true
    declare:
      orders:
        amount: {canonical: net_eur}
        shipping: {currency: USD, tax_basis: net}
        quantity: {unit: count}
