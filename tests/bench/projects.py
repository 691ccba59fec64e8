"""Model projects that both Assay and bloomery accept, and rows for them.

A project is a number of shops, each with four entities, two marts and seven metrics.
"""

import json
import random
from dataclasses import dataclass
from textwrap import indent

# The text of each document, by its file's name.
Files = dict[str, str]


@dataclass(frozen=True)
class Field:
    """In `mapping` and `more`, # is the shop's number. `cell` is the SQL for row `i`."""

    name: str
    type: str
    mapping: str
    cell: str = ""
    rules: str = ""
    more: str = ""
    is_optional: bool = False


def chain(column: str, *steps: str) -> str:
    return f'from: "$.{column}"' + (f", transform: [{', '.join(steps)}]" if steps else "")


def pick(*values: str) -> str:
    return f"(ARRAY{list(values)})[CAST(i % {len(values)} AS INT) + 1]"


def rule(name: str, on_fail: str, keys: str = "") -> str:
    return f"{{rule: {name}, {keys + ', ' if keys else ''}on_fail: {on_fail}}}"


MONEY = "decimal(12,2)"
CENTS = "CAST(i * 7919 % 100000 AS TEXT)"
EUROS = "CAST(CAST(i * 7919 % 100000 * 0.01 AS DECIMAL(12,2)) AS TEXT)"
DAY = "CAST(DATE '2024-01-01' + CAST(i % 700 AS INT) AS TEXT)"
MOMENT = f"{DAY} || 'T' || CAST(10 + i % 14 AS TEXT) || ':' || CAST(10 + i % 50 AS TEXT) || ':00'"
POSITIVE = rule("range", "quarantine", "min: 0")

# The first field of each is its key.
ENTITIES = {
    "customer": [
        Field("id", "string", chain("id"), "'C' || i", more="required: true"),
        Field(
            "email",
            "string",
            chain("email", "trim", "lower"),
            "' User' || i || " + pick("@example.com", "@Example.org", "@example.net"),
            rule("pattern", "flag", r"regex: '^[^@ ]+@[^@ ]+\.[a-z]{2,}$'"),
        ),
        Field(
            "country",
            "string",
            chain("country", "upper"),
            pick("de", "FR", "nl", "US", "no", "se", "DK"),
            rule("length", "flag", "min: 2, max: 2"),
        ),
        Field(
            "segment",
            "string",
            chain("segment", "{enum_map: [b2b, business, b2c, consumer]}"),
            pick("b2b", "b2c", "b2c"),
            rule("in_enum", "quarantine"),
        ),
        Field(
            "referrer",
            "string",
            chain("referrer", "{nullif: none}", "{coalesce: direct}"),
            pick("none", "search", "mail"),
            is_optional=True,
        ),
    ],
    "product": [
        Field("id", "string", chain("id"), "'P' || i", more="required: true"),
        Field("title", "string", chain("title", "trim"), "'Item ' || i", rule("unique", "flag")),
        Field(
            "list_price",
            MONEY,
            chain("cents", "{to_decimal: [10, 0]}", '{multiply: "0.01"}'),
            CENTS,
            POSITIVE,
        ),
        Field("is_active", "bool", chain("active", "to_bool"), pick("true", "false")),
        Field(
            "family",
            "string",
            chain("code", '{split_part: ["-", 1]}'),
            pick("tee-red", "cap-green"),
            is_optional=True,
        ),
        Field("listed_on", "date", chain("listed", "{parse_date: ISO8601}"), DAY, is_optional=True),
    ],
    "sale": [
        Field("id", "string", chain("id"), "'S' || i", more="required: true"),
        Field("customer_ref", "string", chain("customer"), "'C' || (1 + i * 31 % {rows})"),
        Field(
            "placed_at",
            "timestamp",
            chain("placed", "{parse_ts: ISO8601}", "{to_utc: Europe/Berlin}"),
            MOMENT,
            more="assert: {not_null: true}",
        ),
        Field(
            "freight",
            MONEY,
            chain("freight", "{to_decimal: [12, 2]}"),
            EUROS,
            POSITIVE,
            "canonical: freight_#",
        ),
        Field(
            "status",
            "string",
            chain("status"),
            pick("paid", "paid", "open", "refunded", "lost"),
            rule("in_set", "flag", "values: [paid, open, refunded]"),
        ),
        Field(
            "channel",
            "string",
            chain("payload.channel"),
            f"""CAST('{{"channel": "' || {pick("web", "app")} || '", "page": 3}}' AS JSON)""",
            is_optional=True,
        ),
    ],
    "line": [
        Field("id", "int", chain("id", "to_int"), "CAST(i AS TEXT)", more="required: true"),
        Field("sale_ref", "string", chain("sale"), "'S' || (1 + i * 17 % {rows})"),
        Field("product_ref", "string", chain("product"), "'P' || (1 + i % 1000)"),
        Field("shipped_on", "date", chain("shipped", "{parse_date: ISO8601}"), DAY),
        Field(
            "quantity",
            "int",
            chain("units", "to_int"),
            "CAST(1 + i % 9 AS TEXT)",
            rule("not_null", "fail"),
            "canonical: quantity_#, assert: {min: 1}",
        ),
        Field(
            "amount",
            MONEY,
            chain("total", "{to_decimal: [12, 2]}"),
            EUROS,
            rule("range", "quarantine", "min: 10"),
            "canonical: amount_#",
        ),
        Field(
            "unit_price",
            "decimal(12,4)",
            'recipe: from_total, from: {amount_#: "$.total", quantity_#: "$.units"}',
            more="canonical: unit_price_#",
        ),
        Field(
            "coupon",
            "string",
            chain("coupon", "{strip_prefix: promo-}"),
            pick("promo-spring", "staff"),
            is_optional=True,
        ),
    ],
}

