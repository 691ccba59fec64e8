/* Where the table is in a CSV file, and the SQL that reads it. */
#ifndef ASSAY_LAYOUT_H
#define ASSAY_LAYOUT_H

#include "server/sources/files/scan.h"

typedef struct {
    char separator;
    size_t title_count; /* The rows of assay_layout_sql, above the header, that are not blank. */
    size_t header_line;
    size_t column_count;
} assay_layout;

/* Reads the whole file, and refuses it unless it holds exactly one table. `usual` is the separator
 * that its extension suggests. */
bool assay_layout_find(assay_scan *scan, char usual, assay_layout *out);

/* A FROM item for all the rows: titles, header, blank rows and data. Its columns are c0, c1 and so
 * on, and are untrimmed text. `file` is SQL. */
const char *assay_layout_sql(assay_arena *arena, const assay_layout *layout, const char *file);

#endif
