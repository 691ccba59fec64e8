"""Marts, rollups and metric queries, on every engine."""

import json
import shlex
from decimal import Decimal

import pytest
from harness import assay
from modelling import assert_rows, delivered, grid, write_project

# Its names are words that SQL reserves, where they can be.
SHOP = """
canonical_fields:
  net: {entity: order, type: 'decimal(10,2)'}
entities:
  group:
    fields: {id: {}, select: {from: $.from}}
  user:
    fields: {id: {}, group: {}}
  order:
    quarantine: {retention: 1d}
    fields:
      id: {required: true}
      buyer: {}
      seller: {}
      table: {quality: [{rule: length, max: 3, on_fail: flag}]}
      amount: {type: 'decimal(10,2)', canonical: net}
      units: {type: int}
      is_gift: {type: bool}
      at: {type: timestamp, transform: [{parse_ts: ISO8601}, {to_utc: America/New_York}]}
      end: {type: date}
  stock:
    key: [depot, day]
    fields: {depot: {}, day: {type: date}, level: {type: int}}
relationships:
  - {name: bought, from: order, to: user, via: {buyer: id}, cardinality: many_to_one}
  - {name: sold, from: order, to: user, via: {seller: id}, cardinality: many_to_one}
  - {name: belongs, from: user, to: group, via: {group: id}, cardinality: many_to_one}
metrics:
  revenue: {requires: [net], grain: order, additivity: additive, agg: sum, expr: net}
  orders: {grain: order, additivity: additive, agg: count, expr: id}
  counted: {grain: order, additivity: additive, agg: count, expr: amount}
  least: {grain: order, additivity: additive, agg: min, expr: amount}
  latest: {grain: order, additivity: additive, agg: max, expr: at}
  items: {grain: order, additivity: additive, agg: sum, expr: units}
  late_items:
    grain: order
    additivity: additive
    agg: sum
    expr: CASE WHEN at >= TIMESTAMP '2026-02-01 00:00:00' THEN units * 2 ELSE 0 END
  northern:
    grain: order
    additivity: additive
    agg: sum
    expr: amount
    filter:
      - {dimension: region_select, op: in, values: [North, Pole]}
      - {dimension: is_gift, op: eq, values: [false]}
  buyers: {grain: order, additivity: distinct_count, agg: count_distinct, expr: buyer}
  order_value: {grain: order, additivity: ratio, ratio: {numerator: revenue, denominator: orders}}
  item_price:
    additivity: ratio
    ratio: {numerator: revenue, denominator: items, includes_zero_denominator: true}
  basket: {additivity: ratio, ratio: {numerator: items, denominator: orders}}
  closing:
    {grain: stock, additivity: semi_additive, agg: sum, expr: level,
     semi_additive: {over: day, rule: last}}
  opening:
    {grain: stock, additivity: semi_additive, agg: sum, expr: level,
     semi_additive: {over: day, rule: first}}
  typical:
    {grain: stock, additivity: semi_additive, agg: avg, expr: level,
     semi_additive: {over: day, rule: first}}
  readings: {grain: stock, additivity: additive, agg: count, expr: depot}
marts:
  wide:
    grain: order
    base: order
    cost_hint: 2
    flatten:
      - {via: bought, prefix: buyer_}
      - {via: belongs, prefix: region_}
      - {via: sold, prefix: seller_}
      - {date: at, role: placed}
      - {date: end, role: due}
    measures: [revenue, orders, counted, least, latest, items, late_items, northern, buyers,
               order_value]
  narrow:
    grain: order
    base: order
    flatten: [{date: end, role: due}]
    measures: [counted]
  stock:
    grain: stock
    base: stock
    flatten: [{date: day, role: counted}]
    measures: [closing, opening, typical, readings]
rollups:
  monthly: {of: wide, keep: [placed_month, region_select], measures: [items, order_value]}
"""
ORDERS = """
    id | buyer  | seller | table | amount | units | is_gift | at                  | end
    1  | ann    | bob    | a_c   | 10.00  | 1     | false   | 2026-01-04T12:00:00 | 2026-01-01
    2  | ann    | ann    | abc   | 20.00  | 2     | true    | 2026-01-31T21:30:00 | 2026-02-02
    3  | bob    | ~      | ABCD  | 5.01   | 4     | false   | 2026-02-02T08:00:00 | 2026-12-31
    4  | Cy     | ann    | ~     | ~      | 0     | ~       | 2026-05-17T08:00:00 | ~
    5  | nobody | Cy     | b     | 7.00   | 0     | false   | ~                   | ~
    6  | ann    | ann    | bad   | lots   | 9     | false   | 2026-01-04T12:00:00 | ~
"""
ROWS = {
    "raw_group": """
        id | from
        n  | North
        s  | it's 100%
    """,
    "raw_user": """
        id  | group
        ann | n
        bob | s
        Cy  | nowhere
    """,
    "raw_order": delivered(grid(ORDERS)),
    "raw_stock": """
        depot | day        | level
        a     | 2026-01-01 | 100
        a     | 2026-01-02 | 80
        a     | 2026-01-03 | 90
        a     | 2026-02-01 | 70
        b     | 2026-01-01 | 5
        b     | 2026-01-03 | 6
        c     | 2026-01-01 | 2
    """,
}


