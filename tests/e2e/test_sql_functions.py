"""Every function gives the reference's values and its declared type, on every engine."""

import random
from itertools import product

import awkward
import pytest
import yaml
from engines import to_float32
from proof import compute, plain_only, table_of

INTEGERS = ["i16", "i32", "i64"]
DECIMALS = ["d2", "d12", "d18", "d30", "d38"]
PERIODS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
COMPARISONS = ["eq", "neq", "gt", "gte", "lt", "lte"]


def each(template, *choices):
    return [template.format(*chosen) for chosen in product(*choices)]


@pytest.fixture
def mixed(prover):
    prover.load("mixed", *awkward.MIXED)
    return prover


def accepted(prover, sources, version=2):
    """Leaves out what is ill-typed or has more than 38 digits, but not what a dialect refuses."""
    steps = {source: compute(**{f"x{i}": source}) for i, source in enumerate(sources)}
    kept = []
    for start in range(0, len(sources), 50):  # A report has only so many issues.
        kept += prover.well_typed("mixed", list(steps.values())[start : start + 50], version)
    typed = [source for source, step in steps.items() if step in kept]
    assert len(typed) > len(sources) / 2
    return typed


@pytest.mark.parametrize("version", [1, 2])
def test_each_functions_example(prover, version):
    prover.load("orders", *awkward.ORDERS)
    prover.load("fx_rate", *awkward.RATE_TABLE)
    missing = {"duckdb": "sha512", "postgres": "sha1"}.get(prover.dialect)
    examples = [
        yaml.safe_load(function["example"])
        for function in prover.daemon.call("DescribeCatalog")["functions"]
        if function["since_version"] <= version and function["name"] != missing
    ]
    if version == 1:  # It has no arithmetic or fractions for decimals.
        examples = [example for example in examples if "price" not in str(example)]
    declared = [{"declare": {"price": {"currency": "EUR"}}}] * (version - 1)
    prover.prove_each("orders", examples, version, before=declared)


def test_strings(mixed):
    mixed.prove_each(
        "mixed",
        [
            *each("{}(s)", ["lower", "upper", "trim", "length", "md5", "sha256", "is_null"]),
            *each("{}({}(s))", ["lower", "upper", "trim"], ["lower", "upper"]),
            *each("{}(s, {})", COMPARISONS, ["s_", "'a'", "upper(s_)"]),
            *each("replace(s, {!r}, {!r})", ["", "aba", "a", "é", "\\"], ["", "$1\\1"]),
            *each("substring(s, {})", [1, 2, 9, 2**63 - 1]),
            *each("substring(s, {}, {})", [1, 2, 2**40], [0, 1, 2**63 - 1]),
            *each("split_part(s, {!r}, {})", [",", "ab", "😀"], [1, 2, 3, 2**40]),
            *each("strip_{}(s, {!r})", ["prefix", "suffix"], ["", "a", "aba", "😀 Köln", "\u0301"]),
            *each("regex_match(s, {!r})", ["b", "^a.b", "b$", r"^\w+$", "^[a-z]$"]),
            *each("regex_extract(s, {!r}, {})", ["(a)(b)?", "(x*)(a)"], [0, 1]),
            "regex_replace(s, '(a)(b)', '$2 $1 \\\\')",
            "concat(s, s_)",
            "concat(" + ", ".join(["s", "'-'"] * 150) + ")",
            "enum_map(s, 'a', 'first', 'a', 'second', '', 'empty', 'é', 'B')",
            "in_(s, 'a', 'é', s_)",
            "nullif(s, 'a')",
            "nullif(s, s_)",
            "coalesce(lower(s), upper(s_), 'none')",
            "md5(s, u, i64, i16)",
            "md5(u)",
            "sha256(i32, i32_)",
        ],
    )


@pytest.mark.parametrize("operation", ["add", "sub", "mul", "div", "divide"])
@plain_only
def test_arithmetic(mixed, operation):
    numbers = [*INTEGERS, "f32", "f64", *DECIMALS]
    literals = ["0", "-1", "3", "100", "0.01", "-1.50", "3000000000", "0.0000007"]
    sources = each(f"{operation}({{}}, {{}}_)", numbers, numbers)
    sources += each(f"{operation}({{}}, {{}})", numbers, literals)
    sources += each(f"{operation}({{}}, {{}})", ["7", "-2.5"], numbers)
    sources += each(f"{operation}({{}}, {{}})", [2**31 - 1, 2**63 - 1], ["d2", "d18"])
    mixed.prove_each("mixed", accepted(mixed, sources))


