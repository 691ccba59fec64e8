"""Merging, dedupe, quality rules, the reject table and audits, on every engine."""

import hashlib
import random
import re
from collections import Counter
from decimal import Decimal

import pytest
from modelling import INGESTED_AT, INGESTION, assert_rows, delivered, grid

RULES = r"""
entities:
  checked:
    quarantine: {retention: 90d}
    partition_by: [shelf]
    quality:
      - {rule: expression, name: ordered, expr: LOW <= High, on_fail: flag}
      - {rule: expression, name: a_known_load, expr: _load_id <> 'stray', on_fail: quarantine}
      - {rule: referential, via: owned, on_missing: unknown_member}
      - {rule: referential, via: made, on_missing: quarantine}
      - {rule: referential, via: sold, on_missing: flag}
    fields:
      id: {}
      needed: {quality: [{rule: not_null, on_fail: quarantine}]}
      low: {type: int, quality: [{rule: range, min: 0, on_fail: quarantine}]}
      high:
        type: int
        quality:
          - {rule: coercible, on_fail: flag}
          - {rule: range, max: 10, on_fail: flag}
          - {rule: range, max: 100, on_fail: quarantine}
      price:
        type: decimal(4,2)
        quality: [{rule: range, min: '0.01', max: '9.5', on_fail: flag}]
      day:
        type: date
        transform: [{parse_date: ISO8601}]
        quality: [{rule: range, min: '2020-01-01', on_fail: flag}]
      part: {type: int, transform: [{split_part: ['-', 2]}, to_int]}
      code: {quality: [{rule: length, min: 2, max: 3, on_fail: flag}]}
      zip: {quality: [{rule: pattern, regex: '^\d{5}$|^[A-Z]\.(?:x|y)+$', on_fail: flag}]}
      state:
        transform: [{enum_map: [o, open, c, closed]}]
        quality: [{rule: in_enum, on_fail: quarantine}]
      size: {quality: [{rule: in_set, values: [s, "o'clock"], on_fail: flag}]}
      level: {type: int, quality: [{rule: in_set, values: [1, 2], on_fail: flag}]}
      shelf: {}
      slot: {quality: [{rule: unique, on_fail: flag}]}
      accented: {quality: [{rule: normalize, form: nfc, on_fail: flag}]}
      plain: {quality: [{rule: charset, allow: [U+0041-U+005D, U+002D, U+1F3ED], on_fail: flag}]}
      visible: {quality: [{rule: charset, forbid: [U+000A, U+200B-U+200D], on_fail: flag}]}
      owner: {}
      maker: {}
      seller: {}
  party:
    quarantine: {retention: 90d}
    fields:
      id: {}
      age: {type: int}
relationships:
  - {name: owned, from: checked, to: party, via: {owner: id}, cardinality: many_to_one}
  - {name: made, from: checked, to: party, via: {maker: id}, cardinality: many_to_one}
  - {name: sold, from: checked, to: party, via: {seller: id}, cardinality: many_to_one}
"""
KEPT, REJECTED = "kept", "rejected"