@pytest.fixture(scope="module")
def built(warehouse):
    project = warehouse.project(SHOP)
    warehouse.load(**ROWS)
    warehouse.run(project)
    return project


def test_a_mart_has_a_row_for_each_of_its_base_with_what_it_joins(warehouse, built):
    expected = """
        id | buyer_id | buyer_group | region_select | seller_id | seller_group | has_quality_flags
        1  | ann      | n           | North         | bob       | s            | false
        2  | ann      | n           | North         | ann       | n            | false
        3  | bob      | s           | it's 100%     | ~         | ~            | true
        4  | Cy       | nowhere     | ~             | ann       | n            | false
        5  | ~        | ~           | ~             | Cy        | nowhere      | false
    """
    assert_rows(warehouse.table("gold.mart_wide"), expected)


def test_a_date_role_adds_five_dates_in_utc(warehouse, built):
    table = warehouse.table("gold.mart_wide")
    expected = """
        placed_day | placed_week | placed_month | placed_quarter | placed_year | due_week
        2026-01-04 | 2025-12-29  | 2026-01-01   | 2026-01-01     | 2026-01-01  | 2025-12-29
        2026-02-01 | 2026-01-26  | 2026-02-01   | 2026-01-01     | 2026-01-01  | 2026-02-02
        2026-02-02 | 2026-02-02  | 2026-02-01   | 2026-01-01     | 2026-01-01  | 2026-12-28
        2026-05-17 | 2026-05-11  | 2026-05-01   | 2026-04-01     | 2026-01-01  | ~
        ~          | ~           | ~            | ~              | ~           | ~
    """
    assert_rows(table, expected)
    assert {t for name, t in table.types.items() if name.startswith(("placed", "due"))} == {"date"}


def test_a_mart_holds_only_fields_and_buckets(warehouse, built):
    buckets = {f"counted_{part}" for part in ("day", "week", "month", "quarter", "year")}
    assert set(warehouse.table("gold.mart_stock").types) == {"depot", "day", "level", *buckets}


def test_a_rollup_stores_a_ratio_as_its_operands(warehouse, built):
    table = warehouse.table("gold.mart_monthly")
    expected = """
        placed_month | region_select | items | revenue | orders
        2026-01-01   | North         | 1     | 10.00   | 1
        2026-02-01   | North         | 2     | 20.00   | 1
        2026-02-01   | it's 100%     | 4     | 5.01    | 1
        2026-05-01   | ~             | 0     | ~       | 1
        ~            | ~             | 0     | 7.00    | 1
    """
    assert_rows(table, expected)
    assert "order_value" not in table.types


