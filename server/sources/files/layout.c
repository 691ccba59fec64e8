/* Finds a CSV file's separator and header, and checks the shape of every row.
 *
 * DuckDB reads the cells, but cannot be the judge of shape. Its strict mode refuses harmless files
 * (a line of spaces, mixed line ends), its lenient mode drops cells silently, and its sniffer takes
 * a ragged file for one column. So this counts the fields first, which makes lenience safe. */
#include "server/sources/files/layout.h"

#include "server/sources/files/lines.h"
#include "server/sources/files/typing.h"

enum {
    HEAD_ROWS = 64, /* Choose the separator and the header. */
    MAX_TITLE_ROWS = 16,
};

static const struct {
    char mark;
    const char *name;
} separators[] = {{',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "vertical bars"}};

/* The shape of a row, which may span lines. */
typedef struct {
    size_t line, index; /* The index counts blank rows too. */
    size_t fields;
    size_t filled;                    /* Fields that are not blank. */
    size_t first_filled, last_filled; /* Counted from 1. */
    bool is_prose;                    /* A space follows every separator. */
} row;

typedef struct {
    assay_lines lines;
    char separator;
    size_t rows_read;
} walk;

/* What the first rows look like under one separator. */
typedef struct {
    row rows[HEAD_ROWS];
    size_t count;
    size_t header; /* An index of `rows`. */
    size_t score;  /* 0 if the separator gives no table of two or more columns. */
} head;

static void restart(walk *w, char separator)
{
    assay_lines_rewind(&w->lines);
    w->separator = separator;
    w->rows_read = 0;
}

static assay_str take_until(assay_str *text, char mark)
{
    const char *found = memchr(text->ptr, mark, text->len);
    assay_str taken = {text->ptr, found ? (size_t)(found - text->ptr) : text->len};
    *text = assay_str_from(*text, taken.len);
    return taken;
}

static size_t take_spaces(assay_str *text)
{
    size_t count = 0;
    while (count < text->len && text->ptr[count] == ' ')
        count++;
    *text = assay_str_from(*text, count);
    return count;
}

/* Takes a field from its opening quote to its closing one, on whichever line that is. */
static bool take_quoted(walk *w, assay_str *rest, bool *is_filled)
{
    assay_scan *scan = w->lines.scan;
    size_t first_line = w->lines.number, bytes = 0;
    for (*rest = assay_str_from(*rest, 1);;) {
        assay_str text = take_until(rest, '"');
        bytes += text.len + 1;
        *is_filled |= assay_cell_trim(text).len > 0;
        if (assay_str_starts_with(*rest, ASSAY_STR("\"\""))) {
            *rest = assay_str_from(*rest, 2);
        } else if (rest->len) {
            *rest = assay_str_from(*rest, 1);
            return true;
        } else if (bytes <= ASSAY_MAX_ROW_BYTES && assay_lines_next(&w->lines)) {
            *rest = w->lines.text;
        } else {
            return !scan->error.code &&
                   assay_scan_refuse(scan, first_line, "a quote opens and is not closed");
        }
        *is_filled = true;
    }
}

/* Takes one field, and stops at the separator after it or the end of the row. */
static bool take_field(walk *w, assay_str *rest, row *r)
{
    assay_scan *scan = w->lines.scan;
    size_t spaces = take_spaces(rest), first_line = w->lines.number;
    bool is_filled = false;
    if (!rest->len || rest->ptr[0] != '"') {
        is_filled = assay_cell_trim(take_until(rest, w->separator)).len > 0;
    } else {
        if (spaces > 1) /* DuckDB would take the quote for text. */
            return assay_scan_refuse(scan, first_line,
                                     "field %zu has more than one space before its opening quote",
                                     r->fields + 1);
        if (!take_quoted(w, rest, &is_filled))
            return false;
        take_spaces(rest);
        if (rest->len && rest->ptr[0] != w->separator)
            return assay_scan_refuse(scan, first_line,
                                     "field %zu goes on after its closing quote; a quote inside "
                                     "quotes is written twice",
                                     r->fields + 1);
    }
    r->is_prose &= r->fields == 0 || spaces > 0;
    r->fields++;
    if (is_filled) {
        r->last_filled = r->fields;
        if (r->filled++ == 0)
            r->first_filled = r->fields;
    }
    return true;
}

/* Skips blank rows. False after the last row, and on failure. */
static bool next_row(walk *w, row *r)
{
    while (assay_lines_next(&w->lines)) {
        *r = (row){.line = w->lines.number, .index = w->rows_read++, .is_prose = true};
        for (assay_str rest = w->lines.text;; rest = assay_str_from(rest, 1)) {
            if (!take_field(w, &rest, r))
                return false;
            if (!rest.len)
                break;
        }
        if (r->filled)
            return true;
    }
    return false;
}

/* Whether a row has a field for every name, and no value beyond them. */
static bool fits(const row *r, const row *header)
{
    return r->fields >= header->last_filled && r->last_filled <= header->last_filled;
}

/* A title could also be a header that lacks some names, so it takes two signs to call it one. */
static bool is_title(const row *r, const row *header)
{
    bool is_narrower = r->last_filled < header->last_filled;
    bool is_set_apart = header[-1].index + 1 < header->index;
    bool is_prose = r->fields > 1 && r->is_prose && !header->is_prose;
    bool is_lone = r->filled == 1 && (r->fields != 2 || header->fields != 2);
    return is_narrower + is_set_apart + is_prose + is_lone >= 2;
}

/* How well the head reads as a table that starts at `rows[start]`: by the rows that the separator
 * splits, and then by those that fit the header. */
static size_t score(const head *h, size_t start)
{
    const row *header = &h->rows[start];
    for (size_t i = 0; i < start; i++)
        if (!is_title(&h->rows[i], header))
            return 0;
    size_t split = 0, fitting = 0;
    for (size_t i = start; i < h->count; i++) {
        split += h->rows[i].fields > 1;
        fitting += h->rows[i].fields > 1 && fits(&h->rows[i], header);
    }
    /* Or else a column with a few separators in its values would pass for titles and a table. */
    bool is_table = header->filled > 1 && split > 1 && 2 * split > h->count - start;
    if (start == 0 ? header->fields < 2 : !is_table)
        return 0;
    return split * (HEAD_ROWS + 1) + fitting;
}

/* A fault ends the head early. If this is the right separator, check_rows meets it again. */
static void read_head(walk *w, char separator, head *h)
{
    restart(w, separator);
    *h = (head){0};
    while (h->count < HEAD_ROWS && next_row(w, &h->rows[h->count]))
        h->count++;
    w->lines.scan->error.code = ASSAY_E_NONE;
    for (size_t start = 0; start < h->count && start <= MAX_TITLE_ROWS; start++) {
        size_t points = score(h, start);
        if (points) {
            h->header = start;
            h->score = points;
        }
    }
}

static assay_layout layout_of(const head *h, char separator)
{
    const row *header = &h->rows[h->header];
    assay_layout layout = {separator, .header_line = header->line};
    for (const row *title = h->rows; title < header; title++)
        layout.title_count += title->first_filled <= header->last_filled;
    return layout;
}

static bool find_header(walk *w, char usual, assay_layout *layout)
{
    size_t best = 0, rival = 0, best_score = 0;
    *layout = (assay_layout){.separator = usual};
    for (size_t i = 0; i < ASSAY_COUNT_OF(separators); i++) {
        head h;
        read_head(w, separators[i].mark, &h);
        /* Tabs are so rare in values that they win a tie. */
        size_t points = h.score ? 2 * h.score + (separators[i].mark == '\t') : 0;
        if (points > best_score) {
            best = rival = i;
            best_score = points;
            *layout = layout_of(&h, separators[i].mark);
        } else if (points && points == best_score) {
            rival = i;
        }
    }
    return rival == best ||
           assay_scan_refuse(w->lines.scan, layout->header_line,
                             "the separator could be %s or %s; quote the fields that hold one",
                             separators[best].name, separators[rival].name);
}

/* Empty fields may end the header or the rows, but every row must have as many as the others: one
 * more may be a separator in a value, which moves the cells after it. */
static bool check_row(assay_scan *scan, const row *r, const row *header, const row *first)
{
    if (r->last_filled > header->last_filled && r->last_filled <= header->fields)
        return assay_scan_refuse(scan, header->line, "column %zu has no name", r->last_filled);
    const row *model = fits(r, header) ? first : header;
    if (r->fields == model->fields)
        return true;
    return assay_scan_refuse(scan, r->line, "the row has %zu field%s, but %sline %zu has %zu",
                             r->fields, r->fields == 1 ? "" : "s",
                             model == header ? "the header on " : "", model->line, model->fields);
}

static bool check_rows(walk *w, assay_layout *layout)
{
    assay_scan *scan = w->lines.scan;
    restart(w, layout->separator);
    row header, first = {0}, r;
    do {
        if (!next_row(w, &header))
            return !scan->error.code &&
                   assay_scan_refuse(scan, 0, "the file is empty, so it has no columns");
    } while (header.line < layout->header_line);
    layout->header_line = header.line;
    layout->column_count = header.last_filled;
    if (layout->column_count > ASSAY_MAX_FILE_COLUMNS)
        return assay_scan_refuse(scan, header.line, "there are more than %d columns",
                                 ASSAY_MAX_FILE_COLUMNS);

    while (next_row(w, &r)) {
        if (!first.line)
            first = r;
        if (!check_row(scan, &r, &header, &first))
            return false;
    }
    return !scan->error.code;
}

bool assay_layout_find(assay_scan *scan, char usual, assay_layout *out)
{
    walk w = {.lines.scan = scan};
    return find_header(&w, usual, out) && check_rows(&w, out);
}

const char *assay_layout_sql(assay_arena *arena, const assay_layout *layout, const char *file)
{
    /* Padding, which blank rows need, works with quoted line ends only in a serial read. A lenient
     * read for LF takes the other line ends too, but `skip` miscounts them when they are mixed. */
    assay_buf sql = {.arena = arena};
    assay_buf_printf(
        &sql,
        "read_csv(%s, auto_detect = false, header = false, delim = '%c', new_line = '\\n', "
        "quote = '\"', escape = '\"', strict_mode = false, null_padding = true, "
        "parallel = false, compression = 'none', hive_partitioning = false, "
        "max_line_size = %d, buffer_size = %d, columns = {",
        file, layout->separator, ASSAY_MAX_ROW_BYTES, ASSAY_MAX_ROW_BYTES);
    for (size_t i = 0; i < layout->column_count; i++)
        assay_buf_printf(&sql, "%sc%zu: 'VARCHAR'", i ? ", " : "", i);
    assay_buf_add_text(&sql, "})");
    return assay_buf_str(&sql).ptr;
}