INGESTION = {
    "_load_id": "'load-' || i % 3",
    "_ingested_at": "'2026-01-0' || (1 + i % 3) || ' 00:00:00'",
    "_source_row_id": "'row-' || i",
}
QUALITY = {
    "customer": "dedupe: {keep: latest_by, field: _ingested_at, tie_break: [_load_id]}\n",
    "product": "",
    "sale": "quality:\n  - {rule: referential, via: buyer_#, on_missing: unknown_member}\n",
    "line": "quality:\n"
    '  - {rule: expression, name: modest, expr: "quantity < 9 OR amount < 900", on_fail: flag}\n',
}

NET = "unit: currency, tax_basis: net, currency: EUR"
CANONICAL_FIELDS = f"""\
freight_#: {{entity: sale_#, type: "{MONEY}", {NET}}}
quantity_#: {{entity: line_#, type: int, unit: count}}
amount_#: {{entity: line_#, type: "{MONEY}", {NET}}}
unit_price_#:
  entity: line_#
  type: decimal(12,4)
  unit: currency
  tax_basis: net
  recipes:
    - {{id: from_total, requires: [amount_#, quantity_#], expr: "amount_# / quantity_#"}}
"""
RELATIONSHIPS = """\
- {name: buyer_#, from: sale_#, to: customer_#, via: {customer_ref: id}, cardinality: many_to_one}
- {name: part_of_#, from: line_#, to: sale_#, via: {sale_ref: id}, cardinality: many_to_one}
- {name: item_#, from: line_#, to: product_#, via: {product_ref: id}, cardinality: many_to_one}
"""
METRICS = """\
revenue_#: {requires: [amount_#], grain: line_#, additivity: additive, agg: sum, expr: amount}
units_#: {requires: [quantity_#], grain: line_#, additivity: additive, agg: sum, expr: quantity}
lines_#: {grain: line_#, additivity: additive, agg: count, expr: id}
line_value_#:
  grain: line_#
  additivity: ratio
  ratio: {numerator: revenue_#, denominator: lines_#}
sales_#: {grain: sale_#, additivity: additive, agg: count, expr: id}
buyers_#: {grain: sale_#, additivity: distinct_count, agg: count_distinct, expr: customer_ref}
paid_freight_#:
  requires: [freight_#]
  grain: sale_#
  additivity: additive
  agg: sum
  expr: "CASE WHEN status = 'paid' THEN freight ELSE 0 END"
"""
MARTS = """\
sales_#:
  grain: sale_#
  base: sale_#
  flatten:
    - {via: buyer_#, prefix: buyer_}
    - {date: placed_at, role: placed}
  measures: [sales_#, buyers_#, paid_freight_#]
lines_#:
  grain: line_#
  base: line_#
  flatten:
    - {via: part_of_#, prefix: parent_}
    - {via: item_#, prefix: item_}
    - {date: shipped_on, role: shipped}
  measures: [revenue_#, units_#, lines_#]
"""


