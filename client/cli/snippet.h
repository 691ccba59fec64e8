/* A line of a definition, with a span of it underlined. */
#ifndef ASSAY_SNIPPET_H
#define ASSAY_SNIPPET_H

#include "client/cli/terminal.h"

typedef struct {
    int line;          /* The number of the line that holds `start`. */
    size_t start, end; /* Byte offsets. They may lie outside the text. */
    char symbol;
    assay_style style;
} assay_underline;

/* Prints two lines, after a margin for `digits` digits. Takes the same time however long the text,
 * the line and the span are. */
void assay_snippet_print(assay_str text, assay_underline underline, int digits);

#endif
