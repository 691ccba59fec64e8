/* The lines of a UTF-8 file, one at a time. Start as `assay_lines lines = {.scan = scan};`. */
#ifndef ASSAY_LINES_H
#define ASSAY_LINES_H

#include "core/base/buf.h"
#include "server/sources/files/scan.h"

typedef struct {
    assay_scan *scan;
    assay_str text;  /* The current line, without its end or a byte-order mark. */
    const char *end; /* What ended it. */
    size_t number;   /* Of the current line, from 1. */

    assay_buf window; /* Part of the file, followed by a NUL. */
    size_t next;      /* Where the next line starts, in the window. */
    size_t offset;    /* Where the window ends, in the file. */
    bool is_at_end;
} assay_lines;

/* A line ends with LF, CRLF or CR. False after the last, and on failure, which the scan holds. */
bool assay_lines_next(assay_lines *lines);

/* Goes back to before the first line. */
void assay_lines_rewind(assay_lines *lines);

#endif
