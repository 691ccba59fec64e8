/* The spellings of booleans and numbers. This runs for every cell of a file, so it
 * allocates nothing. */
#include "server/sources/files/typing.h"

#include "core/types/spelling.h"

#include <float.h>

enum {
    INT64_DIGITS = 19,
    MIN_WHOLE_DIGITS = 10, /* Room for a conversion or a rounding that keeps the type. */
    PHONE_DIGITS = 7,      /* After a plus sign, so many are a telephone number. */
};

/* A column has the first type that holds every kind of value in it. */
static const struct {
    assay_kind kind;
    assay_kinds also_holds;
    const char *native;
} types[] = {
    {ASSAY_BOOL, 0, "BOOLEAN"},
    {ASSAY_INT64, 0, "BIGINT"},
    {ASSAY_DECIMAL, ASSAY_NUMBERS & ~ASSAY_FLOATS, "DECIMAL"},
    {ASSAY_FLOAT64, ASSAY_NUMBERS, "DOUBLE"},
    {ASSAY_DATE, 0, "DATE"},
    {ASSAY_TIME, 0, "TIME"},
    {ASSAY_TIMESTAMP, ASSAY_ONLY(ASSAY_DATE), "TIMESTAMP"},
    {ASSAY_TIMESTAMPTZ, 0, "TIMESTAMP WITH TIME ZONE"},
    {ASSAY_JSON, 0, "JSON"},
    {ASSAY_ARRAY, 0, "JSON[]"},
    {ASSAY_STRING, ~0U, "VARCHAR"},
};

/* Whether `text` is an exponent that leaves a number of so many whole digits a finite double. */
static bool is_exponent(assay_str text, size_t whole_digits)
{
    if (!assay_str_take(&text, 'e') && !assay_str_take(&text, 'E'))
        return false;
    bool is_negative = !assay_str_take(&text, '+') && assay_str_take(&text, '-');
    assay_str digits = assay_str_take_digits(&text);
    size_t exponent = 0;
    for (size_t i = 0; i < digits.len; i++)
        exponent = 10 * exponent + (size_t)(digits.ptr[i] - '0');
    return digits.len >= 1 && digits.len <= 3 && text.len == 0 &&
           exponent + (is_negative ? 0 : whole_digits) <= (size_t)DBL_MAX_10_EXP;
}

static bool fits_int64(assay_str digits, bool is_negative)
{
    const char *limit = is_negative ? "9223372036854775808" : "9223372036854775807";
    return digits.len < INT64_DIGITS ||
           (digits.len == INT64_DIGITS && memcmp(digits.ptr, limit, INT64_DIGITS) <= 0);
}

/* False if the text is no number, or is a code that a number would not give back. */
static bool add_number(assay_typing *typing, assay_str text)
{
    bool has_plus = assay_str_take(&text, '+'),
         is_negative = !has_plus && assay_str_take(&text, '-');
    assay_str whole = assay_str_take_digits(&text);
    bool has_point = assay_str_take(&text, '.');
    size_t fraction_digits = assay_str_take_digits(&text).len;
    if (whole.len + fraction_digits == 0 || (assay_str_take(&whole, '0') && whole.len))
        return false;

    if (text.len) {
        if (whole.len > ASSAY_MAX_PRECISION || !is_exponent(text, whole.len))
            return false;
        assay_typing_add_kind(typing, ASSAY_FLOAT64);
        return true;
    }
    if (whole.len + fraction_digits > ASSAY_MAX_PRECISION ||
        (has_plus && !has_point && whole.len >= PHONE_DIGITS))
        return false;
    bool is_int64 = !has_point && fits_int64(whole, is_negative);
    assay_typing_add_kind(typing, is_int64 ? ASSAY_INT64 : ASSAY_DECIMAL);
    typing->whole_digits = ASSAY_MAX(typing->whole_digits, whole.len);
    typing->fraction_digits = ASSAY_MAX(typing->fraction_digits, fraction_digits);
    return true;
}

assay_str assay_cell_trim(assay_str cell)
{
    while (assay_str_take(&cell, ' ') || assay_str_take(&cell, '\t'))
        continue;
    while (cell.len && (cell.ptr[cell.len - 1] == ' ' || cell.ptr[cell.len - 1] == '\t'))
        cell.len--;
    return cell;
}

void assay_typing_add_text(assay_typing *typing, assay_str text)
{
    text = assay_cell_trim(text);
    if (text.len)
        assay_typing_add_kind(typing, assay_spelling_of_moment(text));
}

void assay_typing_add_cell(assay_typing *typing, assay_str cell)
{
    if (assay_kinds_have(typing->kinds, ASSAY_STRING))
        return;
    cell = assay_cell_trim(cell);
    if (assay_str_equal_ignoring_case(cell, ASSAY_STR("true")) ||
        assay_str_equal_ignoring_case(cell, ASSAY_STR("false")))
        assay_typing_add_kind(typing, ASSAY_BOOL);
    else if (cell.len && !add_number(typing, cell))
        assay_typing_add_kind(typing, assay_spelling_of_moment(cell));
}

static size_t type_index(const assay_typing *typing)
{
    size_t i = 0;
    while (typing->kinds & ~(ASSAY_ONLY(types[i].kind) | types[i].also_holds))
        i++;
    bool is_too_wide = types[i].kind == ASSAY_DECIMAL &&
                       typing->whole_digits + typing->fraction_digits > ASSAY_MAX_PRECISION;
    return !typing->kinds || is_too_wide ? ASSAY_COUNT_OF(types) - 1 : i;
}

bool assay_typing_is_text(const assay_typing *typing)
{
    return types[type_index(typing)].kind == ASSAY_STRING;
}

static assay_type type_of(const assay_typing *typing)
{
    assay_kind kind = types[type_index(typing)].kind;
    if (kind != ASSAY_DECIMAL)
        return assay_type_of(kind);
    size_t precision = ASSAY_MAX(typing->whole_digits, MIN_WHOLE_DIGITS) + typing->fraction_digits;
    return assay_type_decimal((int64_t)ASSAY_MIN(precision, ASSAY_MAX_PRECISION),
                              (int64_t)typing->fraction_digits);
}

assay_column assay_typing_column(assay_arena *arena, const assay_typing *typing, assay_str name)
{
    assay_type type = type_of(typing);
    const char *native = types[type_index(typing)].native;
    if (type.kind == ASSAY_DECIMAL)
        native = assay_format(arena, "%s(%d,%d)", native, type.precision, type.scale);
    return (assay_column){name, type, native, .is_nullable = true};
}
