/* A server's tables, copied into DuckDB as the text of their values. */
#ifndef ASSAY_IMPORT_H
#define ASSAY_IMPORT_H

#include "server/sources/reading.h"

/* Makes the reading's engine its origin, and opens DuckDB in its place. See assay_reading_open. */
bool assay_import(assay_reading *reading, assay_error *error);

#endif
