/* The cells that a case writes, as values of their columns' types. */
#ifndef ASSAY_CELLS_H
#define ASSAY_CELLS_H

#include "core/doc/node.h"
#include "server/sources/files/typing.h"

/* The text that DuckDB casts to the value, which for null has no `ptr`. Returns NULL, or else what
 * the cell must be: a cast would round without a word. */
const char *assay_cell_read(assay_arena *arena, const assay_node *cell, assay_type type,
                            assay_str *out);

/* Meets a cell as a file's reader would. One in quotes is never a number or a boolean. */
void assay_cell_meet(assay_typing *typing, const assay_node *cell);

/* Whether equal values of this kind may have different texts, as 1.5 and 1.50 do. */
bool assay_cell_has_spellings(assay_kind kind);

/* One text for all of those. It is null if the value is. */
assay_str assay_cell_normalize(assay_arena *arena, assay_str value, assay_kind kind);

#endif
