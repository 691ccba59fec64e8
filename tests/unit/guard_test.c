/* The guardrails. Each refusal stands beside its nearest accepted neighbour. */
#include "tests/unit/sample.h"

/* clang-format off */
#define DECLARE(entries)  "{declare: {" entries "}}, "
#define AB(a, b)          DECLARE("a: {" a "}, b: {" b "}")
#define A(a)              DECLARE("a: {" a "}")
#define LET(name, value)  "{compute: {" #name ": " value "}}, "
#define X(value)          LET(x, value)

#define EUR      "currency: EUR"
#define USD      "currency: USD"
#define BY_ROW   "currency: {column: code}"
#define MONEY    "unit: currency"
#define COUNT    "unit: count"
#define NET      "tax_basis: net"
#define GROSS    "tax_basis: gross"
#define TAX      "tax_basis: tax"
#define SUM      X("{add: [$a, $b]}")
#define WALL     LET(w, "{parse_ts: [$s, ISO8601]}")
#define IN_EUR   "{eq: [$code, EUR]}"

#define UNITS(step)       "UnitMismatch " #step ".compute[x]"
#define BASES(step)       "TaxBasisMismatch " #step ".compute[x]"
#define CURRENCIES(step)  "CurrencyMismatch " #step ".compute[x]"
#define ZONE(step)        "UndeclaredZone " #step ".compute[x]"
#define UNRESOLVED(step)  "ResolutionError " #step ".compute[x]"

static const sample_row units[] = {
    {SUM, "decimal(13,2)"},
    {AB(COUNT, COUNT) SUM, "decimal(13,2) count"},
    {AB(MONEY, COUNT) SUM, UNITS(1)},
    {AB(EUR, COUNT) X("{sub: [$b, $a]}"), UNITS(1)},
    {AB(NET, COUNT) SUM, UNITS(1)},
    {A(EUR) SUM, UNITS(1)},
    {A(COUNT) SUM, UNITS(1)},
    {A(EUR) X("{add: [5, $a]}"), "decimal(13,2) EUR"},
    {A(EUR) LET(five, "5") X("{add: [$a, {add: [$five, 1]}]}"), "decimal(22,2) EUR"},
    {A(COUNT) X("{add: [$a, {if: [$flag, 1, 0]}]}"), "decimal(22,2) count"},
    {AB(EUR, COUNT) X("{multiply: [$b, $a]}"), "decimal(24,4) EUR"},
    {AB(EUR, COUNT) X("{divide: [$a, $b]}"), "decimal(18,6) EUR"},
    {AB(EUR, COUNT) X("{divide: [$b, $a]}"), "decimal(18,6)"},
    {A(EUR) X("{divide: [1, $a]}"), "decimal(9,6)"},
    {A(EUR) X("{mul: [$b, $a]}"), "decimal(24,4) EUR"},
    {AB(COUNT, COUNT) X("{mul: [$a, $b]}"), "decimal(24,4) count"},
    {A(COUNT) X("{mul: [$a, 2]}"), "decimal(13,2) count"},
    {A(COUNT) X("{mul: [$a, $b]}"), "decimal(24,4)"},
    {AB(EUR, EUR) X("{mul: [$a, $b]}"), "decimal(24,4) EUR"},
    {AB(EUR, EUR) X("{divide: [$a, $b]}"), "decimal(18,6)"},
    {AB(EUR, EUR) X("{add: [$a, {divide: [$a, $b]}]}"), UNITS(1)},
    {AB(EUR, COUNT) X("{coalesce: [$a, $b]}"), UNITS(1)},
    {A(EUR) X("{coalesce: [$b, $a]}"), "decimal(12,2) EUR"},
    {AB(EUR, COUNT) X("{gt: [$a, $b]}"), "bool"},
};

