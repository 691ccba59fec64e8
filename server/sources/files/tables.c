/* Gives DuckDB a connection's files. It reads Parquet and its own databases itself. CSV and JSON
 * lines are fed to it by the readers that found their columns, so the two cannot disagree. */
#include "server/sources/files/tables.h"

#include "core/base/buf.h"
#include "server/sources/files/scan.h"
#include "server/sources/files/typing.h"

#include <fcntl.h>
#include <stdlib.h>

_Static_assert((int)ASSAY_MAX_TABLES <= ASSAY_MAX_FEEDS, "any table may be a feed");

typedef struct {
    assay_feed feed;
    const assay_description *found;
    const atomic_bool *stop;
} text_file;

typedef struct {
    assay_stream stream;
    assay_scan scan;
    const assay_stamp *stamp; /* Of the file that gave the columns. */
    char *plain;              /* ASSAY_PLAIN_BYTES for each column, in the arena of the scan. */
    bool has_row;
    assay_str row[];
} cells;

/* The types would not hold for another file, and a cast may round without a word. */
static bool is_unchanged(cells *c)
{
    assay_stamp now = {0};
    return (fstat(c->scan.fd, &now.stat) == 0 && assay_stamp_equal(c->stamp, &now)) ||
           assay_scan_fail_as_changed(&c->scan);
}

static void read_row(void *context)
{
    cells *c = context;
    if (!c->plain)
        c->plain = ASSAY_NEW_ARRAY(c->scan.arena, char, c->scan.schema->count *ASSAY_PLAIN_BYTES);
    c->has_row = c->scan.next_row(c->scan.reader);
    for (size_t i = 0; c->has_row && i < c->scan.schema->count; i++) {
        assay_kind kind = c->scan.schema->items[i].type.kind;
        if (kind != ASSAY_STRING) {
            assay_str value = assay_cell_trim(c->row[i]);
            if (kind == ASSAY_DECIMAL && value.len)
                value = assay_cell_plain(value, c->plain + i * ASSAY_PLAIN_BYTES);
            c->row[i] = value.len ? value : (assay_str){0};
        }
    }
}

static bool next_cells(assay_stream *stream, assay_error *error)
{
    cells *c = ASSAY_CONTAINER_OF(stream, cells, stream);
    if (assay_arena_try(c->scan.arena, read_row, c) != ASSAY_OK)
        return assay_fail_memory(error);
    if (c->has_row)
        return true;
    if (!is_unchanged(c) || c->scan.error.code)
        *error = c->scan.error;
    return false;
}

static void close_cells(assay_stream *stream)
{
    cells *c = ASSAY_CONTAINER_OF(stream, cells, stream);
    assay_scan_end(&c->scan);
    free(c);
}

static assay_stream *open_cells(assay_feed *feed, assay_error *error)
{
    const text_file *f = ASSAY_CONTAINER_OF(feed, text_file, feed);
    const assay_provenance *file = f->found->file;
    cells *c = calloc(1, sizeof *c + feed->column_count * sizeof *c->row);
    if (!c) {
        assay_fail_memory(error);
        return NULL;
    }
    c->stream = (assay_stream){next_cells, close_cells, c->row};
    c->scan = (assay_scan){&file->resource, f->stop, .schema = &f->found->schema, .row = c->row};
    c->stamp = &file->stamp;
    if (assay_scan_begin(&c->scan) && is_unchanged(c))
        return &c->stream;
    *error = c->scan.error;
    close_cells(&c->stream);
    return NULL;
}

static assay_feed *feed_of(const assay_reading *reading, const assay_description *found)
{
    text_file *f = ASSAY_NEW(reading->arena, text_file);
    *f = (text_file){
        {open_cells, found->schema.count, found->file->row_count}, found, reading->stop};
    return &f->feed;
}

static const char *select_typed(assay_arena *arena, const assay_schema *schema, size_t feed)
{
    assay_buf sql = {.arena = arena};
    for (size_t i = 0; i < schema->count; i++) {
        const assay_column *column = &schema->items[i];
        assay_buf_printf(&sql, "%s%s AS %s", i ? ", " : "(SELECT ",
                         assay_feed_cast(arena, i, column->type, column->native_type),
                         assay_sql_name(arena, column->name));
    }
    assay_buf_printf(&sql, " FROM feed_%zu())", feed);
    return assay_buf_str(&sql).ptr;
}

/* By its descriptor, for the reasons that assay_read_parquet gives. NULL on failure. */
static const char *open_parquet(assay_reading_table *table, assay_arena *arena, assay_error *error)
{
    const assay_provenance *file = table->found->file;
    assay_stamp now = {0};
    table->fd = open(file->resource.path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (table->fd >= 0 && fstat(table->fd, &now.stat) == 0 && assay_stamp_equal(&file->stamp, &now))
        return assay_format(arena, "'/proc/self/fd/%d'", table->fd);
    assay_fail(error, ASSAY_E_UNAVAILABLE, "%s changed while it was read", file->resource.label);
    return NULL;
}

assay_engine *assay_tables_open(assay_reading *reading, assay_error *error)
{
    assay_arena *arena = reading->arena;
    assay_duckdb_options options = {
        .stop = reading->stop, .is_for_rows = true, .is_parallel = reading->is_parallel};
    assay_buf paths = {.arena = arena};
    for (size_t i = 0; i < reading->table_count; i++) {
        assay_reading_table *table = &reading->tables[i];
        const assay_resource *file = &table->found->file->resource;
        if (file->table) {
            options.database = file->path;
            table->sql->sql = file->table;
        } else if (file->read == assay_read_parquet) {
            const char *path = open_parquet(table, arena, error);
            if (!path)
                return NULL;
            assay_buf_printf(&paths, "%s, ", path);
            table->sql->sql = assay_format(arena, "read_parquet(%s)", path);
        } else {
            table->sql->sql = select_typed(arena, &table->found->schema, options.feed_count);
            options.is_parallel &= i > 0; /* One thread reads a feed, and the rest would spin. */
            table->row_count = &table->found->file->row_count;
            options.feeds[options.feed_count++] = feed_of(reading, table->found);
        }
    }
    if (reading->output)
        assay_buf_add_text(&paths, assay_duckdb_quote(arena, reading->output, '\''));
    if (paths.count)
        options.setup = assay_format(arena, "SET allowed_paths = [%s]", assay_buf_str(&paths).ptr);
    return assay_duckdb_open(&options, error);
}