JANUARY = "--where 'counted_day >= 2026-01-01' --where 'counted_day <= 2026-01-03'"

# What follows --metrics, and the rows. They are in order if one is asked for.
QUERIES = {
    "revenue,orders,least,latest,late_items,buyers": [
        "42.01 | 5 | 5.01 | 2026-05-17 12:00:00 | 12 | 4"
    ],
    "revenue,northern,buyers --by region_select": [
        "North | 30.00 | 10.00 | 1",
        "it's 100% | 5.01 | ~ | 1",
        "~ | 7.00 | ~ | 2",
    ],
    "order_value,item_price,basket --by buyer_group": [
        "n | 15.000000 | 10.000000 | 1.500000",
        "s | 5.010000 | 1.252500 | 4.000000",
        "nowhere | ~ | ~ | 0.000000",
        "~ | 7.000000 | ~ | 0.000000",
    ],
    "item_price": ["6.001429"],
    "revenue,orders,order_value --where 'buyer = none'": ["~ | 0 | ~"],
    "orders --by placed_day,is_gift --grain quarter": [
        "2026-01-01 | false | 2",
        "2026-01-01 | true | 1",
        "2026-04-01 | ~ | 1",
        "~ | false | 1",
    ],
    # Text is in the order of its bytes, and null is last either way.
    "orders --by buyer --order buyer --limit 3": ["Cy | 1", "ann | 2", "bob | 1"],
    "revenue --by buyer --order 'revenue desc'": [
        "ann | 30.00",
        "nobody | 7.00",
        "bob | 5.01",
        "Cy | ~",
    ],
    # The cheaper mart has one role, so the bucket needs none.
    "counted --by year": ["2026-01-01 | 3", "~ | 1"],
    f"closing {JANUARY} --where 'depot = a'": ["90"],
    "closing,opening,typical,readings": ["70 | 107 | 35.666667 | 7"],
    "closing,opening --by counted_day --grain month": [
        "2026-01-01 | 96 | 107",
        "2026-02-01 | 70 | 70",
    ],
    # The last day is that of all depots, so that they add up to the total.
    f"closing,readings --by depot {JANUARY}": ["a | 90 | 3", "b | 6 | 2", "c | ~ | 1"],
}


@pytest.mark.parametrize("request_", QUERIES)
def test_a_query_gives_its_rows(warehouse, built, request_):
    _, *rows = warehouse.query(built, "--metrics", *shlex.split(request_))
    arrange = list if "--order" in request_ else sorted
    assert arrange(rows) == arrange(QUERIES[request_])


# Conditions that must all hold, and the orders that pass.
FILTERS = {
    ("amount > 5.01", "amount <= 10"): "1 5",
    ("units >= 1", "units < 4", "is_gift = false"): "1",
    ("table != abc", "buyer not in (bob, Cy)"): "1 5",
    ("region_select in ('it''s 100%', north)",): "3",
    ("at >= 2026-02-01 02:30:00", "due_month < 2026-12-01"): "2",
    ("seller is not null", "end is null"): "4 5",
    ("table like a_c",): "1 2",
    ("table ilike %BC%",): "2 3",
    ("has_quality_flags = true",): "3",
}