def entity(kind: str, fields: list[Field], has_rules: bool) -> str:
    text = f"grain: one row per {kind}\nkey: [id]\nfields:\n"
    for field in fields:
        more = f", {field.more}" if field.more else ""
        text += f"  {field.name}: {{type: {json.dumps(field.type)}{more}}}\n"
    if has_rules:
        text += "quarantine: {retention: 90d}\n" + QUALITY[kind]
    return f"{kind}_#:\n{indent(text, '  ')}"


def mapping(kind: str, fields: list[Field], has_rules: bool) -> str:
    key, *others = fields
    text = f"mapping_version: 1\nsource: raw_{kind}_#\ntarget: {kind}_#\n"
    text += f"key:\n  id: {{{key.mapping}}}\nfields:\n"
    for field in others:
        rules = f", quality: [{field.rules}]" if has_rules and field.rules else ""
        text += f"  {field.name}: {{{field.mapping}{rules}}}\n"
    if has_rules:
        text += f"unmapped: {json.dumps([f'$.{column}' for column in INGESTION])}\n"
    return text


def generate(entity_count: int, has_rules: bool, seed: int = 1) -> Files:
    """The first shop has every field, and the others a random share of the optional ones."""
    chance = random.Random(seed)
    shops = range(entity_count // len(ENTITIES))
    files, entities = {}, ""
    for shop in shops:
        for kind, all_fields in ENTITIES.items():
            fields = [f for f in all_fields if not (shop and f.is_optional and chance.randrange(2))]
            entities += entity(kind, fields, has_rules).replace("#", str(shop))
            text = mapping(kind, fields, has_rules)
            files[f"mapping_{kind}_{shop}.yaml"] = text.replace("#", str(shop))

    def for_each_shop(text: str) -> str:
        return indent("".join(text.replace("#", str(shop)) for shop in shops), "  ")

    return files | {
        "catalog.yaml": "catalog_version: 1\nvertical: retail\n"
        "date_dimension: {start_year: 2024, end_year: 2026}\n"
        f"canonical_fields:\n{for_each_shop(CANONICAL_FIELDS)}",
        "entity_model.yaml": f"spec_version: 1\nentities:\n{indent(entities, '  ')}"
        f"relationships:\n{for_each_shop(RELATIONSHIPS)}",
        "metrics.yaml": f"metrics_version: 1\nmetrics:\n{for_each_shop(METRICS)}",
        "marts.yaml": f"marts_version: 1\nmarts:\n{for_each_shop(MARTS)}",
    }


def bronze(rows: int) -> str:
    """SQL, for DuckDB or PostgreSQL, that makes the first shop's sources, of text and JSON."""
    script = "CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold;"
    for kind, fields in ENTITIES.items():
        cells = {f.mapping.split('"')[1].split(".")[1]: f.cell for f in fields if f.cell}
        columns = ", ".join(f"{cell} AS {name}" for name, cell in (cells | INGESTION).items())
        count = 1000 if kind == "product" else rows
        script += (
            f"CREATE TABLE bronze.raw_{kind}_0 AS SELECT {columns.replace('{rows}', str(rows))} "
            f"FROM generate_series(CAST(1 AS BIGINT), {count}) AS numbers (i);"
        )
    return script + "ANALYZE"
