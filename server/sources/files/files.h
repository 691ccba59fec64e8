/* A file or folder as a source: CSV, JSON lines and Parquet files, or a DuckDB database. */
#ifndef ASSAY_FILES_H
#define ASSAY_FILES_H

#include "server/sources/description.h"

typedef struct assay_files assay_files;

/* Does no I/O. `path` is borrowed. NULL if there is no memory. */
assay_files *assay_files_new(const char *path);

/* Both block, and may run on several threads at once, though never twice for one resource. A scan
 * is kept for as long as its file is unchanged. Messages name files relative to `path`. */
assay_description *assay_files_list(assay_files *files);
assay_description *assay_files_describe(assay_files *files, assay_str resource);

/* From any thread: makes reads, running or yet to come, fail soon. */
void assay_files_interrupt(assay_files *files);

/* Once no read is running. */
void assay_files_free(assay_files *files);

#endif
