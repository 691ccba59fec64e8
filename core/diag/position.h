/* Places in a text: as byte offsets, which the compiler keeps, and as people count them. */
#ifndef ASSAY_POSITION_H
#define ASSAY_POSITION_H

#include "core/base/vec.h"

/* From `start` up to `end`, in bytes. A document that came without a text has only zeros. */
typedef struct {
    uint32_t start, end;
} assay_span;

/* All count from 1. A line ends at LF, CRLF or CR. */
typedef struct {
    uint32_t line;
    uint32_t column; /* In code points. */
    uint32_t utf16_column;
} assay_position;

/* Start one as `{.arena = arena, .text = text}`. */
typedef struct {
    assay_arena *arena;
    assay_str text;
    ASSAY_VEC(assay_position) milestones;
} assay_locator;

/* Takes constant time on average, in any order and however long the line. */
assay_position assay_locate(assay_locator *locator, uint32_t offset);

#endif
