/* The functions of step definitions. Clients rely on their order, and on the order of kinds. */
#include "core/formats/steps/steps.h"

#define INTEGERS ASSAY_INT16, ASSAY_INT32, ASSAY_INT64
#define FLOATS ASSAY_FLOAT32, ASSAY_FLOAT64

static const assay_domain any = {"any value", {ASSAY_NO_KIND}};
static const assay_domain boolean = {"a bool", {ASSAY_BOOL}};
static const assay_domain string = {"a string", {ASSAY_STRING}};
static const assay_domain whole = {"a whole number", {ASSAY_INT64}};
static const assay_domain floats = {"a float", {FLOATS}};
static const assay_domain numbers = {"an integer or a float", {INTEGERS, FLOATS}};
static const assay_domain hashable = {"a string, a uuid or an integer",
                                      {ASSAY_STRING, ASSAY_UUID, INTEGERS}};
static const assay_domain dates = {"a date or a timestamp",
                                   {ASSAY_DATE, ASSAY_TIMESTAMP, ASSAY_TIMESTAMPTZ}};
static const assay_domain ordered = {
    "a number, a date or a time",
    {INTEGERS, FLOATS, ASSAY_DECIMAL, ASSAY_DATE, ASSAY_TIME, ASSAY_TIMESTAMP, ASSAY_TIMESTAMPTZ}};

/* clang-format off */
#define FUNCTION(name_, label_, op_) \
    .name = ASSAY_STR_INIT(name_), .label = (label_), .op = ASSAY_OP_##op_
#define VALUE(domain)   {"value", "Value", &(domain), ASSAY_ARG_COLUMN, ASSAY_ONCE}
#define PATTERN         {"pattern", "Pattern", &string, ASSAY_ARG_PATTERN, ASSAY_ONCE}
#define TEXT(name, label) {name, label, &string, ASSAY_ARG_LITERAL, ASSAY_ONCE}
#define OPERANDS(domain) \
    .same_type = true, \
    .params = {{"left", "Left", &(domain), ASSAY_ARG_VALUE, ASSAY_ONCE}, \
               {"right", "Right", &(domain), ASSAY_ARG_VALUE, ASSAY_ONCE}}
#define DIGEST \
    .params = {{"column", "Column", &hashable, ASSAY_ARG_COLUMN, ASSAY_VARIADIC}}, \
    .returns = ASSAY_STRING, .add_label = "Add column"
#define COMPARISON(domain, symbol_) \
    OPERANDS(domain), .returns = ASSAY_BOOL, .symbol = (symbol_), .is_condition = true

