/* Which engine reads which kind of connection. */
#include "server/sources/reading.h"

#include "server/engines/postgres.h"
#include "server/engines/trino.h"
#include "server/sources/files/tables.h"

#include <assert.h>
#include <unistd.h>

void assay_reading_add(assay_reading *reading, const assay_description *found, assay_table *sql)
{
    assert(reading->table_count < ASSAY_MAX_TABLES);
    reading->tables[reading->table_count++] = (assay_reading_table){found, sql, .fd = -1};
}

static assay_engine *open_trino(const assay_reading *reading, assay_error *error)
{
    assay_trino_address *address = ASSAY_NEW(reading->arena, assay_trino_address);
    return assay_trino_address_read(reading->arena, reading->connection, address, error)
               ? assay_trino_open(reading->arena, address, reading->stop, UINT64_MAX, error)
               : NULL;
}

bool assay_reading_open(assay_reading *reading, assay_error *error)
{
    switch (reading->connection->kind) {
    case ASSAY_SOURCE_FILES:
        reading->engine = assay_tables_open(reading, error);
        break;
    case ASSAY_SOURCE_POSTGRES:
        reading->engine = assay_postgres_open(reading->connection, reading->stop, error);
        break;
    case ASSAY_SOURCE_TRINO:
        reading->engine = open_trino(reading, error);
        break;
    case ASSAY_SOURCE_SNAPSHOT:
    case ASSAY_SOURCE_UNREADABLE:
        assay_fail(error, ASSAY_E_FAILED_PRECONDITION, "it has no rows");
        break;
    }
    return reading->engine;
}

void assay_reading_close(assay_reading *reading)
{
    assay_engine_close(reading->engine);
    reading->engine = NULL;
    for (; reading->table_count; reading->table_count--)
        if (reading->tables[reading->table_count - 1].fd >= 0)
            close(reading->tables[reading->table_count - 1].fd);
}
