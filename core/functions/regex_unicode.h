/* What utf8proc knows of each code point, gathered once for the process into sorted lists. */
#ifndef ASSAY_REGEX_UNICODE_H
#define ASSAY_REGEX_UNICODE_H

#include "core/base/buf.h"

typedef struct {
    int32_t low, high;
    char category[2];
} assay_unicode_run;

typedef struct {
    int32_t letter, other;
} assay_unicode_case;

typedef struct {
    assay_arena *home; /* Never freed. */
    ASSAY_VEC(assay_unicode_run) runs;
    ASSAY_VEC(assay_unicode_case) cases;
} assay_unicode;

/* Fails `arena` if there was no memory for them. */
const assay_unicode *assay_unicode_tables(assay_arena *arena);

#endif
