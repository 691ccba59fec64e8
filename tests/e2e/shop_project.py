"""A small model project and its rows, for the tests of the interfaces."""

CATALOG = """\
catalog_version: 1
vertical: shop
canonical_fields:
  amount: {entity: order, type: "decimal(12,2)", currency: EUR, unit: currency, tax_basis: net}
"""
ENTITIES = """\
spec_version: 1
entities:
  order:
    grain: one row per order
    key: [order_id]
    fields:
      order_id: {type: string, required: true}
      amount: {type: "decimal(12,2)", canonical: amount, assert: {min: 0}}
      placed: {type: date}
  customer:
    grain: one row per customer
    key: [customer_id]
    fields:
      customer_id: {type: string}
"""
ORDERS = """\
mapping_version: 1
source: orders
target: order
key:
  order_id: {from: "$.id"}
fields:
  amount: {from: "$.total", transform: [trim, {to_decimal: [12, 2]}]}
  placed: {from: "$.day", transform: [{parse_date: ISO8601}]}
"""
CUSTOMERS = """\
mapping_version: 1
source: customers
target: customer
key:
  customer_id: {from: "$.id"}
"""
METRICS = """\
metrics_version: 1
metrics:
  revenue: {requires: [amount], grain: order, additivity: additive, agg: sum, expr: amount}
"""
MARTS = """\
marts_version: 1
marts:
  sales:
    grain: order
    base: order
    flatten: [{date: placed, role: placed}]
    measures: [revenue]
    assert: [{name: small, measure: amount, agg: sum, max: 10, on_fail: flag}]
"""
FILES = {
    "catalog.yaml": CATALOG,
    "entities.yaml": ENTITIES,
    "map_orders.yaml": ORDERS,
    "map_customers.yml": CUSTOMERS,
    "metrics.yaml": METRICS,
    "marts.yaml": MARTS,
}
ROWS = {
    "orders.csv": "id,total,day\n1,10.50,2026-01-05\n2,4.25,2026-01-20\n3,7.00,2026-02-01\n",
    "customers.csv": "id\n1\n",
}

# An unknown transform, at line 7 and column 41.
MISSPELT = ORDERS.replace("trim", "trmi")
STEPS = "version: 1\nresources: {orders: {steps: [{drop: [day]}]}}\n"


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def wide(count):
    """A project of so many entities, each with its own source and mart."""
    entity = "{grain: a row, key: [id], fields: {id: {type: string}, day: {type: date}}}"
    numbers = range(count)
    return {
        "entities.yaml": "spec_version: 1\nentities:\n"
        + "".join(f"  e{i}: {entity}\n" for i in numbers),
        "marts.yaml": "marts_version: 1\nmarts:\n"
        + "".join(f"  m{i}: {{grain: e{i}, base: e{i}}}\n" for i in numbers),
        **{
            f"map_{i}.yaml": f"mapping_version: 1\nsource: s{i}\ntarget: e{i}\n"
            "key: {id: {from: $.id}}\n"
            "fields: {day: {from: $.day, transform: [{parse_date: ISO8601}]}}\n"
            for i in numbers
        },
    }
