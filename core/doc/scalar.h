/* What an unquoted YAML scalar means under the 1.2 core schema. */
#ifndef ASSAY_SCALAR_H
#define ASSAY_SCALAR_H

#include "core/doc/node.h"

/* The node has no span yet. */
assay_node assay_scalar_resolve(assay_arena *arena, assay_str text);

/* The spelling of a string that is to replace `old`: without quotes if `old` had none and needs
 * none. NULL if it would take escapes, on which YAML and JSON differ. */
const char *assay_scalar_respell(assay_arena *arena, const assay_node *old, assay_str text);

#endif
