/* The tokens of a pattern. Each scan_ function is called with its token's first bytes taken. */
#include "core/functions/regex_scanner.h"

#include "core/base/utf8.h"
#include "core/functions/regex_classes.h"
#include "core/functions/regex_set.h"

enum {
    NONE = -1, /* In place of a code point or a digit. */
};

typedef assay_regex_scanner scanner;
typedef assay_regex_token token;

static const char no_backreferences[] = "backreferences are not supported";

/* Reading */

static bool is_one_of(int32_t c, const char *set)
{
    return c > 0 && c < 0x80 && strchr(set, c);
}

static bool is_alphanumeric(int32_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

static int32_t peek(const scanner *s, size_t offset)
{
    return offset < s->rest.len ? (unsigned char)s->rest.ptr[offset] : NONE;
}

static int32_t take_code_point(scanner *s)
{
    int32_t byte = peek(s, 0);
    if (byte >= 0x80)
        return assay_utf8_next(&s->rest);
    s->rest = assay_str_from(s->rest, byte != NONE);
    return byte;
}

static bool take(scanner *s, const char *text)
{
    assay_str prefix = assay_str_of(text);
    if (!assay_str_starts_with(s->rest, prefix))
        return false;
    s->rest = assay_str_from(s->rest, prefix.len);
    return true;
}

/* Takes all up to and with `end`, and gives what came before it. Without an `end`, takes nothing.
 */
static bool take_through(scanner *s, const char *end, assay_str *before)
{
    const char *found = memmem(s->rest.ptr, s->rest.len, end, strlen(end));
    if (!found)
        return false;
    *before = (assay_str){s->rest.ptr, (size_t)(found - s->rest.ptr)};
    s->rest = assay_str_from(s->rest, before->len + strlen(end));
    return true;
}

static int digit_value(int32_t c)
{
    if (!is_alphanumeric(c))
        return NONE;
    return c <= '9' ? c - '0' : assay_ascii_lower((char)c) - 'a' + 10;
}

/* Gives how many digits it took. The value stops growing once it is above every limit. */
static size_t take_digits(scanner *s, int base, size_t max_digits, int32_t *value)
{
    size_t count = 0;
    for (*value = 0; count < max_digits; count++) {
        int digit = digit_value(peek(s, count));
        if (digit == NONE || digit >= base)
            break;
        *value = ASSAY_MIN(*value * base + digit, ASSAY_MAX_CODE_POINT + 1);
    }
    s->rest = assay_str_from(s->rest, count);
    return count;
}

static token token_from(const scanner *s, const char *start, assay_regex_token_kind kind)
{
    return (token){.kind = kind, .text = {start, (size_t)(s->rest.ptr - start)}};
}

static inline token literal_from(const scanner *s, const char *start, int32_t low, int32_t high)
{
    assay_str text = {start, (size_t)(s->rest.ptr - start)};
    return (token){.kind = ASSAY_REGEX_LITERAL, .text = text, .min = low, .max = high};
}

static token refuse(const scanner *s, const char *start, const char *problem)
{
    token invalid = token_from(s, start, ASSAY_REGEX_INVALID);
    invalid.problem = problem;
    return invalid;
}

/* Escapes */

static token scan_hex(scanner *s, const char *start)
{
    int32_t value;
    bool complete = take(s, "{") ? take_digits(s, 16, SIZE_MAX, &value) > 0 && take(s, "}")
                                 : take_digits(s, 16, 2, &value) == 2;
    if (!complete)
        return refuse(s, start, "a hex escape needs two digits, or digits in braces");
    if (value > ASSAY_MAX_CODE_POINT)
        return refuse(s, start, "the last code point is 10FFFF");
    return literal_from(s, start, value, value);
}

static token scan_octal(scanner *s, const char *start)
{
    /* Alone, any digit but 0 is how other dialects refer to a group. */
    int32_t value;
    size_t count = take_digits(s, 8, 3, &value);
    if (count == 0)
        take_code_point(s);
    if (count == 0 || (count == 1 && value != 0))
        return refuse(s, start, no_backreferences);
    return literal_from(s, start, value, value);
}

static token scan_unicode_class(scanner *s, const char *start)
{
    assay_str name = s->rest;
    if (!take(s, "{")) {
        take_code_point(s);
        name.len -= s->rest.len;
    } else if (!take_through(s, "}", &name)) {
        return refuse(s, start, "the class name has no closing brace");
    }
    name = assay_str_from(name, assay_str_starts_with(name, ASSAY_STR("^")));
    if (!assay_regex_unicode_class(name))
        return refuse(s, start, "unknown or unsupported Unicode class");
    return token_from(s, start, ASSAY_REGEX_CLASS);
}

/* The escapes that mean the same in brackets and outside. */
static token scan_escape(scanner *s, const char *start)
{
    static const char control_letters[] = "abtnvfr"; /* In the order of their codes. */

    if (is_one_of(peek(s, 0), "0123456789"))
        return scan_octal(s, start);
    int32_t c = take_code_point(s);
    if (c == NONE)
        return refuse(s, start, "the last backslash has nothing to escape");
    if (c == 'x')
        return scan_hex(s, start);
    if (c == 'p' || c == 'P')
        return scan_unicode_class(s, start);
    if (is_one_of(c, "dDsSwW"))
        return token_from(s, start, ASSAY_REGEX_CLASS);
    if (is_one_of(c, "AzbBQ"))
        return refuse(s, start, "this escape cannot be used in brackets");
    if (c == 'k' || c == 'g')
        return refuse(s, start, no_backreferences);

    if (is_one_of(c, control_letters))
        c = '\a' + (int32_t)(strchr(control_letters, c) - control_letters);
    else if (c >= 0x80 || is_alphanumeric(c))
        return refuse(s, start, "unknown escape");
    return literal_from(s, start, c, c);
}

static token scan_escape_outside_brackets(scanner *s, const char *start)
{
    if (take(s, "Q")) {
        s->quoting = true;
        return token_from(s, start, ASSAY_REGEX_MODE);
    }
    if (take(s, "A") || take(s, "z") || take(s, "b") || take(s, "B"))
        return token_from(s, start, ASSAY_REGEX_ANCHOR);
    return scan_escape(s, start);
}

/* Brackets */

static inline token take_character(scanner *s)
{
    const char *start = s->rest.ptr;
    int32_t c = take_code_point(s);
    return c == '\\' ? scan_escape(s, start) : literal_from(s, start, c, c);
}

/* A "[:" is two characters, unless a ":]" follows anywhere in the pattern. */
static bool take_posix_name(scanner *s, assay_str *name)
{
    assay_str from = s->rest;
    if (s->past_posix_classes || !take(s, "[:"))
        return false;
    if (take_through(s, ":]", name))
        return true;
    s->past_posix_classes = true;
    s->rest = from;
    return false;
}

assay_regex_token assay_regex_scan_member(assay_regex_scanner *s)
{
    const char *start = s->rest.ptr;
    assay_str name;
    if (take_posix_name(s, &name)) {
        name = assay_str_from(name, assay_str_starts_with(name, ASSAY_STR("^")));
        return assay_regex_posix_class(name) ? token_from(s, start, ASSAY_REGEX_CLASS)
                                             : refuse(s, start, "unknown POSIX class");
    }

    token first = take_character(s);
    bool has_more = peek(s, 1) != ']' && peek(s, 1) != NONE;
    if (first.kind != ASSAY_REGEX_LITERAL || !has_more || !take(s, "-"))
        return first;
    token last = take_character(s);
    if (last.kind == ASSAY_REGEX_INVALID)
        return last;
    if (last.kind == ASSAY_REGEX_CLASS)
        return refuse(s, start, "a range cannot end in a class");
    if (last.min < first.min)
        return refuse(s, start, "the range runs backwards");
    return literal_from(s, start, first.min, last.min);
}

static token scan_brackets(scanner *s, const char *start)
{
    take(s, "^");
    do { /* The first member may be a "]". */
        if (!s->rest.len)
            return refuse(s, start, "the bracket is never closed");
        token member = assay_regex_scan_member(s);
        if (member.kind == ASSAY_REGEX_INVALID)
            return member;
    } while (!take(s, "]"));
    return token_from(s, start, ASSAY_REGEX_CLASS);
}

/* Groups */

static token scan_group_name(scanner *s, const char *start)
{
    assay_str name;
    if (!take_through(s, ">", &name))
        return refuse(s, start, "the group name has no closing angle bracket");
    if (!name.len)
        return refuse(s, start, "the group name is empty");
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] != '_' && !is_alphanumeric((unsigned char)name.ptr[i]))
            return refuse(s, start, "a group name has only ASCII letters, digits and underscores");
    return token_from(s, start, ASSAY_REGEX_CAPTURE);
}

