/* The syntax of patterns: RE2 as Go's regexp package accepts it. Nothing here matches text. */
#ifndef ASSAY_REGEX_H
#define ASSAY_REGEX_H

#include "core/base/vec.h"
#include "core/functions/regex_scanner.h"

typedef struct {
    const char *problem; /* NULL if the pattern is valid; else a lower-case phrase. */
    assay_str culprit;   /* The part of the pattern that has the problem. */
    size_t group_count;  /* Capturing groups. */
} assay_regex_syntax;

/* `pattern` is valid UTF-8. Takes linear time and no more stack for deep nesting. */
assay_regex_syntax assay_regex_parse(assay_arena *arena, assay_str pattern);

/* In the order of their letters, "imsU". */
enum {
    ASSAY_REGEX_IGNORE_CASE = 1 << 0,
    ASSAY_REGEX_MULTILINE = 1 << 1,
    ASSAY_REGEX_DOT_ALL = 1 << 2,
    ASSAY_REGEX_UNGREEDY = 1 << 3,
};

/* Its token's kind tells what it is. A repeat has one part. The parts of a group or a capture are
 * its alternatives, each of kind ASSAY_REGEX_OR with the pieces of that alternative as parts. */
typedef struct assay_regex_node {
    assay_regex_token token;
    unsigned flags; /* Those in force at the token. */
    size_t group;   /* Of a capture. */
    ASSAY_VEC(struct assay_regex_node *) parts;
} assay_regex_node;

typedef struct {
    const assay_regex_node *root; /* Capture 0. It may be as deep as the pattern is long. */
    ASSAY_VEC(assay_str) names;   /* Of each capture from 0 on; empty where it has none. */
} assay_regex_tree;

/* `pattern` is valid, and the tree borrows it. */
assay_regex_tree assay_regex_parse_tree(assay_arena *arena, assay_str pattern);

#endif