static const sample_row bases[] = {
    {AB(NET, NET) SUM, "decimal(13,2) currency net"},
    {AB(NET, GROSS) SUM, BASES(1)},
    {AB(NET, MONEY) SUM, BASES(1)},
    {AB(NET, MONEY ", tax_basis: unknown") SUM, BASES(1)},
    {A(NET) SUM, BASES(1)},
    {AB(MONEY, MONEY) SUM, "decimal(13,2) currency"},
    {AB(NET, TAX) SUM, "decimal(13,2) currency gross"},
    {AB(TAX, NET) SUM, "decimal(13,2) currency gross"},
    {AB(TAX, TAX) SUM, "decimal(13,2) currency tax"},
    {AB(GROSS, TAX) SUM, BASES(1)},
    {AB(GROSS, TAX) X("{sub: [$a, $b]}"), "decimal(13,2) currency net"},
    {AB(GROSS, TAX) X("{sub: [$b, $a]}"), BASES(1)},
    {AB(NET, TAX) X("{sub: [$a, $b]}"), BASES(1)},
    {AB(GROSS, NET) X("{sub: [$a, $b]}"), BASES(1)},
    {AB(GROSS, NET) X("{divide: [$a, $b]}"), "decimal(18,6)"},
    {AB(GROSS, NET) X("{gte: [$a, $b]}"), "bool"},
    {AB(GROSS, NET) X("{coalesce: [$a, $b]}"), BASES(1)},
    {AB(GROSS, MONEY) X("{coalesce: [$b, $a]}"), "decimal(12,2) currency gross"},
    {AB(NET ", " EUR, GROSS ", " USD) SUM, CURRENCIES(1) ", " BASES(1)},
};

static const sample_row currencies[] = {
    {AB(EUR, EUR) SUM, "decimal(13,2) EUR"},
    {AB(EUR, MONEY) SUM, "decimal(13,2) EUR"},
    {AB(EUR, USD) SUM, CURRENCIES(1)},
    {AB(EUR, USD) X("{multiply: [$a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{divide: [$a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{gt: [$a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{in: [$a, 1, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{nullif: [$a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{coalesce: [0, $d8_4, $a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{if: [$flag, $a, $b]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{if: [{gt: [$b, 0]}, $a, 0]}"), "decimal(12,2) EUR"},
    {AB(EUR, USD) X("{concat: [{to_string: $a}, /, {to_string: $b}]}"), "string"},
    {AB(EUR, USD) X("{coalesce: [{to_string: $a}, {to_string: $b}]}"), "string"},
    {AB(EUR, USD) "{filter: {lt: [$a, $b]}}", "CurrencyMismatch 1.filter"},
    {AB(EUR, USD) "{compute: {x: 1}, where: {lt: [$a, $b]}}", "CurrencyMismatch 1.where"},

    /* Meaning outlives functions, renames and steps. */
    {AB(EUR, USD) X("{abs: {add: [{round: $a}, {to_int: $b}]}}"), CURRENCIES(1) ".abs[0]"},
    {AB(EUR, USD) X("{add: [$a, {to_decimal: [{trim: {to_string: $b}}, 9, 2]}]}"), CURRENCIES(1)},
    {AB(EUR, EUR) X("{to_decimal: [{coalesce: [{to_string: $a}, {to_string: $b}]}, 9, 2]}"), "decimal(9,2) EUR"},
    {AB(EUR, USD) "{rename: {b: c}}, " LET(d, "$c") X("{add: [$a, $d]}"), CURRENCIES(3)},
    {AB(EUR, USD) "{compute: {a: $b}, where: $flag}", "CurrencyMismatch 1.compute[a]"},
    {AB(EUR, USD) "{compute: {a: 0}, where: $flag}, " SUM, CURRENCIES(2)},
    {AB(EUR, USD) LET(a, "$b") SUM, "decimal(13,2) USD"},

    /* One fault is one issue, and hides no other. */
    {AB(EUR, USD) SUM LET(y, "{add: [$x, $b]}") LET(z, "{sub: [$y, $a]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{add: [{add: [$a, $b]}, $nope]}"),
     "UnknownColumn 1.compute[x].add[1], " CURRENCIES(1) ".add[0]"},

    /* A currency in a column. */
    {AB(BY_ROW, BY_ROW) SUM, "decimal(13,2) by-row"},
    {AB(BY_ROW, "currency: {column: s}") SUM, CURRENCIES(1)},
    {AB(BY_ROW, EUR) SUM, CURRENCIES(1)},
    {AB(BY_ROW, MONEY) SUM, CURRENCIES(1)},
    {AB(BY_ROW, COUNT) X("{mul: [$a, $b]}"), "decimal(24,4) by-row"},
    {A(BY_ROW) "{rename: {code: c}}, " DECLARE("b: {currency: {column: c}}") SUM,
     "decimal(13,2) by-row"},
    {A(BY_ROW) LET(code, "$s") DECLARE("b: {" BY_ROW "}") SUM, CURRENCIES(3)},
    {AB(BY_ROW, EUR) "{filter: " IN_EUR "}, " SUM, "decimal(13,2) EUR"},
    {AB(BY_ROW, EUR) "{filter: {and: [$flag, {eq: [EUR, $code]}]}}, " SUM, "decimal(13,2) EUR"},
    {AB(BY_ROW, EUR) "{filter: {or: [$flag, " IN_EUR "]}}, " SUM, CURRENCIES(2)},
    {AB(BY_ROW, EUR) "{filter: {in: [$code, EUR, USD]}}, " SUM, CURRENCIES(2)},
    {AB(BY_ROW, USD) "{filter: " IN_EUR "}, " SUM, CURRENCIES(2)},
    {AB(BY_ROW, EUR) "{compute: {y: {add: [$a, $b]}}, where: " IN_EUR "}, " SUM, CURRENCIES(2)},
    {AB(BY_ROW, EUR) "{compute: {a: $b}, where: " IN_EUR "}, " X("$a"), "decimal(12,2) by-row"},
    {AB(BY_ROW, USD) "{compute: {a: $b}, where: " IN_EUR "}", "CurrencyMismatch 1.compute[a]"},
    {AB(BY_ROW, EUR) X("{if: [" IN_EUR ", $b, $a]}"), "decimal(12,2) by-row"},
    {AB(BY_ROW, EUR) X("{if: [" IN_EUR ", $a, $b]}"), "decimal(12,2) EUR"},
    {AB(BY_ROW, EUR) X("{if: [{neq: [$code, EUR]}, $a, $b]}"), "decimal(12,2) by-row"},
    {AB(BY_ROW, MONEY) X("{if: [" IN_EUR ", $a, $b]}"), "decimal(12,2) EUR"},
    {AB(BY_ROW, EUR) X("{and: [" IN_EUR ", {gt: [$a, $b]}]}"), "bool"},
    {AB(BY_ROW, EUR) X("{or: [" IN_EUR ", {gt: [$a, $b]}]}"), CURRENCIES(1) ".or[1]"},
    {AB(BY_ROW, EUR) X("{or: [{not: " IN_EUR "}, {gt: [$a, $b]}]}"), "bool"},
    {AB(BY_ROW, EUR) X("{if: [$flag, $a, $b]}"), CURRENCIES(1)},
};

