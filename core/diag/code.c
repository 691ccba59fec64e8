/* What each code means. The error reference is made from this table. */
#include "core/diag/code.h"

const assay_code_info assay_codes[ASSAY_CODE_COUNT] = {
    [ASSAY_NO_ISSUE] = {"none", ""},
    [ASSAY_SPEC_PARSE_ERROR] =
        {"SpecParseError", "The text is not YAML or JSON, repeats a key or breaks the grammar."},
    [ASSAY_LIMIT_EXCEEDED] = {"LimitExceeded", "The text is too large or nested too deeply."},
    [ASSAY_UNKNOWN_TRANSFORM] = {"UnknownTransformError", "No function has this name."},
    [ASSAY_UNKNOWN_RESOURCE] = {"UnknownResource", "The source has no such table, view or file."},
    [ASSAY_UNKNOWN_COLUMN] = {"UnknownColumn", "No column has this name at this step."},
    [ASSAY_COLUMN_CONFLICT] = {"ColumnConflict", "Two columns would have one name."},
    [ASSAY_KEY_COLUMN_CHANGE] = {"KeyColumnChange",
                                 "A step renames, drops or overwrites part of the primary key."},
    [ASSAY_RESERVED_NAME] = {"ReservedName", "The name is kept for a loader's own columns."},
    [ASSAY_TYPE_CHECK_ERROR] = {"TypeCheckError", "A value has the wrong type for its place."},
    [ASSAY_INVALID_ARGUMENT] = {"InvalidArgument",
                                "A call has too few or too many arguments, or one that the "
                                "function cannot take."},
    [ASSAY_INVALID_PATTERN] = {"InvalidPattern", "A regular expression is not valid RE2."},
};