static bool take_flags(scanner *s)
{
    size_t count = 0;
    while (is_one_of(peek(s, count), "imsU"))
        count++;
    s->rest = assay_str_from(s->rest, count);
    return count > 0;
}

static token scan_group(scanner *s, const char *start)
{
    if (!take(s, "?"))
        return token_from(s, start, ASSAY_REGEX_CAPTURE);
    if (take(s, "=") || take(s, "!") || take(s, "<=") || take(s, "<!"))
        return refuse(s, start, "lookahead and lookbehind are not supported");
    if (take(s, "P="))
        return refuse(s, start, no_backreferences);
    if (take(s, ">"))
        return refuse(s, start, "atomic groups are not supported");
    if (take(s, "#"))
        return refuse(s, start, "comments are not supported");
    if (take(s, "P<") || take(s, "<"))
        return scan_group_name(s, start);

    take_flags(s);
    bool has_bare_minus = take(s, "-") && !take_flags(s);
    int32_t end = take_code_point(s);
    if (end == NONE)
        return refuse(s, start, "the parenthesis is never closed");
    if (end != ':' && end != ')')
        return refuse(s, start, "the only flags are i, m, s and U");
    if (has_bare_minus)
        return refuse(s, start, "the minus needs a flag to clear");
    return token_from(s, start, end == ':' ? ASSAY_REGEX_GROUP : ASSAY_REGEX_MODE);
}