static const sample_row conversions[] = {
    {A(EUR ", " NET) X("{convert: [$a, EUR, USD, $day]}"), "decimal(12,2) USD net"},
    {X("{convert: [$a, EUR, USD, $day]}"), UNRESOLVED(0)},
    {A(MONEY) X("{convert: [$a, EUR, USD, $day]}"), UNRESOLVED(1)},
    {A(EUR) X("{convert: [$a, JPY, USD, $day]}"), CURRENCIES(1)},
    {A(EUR) X("{convert: [$a, EUR, EUR, $day]}"), UNRESOLVED(1)},
    {A(EUR) X("{convert: [$a, EUR, usd, $day]}"), "InvalidArgument 1.compute[x].convert[2]"},
    {A(EUR) X("{convert: [$a, EUR, USD, $s]}"), "TypeCheckError 1.compute[x].convert[3]"},
    {A(EUR) X("{convert: [{convert: [$a, EUR, CHF, $ts]}, CHF, USD, $tz]}"), "decimal(12,2) USD"},
    {A(EUR) X("{convert: [{convert: [$a, EUR, CHF, $ts]}, EUR, USD, $tz]}"), CURRENCIES(1)},
    {AB(EUR, USD) X("{add: [{convert: [$a, EUR, USD, $day]}, $b]}"), "decimal(13,2) USD"},
    {A(BY_ROW) X("{convert: [$a, $code, USD, $day]}"), "decimal(12,2) USD"},
    {A(BY_ROW) LET(code, "{upper: {trim: $code}}") X("{convert: [$a, $code, USD, $day]}"),
     "decimal(12,2) USD"},
    {A(BY_ROW) LET(code, "{coalesce: [$code, EUR]}") X("{convert: [$a, $code, USD, $day]}"),
     "decimal(12,2) USD"},
    {A(BY_ROW) X("{convert: [$a, {lower: $code}, USD, $day]}"), CURRENCIES(1)},
    {A(BY_ROW) LET(code, "$s") X("{convert: [$a, $code, USD, $day]}"), CURRENCIES(2)},
    {A(BY_ROW) LET(code, "$s") A(BY_ROW) X("{convert: [$a, $code, USD, $day]}"), "decimal(12,2) USD"},
    {A(BY_ROW) X("{if: [{neq: [$code, EUR]}, {convert: [$a, $code, EUR, $day]}, $a]}"),
     "decimal(12,2) EUR"},
    {A(BY_ROW) "{compute: {a: {convert: [$a, $code, EUR, $day]}}, where: {neq: [$code, EUR]}}, " X("$a"),
     "decimal(12,2) EUR"},
    {A(BY_ROW) X("{convert: [$a, $s, USD, $day]}"), CURRENCIES(1)},
    {A(BY_ROW) X("{convert: [$a, EUR, USD, $day]}"), CURRENCIES(1)},
    {A(BY_ROW) X("{convert: [$a, code, USD, $day]}"), "InvalidArgument 1.compute[x].convert[1]"},
    {A(EUR) X("{convert: [$a, $code, USD, $day]}"), CURRENCIES(1)},
    {A(EUR) WALL X("{convert: [$a, EUR, USD, $w]}"), ZONE(2)},

    /* The result must be what its target is declared to be. */
    {A(EUR) X("{convert: [$a, EUR, USD, $day]}") DECLARE("x: {canonical: usd}"), "decimal(12,2) USD"},
    {A(EUR) X("{convert: [$a, EUR, CHF, $day]}") DECLARE("x: {canonical: usd}"),
     "CurrencyMismatch 2.declare[x].canonical"},
    {AB(EUR, USD) LET(b, "{convert: [$a, EUR, USD, $day]}") X("$b"), "decimal(12,2) USD"},
    {AB(EUR, USD) LET(b, "{convert: [$a, EUR, CHF, $day]}"), "CurrencyMismatch 1.compute[b]"},
    {AB(EUR, USD) LET(b, "{coalesce: [{convert: [$a, EUR, CHF, $day]}, 0]}"), "CurrencyMismatch 1.compute[b]"},
    {A(EUR) LET(a, "{convert: [{coalesce: [$a, 0]}, EUR, CHF, $day]}") X("$a"), "decimal(12,2) CHF"},
    {A(EUR) LET(a, "{convert: [$a, EUR, CHF, $day]}") X("$a"), "decimal(12,2) CHF"},
};

