/* The floor under a live source: the daemon's catalog query, prepared, through libpq alone. */
#include "tests/bench/tools/tool.h"

#include "server/sources/postgres/catalog.h"

#include <err.h>
#include <libpq-fe.h>
#include <stdlib.h>

/* Frees the result and returns its number of rows. */
static int count_rows(PGconn *connection, PGresult *result, ExecStatusType expected)
{
    if (PQresultStatus(result) != expected)
        errx(EXIT_FAILURE, "%s", PQerrorMessage(connection));
    int rows = PQntuples(result);
    PQclear(result);
    return rows;
}

const char assay_tool_usage[] = "URL RESOURCE COLUMN_COUNT SECONDS";

void assay_tool_run(assay_arena *arena, char **args)
{
    assay_postgres_name name;
    assay_postgres_name_init(&name, assay_str_of(args[1]));
    const int count = ASSAY_POSTGRES_READINGS;
    int columns = (int)assay_tool_number(args[2]);

    PGconn *connection = PQconnectdb(args[0]);
    if (PQstatus(connection) != CONNECTION_OK)
        errx(EXIT_FAILURE, "%s", PQerrorMessage(connection));
    count_rows(connection,
               PQprepare(connection, "columns", assay_postgres_columns_sql, count, NULL),
               PGRES_COMMAND_OK);

    assay_meter meter = assay_meter_start(arena, 0, assay_tool_number(args[3]), SIZE_MAX);
    for (double began; assay_meter_begin_call(&meter, &began);) {
        PGresult *result =
            PQexecPrepared(connection, "columns", count, name.readings, NULL, NULL, 0);
        int rows = count_rows(connection, result, PGRES_TUPLES_OK);
        if (rows != columns)
            errx(EXIT_FAILURE, "the query found %d columns, not %d", rows, columns);
        assay_meter_end_call(&meter, began);
    }
    assay_meter_report(&meter);
    PQfinish(connection);
}
