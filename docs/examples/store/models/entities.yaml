spec_version: 1
entities:
  customer:
    grain: one row per customer
    key: [id]
    fields:
      id: {type: string, required: true}
      country: {type: string, assert: {regex: "^[A-Z]{2}$"}}
  order:
    grain: one row per order
    key: [id]
    fields:
      id: {type: string, required: true}
      buyer: {type: string}
      placed_at: {type: timestamp}
      amount: {type: "decimal(12,2)", canonical: amount}
      total: {type: "decimal(12,2)", canonical: total}
    dedupe: {keep: latest_by, field: _ingested_at, tie_break: [_load_id]}
    quarantine: {retention: 90d}
    quality:
      - {rule: referential, via: bought_by, on_missing: flag}
relationships:
  - {name: bought_by, from: order, to: customer, via: {buyer: id}, cardinality: many_to_one}