static const sample_row clocks[] = {
    {WALL X("$w"), "timestamp adrift"},
    {WALL X("{date_add: [$w, 1, day]}"), "timestamp adrift"},
    {WALL X("{coalesce: [$w, '2024-01-01']}"), "timestamp adrift"},
    {WALL X("{is_null: $w}"), "bool"},
    {WALL X("{gt: [$w, $ts]}"), "bool"},
    {WALL X("{date_diff: [$w, $ts, hour]}"), "int64"},
    {WALL X("{gt: [$w, '2024-01-01']}"), ZONE(1)},
    {WALL X("{in: [$w, '2024-01-01 10:00']}"), ZONE(1)},
    {WALL X("{lt: [$tz, $w]}"), ZONE(1)},
    {WALL X("{coalesce: [$ts, $tz, $w]}"), ZONE(1)},
    {WALL X("{year: $w}"), ZONE(1)},
    {WALL X("{day: {coalesce: [$ts, $w]}}"), ZONE(1)},
    {WALL X("{date_trunc: [$w, day]}"), ZONE(1)},
    {X("{year: $ts}"), "int64"},
    {X("{year: {parse_date: [$s, ISO8601]}}"), "int64"},
    {X("{year: {parse_ts: [$s, ISO8601_INSTANT]}}"), "int64"},
    {WALL X("{year: {to_utc: [$w, Asia/Tokyo]}}"), "int64"},
    {WALL DECLARE("w: {zone_in: UTC}") X("{date_trunc: [$w, day]}"), "timestamp UTC"},
    {DECLARE("s: {zone_in: Etc/UTC}") WALL X("{year: $w}"), "int64"},
    {DECLARE("s: {zone_in: UTC}") X("{year: {parse_ts: [{concat: [$on, T, {trim: $s}]}, ISO8601]}}"),
     "int64"},
    {DECLARE("s: {zone_in: UTC}") X("{parse_ts: [{lower: {enum_map: [$s, none, '']}}, ISO8601]}"),
     "timestamp UTC"},
    {DECLARE("s: {zone_in: UTC}") X("{parse_ts: [{coalesce: [$s, $on]}, ISO8601]}"), "timestamp adrift"},
    {DECLARE("ts: {zone_in: Asia/Tokyo}") WALL X("{to_utc: [{coalesce: [$ts, $w]}, UTC]}"), UNRESOLVED(2)},
    {DECLARE("s: {zone_in: Asia/Tokyo}") WALL X("$w"), "timestamp Asia/Tokyo"},
    {DECLARE("s: {zone_in: Asia/Tokyo}") WALL X("{year: $w}"), ZONE(2)},
    {DECLARE("ts: {zone_in: Asia/Tokyo}") X("{year: $ts}"), ZONE(1)},
    {DECLARE("ts: {zone_in: Asia/Tokyo}") X("{to_utc: [$ts, Asia/Tokyo]}"), "timestamptz"},
    {DECLARE("ts: {zone_in: Asia/Tokyo}") X("{to_utc: [$ts, Asia/Seoul]}"), UNRESOLVED(1)},
    {DECLARE("ts: {zone_in: UTC}") X("{to_utc: [$ts, Etc/UTC]}"), "timestamptz"},
    {DECLARE("ts: {zone_in: UTC}") X("{to_utc: [$ts, Asia/Seoul]}"), UNRESOLVED(1)},
    {DECLARE("s: {zone_in: Asia/Tokyo}, ts: {zone_in: Asia/Tokyo}") WALL X("{gt: [$w, $ts]}"), "bool"},
    {DECLARE("s: {zone_in: Asia/Tokyo}, ts: {zone_in: UTC}") WALL X("{gt: [$w, $ts]}"), ZONE(2)},
    {X("{to_utc: [{to_utc: [$ts, UTC]}, UTC]}"), UNRESOLVED(0)},
    {X("{to_utc: [{parse_ts: [$s, ISO8601_INSTANT]}, Asia/Tokyo]}"), UNRESOLVED(0)},
    {DECLARE("s: {zone_in: UTC}") X("{parse_ts: [$s, ISO8601_INSTANT]}"), "timestamptz"},
    {DECLARE("s: {zone_in: Asia/Tokyo}") X("{parse_ts: [$s, ISO8601_INSTANT]}"), UNRESOLVED(1)},
};

