/* Types and meanings, as `columns` and `diff` show them. */
#include "client/cli/column_text.h"

#include "core/base/buf.h"

const char *assay_column_type_text(assay_arena *arena, const Assay__V1__Column *column)
{
    return column->precision ? assay_format(arena, "%s(%d,%d)", column->logical_type,
                                            column->precision, column->scale)
                             : column->logical_type;
}

static void add_note(assay_buf *notes, const char *prefix, const char *text)
{
    if (*text)
        assay_buf_printf(notes, "%s%s%s", notes->count ? ", " : "", prefix, text);
}

const char *assay_column_meaning_text(assay_arena *arena, const Assay__V1__Column *column)
{
    const Assay__V1__Meaning *meaning = column->meaning;
    if (!meaning)
        return "";
    assay_buf notes = {.arena = arena};
    add_note(&notes, "",
             *meaning->currency || *meaning->currency_column ? meaning->currency : meaning->unit);
    add_note(&notes, "currency in ", meaning->currency_column);
    add_note(&notes, "", meaning->tax_basis);
    add_note(&notes, "zone ", meaning->needs_zone ? "undeclared" : meaning->zone_in);
    return assay_buf_str(&notes).ptr;
}
