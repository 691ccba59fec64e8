/* The spellings of booleans, numbers, dates and times. This runs for every cell of a file, so it
 * allocates nothing. */
#include "server/sources/files/typing.h"

#include <float.h>

enum {
    INT64_DIGITS = 19,
    PHONE_DIGITS = 7, /* After a plus sign, so many are a telephone number. */
    MICROSECOND_DIGITS = 6,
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

static bool take(assay_str *text, char c)
{
    bool found = text->len && text->ptr[0] == c;
    if (found)
        *text = assay_str_from(*text, 1);
    return found;
}

static assay_str take_digits(assay_str *text)
{
    assay_str digits = {text->ptr, 0};
    while (digits.len < text->len && assay_ascii_is_digit(text->ptr[digits.len]))
        digits.len++;
    *text = assay_str_from(*text, digits.len);
    return digits;
}

/* Takes exactly `width` digits. Negative if they are not there, or spell more than `max`. */
static int take_field(assay_str *text, size_t width, int max)
{
    int value = 0;
    for (size_t i = 0; i < width; i++) {
        if (i == text->len || !assay_ascii_is_digit(text->ptr[i]))
            return -1;
        value = value * 10 + (text->ptr[i] - '0');
    }
    *text = assay_str_from(*text, width);
    return value <= max ? value : -1;
}

static bool take_date(assay_str *text)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = take_field(text, 4, 9999);
    int month = year > 0 && take(text, '-') ? take_field(text, 2, 12) : -1;
    if (month < 1 || !take(text, '-'))
        return false;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return take_field(text, 2, days[month - 1] + (month == 2 && is_leap)) > 0;
}

static bool take_time(assay_str *text, bool *has_seconds)
{
    if (take_field(text, 2, 23) < 0 || !take(text, ':') || take_field(text, 2, 59) < 0)
        return false;
    *has_seconds = take(text, ':');
    if (*has_seconds && take_field(text, 2, 59) < 0)
        return false;
    if (!*has_seconds || !take(text, '.'))
        return true;
    assay_str fraction = take_digits(text);
    while (fraction.len > MICROSECOND_DIGITS && fraction.ptr[fraction.len - 1] == '0')
        fraction.len--;
    return fraction.len > 0 && fraction.len <= MICROSECOND_DIGITS;
}

static bool is_offset(assay_str text)
{
    if (!take(&text, '+') && !take(&text, '-'))
        return assay_str_is(text, "Z");
    if (take_field(&text, 2, 23) < 0)
        return false;
    bool has_minutes = take(&text, ':') || text.len;
    return !has_minutes || (take_field(&text, 2, 59) >= 0 && !text.len);
}

static assay_kind kind_of_text(assay_str text)
{
    assay_str rest = text;
    bool has_seconds;
    if (!take_date(&rest))
        return take_time(&text, &has_seconds) && !text.len ? ASSAY_TIME : ASSAY_STRING;
    if (!rest.len)
        return ASSAY_DATE;
    if (!(take(&rest, 'T') || take(&rest, ' ')) || !take_time(&rest, &has_seconds))
        return ASSAY_STRING;
    if (!rest.len)
        return ASSAY_TIMESTAMP;
    /* DuckDB reads an offset only after seconds. */
    return has_seconds && is_offset(rest) ? ASSAY_TIMESTAMPTZ : ASSAY_STRING;
}

/* Whether `text` is an exponent that leaves a number of so many whole digits a finite double. */
static bool is_exponent(assay_str text, size_t whole_digits)
{
    if (!take(&text, 'e') && !take(&text, 'E'))
        return false;
    bool is_negative = !take(&text, '+') && take(&text, '-');
    int exponent = text.len >= 1 && text.len <= 3 ? take_field(&text, text.len, 999) : -1;
    return exponent >= 0 &&
           (size_t)exponent + (is_negative ? 0 : whole_digits) <= (size_t)DBL_MAX_10_EXP;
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
    bool has_plus = take(&text, '+'), is_negative = !has_plus && take(&text, '-');
    assay_str whole = take_digits(&text);
    bool has_point = take(&text, '.');
    size_t fraction_digits = take_digits(&text).len;
    if (whole.len + fraction_digits == 0 || (take(&whole, '0') && whole.len))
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
    while (take(&cell, ' ') || take(&cell, '\t'))
        continue;
    while (cell.len && (cell.ptr[cell.len - 1] == ' ' || cell.ptr[cell.len - 1] == '\t'))
        cell.len--;
    return cell;
}

void assay_typing_add_text(assay_typing *typing, assay_str text)
{
    text = assay_cell_trim(text);
    if (text.len)
        assay_typing_add_kind(typing, kind_of_text(text));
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
        assay_typing_add_kind(typing, kind_of_text(cell));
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
    /* A digit before the point where there is room, or DuckDB would write 0.5 as .5. */
    size_t precision = ASSAY_MAX(typing->whole_digits, 1) + typing->fraction_digits;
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
