/* The edits of a rename, given only once they have been tried. */
#ifndef ASSAY_RPC_RENAME_H
#define ASSAY_RPC_RENAME_H

#include "core/formats/models/assist.h"

/* As assay_inspect_rename. `model` is the one that `in` belongs to, or NULL for steps. */
const char *assay_rename(assay_inspection *in, assay_model_inspection *model,
                         const assay_mention *mention, assay_str name, assay_changes *out);

#endif
