/* Other people's text, made safe to show, and colour. */
#ifndef ASSAY_TERMINAL_H
#define ASSAY_TERMINAL_H

#include "core/base/str.h"

#include <stdio.h>

/* Whether a character could move the cursor, reorder the line or hide in it. */
bool assay_terminal_is_unsafe(int32_t code_point);

/* Prints a tab as spaces, and U+FFFD for a stray byte or an unsafe character. */
void assay_terminal_print(FILE *stream, assay_str text);

/* The columns that assay_terminal_print would fill. */
size_t assay_terminal_width(assay_str text);

/* To standard output: the text, then spaces up to `width` columns. */
void assay_terminal_pad(const char *text, size_t width);

typedef enum {
    ASSAY_PLAIN,
    ASSAY_BOLD,
    ASSAY_RED,
    ASSAY_GREEN,
    ASSAY_BLUE,
} assay_style;

/* Sets the style of standard output, if that is a terminal whose user wants colour. */
void assay_terminal_style(assay_style style);

#endif
