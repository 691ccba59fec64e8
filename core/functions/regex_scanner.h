/* Cuts a pattern into tokens, and refuses those that are wrong wherever they stand. */
#ifndef ASSAY_REGEX_SCANNER_H
#define ASSAY_REGEX_SCANNER_H

#include "core/base/str.h"

enum {
    ASSAY_REGEX_MAX_COUNT = 1000, /* Of one repeat, and of nested ones multiplied. */
    ASSAY_REGEX_UNBOUNDED = -1,
};

typedef enum {
    ASSAY_REGEX_INVALID,
    ASSAY_REGEX_LITERAL, /* One code point, plain, quoted or escaped. */
    ASSAY_REGEX_CLASS,   /* . \d \pL [a-z] */
    ASSAY_REGEX_ANCHOR,  /* ^ $ \A \z \b \B */
    ASSAY_REGEX_REPEAT,  /* * + ? {1,2}, with the ? that makes it lazy */
    ASSAY_REGEX_MODE,    /* (?i) \Q \E */
    ASSAY_REGEX_CAPTURE, /* ( (?<name> */
    ASSAY_REGEX_GROUP,   /* (?: (?i: */
    ASSAY_REGEX_OR,      /* | */
    ASSAY_REGEX_CLOSE,   /* ) */
} assay_regex_token_kind;

typedef struct {
    assay_regex_token_kind kind;
    assay_str text;      /* Of an invalid token, only the part that is wrong. */
    const char *problem; /* Of an invalid token. */
    int min, max;        /* Of a repeat its counts, and of a literal its code points. */
} assay_regex_token;

/* To begin, set `rest` to a pattern and the others to zero. */
typedef struct {
    assay_str rest;
    bool quoting;            /* Between \Q and \E. */
    bool past_posix_classes; /* No ":]" is left, so searching again would only cost time. */
} assay_regex_scanner;

/* Removes the first token from a `rest` that is not empty. Stop after an invalid one. */
assay_regex_token assay_regex_scan(assay_regex_scanner *s);

/* The same for the inside of brackets: a named class, or a literal, which may be a range. */
assay_regex_token assay_regex_scan_member(assay_regex_scanner *s);

#endif