@pytest.mark.parametrize("kind", ["i16", "i32", "i64", "f32", "f64", "d12"])
@plain_only
def test_every_pair_of_extremes(prover, kind):
    prover.load(f"pairs_{kind}", *awkward.pairs(*awkward.COLUMNS[kind]))
    operations = ["add", "sub", "mul", "div", "nullif", "in_", *COMPARISONS]
    prover.prove_each(f"pairs_{kind}", [*each("{}(a, b)", operations), "abs(a)", "div(a, -1)"])


@plain_only
def test_rounding(mixed):
    numbers = [*INTEGERS, "f32", "f64", *DECIMALS]
    sources = each("{}({})", ["abs", "floor", "ceil", "round"], numbers)
    sources += each("round({}, {})", numbers, [1, 2, 12, 30, -1, -2, -18, -19, -30])
    sources += each("round({}, {})", ["f32", "f64"], [38, -23, -24, -40, 300, -293, -294, -400])
    mixed.prove_each("mixed", accepted(mixed, sources))


def test_comparisons(mixed):
    numbers = [*INTEGERS, "f32", "f64", *DECIMALS[:-1]]
    moments = ["day", "ts", "tz"]
    sources = each("{}({}, {}_)", ["eq", "lt"], numbers, numbers)
    sources += each("{}({}, {}_)", ["eq", "gte", "coalesce", "nullif"], moments, moments)
    sources += each("{}({})", COMPARISONS, ["f64, 0.1", "0.1, f32", "t, t_", "t, '10:20'"])
    sources += each("{0}({1}, {1}_)", ["eq", "nullif", "coalesce"], ["b", "u", "bin", "j", "d38"])
    sources += each("gt({}, {!r})", moments, ["2024-01-31", "2024-01-31T10:00:00.5"])
    sources += each("gt({}, {!r})", moments, ["2024-01-31T15:30:00+05:30", "0001-01-01 00:00:00Z"])
    sources += each("lte({}, {})", numbers, [2.5, -(2**63), -(2**31), "1" * 17 + ".5"])
    sources += each("{}({}, {}_)", ["coalesce", "nullif"], numbers[::2], numbers[1::2])
    sources += each("in_({}, 1, 2.5, {}_)", numbers[::2], numbers[1::2])
    sources += ["eq(u, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11')", "in_(day, '2024-02-29', ts)"]
    sources += ["and_(b, b_)", "or_(b, b_)", "not_(b)", "if_(b, i16, d12)", "if_(b, day, tz)"]
    mixed.prove_each("mixed", accepted(mixed, sources))


@plain_only
def test_casts(mixed):
    exact = [*INTEGERS, *DECIMALS]
    digits = ["1, 0", "2, 2", "10, 2", "18, 0", "38, 0", "38, 10", "38, 38"]
    sources = each("to_decimal({}, {})", [*exact, "f32", "f64"], digits)
    sources += each("to_int({})", [*exact, "b"]) + each("to_bool({})", [*INTEGERS, "b"])
    mixed.prove_each("mixed", sources)


def test_values_as_text(mixed):
    computed = ["mul(d2, d2_)", "sub(d2, d2_)", "divide(d2, 3)", "floor(d12)", "round(d2, 1)"]
    computed += ["1.50", "0.5", "-7", "True", "coalesce(d2, 0)", "nullif(d12, 1)", "if_(b, 1, d12)"]
    computed += ["json_path(j, '$.a')", "date_add(day, 1, 'hour')", "to_decimal(d2, 38, 38)"]
    mixed.prove_each("mixed", each("to_string({})", [*awkward.COLUMNS, *computed]))


