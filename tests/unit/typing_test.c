/* The type of a column of text, and that DuckDB can cast the column's values to it. */
#include "server/sources/files/typing.h"

#include "server/engines/duckdb.h"
#include "tests/unit/test.h"

#define DIGITS_19 "1234567890123456789"
#define DIGITS_38 DIGITS_19 DIGITS_19

static const struct {
    const char *want, *cells[3];
} columns[] = {
    {"string", {NULL}},
    {"string", {"", " \t"}},
    {"int64", {"", " 1\t"}},
    {"string", {"1", "NULL"}},
    {"string", {"1", "-"}},

    {"bool", {"true", "FALSE", "True"}},
    {"string", {"yes", "no"}},
    {"string", {"t", "f"}},
    {"string", {"true", "1"}},

    {"int64", {"0", "1", "-0"}},
    {"int64", {"9223372036854775807", "-9223372036854775808"}},
    {"decimal(19,0)", {"9223372036854775808"}},
    {"decimal(19,0)", {"-9223372036854775809"}},
    {"decimal(38,0)", {DIGITS_38}},
    {"string", {DIGITS_38 "0"}},
    {"string", {"007"}},
    {"string", {"00"}},
    {"string", {"-01.5"}},
    {"int64", {"+123456"}},
    {"string", {"+4930123"}},
    {"string", {"0x10"}},
    {"string", {"1_000"}},
    {"string", {"1,000"}},
    {"string", {"1 000"}},

    {"decimal(12,2)", {"1.50"}},
    {"decimal(13,3)", {"100", "0.125"}},
    {"decimal(11,1)", {".5", "-.5", "5."}},
    {"decimal(38,38)", {"0." DIGITS_38}},
    {"decimal(38,19)", {DIGITS_19, "0." DIGITS_19}},
    {"string", {DIGITS_19 "0", "0." DIGITS_19}},
    {"string", {"."}},
    {"string", {"1.2.3"}},

    {"float64", {"1e3", "1.5", "2"}},
    {"float64", {"-1.5E-07", "1e+307"}},
    {"float64", {"9.9e307", "1e-308"}},
    {"float64", {"0.30000000000000004", "1.2345678901234568e-05", "1.500000000000000000e0"}},
    {"decimal(18,2)", {"1234567890123456.78", "1e2"}},
    {"decimal(20,4)", {"9007199254740993", "1.5e-3"}},
    {"string", {"1234567890123456.78", "1e-30"}},
    {"string", {"1.8e308"}},
    {"string", {"1e-400"}},
    {"string", {"1e"}},
    {"string", {"e5"}},
    {"string", {"1e3", "NaN"}},

    {"date", {"2024-02-29", "2000-02-29", "0001-01-01"}},
    {"string", {"2023-02-29"}},
    {"string", {"1900-02-29"}},
    {"string", {"2024-04-31"}},
    {"string", {"2024-13-01"}},
    {"string", {"0000-00-00"}},
    {"string", {"2024-1-5"}},
    {"string", {"01/02/2024"}},
    {"string", {"2024-01-05", "20240105"}},

    {"time", {"09:30", "23:59:59.999999"}},
    {"string", {"24:00"}},
    {"string", {"9:30"}},
    {"string", {"09:30:00Z"}},
    {"string", {"09:30", "2024-01-05"}},

    {"timestamp", {"2024-01-05T09:30", "2024-01-05 09:30:00.5", "2024-01-05"}},
    {"timestamp", {"2024-01-05 09:30:00.123456000"}},
    {"string", {"2024-01-05 09:30:00.1234567"}},
    {"string", {"2024-01-05 09:30:60"}},
    {"timestamptz", {"2024-01-05T09:30:00Z", "2024-01-05 09:30:00+01"}},
    {"timestamptz", {"2024-01-05T09:30:00.5-0330", "2024-01-05T09:30:00+05:45"}},
    {"string", {"2024-01-05T09:30Z"}},
    {"string", {"2024-01-05T09:30:00+1"}},
    {"string", {"2024-01-05T09:30:00Z", "2024-01-05T09:30:00"}},
    {"string", {"2024-01-05T09:30:00Z", "2024-01-05"}},
};

static assay_column column_of(size_t row, bool is_reversed)
{
    assay_typing typing = {0};
    size_t count = ASSAY_COUNT_OF(columns[row].cells);
    for (size_t i = 0; i < count; i++)
        assay_typing_add_cell(&typing,
                              assay_str_of(columns[row].cells[is_reversed ? count - 1 - i : i]));
    return assay_typing_column(arena, &typing, ASSAY_STR("a"));
}

START_TEST(every_value_fits_in_any_order)
{
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        const char *got = assay_type_describe(arena, column_of((size_t)_i, is_reversed).type);
        ck_assert_msg(strcmp(got, columns[_i].want) == 0, "%s: got %s", columns[_i].cells[0], got);
    }
}
END_TEST

START_TEST(duckdb_casts_every_value)
{
    atomic_bool stop = false;
    assay_error error = {0};
    assay_engine *db = assay_duckdb_open(&(assay_duckdb_options){.stop = &stop}, &error);
    for (size_t row = 0; !error.code && row < ASSAY_COUNT_OF(columns); row++) {
        for (size_t i = 0; i < ASSAY_COUNT_OF(columns[row].cells); i++) {
            assay_str cell = assay_cell_trim(assay_str_of(columns[row].cells[i]));
            const char *sql = assay_format(arena, "SELECT nullif('%.*s', '')::%s::VARCHAR",
                                           ASSAY_STR_ARG(cell), column_of(row, false).native_type);
            if (assay_engine_query(db, sql, 1, &error))
                assay_engine_next(db, &error);
        }
    }
    assay_engine_close(db);
    ck_assert_msg(!error.code, "%s", error.message);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, every_value_fits_in_any_order, columns);
    tcase_add_test(tests, duckdb_casts_every_value);
}
