/* A pattern with its flags and classes resolved, as the stages of a translation pass it on. */
#ifndef ASSAY_PATTERN_TERM_H
#define ASSAY_PATTERN_TERM_H

#include "core/functions/regex_set.h"

typedef enum {
    ASSAY_TERM_SET,
    ASSAY_TERM_ANCHOR,
    ASSAY_TERM_SEQUENCE, /* Without parts, the empty text. */
    ASSAY_TERM_CHOICE,
    ASSAY_TERM_REPEAT, /* This and those below have one part. */
    ASSAY_TERM_CAPTURE,
    ASSAY_TERM_NOT_BEFORE, /* (?!x) */
    ASSAY_TERM_NOT_AFTER,  /* (?<!x) */
} assay_term_kind;

typedef enum {
    ASSAY_AT_START,
    ASSAY_AT_END,
    ASSAY_AT_LINE_START,
    ASSAY_AT_LINE_END,
    ASSAY_AT_WORD_EDGE,
    ASSAY_AT_NO_WORD_EDGE,
    ASSAY_ANCHOR_COUNT
} assay_anchor;

typedef struct assay_term assay_term;
typedef ASSAY_VEC(assay_term *) assay_terms;

struct assay_term {
    assay_term_kind kind;
    assay_terms parts;
    assay_regex_set set;
    assay_anchor anchor;
    int min, max;
    size_t group; /* As Go numbers it. */
    bool lazy;
    bool needs_count; /* A set that is written with {1}; see pattern_defects.c. */

    bool may_be_empty;
    bool never_fails; /* It can be empty wherever it stands. */
    bool may_consume, has_anchor, has_capture;

    /* Where PostgreSQL could choose otherwise than Go; see pattern_contest.c. */
    bool contested;     /* How often this repeats. */
    assay_terms rivals; /* Earlier alternatives that this one could beat. */
};

assay_term *assay_term_set(assay_arena *arena, assay_regex_set set);
assay_term *assay_term_anchor(assay_arena *arena, assay_anchor anchor);

/* A sequence or a choice. It takes over the parts of parts of its kind; one part is itself. */
assay_term *assay_term_list(assay_arena *arena, assay_term_kind kind, assay_terms parts);
assay_term *assay_term_pair(assay_arena *arena, assay_term_kind kind, assay_term *a, assay_term *b);
assay_term *assay_term_empty(assay_arena *arena);

/* Gives something simpler than a repeat where it can. A `max` of 0 drops the body. */
assay_term *assay_term_repeat(assay_arena *arena, assay_term *body, int min, int max, bool lazy);
assay_term *assay_term_capture(assay_arena *arena, assay_term *body, size_t group);

/* ASSAY_TERM_NOT_BEFORE or ASSAY_TERM_NOT_AFTER. Captures in `body` capture nothing. */
assay_term *assay_term_look(assay_arena *arena, assay_term_kind kind, assay_term *body);

/* Whether it can match the empty text at a place where only `anchors`, as bits, hold. */
bool assay_term_may_be_empty_at(const assay_term *term, unsigned anchors);

static inline bool assay_term_may_be_empty_past_start(const assay_term *term)
{
    return assay_term_may_be_empty_at(term, ~(1U << ASSAY_AT_START));
}

static inline assay_term *assay_term_body(const assay_term *term)
{
    return term->parts.items[0];
}

static inline bool assay_term_is_empty(const assay_term *term)
{
    return term->kind == ASSAY_TERM_SEQUENCE && !term->parts.count;
}

static inline bool assay_term_is_loop(const assay_term *term)
{
    return term->kind == ASSAY_TERM_REPEAT && term->max != 1;
}

#endif
