/* Opening a connection to PostgreSQL. */
#ifndef ASSAY_DIAL_H
#define ASSAY_DIAL_H

#include "server/base/libpq.h"
#include "server/config/config.h"
#include <stdatomic.h>

/* The prepared form of assay_postgres_columns_sql. Behind a pooler, other clients see it too. */
#define ASSAY_COLUMNS_STATEMENT "assay_columns_" ASSAY_VERSION

/* Blocks until the deadline or `stop`, or for as long as a name takes to resolve. The connection
 * is idle and non-blocking, with the statement prepared. NULL on failure. */
PGconn *assay_postgres_dial(const assay_connection *connection, uint64_t deadline_ms,
                            const atomic_bool *stop, assay_error *error);

/* Whether a dial failed because the role, the database or the server takes no more connections. */
bool assay_postgres_is_full(const assay_error *error);

#endif
