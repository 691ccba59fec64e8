/* Reads the first rows under each separator, and takes the one that makes the best table. */
#include "server/sources/files/layout.h"

#include "server/sources/files/typing.h"

enum {
    HEAD_ROWS = 64, /* Choose the separator and the header. */
    MAX_TITLE_ROWS = 16,
};

static const struct {
    char mark;
    const char *name;
} separators[] = {{',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "vertical bars"}};

/* What the first rows look like under one separator. */
typedef struct {
    assay_row rows[HEAD_ROWS];
    bool has_value[HEAD_ROWS]; /* A cell that is not text, such as a number. */
    size_t count;
    size_t header; /* An index of `rows`. */
    size_t score;  /* 0 if the separator gives no table of two or more columns. */
} head;

static bool has_value_from(const head *h, size_t start)
{
    while (start < h->count && !h->has_value[start])
        start++;
    return start < h->count;
}

/* A title could also be a header that lacks some names, so it takes two signs to call it one. */
static bool is_title(const head *h, size_t index, size_t start)
{
    const assay_row *row = &h->rows[index], *header = &h->rows[start];
    bool is_narrower = row->last_filled < header->last_filled;
    bool is_prose = row->is_prose && !header->is_prose;
    bool is_lone = row->filled == 1 && (row->fields != 2 || header->fields != 2);
    bool heads_values = row->filled == header->last_filled && h->has_value[start];
    return !heads_values && is_narrower + header->follows_blank + is_prose + is_lone >= 2;
}

/* How well the head reads as a table that starts at `rows[start]`: by the rows that the separator
 * splits, and then by those that fit the header. */
static size_t score(const head *h, size_t start)
{
    const assay_row *header = &h->rows[start];
    for (size_t i = 0; i < start; i++)
        if (!is_title(h, i, start))
            return 0;
    size_t split = 0, fitting = 0;
    for (size_t i = start; i < h->count; i++) {
        split += h->rows[i].fields > 1;
        fitting += h->rows[i].fields > 1 && assay_row_fits(&h->rows[i], header);
    }
    /* Or else one column with separators in its text would pass for titles and a table. */
    bool is_text = header->is_prose && !header->follows_blank && !has_value_from(h, start);
    bool is_table = !is_text && header->filled > 1 && split > 1 && 2 * split > h->count - start;
    if (start == 0 ? header->fields < 2 : !is_table)
        return 0;
    return split * (HEAD_ROWS + 1) + fitting;
}

/* The line of a row that reads as well as a title as it does as the header, or 0. It is a phrase
 * with as many parts as the row of names below it. A blank row between them and values further
 * down would make it a title, and neither would make it the header. */
static size_t doubtful_line(const head *h)
{
    for (size_t i = h->header ? h->header - 1 : 0; i <= h->header && i + 1 < h->count; i++) {
        const assay_row *row = &h->rows[i], *next = row + 1;
        if (row->is_prose && !next->is_prose && row->filled == next->filled &&
            !h->has_value[i + 1] && next->follows_blank != has_value_from(h, i + 1))
            return row->line;
    }
    return 0;
}

static bool has_value(const assay_rows *rows)
{
    for (size_t i = 0; i < rows->cells.count; i++) {
        assay_typing typing = {0};
        assay_typing_add_cell(&typing, assay_rows_cell(rows, i));
        if (!assay_typing_is_text(&typing))
            return true;
    }
    return false;
}

/* A fault ends the head early. If this is the right separator, the full read meets it again. */
static void read_head(assay_rows *rows, char separator, head *h)
{
    assay_rows_rewind(rows, separator);
    *h = (head){0};
    for (; h->count < HEAD_ROWS && assay_rows_next(rows); h->count++) {
        h->rows[h->count] = rows->row;
        h->has_value[h->count] = has_value(rows);
    }
    rows->lines.scan->error.code = ASSAY_E_NONE;
    for (size_t start = 0; start < h->count && start <= MAX_TITLE_ROWS; start++) {
        size_t points = score(h, start);
        if (points) {
            h->header = start;
            h->score = points;
        }
    }
}

bool assay_layout_find_header(assay_rows *rows, char usual)
{
    assay_scan *scan = rows->lines.scan;
    size_t best = 0, rival = 0, best_score = 0, header_line = 0, doubt = 0;
    for (size_t i = 0; i < ASSAY_COUNT_OF(separators); i++) {
        head h;
        read_head(rows, separators[i].mark, &h);
        /* Tabs are so rare in values that they win a tie. */
        size_t points = h.score ? 2 * h.score + (separators[i].mark == '\t') : 0;
        if (points > best_score) {
            best = rival = i;
            best_score = points;
            header_line = h.rows[h.header].line;
            doubt = doubtful_line(&h);
        } else if (points && points == best_score) {
            rival = i;
        }
    }
    if (rival != best)
        return assay_scan_refuse(scan, header_line,
                                 "the separator could be %s or %s; quote the fields that hold one",
                                 separators[best].name, separators[rival].name);
    if (doubt)
        return assay_scan_refuse(scan, doubt,
                                 "this could be a title or the header; remove a title, or the "
                                 "spaces after a header's separators");

    assay_rows_rewind(rows, (char)(best_score ? separators[best].mark : usual));
    while (assay_rows_next(rows))
        if (rows->row.line >= header_line)
            return true;
    return !scan->error.code &&
           assay_scan_refuse(scan, 0, "the file is empty, so it has no columns");
}