static const assay_function functions[] = {
    {FUNCTION("lower", "Lower case", LOWER), .params = {VALUE(string)}, .returns = ASSAY_STRING,
     .example = "{lower: {col: name}}"},
    {FUNCTION("upper", "Upper case", UPPER), .params = {VALUE(string)}, .returns = ASSAY_STRING,
     .example = "{upper: {col: name}}"},
    {FUNCTION("trim", "Trim", TRIM), .params = {VALUE(string)}, .returns = ASSAY_STRING,
     .example = "{trim: {col: name}}"},
    {FUNCTION("length", "Length", LENGTH), .params = {VALUE(string)}, .returns = ASSAY_INT64,
     .example = "{length: {col: name}}"},
    {FUNCTION("replace", "Replace", REPLACE),
     .params = {VALUE(string), TEXT("find", "Find"), TEXT("with", "Replace with")},
     .returns = ASSAY_STRING,
     .example = "{replace: [{col: name}, \" \", _]}"},
    {FUNCTION("substring", "Substring", SUBSTRING),
     .params = {VALUE(string),
                {"start", "Start", &whole, ASSAY_ARG_POSITION, ASSAY_ONCE},
                {"length", "Length", &whole, ASSAY_ARG_COUNT, ASSAY_OPTIONAL}},
     .returns = ASSAY_STRING,
     .example = "{substring: [{col: name}, 1, 3]}"},
    {FUNCTION("concat", "Join text", CONCAT),
     .params = {{"part", "Part", &string, ASSAY_ARG_VALUE, ASSAY_VARIADIC}},
     .returns = ASSAY_STRING, .same_type = true, .add_label = "Add part",
     .example = "{concat: [\"Dear \", {col: name}]}"},
    {FUNCTION("regex_match", "Matches pattern", REGEX_MATCH), .params = {VALUE(string), PATTERN},
     .returns = ASSAY_BOOL, .is_condition = true,
     .example = "{regex_match: [{col: name}, \"^[A-Z]\"]}"},
    {FUNCTION("regex_extract", "Extract match", REGEX_EXTRACT),
     .params = {VALUE(string), PATTERN, {"group", "Group", &whole, ASSAY_ARG_GROUP, ASSAY_OPTIONAL}},
     .returns = ASSAY_STRING,
     .example = "{regex_extract: [{col: name}, \" ([A-Z])\", 1]}"},
    {FUNCTION("regex_replace", "Replace matches", REGEX_REPLACE),
     .params = {VALUE(string), PATTERN, TEXT("with", "Replace with")}, .returns = ASSAY_STRING,
     .example = "{regex_replace: [{col: name}, \"[a-z]+\", \".\"]}"},
    {FUNCTION("md5", "MD5", MD5), DIGEST, .example = "{md5: {col: name}}"},
    {FUNCTION("sha1", "SHA-1", SHA1), DIGEST, .example = "{sha1: {col: name}}"},
    {FUNCTION("sha256", "SHA-256", SHA256), DIGEST,
     .example = "{sha256: [{col: name}, {col: quantity}]}"},
    {FUNCTION("sha512", "SHA-512", SHA512), DIGEST, .example = "{sha512: {col: name}}"},

    {FUNCTION("add", "Add", ADD), OPERANDS(numbers), .symbol = "+",
     .example = "{add: [{col: quantity}, 1]}"},
    {FUNCTION("sub", "Subtract", SUB), OPERANDS(numbers), .symbol = "−",
     .example = "{sub: [{col: quantity}, 1]}"},
    {FUNCTION("mul", "Multiply", MUL), OPERANDS(numbers), .symbol = "×",
     .example = "{mul: [{col: weight}, 1000]}"},
    {FUNCTION("div", "Divide", DIV), OPERANDS(numbers), .symbol = "÷",
     .example = "{div: [{col: quantity}, 2]}"},
    {FUNCTION("abs", "Absolute value", ABS), .params = {VALUE(numbers)}, .same_type = true,
     .example = "{abs: {col: quantity}}"},
    {FUNCTION("floor", "Round down", FLOOR), .params = {VALUE(floats)}, .same_type = true,
     .example = "{floor: {col: weight}}"},
    {FUNCTION("ceil", "Round up", CEIL), .params = {VALUE(floats)}, .same_type = true,
     .example = "{ceil: {col: weight}}"},
    {FUNCTION("round", "Round", ROUND),
     .params = {VALUE(floats), {"places", "Places", &whole, ASSAY_ARG_LITERAL, ASSAY_OPTIONAL}},
     .same_type = true,
     .example = "{round: [{col: weight}, 1]}"},

    {FUNCTION("eq", "Equals", EQ), COMPARISON(any, "="), .example = "{eq: [{col: quantity}, 7]}"},
    {FUNCTION("neq", "Does not equal", NEQ), COMPARISON(any, "≠"),
     .example = "{neq: [{col: name}, \"\"]}"},
    {FUNCTION("gt", "Greater than", GT), COMPARISON(ordered, ">"),
     .example = "{gt: [{col: price}, 9.99]}"},
    {FUNCTION("gte", "At least", GTE), COMPARISON(ordered, "≥"),
     .example = "{gte: [{col: quantity}, 10]}"},
    {FUNCTION("lt", "Less than", LT), COMPARISON(ordered, "<"),
     .example = "{lt: [{col: weight}, 2.5]}"},
    {FUNCTION("lte", "At most", LTE), COMPARISON(ordered, "≤"),
     .example = "{lte: [{col: quantity}, 10]}"},
    {FUNCTION("and", "And", AND), OPERANDS(boolean), .returns = ASSAY_BOOL, .join = "and",
     .example = "{and: [{col: paid}, {gt: [{col: quantity}, 0]}]}"},
    {FUNCTION("or", "Or", OR), OPERANDS(boolean), .returns = ASSAY_BOOL, .join = "or",
     .example = "{or: [{col: paid}, {eq: [{col: price}, 0]}]}"},
    {FUNCTION("not", "Not", NOT), .params = {VALUE(boolean)}, .returns = ASSAY_BOOL,
     .example = "{not: {col: paid}}"},
    {FUNCTION("is_null", "Is missing", IS_NULL), .params = {VALUE(any)}, .returns = ASSAY_BOOL,
     .is_condition = true,
     .example = "{is_null: {col: name}}"},
    {FUNCTION("coalesce", "First present", COALESCE),
     .params = {{"value", "Value", &any, ASSAY_ARG_VALUE, ASSAY_VARIADIC}},
     .same_type = true, .add_label = "Add value",
     .example = "{coalesce: [{col: quantity}, 0]}"},

    {FUNCTION("to_date", "Text to date", TO_DATE), .params = {VALUE(string)}, .returns = ASSAY_DATE,
     .example = "{to_date: {col: day_text}}"},
    {FUNCTION("year", "Year", YEAR), .params = {VALUE(dates)}, .returns = ASSAY_INT64,
     .example = "{year: {col: placed_at}}"},
    {FUNCTION("month", "Month", MONTH), .params = {VALUE(dates)}, .returns = ASSAY_INT64,
     .example = "{month: {col: placed_at}}"},
    {FUNCTION("day", "Day of month", DAY), .params = {VALUE(dates)}, .returns = ASSAY_INT64,
     .example = "{day: {col: placed_at}}"},
};
/* clang-format on */

assay_functions assay_steps_functions(void)
{
    return (assay_functions){functions, ASSAY_COUNT_OF(functions)};
}