# A row's cells beside its nulls, where it goes, and the rules that it fires.
FATES = [
    ({}, KEPT, ""),
    ({"needed": ""}, KEPT, ""),
    ({"needed": None}, REJECTED, "needed_not_null"),
    ({"low": "0", "high": "10"}, KEPT, ""),
    ({"low": "-1"}, REJECTED, "low_range_min"),
    ({"low": "one"}, REJECTED, "low_coercible"),
    ({"high": "one"}, KEPT, "high_coercible"),
    ({"high": "11"}, KEPT, "high_range_max"),
    ({"high": "101"}, REJECTED, "high_range_max high_range_max_2"),
    ({"low": "2", "high": "1"}, KEPT, "ordered"),
    ({"_load_id": "stray"}, REJECTED, "a_known_load"),
    ({"price": "0.01"}, KEPT, ""),
    ({"price": "9.504"}, KEPT, ""),
    ({"price": "0"}, KEPT, "price_range"),
    ({"price": "9.51"}, KEPT, "price_range"),
    ({"price": "100"}, REJECTED, "price_coercible"),
    ({"day": "2020-01-01"}, KEPT, ""),
    ({"day": "2019-12-31"}, KEPT, "day_range_min"),
    ({"day": "2020-02-30"}, REJECTED, "day_coercible"),
    ({"part": "no dash"}, KEPT, ""),
    ({"code": "é🏭é"}, KEPT, ""),
    ({"code": "🏭"}, KEPT, "code_length"),
    ({"code": "abc "}, KEPT, "code_length"),
    ({"zip": "12345"}, KEPT, ""),
    ({"zip": "A.xyx"}, KEPT, ""),
    ({"zip": "123456"}, KEPT, "zip_pattern"),
    ({"zip": "12345\n"}, KEPT, "zip_pattern"),
    ({"zip": "Axx"}, KEPT, "zip_pattern"),
    ({"state": "o"}, KEPT, ""),
    ({"state": "closed"}, KEPT, ""),
    ({"state": "O"}, REJECTED, "state_in_enum"),
    ({"size": "o'clock", "level": "02"}, KEPT, ""),
    ({"size": "S", "level": "3"}, KEPT, "level_in_set size_in_set"),
    ({"slot": "a", "shelf": "1"}, KEPT, "slot_unique"),
    ({"slot": "a", "shelf": "1", "low": "-1"}, REJECTED, "low_range_min slot_unique"),
    ({"slot": "a", "shelf": "2"}, KEPT, ""),
    ({"slot": "A", "shelf": "2"}, KEPT, ""),
    ({"accented": "caf\u00e9 ﬁ"}, KEPT, ""),
    ({"accented": "cafe\u0301"}, KEPT, "accented_normalize"),
    ({"plain": "A-Z\\]🏭", "visible": "a b"}, KEPT, ""),
    ({"plain": "", "visible": ""}, KEPT, ""),
    ({"plain": "Ab", "visible": "a\u200cb"}, KEPT, "plain_charset visible_charset"),
    ({"plain": "A\n", "visible": "a\n"}, KEPT, "plain_charset visible_charset"),
    ({"owner": "p", "maker": "p", "seller": "p"}, KEPT, ""),
    ({"owner": "P"}, KEPT, "owned_referential"),
    ({"seller": "nobody"}, KEPT, "sold_referential"),
    ({"maker": "quarantined"}, REJECTED, "made_referential"),
    (
        {"zip": "", "owner": "", "code": "", "low": "1", "high": "0"},
        KEPT,
        "code_length ordered owned_referential zip_pattern",
    ),
]


@pytest.fixture(scope="module")
def checked(warehouse):
    rows = ({"id": str(i), "needed": "here", **cells} for i, (cells, *_) in enumerate(FATES))
    parties = grid("id | age\n p | 1\n quarantined | old")
    warehouse.load(raw_checked=delivered(rows), raw_party=delivered(parties))
    report = warehouse.run(warehouse.project(RULES))
    return report, warehouse.table("silver.checked"), warehouse.table("silver.checked__reject")


@pytest.mark.parametrize("index", range(len(FATES)), ids=[ascii(fate[0]) for fate in FATES])
def test_a_row_meets_its_fate(checked, index):
    _, kept, rejected = checked
    row_id = f"r{index + 1}"
    found = [(KEPT, r["_quality_flags"]) for r in kept if r["_source_row_id"] == row_id]
    found += [(REJECTED, r["failed_rules"]) for r in rejected if r["_source_row_id"] == row_id]
    assert found == [FATES[index][1:]]


def test_a_row_is_ok_if_it_has_no_flags(checked):
    _, kept, _ = checked
    pairs = {(row["_quality_ok"], bool(row["_quality_flags"])) for row in kept}
    assert pairs == {("true", False), ("false", True)}
    assert (kept.types["_quality_flags"], kept.types["_quality_ok"]) == ("array", "bool")


