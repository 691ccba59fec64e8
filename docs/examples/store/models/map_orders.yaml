mapping_version: 1
source: orders
target: order
key:
  id: {from: $.id}
fields:
  buyer: {from: $.customer}
  placed_at:
    from: $.placed
    transform: [{parse_ts: ISO8601}, {to_utc: Europe/Berlin}]
  amount:
    from: $.amount
    transform: [{to_decimal: [12, 2]}]
    quality:
      - {rule: range, min: 0, on_fail: quarantine}
  total:
    recipe: summed
    from: {amount: $.amount, shipping: $.shipping}
unmapped: [$._load_id, $._ingested_at, $._source_row_id]
