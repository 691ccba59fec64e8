/* Where the table is in a CSV file. */
#ifndef ASSAY_LAYOUT_H
#define ASSAY_LAYOUT_H

#include "server/sources/files/rows.h"

/* Chooses the separator, and leaves `rows` at the header. `usual` is the separator that the file's
 * extension suggests. On failure the scan holds the error. */
bool assay_layout_find_header(assay_rows *rows, char usual);

#endif