/* Repeats */

static token scan_repeat(scanner *s, const char *start, int min, int max)
{
    take(s, "?");
    token repeat = token_from(s, start, ASSAY_REGEX_REPEAT);
    repeat.min = min;
    repeat.max = max;
    return repeat;
}

/* Digits with a leading zero are not a count. */
static bool take_count(scanner *s, int32_t *count)
{
    return take_digits(s, 10, peek(s, 0) == '0' ? 1 : SIZE_MAX, count) > 0;
}

static bool take_counts(scanner *s, int32_t *min, int32_t *max)
{
    if (!take_count(s, min))
        return false;
    *max = *min;
    if (take(s, ",") && !take_count(s, max))
        *max = ASSAY_REGEX_UNBOUNDED;
    return take(s, "}");
}

static token scan_brace(scanner *s, const char *start)
{
    assay_str after_brace = s->rest;
    int32_t min, max;
    if (!take_counts(s, &min, &max)) {
        s->rest = after_brace;
        return literal_from(s, start, '{', '{');
    }
    if (ASSAY_MAX(min, max) > ASSAY_REGEX_MAX_COUNT)
        return refuse(s, start, "a repeat count is at most 1000");
    if (max != ASSAY_REGEX_UNBOUNDED && max < min)
        return refuse(s, start, "the smaller repeat count must come first");
    return scan_repeat(s, start, min, max);
}

assay_regex_token assay_regex_scan(assay_regex_scanner *s)
{
    const char *start = s->rest.ptr;
    if (s->quoting && take(s, "\\E")) {
        s->quoting = false;
        return token_from(s, start, ASSAY_REGEX_MODE);
    }
    int32_t c = take_code_point(s);
    if (s->quoting)
        return literal_from(s, start, c, c);

    switch (c) {
    case '\\':
        return scan_escape_outside_brackets(s, start);
    case '[':
        return scan_brackets(s, start);
    case '(':
        return scan_group(s, start);
    case '{':
        return scan_brace(s, start);
    case '*':
        return scan_repeat(s, start, 0, ASSAY_REGEX_UNBOUNDED);
    case '+':
        return scan_repeat(s, start, 1, ASSAY_REGEX_UNBOUNDED);
    case '?':
        return scan_repeat(s, start, 0, 1);
    case ')':
        return token_from(s, start, ASSAY_REGEX_CLOSE);
    case '|':
        return token_from(s, start, ASSAY_REGEX_OR);
    case '.':
        return token_from(s, start, ASSAY_REGEX_CLASS);
    case '^':
    case '$':
        return token_from(s, start, ASSAY_REGEX_ANCHOR);
    default:
        return literal_from(s, start, c, c);
    }
}
