/* Operations: what a call does, whichever format spells it. */
#ifndef ASSAY_OPERATION_H
#define ASSAY_OPERATION_H

#include "core/base/base.h"

typedef enum {
    ASSAY_OP_LOWER,
    ASSAY_OP_UPPER,
    ASSAY_OP_TRIM,
    ASSAY_OP_LENGTH,
    ASSAY_OP_REPLACE,
    ASSAY_OP_SUBSTRING,
    ASSAY_OP_CONCAT,
    ASSAY_OP_REGEX_MATCH,
    ASSAY_OP_REGEX_EXTRACT,
    ASSAY_OP_REGEX_REPLACE,
    ASSAY_OP_MD5,
    ASSAY_OP_SHA1,
    ASSAY_OP_SHA256,
    ASSAY_OP_SHA512,
    ASSAY_OP_ADD,
    ASSAY_OP_SUB,
    ASSAY_OP_MUL,
    ASSAY_OP_DIV,
    ASSAY_OP_ABS,
    ASSAY_OP_FLOOR,
    ASSAY_OP_CEIL,
    ASSAY_OP_ROUND,
    ASSAY_OP_EQ,
    ASSAY_OP_NEQ,
    ASSAY_OP_GT,
    ASSAY_OP_GTE,
    ASSAY_OP_LT,
    ASSAY_OP_LTE,
    ASSAY_OP_AND,
    ASSAY_OP_OR,
    ASSAY_OP_NOT,
    ASSAY_OP_IS_NULL,
    ASSAY_OP_COALESCE,
    ASSAY_OP_TO_DATE,
    ASSAY_OP_YEAR,
    ASSAY_OP_MONTH,
    ASSAY_OP_DAY,
    ASSAY_OP_COUNT
} assay_op;

typedef struct {
    const char *summary; /* A null argument gives null unless this says otherwise. */
} assay_operation;

extern const assay_operation assay_operations[ASSAY_OP_COUNT];

#endif
