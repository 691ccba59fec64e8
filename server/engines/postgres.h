/* PostgreSQL as an engine. */
#ifndef ASSAY_POSTGRES_ENGINE_H
#define ASSAY_POSTGRES_ENGINE_H

#include "server/config/config.h"
#include "server/engines/engine.h"

/* Its queries share one read-only transaction, and so see the same rows. NULL on failure. */
assay_engine *assay_postgres_open(const assay_connection *connection, const atomic_bool *stop,
                                  assay_error *error);

#endif
