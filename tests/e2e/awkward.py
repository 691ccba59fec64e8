"""Tables of the values on which engines like to differ."""

import random
from datetime import UTC, date, datetime, time
from decimal import Decimal
from math import inf, nan
from uuid import UUID

from proof import table_of


def integers(bits):
    return [None, 0, 1, -1, 2, 7, -7, 15, -25, 100, 2**bits - 1, -(2**bits), 2 ** (bits // 2 + 1)]


def decimals(precision, scale):
    most = Decimal(f"{10**precision - 1}e-{scale}")
    usual = ["0", "0.5", "-0.5", "0.05", "1", "-1", "3", "2.5", "-2.345", "1.005", "19.99", "0.07"]
    fitting = [value for value in map(Decimal, usual) if abs(value) < most]
    fitting = [value for value in fitting if -value.as_tuple().exponent <= scale]
    mixed = Decimal(f"{('1234567890' * 4)[:precision]}e-{scale}")
    return [None, most, most.copy_negate(), Decimal(f"1e-{scale}"), mixed, *fitting]


FLOATS = [None, 0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 1.5, 2.5, -2.5, 1.005, 2.675, 0.125, 25.0, 1e-7]
FLOATS += [123456.789, 1e15, 1e22, 16777216.0, 0.49999999999999994, nan, inf, -inf]
DOUBLES = [*FLOATS, 1.7976931348623157e308, 5e-324, 1e-300, 2.0**52 + 1, 1 / 3]
SINGLES = [*FLOATS, 3.4028234e38, 1e-38]

STRINGS = [None, "", " ", "a", "A", "B", "a ", "abc", "hello", "a,b,,c", ",", "ababa", "Dr Who Ltd"]
STRINGS += ["ß", "ẞß", "É", "é", "e\u0301", "İıIi", "ΟΔΟΣ", "ǅᾳŉﬁ", "😀 Köln", "\uffee", "𐐀𐐨"]
STRINGS += ["\t a\n", "\xa0a\u2003", "\x85\u3000a\u2028", "\u200ba\x1f", "\u180ea\ufeff", "a\nb\n"]
STRINGS += ["it's", "\\", '"', "%_", "$1", "12", "-1.5", "true", "2024-02-29", "EUR"]

CLOCKS = [
    None,
    *map(
        datetime.fromisoformat,
        [
            "0001-01-01 00:00",
            "9999-12-31 23:59:59.999999",
            "1582-10-10 12:00",
            "1969-12-31 23:59:59.999999",
            "1969-12-31 23:59:58.0005",
            "1970-01-01 00:00",
            "2023-02-28 10:00:00.12",
            "2023-12-31 23:30",
            "2024-01-01 00:00:00.000001",
            "2024-01-31 10:00",
            "2024-02-29 09:59:59.9995",
            "2024-03-31 10:00",
            "2024-03-10 02:30",  # Skipped in America.
            "2024-11-03 01:30",  # Repeated there.
            "2024-11-03 00:59:59.999999",
            "2024-11-03 02:00",
            "2026-03-29 02:30",  # In Europe.
            "2026-10-25 02:30:00.000123",
            "2024-04-07 01:45",  # On Lord Howe Island, by half an hour.
            "2024-10-06 02:15",
            "2011-12-30 12:00",  # Samoa skipped the day.
            "2100-07-01 12:00",
        ],
    ),
]
DATES = list(dict.fromkeys(clock and clock.date() for clock in CLOCKS))
INSTANTS = [clock and clock.replace(tzinfo=UTC) for clock in CLOCKS]
TIMES = [None, time(), time(23, 59, 59, 999999), time(10, 0, 0, 120000), time(10, 20)]
UUIDS = [None, UUID(int=0), UUID(int=2**128 - 1), UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")]
JSONS = [None, "null", "1", '"a b"', "[]", '[1, [2, null], {"a": true}]', '{"a": null}']
JSONS += ['{"a": {"b": "é \\" \\\\ \\n"}, "b": [10, 1.5]}', '{"0": 1, "a": "null", "last": 2}']
JSONS += ['{"gift": {"note": "hi"}}', '{"a": [{"b": 1}]}']

COLUMNS = {
    "b": ("bool", [None, True, False]),
    "i16": ("int16", integers(15)),
    "i32": ("int32", integers(31)),
    "i64": ("int64", [*integers(63), 2**53 + 1]),
    "f32": ("float32", SINGLES),
    "f64": ("float64", DOUBLES),
    "d2": ("decimal(2,2)", decimals(2, 2)),
    "d12": ("decimal(12,2)", decimals(12, 2)),
    "d18": ("decimal(18,9)", decimals(18, 9)),
    "d30": ("decimal(30,4)", decimals(30, 4)),
    "d38": ("decimal(38,20)", decimals(38, 20)),
    "s": ("string", STRINGS),
    "day": ("date", DATES),
    "ts": ("timestamp", CLOCKS),
    "tz": ("timestamptz", INSTANTS),
    "t": ("time", TIMES),
    "u": ("uuid", UUIDS),
    "bin": ("bytes", [None, b"", b"\0\xff", b"a\\"]),
    "j": ("json", JSONS),
}


def mix(count):
    """Each column twice, as `s` and `s_`. In a few rows the two are equal."""
    chance, columns = random.Random(1), {}
    for name, (kind, values) in COLUMNS.items():
        first, second = ((values * count)[:count] for _ in range(2))
        chance.shuffle(first)
        chance.shuffle(second)
        columns[name], columns[f"{name}_"] = (kind, first), (kind, first[:6] + second[6:])
    return table_of(**columns)


def pairs(kind, values):
    """Every value of `a` beside every value of `b`."""
    return table_of(a=(kind, values), b=(kind, [value for value in values for _ in values]))


MIXED = mix(60)

NUMBER_TEXTS = [
    None,
    "",
    " ",
    "12",
    " 12 ",
    "\t12",
    "12\n",
    "+5",
    "-0",
    "007",
    "1.5",
    " 1.5 ",
    "5.",
]
NUMBER_TEXTS += [".5", "-.005", ".", "-", "1e3", "1E-2", "1.5e+1", "5.e1", "1e", "1e400", "1e99"]
NUMBER_TEXTS += ["1e-99", "0e99", "5e-3", "5e-4", "49e-4", "0.00001e5", "12345678901234e-10"]
NUMBER_TEXTS += ["0x10", "1_000", "1,5", "1.5d", "１２", "NaN", "Infinity", "- 1", "1 2", "1.005"]
NUMBER_TEXTS += [str(n) for n in (2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 10**38 - 1, 10**38)]
NUMBER_TEXTS += ["99999999.994", "99999999.995", "0" * 37 + "1", "0." + "9" * 38, "0.995", "9.5"]
NUMBER_TEXTS += ["1" * 38 + "." + "5" * 38, "0.00" + "4" + "9" * 35, "1" * 38 + "e-36"]
NUMBER_TEXTS += ["true", "TRUE", " true ", "t", "tr", "Yes", "on", "OFF", "n", "0", "1", "\xa01"]

CLOCK_TEXTS = [
    None,
    "",
    "now",
    "today",
    "epoch",
    "infinity",
    "2024/01/05",
    "01/02/2024",
    "2024-1-5",
]
CLOCK_TEXTS += [
    "2024-01-05",
    " 2024-01-05 ",
    "2024-01-05\n",
    "2024-02-29",
    "2023-02-29",
    "20240105",
]
CLOCK_TEXTS += ["1900-02-29", "2024-04-31", "2024-13-01", "0000-01-01", "0001-01-01", "9999-12-31"]
CLOCK_TEXTS += [
    "1582-10-10",
    "10000-01-01",
    "２０２４-01-05",
    "2024-01-05Z",
    "2024-01-05T",
    "2024-01-05T10",
]
CLOCK_TEXTS += [
    f"{day}{hour}{suffix}"
    for day, hours, suffixes in [
        ("2024-01-05", ["T10:00:00", "t10:00", " 10:00:00.12"], ["", "Z", "z ", "+02:00", "-0330"]),
        ("2024-01-05", ["T10:00:00", "T10:00"], ["+02", "+14:00", "+14:30", "-00:30", " EST", "x"]),
        ("2024-01-05", ["T24:00:00", "T23:59:60", "T10:00:00.", "  10:00", "T1:00"], ["", "Z"]),
        ("1969-12-31", ["T23:59:59.9999999", "T23:59:59.12345678901234"], ["", "Z", "+01:00"]),
        ("2024-03-10", ["T02:30:00"], ["", "Z", "-05:00"]),
        ("2023-02-29", ["T02:30:00"], ["", "Z"]),
        ("0001-01-01", ["T12:00:00"], ["", "+01:00"]),
        ("9999-12-31", ["T23:59:59.999999"], ["", "Z"]),
    ]
    for hour in hours
    for suffix in suffixes
]
CLOCK_TEXTS += ["05.01.2024", "5.1.2024", "31.04.2024", "29.02.2023", "05.01.24", "05.01.2024x"]
CLOCK_TEXTS += [" 05.01.2024", "10.03.2024 02:30:00", "5.1.2024 1:2:3", "5.1.2024  1:2:3", "29.02"]
CLOCK_TEXTS += ["05.01.2024 24:00:00", "28.02", "202415", "20240105103000", "10:30", "2024", "0001"]
CLOCK_TEXTS += ["2024%'\\é$1 1", "01.01.0001", "10.10.1582", "00.01.2024", "2024T01", "2024t01"]

TEXTS = table_of(number=("string", NUMBER_TEXTS), clock=("string", CLOCK_TEXTS))

# The table that the examples of docs/functions.md read.
ORDERS = table_of(
    name=("string", STRINGS),
    quantity=COLUMNS["i32"],
    weight=COLUMNS["f64"],
    price=COLUMNS["d12"],
    currency=("string", [None, "EUR", "euro", "dollar", "usd"]),
    paid=COLUMNS["b"],
    day_text=("string", [None, "2024-02-29", "2023-02-29", "0001-01-01"]),
    time_text=("string", [None, "2024-01-05T10:00:00", "2024-01-05T10:00:00+01:00", "soon", ""]),
    placed_at=COLUMNS["ts"],
    details=COLUMNS["j"],
)


def rates(rows, rate="decimal(18,8)", ends="date", codes="string"):
    types = {"id": "int32", "held": codes, "wanted": codes, "rate": rate}
    return types | {"since": ends, "until": ends}, [(i, *row) for i, row in enumerate(rows)]


RATES = [
    ("EUR", "USD", Decimal("1.5"), date.min, date(1970, 1, 1)),
    ("EUR", "USD", Decimal("1.10000001"), date(2024, 1, 1), date(2024, 1, 31)),
    ("EUR", "USD", Decimal("0.5"), date(2024, 1, 31), date(2024, 2, 29)),  # Then a gap.
    ("EUR", "USD", Decimal("9"), date(2024, 3, 10), date(2024, 3, 10)),  # Empty.
    ("EUR", "USD", None, date(2024, 3, 31), date(2024, 4, 1)),
    ("EUR", "USD", Decimal("1.005"), date(2024, 11, 3), None),
    ("GBP", "USD", Decimal("1.25"), date.min, date.max),
    ("USD", "USD", Decimal("1"), date(2000, 1, 1), None),
    ("USD", "CHF", Decimal("0.875"), date(2024, 1, 1), date.max),
    ("USD", "CHF", Decimal("2"), date.max, None),
    ("eur", "USD", Decimal("7"), date.min, None),
    ("JPY", "USD", Decimal("7"), None, None),
    (None, "USD", Decimal("7"), date.min, None),
]
RATE_TABLE = rates(RATES)
