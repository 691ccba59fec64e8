/* From text to a tree. Each reader returns NULL after reporting the one issue that stopped it. */
#ifndef ASSAY_READ_H
#define ASSAY_READ_H

#include "core/diag/diag.h"
#include "core/doc/node.h"

/* Any bytes. A `name` that ends in .json means JSON; any other, YAML or JSON. */
const assay_node *assay_read_text(assay_diag *diag, assay_str name, assay_str text);

/* These two take valid UTF-8 of less than 4 GiB. YAML is read by the 1.2 core schema. */
const assay_node *assay_read_json(assay_diag *diag, assay_str text);
const assay_node *assay_read_yaml(assay_diag *diag, assay_str text);

/* For a text that those refuse, because it is still being typed. It reports nothing, and gives NULL
 * only for bad UTF-8 or past a limit. */
const assay_node *assay_read_leniently(assay_arena *arena, assay_str text, uint32_t origin);

#endif
