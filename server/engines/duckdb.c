/* Loading libduckdb, and streaming rows from it. */
#include "server/engines/duckdb.h"

#include "core/base/buf.h"

#include <assert.h>
#include <dlfcn.h>
#include <duckdb.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)              \
    X(close)                      \
    X(column_count)               \
    X(column_type)                \
    X(connect)                    \
    X(create_config)              \
    X(data_chunk_get_size)        \
    X(data_chunk_get_vector)      \
    X(destroy_config)             \
    X(destroy_data_chunk)         \
    X(destroy_pending)            \
    X(destroy_prepare)            \
    X(destroy_result)             \
    X(disconnect)                 \
    X(execute_pending)            \
    X(fetch_chunk)                \
    X(free)                       \
    X(open_ext)                   \
    X(pending_error)              \
    X(pending_execute_task)       \
    X(pending_prepared_streaming) \
    X(prepare)                    \
    X(prepare_error)              \
    X(query)                      \
    X(result_error)               \
    X(set_config)                 \
    X(vector_get_data)            \
    X(vector_get_validity)

/* Written once, by `load`. The library is never unloaded. */
static struct {
#define X(name) __typeof__(duckdb_##name) *(name);
    FUNCTIONS(X)
#undef X
} api;
static assay_error load_error;

static const char *const settings[][2] = {
    {"autoinstall_known_extensions", "false"},
    {"autoload_known_extensions", "false"},
    {"allow_community_extensions", "false"},
    {"temp_directory", ""}, /* It would be open to every query. */
    {"threads", "1"},       /* The caller's own, so that callers decide how much runs at once. */
};

typedef struct {
    const duckdb_string_t *texts;
    const uint64_t *validity; /* A bit for each row, or NULL if no value is NULL. */
} vector;

struct assay_duckdb {
    duckdb_database database;
    duckdb_connection connection;
    const atomic_bool *stop;

    duckdb_prepared_statement statement;
    duckdb_pending_result pending;
    duckdb_result result;
    duckdb_data_chunk chunk;
    vector *vectors; /* Of the chunk, one for each column. */
    size_t column_count, row, row_count;
};

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool find(void *library, const char *name, void *function_out)
{
    void *symbol = dlsym(library, name);
    memcpy(function_out, &symbol, sizeof symbol);
    return symbol != NULL;
}

static void load(void)
{
    void *library = dlopen("libduckdb.so", RTLD_NOW | RTLD_LOCAL);
    bool loaded = library != NULL;
#define X(name) loaded = loaded && find(library, "duckdb_" #name, &api.name);
    FUNCTIONS(X)
#undef X
    if (!loaded)
        assay_fail(&load_error, ASSAY_E_FAILED_PRECONDITION,
                   "DuckDB's library cannot be loaded (%s); it belongs in Assay's lib/assay folder",
                   dlerror());
}

/* The lines after the first hold hints for DuckDB's own users. */
static bool fail(assay_error *error, const char *words)
{
    words = words ? words : "DuckDB gave no reason";
    if (strstr(words, "Could not set lock on file"))
        return assay_fail(error, ASSAY_E_UNAVAILABLE,
                          "the database is locked by a program that has it open for writing");
    bool is_memory = assay_str_starts_with(assay_str_of(words), ASSAY_STR("Out of Memory"));
    return assay_fail(error, is_memory ? ASSAY_E_RESOURCE_EXHAUSTED : ASSAY_E_FAILED_PRECONDITION,
                      "%.*s", (int)strcspn(words, "\n"), words);
}

static bool may_go_on(const assay_duckdb *db, assay_error *error)
{
    return !atomic_load(db->stop) || assay_fail(error, ASSAY_E_CANCELED, "the query was stopped");
}

static bool start(assay_duckdb *db, const char *database, assay_error *error)
{
    duckdb_config config;
    bool ok = api.create_config(&config) == DuckDBSuccess;
    for (size_t i = 0; ok && i < ASSAY_COUNT_OF(settings); i++)
        ok = api.set_config(config, settings[i][0], settings[i][1]) == DuckDBSuccess;
    if (ok && database)
        ok = api.set_config(config, "access_mode", "read_only") == DuckDBSuccess;

    /* Without the prefix, a SQLite file makes DuckDB load an extension from the user's home. */
    char path[sizeof "duckdb:" + PATH_MAX], *words = NULL;
    snprintf(path, sizeof path, "duckdb:%s", database ? database : "");
    ok = ok &&
         api.open_ext(database ? path : NULL, &db->database, config, &words) == DuckDBSuccess &&
         api.connect(db->database, &db->connection) == DuckDBSuccess;
    if (!ok)
        fail(error, words);
    api.free(words);
    api.destroy_config(&config);
    return ok;
}