static const sample_row declarations[] = {
    {A("canonical: net_eur") X("$a"), "decimal(12,2) EUR net"},
    {A("canonical: usd, " GROSS) X("$a"), "decimal(12,2) USD gross"},
    {A("canonical: usd, " EUR), "CurrencyMismatch 0.declare[a].currency"},
    {A("canonical: items, " NET), "UnitMismatch 0.declare[a].tax_basis"},
    {A("canonical: euros") SUM, "MissingReference 0.declare[a].canonical"},
    {DECLARE("nope: {" EUR "}"), "UnknownColumn 0.declare[nope]"},
    {DECLARE("s: {" EUR "}"), "TypeCheckError 0.declare[s].currency"},
    {DECLARE("day: {canonical: items}"), "TypeCheckError 0.declare[day].canonical"},
    {DECLARE("id: {" COUNT "}") X("$id"), "int64 count"},
    {A("currency: eur"), "SpecParseError 0.declare[a].currency"},
    {A("currency: EURO, tax_basis: nett"),
     "SpecParseError 0.declare[a].currency, SpecParseError 0.declare[a].tax_basis"},
    {A(EUR ", " COUNT), "UnitMismatch 0.declare[a].unit"},
    {A("currency: {column: nope}"), "UnknownColumn 0.declare[a].currency"},
    {A("currency: {column: i32}"), "TypeCheckError 0.declare[a].currency"},
    {A("curency: EUR"), "SpecParseError 0.declare[a]"},
    {A(""), "SpecParseError 0.declare[a]"},
    {A("zone_in: UTC"), "TypeCheckError 0.declare[a].zone_in"},
    {DECLARE("ts: {zone_in: Mars/Olympus}"), "UnknownZone 0.declare[ts].zone_in"},
    {DECLARE("tz: {zone_in: UTC}") X("{year: $tz}"), "int64"},
    {DECLARE("tz: {zone_in: Asia/Tokyo}"), "ResolutionError 0.declare[tz].zone_in"},

    /* Two declarations. */
    {A(EUR) A(NET) A(EUR) X("$a"), "decimal(12,2) EUR net"},
    {A(EUR) A(USD), "CurrencyMismatch 1.declare[a].currency"},
    {A(EUR) A(BY_ROW), "CurrencyMismatch 1.declare[a].currency"},
    {A(NET) A(GROSS), "TaxBasisMismatch 1.declare[a].tax_basis"},
    {A(NET) A(COUNT), "UnitMismatch 1.declare[a].unit"},
    {DECLARE("s: {zone_in: UTC}") WALL DECLARE("w: {zone_in: Asia/Tokyo}"),
     "ResolutionError 2.declare[w].zone_in"},

    /* Restating. */
    {A(EUR ", " NET) X("{multiply: [$a, 1.19]}") DECLARE("x: {" GROSS "}"), "decimal(15,4) EUR gross"},
    {A(EUR) X("{round: [{divide: [$a, $b]}, 2]}") DECLARE("x: {" USD "}"), "decimal(14,2) USD"},
    {A(EUR) X("{if: [$flag, {mul: [$a, 2]}, {mul: [$a, 3]}]}") DECLARE("x: {" USD "}"),
     "decimal(13,2) USD"},
    {A(COUNT) X("{multiply: [$a, 9.99]}") DECLARE("x: {" USD "}"), "decimal(15,4) USD"},
    {A(EUR) X("{divide: [$a, 5]}") DECLARE("x: {" COUNT "}"), "decimal(16,6) count"},
    {A(EUR) X("{if: [$flag, {mul: [$a, 2]}, $a]}") DECLARE("x: {" USD "}"),
     "CurrencyMismatch 2.declare[x].currency"},
    {A(EUR) X("{add: [{mul: [$a, 2]}, 1]}") DECLARE("x: {" USD "}"),
     "CurrencyMismatch 2.declare[x].currency"},
    {A(EUR) X("{mul: [$a, 2]}") DECLARE("x: {" USD "}") DECLARE("x: {currency: CHF}"),
     "CurrencyMismatch 3.declare[x].currency"},
};
/* clang-format on */

