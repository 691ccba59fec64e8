/* Rows as a table for people. Its first rows set the widths, so that it need not hold the rest. */
#include "client/cli/sheet.h"
#include "client/cli/terminal.h"

enum {
    MEASURED_ROWS = 200,
    MAX_WIDTH = 60, /* A wider value is shown whole, but does not widen its column. */
};

static assay_str shown(assay_str value)
{
    return value.ptr ? value : ASSAY_STR("NULL");
}

static void print_row(const assay_sheet *sheet, const size_t *widths, const assay_str *values,
                      assay_style style)
{
    size_t count = sheet->output->columns.count;
    for (size_t i = 0; i < count; i++) {
        size_t width = assay_terminal_width(shown(values[i]));
        int gap = width < widths[i] ? (int)(widths[i] - width) : 0;
        bool is_number =
            assay_kinds_have(ASSAY_NUMBERS, sheet->output->columns.items[i]->type.kind);
        assay_style own = values[i].ptr ? style : ASSAY_BLUE;
        fprintf(sheet->file, "%*s", is_number ? gap : 0, "");
        if (own != ASSAY_PLAIN)
            assay_terminal_style(own);
        assay_terminal_print(sheet->file, shown(values[i]));
        if (own != ASSAY_PLAIN)
            assay_terminal_style(ASSAY_PLAIN);
        if (i + 1 < count)
            fprintf(sheet->file, "%*s  ", is_number ? 0 : gap, "");
    }
    fputc('\n', sheet->file);
}

void assay_sheet_write_table(assay_sheet *sheet)
{
    size_t count = sheet->output->columns.count, held = 0;
    ASSAY_VEC(assay_str) head = {0};
    ASSAY_EACH (column, sheet->output->columns)
        ASSAY_PUSH(sheet->arena, head, (*column)->name);
    for (; held < MEASURED_ROWS && assay_sheet_next(sheet); held++)
        for (const assay_str *value = sheet->rows->row; value != sheet->rows->row + count; value++)
            ASSAY_PUSH(sheet->arena, head, value->ptr ? assay_copy(sheet->arena, *value) : *value);
    if (sheet->error->code)
        return;

    size_t *widths = ASSAY_NEW_ARRAY(sheet->arena, size_t, count);
    for (size_t i = 0; i < head.count; i++) {
        size_t width = assay_terminal_width(shown(head.items[i]));
        if (width <= MAX_WIDTH)
            widths[i % count] = ASSAY_MAX(widths[i % count], width);
    }
    for (size_t i = 0; i < head.count; i += count)
        print_row(sheet, widths, head.items + i, i ? ASSAY_PLAIN : ASSAY_BOLD);
    while (held == MEASURED_ROWS && !ferror(sheet->file) && assay_sheet_next(sheet))
        print_row(sheet, widths, sheet->rows->row, ASSAY_PLAIN);
}