def test_only_unknown_member_rewrites_a_key(checked):
    _, kept, _ = checked
    assert Counter(row["owner"] for row in kept if row["owner"]) == {"p": 1, "__unknown__": 2}
    assert {row["seller"] for row in kept} == {None, "p", "nobody"}


def test_the_report_counts_the_fates(checked):
    assert checked[0]["entities"]["checked"] == {
        "kept": sum(place == KEPT for _, place, _ in FATES),
        "flagged": sum(place == KEPT and rules != "" for _, place, rules in FATES),
        "quarantined": sum(place == REJECTED for _, place, _ in FATES),
        "deduped": 0,
        "nulled": {"day": 1},
    }


def reject_id(source, row_id):
    return hashlib.sha256(f"S{len(source)}:{source}S{len(row_id)}:{row_id}".encode()).hexdigest()


def test_the_reject_table_describes_a_row_and_follows_its_deliveries(warehouse):
    brief = """
    entities:
      visit:
        key: [site, number, day]
        quarantine: {retention: 90d, redact: [$.secret]}
        unmapped: [secret, note, is_new, price]
        fields:
          site: {transform: [upper]}
          number: {type: int}
          day: {type: date}
          seconds: {type: int, from: $.body.seconds}
    """
    project, later = warehouse.project(brief), "2026-02-01 10:30:00"
    first = {
        "site": 'a "b" \\ é\n',
        "number: int32": 7,
        "day": "2026-01-06",
        "body": '{"seconds": "long"}',
        "secret": "hidden",
        "note": None,
        "is_new: bool": True,
        "price: decimal(4,2)": "1.50",
        "ignored": "neither read nor listed",
        "_load_id": "one",
        "_ingested_at": INGESTED_AT,
        "_source_row_id": "é🏭1",
    }

    def rejected(row, **changes):
        raw = {name.partition(":")[0]: value for name, value in row.items()}
        del raw["secret"], raw["ignored"]
        return {
            "reject_id": reject_id("raw_visit", row["_source_row_id"]),
            "source_relation": "raw_visit",
            "mapping": "raw_visit->visit",
            "mapping_version": "1",
            "failed_rules": "seconds_coercible",
            "key_values": {"site": 'A "B" \\ É\n', "number": raw["number"], "day": "2026-01-06"},
            "raw": raw,
            **{name: row[name] for name in INGESTION},
            "first_seen": INGESTED_AT,
            "last_seen": row["_ingested_at"],
            "resolved_at": None,
            "last_evaluated_at": None,
        } | changes

    def deliver(*rows):
        warehouse.load(raw_visit=rows)
        warehouse.run(project)
        return sorted(warehouse.table("silver.visit__reject"), key=lambda row: row["raw"]["number"])

    once = first | {"number: int32": 8, "_source_row_id": "2"}
    assert deliver(first, once) == [rejected(first), rejected(once)]

    again = first | {"_load_id": "two", "_ingested_at": later, "note": "again"}
    new = again | {"number: int32": 9, "_source_row_id": "3"}
    assert deliver(again, new) == [rejected(again), rejected(once), rejected(new, first_seen=later)]


MERGED = """
canonical_fields:
  total:
    entity: sale
    type: decimal(8,2)
    recipes: [{id: product, requires: [price, units], expr: price * units}]
entities:
  sale:
    sources:
      web: {id: {from: $.ref, transform: [upper]}}
      till:
        note: null
        at: {transform: [{parse_ts: ISO8601}, {to_utc: Europe/Paris}]}
        total: {direct: $.paid}
    fields:
      id: {}
      note: {}
      at: {type: timestamp, transform: [{parse_ts: ISO8601}]}
      total:
        type: decimal(8,2)
        canonical: total
        recipe: product
        from: {price: $.price, units: $.units}
        direct: $.total
  member:
    sources: {club_a: {}, club_b: {}}
    dedupe: {keep: latest_by, field: _ingested_at, tie_break: [rank]}
    fields: {id: {}, rank: {type: int}, fate: {}}
"""


