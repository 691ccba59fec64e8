/* The stable codes of issues. */
#ifndef ASSAY_CODE_H
#define ASSAY_CODE_H

#include "core/base/base.h"

typedef enum {
    ASSAY_NO_ISSUE,
    ASSAY_SPEC_PARSE_ERROR,
    ASSAY_LIMIT_EXCEEDED,
    ASSAY_UNKNOWN_TRANSFORM,
    ASSAY_UNKNOWN_RESOURCE,
    ASSAY_UNKNOWN_COLUMN,
    ASSAY_COLUMN_CONFLICT,
    ASSAY_KEY_COLUMN_CHANGE,
    ASSAY_RESERVED_NAME,
    ASSAY_TYPE_CHECK_ERROR,
    ASSAY_INVALID_ARGUMENT,
    ASSAY_INVALID_PATTERN,
    ASSAY_UNKNOWN_ZONE,
    ASSAY_MISSING_REFERENCE,
    ASSAY_UNIT_MISMATCH,
    ASSAY_TAX_BASIS_MISMATCH,
    ASSAY_CURRENCY_MISMATCH,
    ASSAY_UNDECLARED_ZONE,
    ASSAY_RESOLUTION_ERROR,
    ASSAY_UNSUPPORTED_BY_TARGET,
    ASSAY_TRANSFORM_REGISTRATION_ERROR,
    ASSAY_LOST_VALUE,
    ASSAY_RUN_FAILED,
    ASSAY_CODE_COUNT
} assay_code;

typedef struct {
    const char *name;
    const char *summary, *explanation;
    bool is_guardrail; /* It refuses what would run, but give a wrong answer. */

    /* Steps in YAML that earn this code, and their nearest neighbour that is valid. Both read the
     * example table of the reference pages. NULL where no list of steps can show it. */
    const char *refused, *accepted;
} assay_code_info;

extern const assay_code_info assay_codes[ASSAY_CODE_COUNT];

#endif