@pytest.mark.parametrize("conditions", FILTERS, ids=" and ".join)
def test_a_filter_passes_its_rows(warehouse, built, conditions):
    flags = [word for condition in conditions for word in ("--where", condition)]
    heading, *rows = warehouse.query(built, "--metrics", "orders", "--by", "id", *flags)
    assert heading == "id | orders"
    assert sorted(rows) == [f"{order} | 1" for order in FILTERS[conditions].split()]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ("revenu", "UnknownMember"),
        ("revenue --by buyr", "UnknownMember"),
        ("revenue --where 'buyr = ann'", "UnknownMember"),
        ("revenue --by month", "AmbiguousDimension"),
        ("revenue,closing", "UnreachableAtGrain"),
        ("revenue --where 'units = many'", "FilterTypeMismatch"),
        ("revenue --where 'units = 1.5'", "FilterTypeMismatch"),
        ("revenue --where 'due_day > 2026-02-30'", "FilterTypeMismatch"),
        ("revenue --where 'units like 1%'", "FilterTypeMismatch"),
        ("revenue,revenue", "InvalidRequest"),
        ("revenue --by buyer --order seller", "InvalidRequest"),
        ("revenue --by due_day --grain hour", "InvalidRequest"),
    ],
)
def test_a_request_that_has_no_answer_is_refused(tmp_path, request_, code):
    project = write_project(tmp_path / "shop", SHOP)
    result = assay("query", project, "--dialect", "duckdb", "--metrics", *shlex.split(request_))
    assert (result.returncode, result.stdout) == (1, "")
    assert f"[{code}]" in result.stderr


def test_an_average_is_of_the_orders_and_not_of_the_stores(warehouse):
    brief = """
    entities:
      ticket:
        fields: {id: {required: true}, store: {}, amount: {type: 'decimal(9,2)'}, day: {type: date}}
    metrics:
      revenue: {grain: ticket, additivity: additive, agg: sum, expr: amount}
      orders: {grain: ticket, additivity: additive, agg: count, expr: id}
      order_value: {additivity: ratio, ratio: {numerator: revenue, denominator: orders}}
    marts:
      tickets:
        {grain: ticket, base: ticket, flatten: [{date: day, role: sold}],
         measures: [revenue, orders]}
    """
    warehouse.load(
        raw_ticket=[
            {"id": f"{store}{i}", "store": store, "amount": amount, "day": "2026-01-01"}
            for store, count, amount in (("a", 10, "10000"), ("b", 100, "2000"))
            for i in range(count)
        ]
    )
    # Nothing is built, so the answer comes straight from the source.
    _, value = warehouse.query(warehouse.project(brief), "--metrics", "order_value")
    assert value == "2727.272727"
    assert round(Decimal(value), 2) == Decimal("2727.27")


def test_the_refused_fan_out_would_triple_the_sum(warehouse):
    brief = """
    entities:
      parcel:
        fields: {id: {}, postage: {type: 'decimal(6,2)'}, day: {type: date}}
      item:
        fields: {id: {}, parcel_ref: {}, day: {type: date}}
    relationships:
      - {name: packed, from: item, to: parcel, via: {parcel_ref: id}, cardinality: many_to_one}
    metrics:
      shipping: {grain: parcel, additivity: additive, agg: sum, expr: postage}
    marts:
      shipments: {grain: BASE, base: BASE, flatten: [JOIN{date: day, role: sent}],
                  measures: [shipping]}
    """
    day = {"day": "2026-01-01"}
    warehouse.load(
        raw_parcel=[{"id": "p", "postage": "9.00", **day}],
        raw_item=[{"id": item, "parcel_ref": "p", **day} for item in "abc"],
    )
    wrong = brief.replace("BASE", "item").replace("JOIN", "{via: packed, prefix: parcel_}, ")
    report = json.loads(assay("check", warehouse.project(wrong), "--format", "json").stdout)
    assert [issue["code"] for issue in report["issues"]] == ["GrainViolation"]

    right = warehouse.project(brief.replace("BASE", "parcel").replace("JOIN", ""))
    warehouse.run(right)
    assert warehouse.query(right, "--metrics", "shipping") == ["shipping", "9.00"]
    refused = "SELECT sum(postage) FROM silver.item JOIN silver.parcel ON parcel_ref = parcel.id"
    with warehouse.connected() as engine:
        assert engine.query(refused).rows == [(Decimal("27.00"),)]
