/* Decimal spellings. The C library sees only digits and an exponent, never a decimal point, whose
 * spelling would depend on the locale of the program that embeds us. */
#include "core/base/number.h"

#include "core/base/buf.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_EXPONENT = 1000000000, /* Any more means the same: too large, or too small. */
    INT64_DIGITS = 19,
    MAX_SPELT_ZEROS = 38,
};

static bool take_char(assay_str *text, char c)
{
    bool found = text->len && assay_ascii_lower(text->ptr[0]) == c;
    if (found)
        *text = assay_str_from(*text, 1);
    return found;
}

static bool take_sign(assay_str *text)
{
    return !take_char(text, '+') && take_char(text, '-');
}

static bool take_exponent(assay_str *text, int64_t *exponent)
{
    bool negative = take_sign(text);
    assay_str digits = assay_str_take_digits(text);
    int64_t magnitude = 0;
    for (size_t i = 0; i < digits.len; i++)
        magnitude = ASSAY_MIN(magnitude * 10 + (digits.ptr[i] - '0'), MAX_EXPONENT);
    *exponent = negative ? -magnitude : magnitude;
    return digits.len > 0;
}

static assay_number number_of(assay_arena *arena, bool negative, assay_str whole,
                              assay_str fraction, int64_t exponent)
{
    assay_number number = {negative, whole, exponent - (int64_t)fraction.len, 0};
    number.written_scale = ASSAY_MAX(-number.exponent, 0);
    if (fraction.len) {
        assay_buf digits = {.arena = arena};
        assay_buf_add(&digits, whole);
        assay_buf_add(&digits, fraction);
        number.digits = assay_buf_str(&digits);
    }
    while (take_char(&number.digits, '0'))
        continue;
    for (; assay_str_ends_with(number.digits, ASSAY_STR("0")); number.digits.len--)
        number.exponent++;
    if (number.digits.len == 0)
        number.exponent = 0;
    return number;
}

bool assay_number_parse(assay_arena *arena, assay_str text, assay_number *out)
{
    bool negative = take_sign(&text);
    assay_str whole = assay_str_take_digits(&text);
    assay_str fraction = take_char(&text, '.') ? assay_str_take_digits(&text) : ASSAY_STR("");
    int64_t exponent = 0;
    if (whole.len + fraction.len == 0 ||
        (take_char(&text, 'e') && !take_exponent(&text, &exponent)) || text.len)
        return false;
    *out = number_of(arena, negative, whole, fraction, exponent);
    return true;
}

static assay_number round_to_digits(assay_arena *arena, double value, int digit_count)
{
    char spelling[64];
    snprintf(spelling, sizeof spelling, "%.*e", digit_count - 1, value);
    assay_str text = assay_copy(arena, assay_str_of(spelling));
    bool negative = take_sign(&text);
    assay_str whole = assay_str_take_digits(&text);
    text = assay_str_from(text, strcspn(text.ptr, "0123456789e"));
    assay_str fraction = assay_str_take_digits(&text);
    int64_t exponent;
    take_char(&text, 'e');
    take_exponent(&text, &exponent);
    assay_number number = number_of(arena, negative, whole, fraction, exponent);
    number.written_scale = assay_number_fraction_digits(number);
    return number;
}

/* Up to 15 digits and their power of ten are exact doubles, so their quotient is what reading them
 * would give. That settles what people type, many times faster than printing does. */
static bool has_few_digits(assay_arena *arena, double value, assay_number *out)
{
    double power = 1;
    for (int scale = 0; scale <= DBL_DIG && fabs(value) * power < 1e15; scale++) {
        double scaled = rint(fabs(value) * power);
        if (scaled / power == fabs(value)) {
            assay_buf digits = {.arena = arena};
            assay_buf_add_number(&digits, (uint64_t)scaled);
            *out = number_of(arena, signbit(value), assay_buf_str(&digits), ASSAY_STR(""), -scale);
            out->written_scale = scale;
            return true;
        }
        power *= 10;
    }
    return false;
}

assay_number assay_number_of_double(assay_arena *arena, double value)
{
    assay_number few;
    if (has_few_digits(arena, value, &few))
        return few;
    for (int digit_count = DBL_DIG;; digit_count++) {
        assay_number number = round_to_digits(arena, value, digit_count);
        if (digit_count == DBL_DECIMAL_DIG || assay_number_to_double(arena, number) == value)
            return number;
    }
}

double assay_number_to_double(assay_arena *arena, assay_number number)
{
    assay_buf text = {.arena = arena};
    assay_buf_add_text(&text, number.negative ? "-0" : "0");
    assay_buf_add(&text, number.digits);
    assay_buf_add_text(&text, number.exponent < 0 ? "e-" : "e");
    assay_buf_add_number(&text, (uint64_t)imaxabs(number.exponent));
    return strtod(assay_buf_str(&text).ptr, NULL);
}

static void add_zeros(assay_buf *text, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        assay_buf_add_char(text, '0');
}

assay_str assay_number_spell(assay_arena *arena, assay_number number)
{
    assay_buf text = {.arena = arena};
    if (number.negative)
        assay_buf_add_char(&text, '-');
    int64_t point = (int64_t)number.digits.len + number.exponent;
    if (number.exponent > MAX_SPELT_ZEROS || point < -MAX_SPELT_ZEROS) {
        assay_buf_printf(&text, "%.*se%" PRId64, ASSAY_STR_ARG(number.digits), number.exponent);
        return assay_buf_str(&text);
    }
    size_t whole = ASSAY_MIN((size_t)ASSAY_MAX(point, 0), number.digits.len);
    assay_buf_add(&text, (assay_str){number.digits.ptr, whole});
    add_zeros(&text, whole ? number.exponent : 1);
    if (number.exponent < 0) {
        assay_buf_add_char(&text, '.');
        add_zeros(&text, -point);
        assay_buf_add(&text, assay_str_from(number.digits, whole));
    }
    return assay_buf_str(&text);
}

bool assay_number_to_int64(assay_number number, int64_t *out)
{
    if (number.exponent < 0 || assay_number_whole_digits(number) > INT64_DIGITS)
        return false;
    uint64_t magnitude = 0;
    for (size_t i = 0; i < number.digits.len; i++)
        magnitude = magnitude * 10 + (uint64_t)(number.digits.ptr[i] - '0');
    for (int64_t i = 0; i < number.exponent; i++)
        magnitude *= 10;
    return !__builtin_mul_overflow(magnitude, number.negative ? -1 : 1, out);
}

int64_t assay_number_whole_digits(assay_number number)
{
    return ASSAY_MAX((int64_t)number.digits.len + number.exponent, 0);
}

int64_t assay_number_fraction_digits(assay_number number)
{
    return ASSAY_MAX(-number.exponent, 0);
}