@pytest.fixture(scope="module")
def merged(warehouse):
    warehouse.load(
        web="""
        ref | note | at                  | price | units | total
        a   | gift | 2026-01-06T12:00:00 | 2.50  | 2     | 5
        """,
        till="""
        id | at                  | price | units | paid
        B  | 2026-01-06T12:00:00 | 1.10  | 3     | 3.30
        """,
        club_a="""
        id     | _ingested_at        | rank | _source_row_id | _load_id | fate
        time   | 2026-01-05T09:00:00 | 9    | 9              | l        | lost
        time   | 2026-01-05 10:00:00 | 1    | 1              | l        | won
        rank   | 2026-01-05 10:00:00 | 10   | 2              | l        | won
        rank   | 2026-01-05 10:00:00 | ~    | 8              | l        | lost
        source | 2026-01-05 10:00:00 | 1    | 7              | l        | lost
        row    | 2026-01-05 10:00:00 | 1    | a              | l        | won
        row    | 2026-01-05 10:00:00 | 1    | B              | l        | lost
        """,
        club_b="""
        id     | _ingested_at        | rank | _source_row_id | _load_id | fate
        other  | 2026-01-05 10:00:00 | 1    | 1              | l        | won
        rank   | 2026-01-05 10:00:00 | 9    | 3              | l        | lost
        source | 2026-01-05 10:00:00 | 1    | 2              | l        | won
        """,
    )
    # A key in two sources would stop a run, so this goes through the files.
    return warehouse.execute(warehouse.compile(warehouse.project(MERGED), with_source=True))


def test_a_merged_entity_reads_each_source_by_its_own_mapping(warehouse, merged):
    table = warehouse.table("silver.sale")
    expected = grid("""
        id | note | at                  | total | total__direct | _source
        A  | gift | 2026-01-06 12:00:00 | 5.00  | 5.00          | web
        B  | ~    | 2026-01-06 11:00:00 | 3.30  | 3.30          | till
    """)
    assert_rows(table, [row | {"_quality_flags": "", "_quality_ok": "true"} for row in expected])
    assert set(table.types) == {*expected[0], "_quality_flags", "_quality_ok"}
    assert (merged["sale_total_reconcile"], merged["sale_source_collision"]) == (0, 0)


def test_dedupe_goes_by_field_then_tie_break_then_source_then_row(warehouse, merged):
    table = warehouse.table("silver.member")
    ids = "time", "rank", "source", "row", "other"
    assert_rows(table, [{"id": name, "fate": "won"} for name in ids])
    assert set(INGESTION) < set(table.types)
    assert merged["member_source_collision"] > 0
    assert merged["member_ingestion_metadata"] == 0, "row ids need differ only within a source"