@plain_only
def test_floats_have_their_fewest_digits(prover):
    chance = random.Random(1)
    doubles = [chance.uniform(-1, 1) * 10.0 ** chance.randint(-20, 15) for _ in range(200)]
    doubles += [round(number, 5) for number in doubles] + [2.0**-n for n in range(20, 70)]
    singles = [to_float32(number / 1e8) for number in doubles]
    prover.load("floats", *table_of(f64=("float64", doubles), f32=("float32", singles)))
    prover.prove_each(
        "floats",
        each("to_string({})", ["f64", "f32"])
        + each("to_decimal({}, 38, {})", ["f64", "f32"], [4, 22]),
    )


def test_json(mixed):
    paths = ["$.a", "$.a.b", "$.b[1]", "$[0]", "$[1][1]", "$[2].a", "$.0", "$.last", "$.A", "$[01]"]
    sources = each("json_path({}, {!r})", ["j", "to_string(j)"], paths)
    sources += ["json_path(json_path(j, '$.a'), '$.b')", "json_path(s, '$.a')"]
    mixed.prove_each("mixed", sources)


def test_periods(mixed):
    moments = ["day", "ts", "tz"]
    sources = each("{}({})", ["year", "month", "day"], moments)
    sources += each("date_trunc({}, {!r})", moments, PERIODS)
    sources += each("date_add({}, {}, {!r})", moments, [1, -13, "i16"], PERIODS)
    sources += each("date_add(ts, {}, {!r})", ["i32", "i64", 200000000000], ["second", "day"])
    sources += each("date_diff({}, {!r})", ["day, day_", "ts, tz", "tz, day"], PERIODS)
    mixed.prove_each("mixed", sources)


def test_whole_periods_between_every_pair(prover):
    prover.load("pairs_ts", *awkward.pairs(*awkward.COLUMNS["ts"]))
    prover.prove_each("pairs_ts", each("date_diff(a, b, {!r})", PERIODS))


def test_zones(mixed):
    zones = ["UTC", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kolkata"]
    zones += ["Etc/GMT-2", "Pacific/Apia", "Europe/Dublin", "America/St_Johns"]
    mixed.prove_each("mixed", each("to_utc(ts, {!r})", zones))


@pytest.mark.parametrize("allow_null", [False, True])
def test_text_is_read_strictly(prover, allow_null):
    prover.load("texts", *awkward.TEXTS)
    digits = ["10, 2", "2, 2", "1, 0", "18, 4", "38, 0", "38, 37"]
    sources = ["to_int(number)", "to_bool(number)", "to_date(clock)"]
    sources += each("to_decimal(number, {})", digits)
    prover.prove_each("texts", sources, allow_null=allow_null)


def test_parsing(prover):
    prover.load("texts", *awkward.TEXTS)
    formats = ["ISO8601", "%d.%m.%Y", "%d.%m.%Y %H:%M:%S", "%Y-%m-%d", "%Y%m%d", "%Y%m%d%H%M%S"]
    formats += ["%d.%m", "%H:%M", "%Y", "%Y%%'\\é$1 %m", "%YT%m", "%Y-%m-%dT%H:%M:%SZ"]
    sources = each("parse_{}(clock, {!r})", ["ts", "date"], formats)
    sources += ["parse_ts(clock, 'ISO8601_INSTANT')"]
    clock = "parse_ts(clock, 'ISO8601')"
    carried = [clock, f"coalesce({clock}, parse_ts(clock, '%Y'))", f"date_add({clock}, 1, 'day')"]
    sources += each("to_utc({}, {!r})", carried, ["Europe/Paris", "UTC"])
    prover.prove_each("texts", sources)


@plain_only
def test_version_1(mixed):
    numbers = [*INTEGERS, "f32", "f64"]
    sources = each("{0}({1}, {1}_)", ["add", "sub", "mul", "div", "lt", "coalesce"], numbers)
    sources += each("{}({}, {})", ["add", "div", "eq"], numbers, [2, 0.1])
    sources += each("{}({})", ["abs", "floor", "ceil", "round"], numbers)
    sources += each("eq({0}, {0}_)", awkward.COLUMNS) + each("gt({}, 2.5)", DECIMALS)
    sources += ["1.5", "7", "'a'", "True", "coalesce(d12, 1.5)"]
    mixed.prove_each("mixed", accepted(mixed, sources, 1), 1)
