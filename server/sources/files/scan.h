/* One read of one file: what its reader is given, and the readers. */
#ifndef ASSAY_SCAN_H
#define ASSAY_SCAN_H

#include "server/engines/duckdb.h"
#include "server/sources/description.h"

enum {
    /* Both bound the memory of a scan. A row is a CSV record or a line of JSON. */
    ASSAY_MAX_ROW_BYTES = 16 << 20,
    ASSAY_MAX_FILE_COLUMNS = 5000,
};

typedef struct assay_scan assay_scan;

/* Fills in the scan's columns or its error. It runs under a try of the scan's arena. */
typedef void assay_reader(assay_scan *scan);

/* Where a resource's columns come from. */
typedef struct {
    assay_str name;
    assay_reader *read;
    const char *path;  /* Its last part is not a symbolic link. */
    const char *label; /* What messages call the file, quoted. */
    const char *table; /* In a database, as SQL. Otherwise NULL. */
    bool is_in_main;   /* In the default schema, so it answers to main.NAME too. */
} assay_resource;

/* Owns the arena, descriptor and instance, so a reader may leave at any point. */
struct assay_scan {
    const assay_resource *resource;
    const atomic_bool *stop;
    assay_arena *arena;
    int fd;           /* Of a regular file. A database is opened by DuckDB alone. */
    assay_duckdb *db; /* If the reader opened one. */
    ASSAY_VEC(assay_column) columns;
    assay_error error;
};

assay_reader assay_read_csv, assay_read_tsv, assay_read_jsonl, assay_read_parquet, assay_read_table;

/* Blocks, or fails as canceled once `stop` is set. The caller owns one reference. */
assay_description *assay_scan_resource(const assay_resource *resource, const atomic_bool *stop);

/* Fails with failed_precondition, at a line of the file, or at none if `line` is 0. Rows are
 * private: the message must not quote one. */
bool assay_scan_refuse(assay_scan *scan, size_t line, const char *format, ...) ASSAY_PRINTF(3, 4);

#endif