AUDITED = """
canonical_fields:
  total:
    entity: bill
    type: int
    recipes: [{id: twice, requires: [half], expr: half * 2}]
entities:
  payer:
    sources: {payers: {}, old_payers: {}}
    fields:
      id: {}
      age: {type: int, assert: {min: 18, max: 99}}
      joined: {type: date, assert: {min: '2020-01-01'}}
      name: {assert: {not_null: true, regex: '[0-9]x'}}
      tier: {assert: {enum: [gold, "it's"]}}
  account:
    fields: {payer_id: {}, owed: {type: int}}
  bill:
    quarantine: {retention: 1d}
    fields:
      id: {}
      payer_id: {}
      day: {type: date}
      amount:
        type: int
        quality:
          - {rule: range, max: 50, on_fail: fail}
          - {rule: range, min: 0, max: 60, on_fail: quarantine}
      total: {type: int, canonical: total, recipe: twice, from: {half: $.half}, direct: $.total}
relationships:
  - {name: billed, from: bill, to: payer, via: {payer_id: id}, cardinality: many_to_one}
reconcile:
  - {name: books, left: sum(bill.amount) by payer_id, right: account.owed, tolerance: 1,
     on_fail: flag}
coverage:
  - {name: active, relationship: billed, min: 2, on_fail: fail}
marts:
  bills:
    grain: bill
    base: bill
    flatten: [{date: day, role: due}]
    assert:
      - {name: modest, measure: amount, agg: sum, by: [due_month], max: 80, on_fail: fail}
      - {name: typical, measure: amount, agg: avg, min: '20.5', on_fail: flag}
      - {name: few, measure: id, agg: count, min: 4, max: 4, on_fail: flag}
"""
CLEAN = {
    "payers": """
        id | age | joined     | name | tier
        a  | 18  | 2020-01-01 | a1xb | it's
    """,
    "old_payers": """
        id | age | joined | name | tier
        b  | 99  | ~      | 2x   | ~
    """,
    "raw_account": """
        payer_id | owed
        a        | 79
        b        | 2
    """,
    "raw_bill": """
    id | payer_id | day        | amount | half | total | _source_row_id | _ingested_at | _load_id
    1  | a        | 2026-01-01 | 50     | 1    | 2     | 1              | 2026-03-01   | l
    2  | a        | 2026-01-31 | 30     | ~    | ~     | 2              | 2026-03-01   | l
    3  | b        | 2026-02-01 | 1      | 1    | 2     | 3              | 2026-03-01   | l
    4  | b        | 2026-02-01 | 1      | 1    | 2     | 4              | 2026-03-01   | l
    5  | b        | 2026-02-01 | -1     | 1    | 2     | 5              | 2026-03-01   | l
    """,
}
# These come as well as the clean rows.
DIRTY = {
    "payers": """
        id | age | joined     | name | tier
        b  | 17  | 2019-12-31 | ~    | Gold
        c  | 100 | ~          | x1   | ~
    """,
    "raw_account": """
        payer_id | owed
        only     | 0
        only     | 0
        ~        | 0
    """,
    "raw_bill": """
    id | payer_id | day        | amount | half | total | _source_row_id | _ingested_at | _load_id
    6  | c        | 2026-01-05 | 51     | 1    | 3     | 6              | 2026-03-01   | ~
    7  | a        | 2026-01-05 | 61     | 1    | 2     | 7              | soon         | l
    8  | ~        | 2026-03-01 | 0      | 1    | x     | 8              | ~            | l
    9  | a        | 2026-03-01 | 0      | ~    | 2     | ~              | 2026-03-01   | l
    10 | a        | 2026-03-01 | 0      | 1    | 2     | 3              | 2026-03-01   | l
    """,
}
SOME = range(1, 100)  # Where it is open whether a repeated key gives one row or one for each copy.

# Whether it blocks, and how many of the dirty rows it gives.
AUDITS = {
    "payer_age_min": (True, [1]),
    "payer_age_max": (True, [1]),
    "payer_joined_min": (True, [1]),
    "payer_name_not_null": (True, [1]),
    "payer_name_regex": (True, [1]),
    "payer_tier_enum": (True, [1]),
    "payer_source_collision": (True, SOME),
    "payer_key_unique": (True, SOME),
    "account_key_unique": (True, SOME),
    "bill_key_unique": (True, [0]),
    "bill_amount_range_max": (True, [2]),  # One of them is quarantined.
    "bill_total_reconcile": (True, [3]),
    "bill_ingestion_metadata": (True, [5, 6]),
    "bill_conservation": (True, [0]),
    "books_reconcile": (False, [2, 3]),  # The two keys that one side lacks, but not the null key.
    "active_coverage": (True, [1]),
    "bills_modest": (True, [1]),
    "bills_typical": (False, [1]),
    "bills_few": (False, [1]),
}


