/* The columns of a CSV file: names from its header, and types from every cell below. */
#include "core/base/map.h"
#include "server/sources/files/layout.h"
#include "server/sources/files/typing.h"

typedef struct {
    assay_str name;
    assay_typing typing;
} column;

static bool is_blank(const assay_duckdb *db, size_t column_count)
{
    for (size_t i = 0; i < column_count; i++)
        if (assay_cell_trim(assay_duckdb_text(db, i)).len)
            return false;
    return true;
}

static bool move_to_header(assay_scan *scan, const assay_layout *layout)
{
    for (size_t filled = 0; assay_duckdb_next(scan->db, &scan->error);)
        if (!is_blank(scan->db, layout->column_count) && filled++ == layout->title_count)
            return true;
    return false;
}

static void read_cells(assay_scan *scan, const assay_layout *layout, column *columns)
{
    const char *from = assay_layout_sql(scan->arena, layout, assay_scan_file_sql(scan));
    assay_duckdb *db = scan->db;
    if (assay_duckdb_query(db, assay_format(scan->arena, "FROM %s", from), &scan->error) &&
        move_to_header(scan, layout)) {
        for (size_t i = 0; i < layout->column_count; i++)
            columns[i].name = assay_copy(scan->arena, assay_cell_trim(assay_duckdb_text(db, i)));
        while (assay_duckdb_next(db, &scan->error))
            for (size_t i = 0; i < layout->column_count; i++)
                assay_typing_add_cell(&columns[i].typing, assay_duckdb_text(db, i));
    }
    /* DuckDB's own words may quote a row. */
    if (scan->error.code == ASSAY_E_FAILED_PRECONDITION)
        assay_scan_refuse(scan, 0, "DuckDB cannot read the file; a row may be longer than %d MiB",
                          ASSAY_MAX_ROW_BYTES >> 20);
}

static bool is_year(assay_str name)
{
    return name.len == 4 && (assay_str_starts_with(name, ASSAY_STR("19")) ||
                             assay_str_starts_with(name, ASSAY_STR("20")));
}

/* Whether the header reads as one more row: it would turn no typed column into text. Years are the
 * exception, as they often head columns of numbers. */
static bool is_data(const column *columns, size_t count)
{
    bool has_value = false;
    for (const column *c = columns; c < columns + count; c++) {
        assay_typing typing = c->typing;
        if (assay_typing_type(&typing).kind == ASSAY_STRING)
            continue;
        assay_typing_add_cell(&typing, c->name);
        if (assay_typing_type(&typing).kind == ASSAY_STRING)
            return false;
        has_value |= c->name.len && !is_year(c->name);
    }
    return has_value;
}

/* Messages give positions, because a line with these faults may be a row after all. */
static bool check_names(assay_scan *scan, const assay_layout *layout, column *columns)
{
    size_t line = layout->header_line;
    if (is_data(columns, layout->column_count))
        return assay_scan_refuse(scan, line,
                                 "the header holds values like those below it; the table must "
                                 "start with a name for each column");
    assay_map seen = {0};
    for (size_t i = 0; i < layout->column_count; i++) {
        if (!columns[i].name.len)
            return assay_scan_refuse(scan, line, "column %zu has no name", i + 1);
        const column *earlier = assay_map_put(scan->arena, &seen, columns[i].name, &columns[i]);
        if (earlier)
            return assay_scan_refuse(scan, line, "columns %td and %zu have the same name",
                                     earlier - columns + 1, i + 1);
    }
    return true;
}

static void read_separated(assay_scan *scan, char usual)
{
    assay_layout layout;
    if (!assay_layout_find(scan, usual, &layout) || !assay_scan_connect(scan, layout.column_count))
        return;
    column *columns = ASSAY_NEW_ARRAY(scan->arena, column, layout.column_count);
    read_cells(scan, &layout, columns);
    if (scan->error.code || !check_names(scan, &layout, columns))
        return;
    for (const column *c = columns; c < columns + layout.column_count; c++)
        ASSAY_PUSH(scan->arena, scan->columns,
                   assay_typing_column(scan->arena, &c->typing, c->name));
}

void assay_read_csv(assay_scan *scan)
{
    read_separated(scan, ',');
}

void assay_read_tsv(assay_scan *scan)
{
    read_separated(scan, '\t');
}
