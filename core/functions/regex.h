/* The syntax of patterns: RE2 as Go's regexp package accepts it. Nothing here matches text. */
#ifndef ASSAY_REGEX_H
#define ASSAY_REGEX_H

#include "core/base/arena.h"

typedef struct {
    const char *problem; /* NULL if the pattern is valid; else a lower-case phrase. */
    assay_str culprit;   /* The part of the pattern that has the problem. */
    size_t group_count;  /* Capturing groups. */
} assay_regex_syntax;

/* `pattern` is valid UTF-8. Takes linear time and no more stack for deep nesting. */
assay_regex_syntax assay_regex_parse(assay_arena *arena, assay_str pattern);

#endif
