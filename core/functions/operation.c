/* The table of operations. */
#include "core/functions/operation.h"

#define DIGEST(name)                                                                             \
    "The " name " digest, in lower-case hex, of the values joined by hyphens. A null counts as " \
    "empty text; only nulls give null."

const assay_operation assay_operations[ASSAY_OP_COUNT] = {
    [ASSAY_OP_LOWER] = {"Puts each letter in lower case, whatever the locale."},
    [ASSAY_OP_UPPER] = {"Puts each letter in upper case, whatever the locale."},
    [ASSAY_OP_TRIM] = {"Removes white space, Unicode's included, from both ends."},
    [ASSAY_OP_LENGTH] = {"Counts the code points in a string."},
    [ASSAY_OP_REPLACE] = {"Replaces every occurrence of one text with another."},
    [ASSAY_OP_SUBSTRING] = {"Takes code points from a position, counted from 1: so many, or all "
                            "the rest."},
    [ASSAY_OP_CONCAT] = {"Joins strings end to end."},
    [ASSAY_OP_REGEX_MATCH] = {"Whether an RE2 pattern matches anywhere in a string."},
    [ASSAY_OP_REGEX_EXTRACT] = {"The first match of an RE2 pattern, or one group of it. Null if "
                                "there is none."},
    [ASSAY_OP_REGEX_REPLACE] = {"Replaces every match of an RE2 pattern. In the replacement, $1 "
                                "and ${name} stand for groups."},
    [ASSAY_OP_MD5] = {DIGEST("MD5")},
    [ASSAY_OP_SHA1] = {DIGEST("SHA-1")},
    [ASSAY_OP_SHA256] = {DIGEST("SHA-256")},
    [ASSAY_OP_SHA512] = {DIGEST("SHA-512")},
    [ASSAY_OP_ADD] = {"Adds two numbers."},
    [ASSAY_OP_SUB] = {"Subtracts the second number from the first."},
    [ASSAY_OP_MUL] = {"Multiplies two numbers."},
    [ASSAY_OP_DIV] = {"Divides the first number by the second. Integers lose the fraction."},
    [ASSAY_OP_ABS] = {"A number without its sign."},
    [ASSAY_OP_FLOOR] = {"Rounds down to a whole number."},
    [ASSAY_OP_CEIL] = {"Rounds up to a whole number."},
    [ASSAY_OP_ROUND] = {"Rounds to so many places, or to none. A float's ties go to the even "
                        "digit."},
    [ASSAY_OP_EQ] = {"Whether two values are equal."},
    [ASSAY_OP_NEQ] = {"Whether two values differ."},
    [ASSAY_OP_GT] = {"Whether the first value is greater or later than the second."},
    [ASSAY_OP_GTE] = {"Whether the first value is at least the second."},
    [ASSAY_OP_LT] = {"Whether the first value is less or earlier than the second."},
    [ASSAY_OP_LTE] = {"Whether the first value is at most the second."},
    [ASSAY_OP_AND] = {"Whether both conditions hold. False and null is false."},
    [ASSAY_OP_OR] = {"Whether either condition holds. True or null is true."},
    [ASSAY_OP_NOT] = {"The opposite of a condition."},
    [ASSAY_OP_IS_NULL] = {"Whether a value is missing. Never null itself."},
    [ASSAY_OP_COALESCE] = {"The first value that is not null."},
    [ASSAY_OP_TO_DATE] = {"Reads a date written as YYYY-MM-DD. Any other text stops the run."},
    [ASSAY_OP_YEAR] = {"The year of a date or timestamp. An instant is read in UTC."},
    [ASSAY_OP_MONTH] = {"The month, from 1 to 12. An instant is read in UTC."},
    [ASSAY_OP_DAY] = {"The day of the month. An instant is read in UTC."},
};
