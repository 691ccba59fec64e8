/* What each code means. `assay explain` and the error reference are made from this table, and the
 * tests check each example. */
#include "core/diag/code.h"

/* clang-format off */
const assay_code_info assay_codes[ASSAY_CODE_COUNT] = {
    [ASSAY_NO_ISSUE] = {.name = "none"},

    [ASSAY_CURRENCY_MISMATCH] = {
        "CurrencyMismatch", "Amounts in two currencies meet.",
        "Two currencies never meet in a sum, product, quotient, comparison or choice, and nothing "
        "waives that. Convert one, or multiply it by your own rate and declare the product. An "
        "amount whose currency is in a column meets only others tied to that column.",
        .is_guardrail = true,
        .refused =  "- declare: {price: {currency: EUR}, fee: {currency: USD}}\n"
                    "- compute: {total: {add: [{col: price}, {col: fee}]}}\n",
        .accepted = "- declare: {price: {currency: EUR}, fee: {currency: USD}}\n"
                    "- compute: {fee: {convert: [{col: fee}, USD, EUR, {col: placed_at}]}}\n"
                    "- compute: {total: {add: [{col: price}, {col: fee}]}}\n"},

    [ASSAY_TAX_BASIS_MISMATCH] = {
        "TaxBasisMismatch", "Amounts with and without tax meet.",
        "In a sum or difference, an amount with a tax basis needs the same basis on the other side. "
        "The exceptions are net plus tax, which is gross, and gross minus tax, which is net. To "
        "apply a tax rate, multiply or divide by it and declare the result.",
        .is_guardrail = true,
        .refused =  "- declare: {price: {tax_basis: net}, fee: {tax_basis: gross}}\n"
                    "- compute: {total: {add: [{col: price}, {col: fee}]}}\n",
        .accepted = "- declare: {price: {tax_basis: net}, fee: {tax_basis: gross}}\n"
                    "- compute: {with_tax: {multiply: [{col: price}, 1.19]}}\n"
                    "- declare: {with_tax: {tax_basis: gross}}\n"
                    "- compute: {total: {add: [{col: with_tax}, {col: fee}]}}\n"},

    [ASSAY_UNIT_MISMATCH] = {
        "UnitMismatch", "Money meets a count, or either meets an undeclared number in a sum.",
        "Both sides of a sum or difference need the same unit. A literal takes the unit of what it "
        "meets. Products and quotients are free: money times a count is money.",
        .is_guardrail = true,
        .refused =  "- declare: {price: {currency: EUR}, quantity: {unit: count}}\n"
                    "- compute: {total: {add: [{col: price}, {col: quantity}]}}\n",
        .accepted = "- declare: {price: {currency: EUR}, quantity: {unit: count}}\n"
                    "- compute: {total: {multiply: [{col: price}, {col: quantity}]}}\n"},

    [ASSAY_UNDECLARED_ZONE] = {
        "UndeclaredZone", "An answer depends on where a wall clock stands, and that is not known.",
        "Text such as 2030-01-31 21:30 is already February in UTC if it was written in "
        "New York. So before a parsed time, or one declared in a zone other than UTC, is compared "
        "with a fixed time or an instant, cut into parts or used to look up a rate, it needs to_utc "
        "or zone_in: UTC. A time that is only carried along needs neither.",
        .is_guardrail = true,
        .refused =  "- compute: {paid_at: {parse_ts: [{col: time_text}, ISO8601]}}\n"
                    "- compute: {paid_in: {month: {col: paid_at}}}\n",
        .accepted = "- compute: {paid_at: {parse_ts: [{col: time_text}, ISO8601]}}\n"
                    "- compute: {paid_in: {month: {to_utc: [{col: paid_at}, America/New_York]}}}\n"},

    [ASSAY_RESOLUTION_ERROR] = {
        "ResolutionError", "A conversion of currency or clock does not fit what is declared.",
        "convert needs a declared currency to check its own against, and a different one to go to. "
        "to_utc must agree with zone_in, and takes no instant: that would shift it twice.",
        .is_guardrail = true,
        .refused =  "- compute: {dollars: {convert: [{col: price}, EUR, USD, {col: placed_at}]}}\n",
        .accepted = "- declare: {price: {currency: EUR}}\n"
                    "- compute: {dollars: {convert: [{col: price}, EUR, USD, {col: placed_at}]}}\n"},

    [ASSAY_UNSUPPORTED_BY_TARGET] = {
        "UnsupportedByTarget", "The definition is sound, but there is nothing to run it with.",
        "An engine cannot give the exact answer, as PostgreSQL cannot for sha1, or convert has no "
        "table of rates. The first example is refused only where the catalog names none under fx_rates.",
        .is_guardrail = true,
        .refused =  "- declare: {price: {currency: EUR}}\n"
                    "- compute: {dollars: {convert: [{col: price}, EUR, USD, {col: placed_at}]}}\n",
        .accepted = "- declare: {price: {currency: EUR}}\n"
                    "- compute: {dollars: {multiply: [{col: price}, 1.08]}}\n"
                    "- declare: {dollars: {currency: USD}}\n"},

    [ASSAY_TYPE_CHECK_ERROR] = {
        "TypeCheckError", "A value has the wrong type for its place.",
        "Values widen only where nothing is lost, so a float meets a decimal or an int64 only "
        "through a cast. An exact result may have at most 38 digits; to_decimal narrows an argument.",
        .refused =  "- compute: {cost: {multiply: [{col: price}, {col: weight}]}}\n",
        .accepted = "- compute: {cost: {multiply: [{col: price}, {to_decimal: [{col: weight}, 9, 3]}]}}\n"},

    [ASSAY_UNKNOWN_COLUMN] = {
        "UnknownColumn", "No column has this name at this step.",
        "Names are compared exactly. A step sees the columns from before it, under the names that "
        "they have by then.",
        .refused =  "- rename: {name: customer}\n"
                    "- compute: {label: {upper: {col: name}}}\n",
        .accepted = "- rename: {name: customer}\n"
                    "- compute: {label: {upper: {col: customer}}}\n"},

    [ASSAY_UNKNOWN_RESOURCE] = {
        "UnknownResource", "The source has no such table, view or file.",
        "A definition, or a connection's declare block, names a resource that the connection does "
        "not list. In PostgreSQL, the role must be able to select from it.",
        .refused = NULL},

    [ASSAY_UNKNOWN_TRANSFORM] = {
        "UnknownTransformError", "No function has this name.",
        "assay functions lists them. Some exist only from version 2.",
        .refused =  "- compute: {label: {uppercase: {col: name}}}\n",
        .accepted = "- compute: {label: {upper: {col: name}}}\n"},

    [ASSAY_UNKNOWN_ZONE] = {
        "UnknownZone", "No time zone has this name.",
        "A zone is a name from the tz database. An offset is none, since it changes with the season.",
        .refused =  "- compute: {placed_at: {to_utc: [{col: placed_at}, Berlin]}}\n",
        .accepted = "- compute: {placed_at: {to_utc: [{col: placed_at}, Europe/Berlin]}}\n"},

    [ASSAY_MISSING_REFERENCE] = {
        "MissingReference", "The catalog lacks a field, or the source lacks the catalog's rates.",
        "canonical must name one of the catalog's canonical_fields. If a definition converts, the "
        "table and columns under fx_rates must exist in its source.",
        .refused =  "- declare: {price: {canonical: net_euros}}\n",
        .accepted = "- declare: {price: {canonical: net_eur}}\n"},

    [ASSAY_COLUMN_CONFLICT] = {
        "ColumnConflict", "Two columns would have one name.",
        "A rename is judged by the columns from before its step, so free the name in an earlier one.",
        .refused =  "- rename: {fee: price}\n",
        .accepted = "- drop: [price]\n"
                    "- rename: {fee: price}\n"},

    [ASSAY_KEY_COLUMN_CHANGE] = {
        "KeyColumnChange", "A step renames, drops or overwrites part of the primary key.",
        "Rows are matched by their key when they are loaded. Compute a new column instead.",
        .refused =  "- compute: {id: {add: [{col: id}, 1]}}\n",
        .accepted = "- compute: {next_id: {add: [{col: id}, 1]}}\n"},

    [ASSAY_RESERVED_NAME] = {
        "ReservedName", "The name is kept for a loader's own columns.",
        "No new name may start with _filament_, in any letter case.",
        .refused =  "- rename: {name: _filament_name}\n",
        .accepted = "- rename: {name: filament_name}\n"},

    [ASSAY_INVALID_ARGUMENT] = {
        "InvalidArgument", "A call has too few or too many arguments, or one that it cannot take.",
        "A bare string is always text: a column is {col: NAME}. Positions count from 1.",
        .refused =  "- compute: {initial: {substring: [{col: name}, 0, 1]}}\n",
        .accepted = "- compute: {initial: {substring: [{col: name}, 1, 1]}}\n"},

    [ASSAY_INVALID_PATTERN] = {
        "InvalidPattern", "A regular expression is not valid RE2.",
        "RE2 has no lookaround and no backreferences, which is why it runs in linear time.",
        .refused =  "- compute: {first: {regex_extract: [{col: name}, \"[A-Za-z]+(?= )\"]}}\n",
        .accepted = "- compute: {first: {regex_extract: [{col: name}, \"([A-Za-z]+) \", 1]}}\n"},

    [ASSAY_SPEC_PARSE_ERROR] = {
        "SpecParseError", "The text is not YAML or JSON, repeats a key or breaks the grammar.",
        "A fault in the shape of a definition stops the check before any column is looked at. A "
        "malformed currency code or time format has this code too, but stops nothing.",
        .refused =  "- compute: {name: {lower: {col: name}}, name: {trim: {col: name}}}\n",
        .accepted = "- compute: {name: {lower: {trim: {col: name}}}}\n"},

    [ASSAY_TRANSFORM_REGISTRATION_ERROR] = {
        "TransformRegistrationError", "A function of the catalog has a name that is taken, or calls itself.",
        "No function may stand in for another, since a definition would then change its answer "
        "unseen. A catalog with this fault is not used.",
        .refused = NULL},

    [ASSAY_LOST_VALUE] = {
        "LostValue", "A run met a value that a parse or a conversion would turn into null.",
        "A missing rate or a misread date would shrink a total unseen, so the run stops and writes "
        "nothing. A step with allow_null: true accepts such nulls.",
        .refused = NULL},

    [ASSAY_RUN_FAILED] = {
        "RunFailed", "The engine could not compute a value from the source's rows.",
        "The definition is valid, but a row overflows its type, divides by zero or meets two rates. "
        "The message ends in the engine's own words.",
        .refused = NULL},

    [ASSAY_LIMIT_EXCEEDED] = {
        "LimitExceeded", "The text is too large or nested too deeply.",
        "The message names the limit. A YAML alias counts as all that it stands for.",
        .refused = NULL},
};
/* clang-format on */
