/* DuckDB, loaded on first use: an instance that can reach only what it is given, and the rows of
 * one query at a time. One thread at a time may use an instance. Every call may block. */
#ifndef ASSAY_DUCKDB_H
#define ASSAY_DUCKDB_H

#include "core/base/arena.h"
#include "server/base/error.h"

#include <stdatomic.h>

typedef struct assay_duckdb assay_duckdb;

typedef struct {
    const char *database; /* Opened read-only. NULL gives an empty one, in memory. */
    const char *setup; /* SQL that runs before the lock, such as SET allowed_paths. May be NULL. */
    const atomic_bool *stop; /* Once set, queries fail as canceled. Must outlive the instance. */
} assay_duckdb_options;

/* NULL on failure, which is unavailable if another program holds the database. Here and below, a
 * failed_precondition is in DuckDB's words, which may quote paths and values. */
assay_duckdb *assay_duckdb_open(const assay_duckdb_options *options, assay_error *error);

/* Accepts NULL. */
void assay_duckdb_close(assay_duckdb *db);

/* Starts a query whose columns are all VARCHAR, and abandons the one before. Rows are made as they
 * are asked for. */
bool assay_duckdb_query(assay_duckdb *db, const char *sql, assay_error *error);

/* Moves to the next row. False after the last, and on failure, when it also sets `error`. */
bool assay_duckdb_next(assay_duckdb *db, assay_error *error);

/* A value of the current row, valid until the next. NULL is the empty text with no `ptr`. */
assay_str assay_duckdb_text(const assay_duckdb *db, size_t column);

/* `text` as SQL: a string if `mark` is a single quote, and a name if it is a double one. */
const char *assay_duckdb_quote(assay_arena *arena, const char *text, char mark);

#endif