static assay_definition *check(const char *steps, const assay_catalog *catalog)
{
    return check_text(arena, steps_text(2, steps), catalog);
}

#define TEST_OF(table)                                                                     \
    START_TEST(guards_##table)                                                             \
    {                                                                                      \
        ASSERT_ROW((table)[_i], outcome(check((table)[_i].given, sample_catalog(arena)))); \
    }                                                                                      \
    END_TEST

TEST_OF(units)
TEST_OF(bases)
TEST_OF(currencies)
TEST_OF(conversions)
TEST_OF(clocks)
TEST_OF(declarations)

START_TEST(the_fix_names_convert_only_where_there_are_rates)
{
    const char *steps = AB(EUR, USD) SUM;
    const assay_issue *with = check(steps, sample_catalog(arena))->diag.issues.items[0];
    const assay_issue *without = check(steps, NULL)->diag.issues.items[0];
    ck_assert_str_eq(with->message, "cannot add \"b\" (USD) to \"a\" (EUR)");
    ck_assert_str_eq(with->fix, "Use convert to bring \"b\" to EUR first.");
    ck_assert_ptr_null(strcasestr(assay_issue_sentence(arena, without), "convert"));
    ck_assert_ptr_nonnull(strstr(without->fix, "fx_rates"));
}
END_TEST

START_TEST(convert_needs_rates)
{
    ck_assert_str_eq(outcome(check(A(EUR) X("{convert: [$a, EUR, USD, $day]}"), NULL)),
                     "UnsupportedByTarget 1.compute[x]");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, guards_units, units);
    ADD_TABLE_TEST(tests, guards_bases, bases);
    ADD_TABLE_TEST(tests, guards_currencies, currencies);
    ADD_TABLE_TEST(tests, guards_conversions, conversions);
    ADD_TABLE_TEST(tests, guards_clocks, clocks);
    ADD_TABLE_TEST(tests, guards_declarations, declarations);
    tcase_add_test(tests, the_fix_names_convert_only_where_there_are_rates);
    tcase_add_test(tests, convert_needs_rates);
}