def test_each_audit_passes_at_its_bounds_and_fails_past_them(warehouse):
    project = warehouse.project(AUDITED)
    warehouse.load(**CLEAN)
    audits = warehouse.run(project)["audits"]
    assert audits == {name: {"blocking": b, "rows": 0} for name, (b, _) in AUDITS.items()}

    warehouse.load(**{name: grid(CLEAN[name]) + grid(DIRTY[name]) for name in DIRTY})
    artifacts = warehouse.compile(project, with_source=True)
    counts = warehouse.execute(artifacts)
    assert counts.keys() == AUDITS.keys()
    assert {name: n for name, n in counts.items() if n not in AUDITS[name][1]} == {}
    flags = {row["id"]: row["_quality_flags"] for row in warehouse.table("silver.bill")}
    assert (flags["1"], flags["6"]) == ("", "amount_range_max")

    warehouse.sql("INSERT INTO silver.bill SELECT * FROM silver.bill WHERE id = '1'")
    conservation = [artifact for artifact in artifacts if artifact["name"] == "bill_conservation"]
    assert warehouse.execute(conservation) == {"bill_conservation": 1}


RANDOM = """
entities:
  reading:
    key: [meter, slot]
    dedupe: {keep: latest_by, field: version, tie_break: [author, _load_id]}
    quarantine: {retention: 1d}
    fields:
      meter: {}
      slot: {type: int}
      version: {type: int}
      author: {}
      value:
        type: decimal(4,1)
        quality:
          - {rule: range, min: 0, on_fail: quarantine}
          - {rule: not_null, on_fail: flag}
      tag: {quality: [{rule: unique, on_fail: flag}]}
"""


def random_readings(seed):
    chance = random.Random(seed)
    choices = {
        "meter": [None, "", *"abcdefABCDEF"],
        "slot": [None, "1", "01", "2", "3", "4", "5", "6"],
        "version": [None, "9", "10"],
        "author": [None, "a", "B", "é"],
        "_load_id": ["l1", "l2"],
        "value": [None, "x", "1000", "-0.1", "0", "2.5", "999.9"],
        "tag": [None, *map(str, range(200))],
    }
    return delivered({name: chance.choice(c) for name, c in choices.items()} for _ in range(400))


def route(rows):
    """The reference: the fired rules of each row that is kept, and of each that is rejected."""

    def number(text):
        return text and int(text)

    def recency(row):
        values = number(row["version"]), row["author"], row["_load_id"], row["_source_row_id"]
        return [(value is not None, value) for value in values]

    survivors = {(r["meter"], number(r["slot"])): r for r in sorted(rows, key=recency)}.values()
    tags = Counter(row["tag"] for row in survivors)
    kept, rejected = {}, {}
    for row in survivors:
        fits = re.fullmatch(r"-?\d{1,3}(\.\d)?", row["value"] or "")
        fired = {
            "tag_unique": row["tag"] is not None and tags[row["tag"]] > 1,
            "value_coercible": row["value"] is not None and not fits,
            "value_not_null": not fits,
            "value_range_min": fits and Decimal(row["value"]) < 0,
        }
        place = rejected if fired["value_coercible"] or fired["value_range_min"] else kept
        place[row["_source_row_id"]] = " ".join(name for name in fired if fired[name])
    return kept, rejected


@pytest.mark.parametrize("how", ["run", "compile"])
def test_random_rows_go_where_the_reference_sends_them(warehouse, how):
    rows, project = random_readings(how), warehouse.project(RANDOM)
    warehouse.load(raw_reading=rows)
    kept, rejected = route(rows)
    if how == "run":
        counts = warehouse.run(project)["entities"]["reading"]
        assert counts["deduped"] == len(rows) - len(kept) - len(rejected)
    else:
        warehouse.sql("CREATE TABLE bronze.raw_reading AS SELECT * FROM raw_reading")
        audits = warehouse.execute(warehouse.compile(project, with_source=False))
        assert set(audits.values()) == {0}
    for table, column, expected in (
        ("silver.reading", "_quality_flags", kept),
        ("silver.reading__reject", "failed_rules", rejected),
    ):
        actual = [(row["_source_row_id"], row[column]) for row in warehouse.table(table)]
        assert sorted(actual) == sorted(expected.items())
