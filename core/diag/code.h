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
    ASSAY_CODE_COUNT
} assay_code;

typedef struct {
    const char *name;
    const char *summary;
} assay_code_info;

extern const assay_code_info assay_codes[ASSAY_CODE_COUNT];

#endif