static bool run(assay_duckdb *db, const char *sql, assay_error *error)
{
    duckdb_result result;
    bool ok = api.query(db->connection, sql, &result) == DuckDBSuccess ||
              fail(error, api.result_error(&result));
    api.destroy_result(&result);
    return ok;
}

assay_duckdb *assay_duckdb_open(const assay_duckdb_options *options, assay_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_error.code) {
        *error = load_error;
        return NULL;
    }
    assay_duckdb *db = calloc(1, sizeof *db);
    if (!db) {
        assay_fail_memory(error);
        return NULL;
    }
    db->stop = options->stop;
    if (start(db, options->database, error) && run(db, "SET TimeZone = 'UTC'", error) &&
        (!options->setup || run(db, options->setup, error)) &&
        run(db, "SET enable_external_access = false; SET lock_configuration = true", error))
        return db;
    assay_duckdb_close(db);
    return NULL;
}

static void abandon_query(assay_duckdb *db)
{
    api.destroy_data_chunk(&db->chunk);
    api.destroy_result(&db->result);
    api.destroy_pending(&db->pending);
    api.destroy_prepare(&db->statement);
    free(db->vectors);
    db->vectors = NULL;
    db->column_count = db->row = db->row_count = 0;
}

void assay_duckdb_close(assay_duckdb *db)
{
    if (!db)
        return;
    abandon_query(db);
    api.disconnect(&db->connection);
    api.close(&db->database);
    free(db);
}

bool assay_duckdb_query(assay_duckdb *db, const char *sql, assay_error *error)
{
    abandon_query(db);
    if (api.prepare(db->connection, sql, &db->statement) != DuckDBSuccess)
        return fail(error, api.prepare_error(db->statement));
    if (api.pending_prepared_streaming(db->statement, &db->pending) != DuckDBSuccess)
        return fail(error, api.pending_error(db->pending));

    duckdb_pending_state state = DUCKDB_PENDING_RESULT_NOT_READY;
    while (state == DUCKDB_PENDING_RESULT_NOT_READY) {
        if (!may_go_on(db, error))
            return false;
        state = api.pending_execute_task(db->pending);
    }
    if (state == DUCKDB_PENDING_ERROR)
        return fail(error, api.pending_error(db->pending));
    if (api.execute_pending(db->pending, &db->result) != DuckDBSuccess)
        return fail(error, api.result_error(&db->result));

    db->column_count = api.column_count(&db->result);
    for (size_t i = 0; i < db->column_count; i++)
        assert(api.column_type(&db->result, i) == DUCKDB_TYPE_VARCHAR);
    db->vectors = calloc(db->column_count + 1, sizeof *db->vectors);
    return db->vectors || assay_fail_memory(error);
}

bool assay_duckdb_next(assay_duckdb *db, assay_error *error)
{
    if (++db->row < db->row_count)
        return true;
    api.destroy_data_chunk(&db->chunk);
    if (!may_go_on(db, error))
        return false;
    db->chunk = api.fetch_chunk(db->result);
    if (!db->chunk) {
        const char *words = api.result_error(&db->result);
        return words && fail(error, words);
    }
    for (size_t i = 0; i < db->column_count; i++) {
        duckdb_vector v = api.data_chunk_get_vector(db->chunk, i);
        db->vectors[i] = (vector){api.vector_get_data(v), api.vector_get_validity(v)};
    }
    db->row = 0;
    db->row_count = api.data_chunk_get_size(db->chunk);
    return db->row_count > 0;
}

assay_str assay_duckdb_text(const assay_duckdb *db, size_t column)
{
    const vector *v = &db->vectors[column];
    if (v->validity && !(v->validity[db->row / 64] >> (db->row % 64) & 1))
        return (assay_str){0};
    const duckdb_string_t *text = &v->texts[db->row];
    size_t length = text->value.inlined.length;
    bool is_inline = length <= sizeof text->value.inlined.inlined;
    return (assay_str){is_inline ? text->value.inlined.inlined : text->value.pointer.ptr, length};
}

const char *assay_duckdb_quote(assay_arena *arena, const char *text, char mark)
{
    assay_buf sql = {.arena = arena};
    assay_buf_add_char(&sql, mark);
    for (; *text; text++) {
        if (*text == mark)
            assay_buf_add_char(&sql, mark);
        assay_buf_add_char(&sql, *text);
    }
    assay_buf_add_char(&sql, mark);
    return assay_buf_str(&sql).ptr;
}
