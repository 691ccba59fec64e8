/* The grammar of a schema snapshot: the saved columns of a source. */
#ifndef ASSAY_SNAPSHOT_H
#define ASSAY_SNAPSHOT_H

#include "core/diag/diag.h"
#include "core/doc/node.h"
#include "core/types/schema.h"

typedef struct {
    assay_str name;
    assay_schema schema;
} assay_snapshot_resource;

typedef ASSAY_VEC(assay_snapshot_resource) assay_snapshot;

/* In the byte order of their names. Of no use if there was an issue. */
assay_snapshot assay_snapshot_parse(assay_diag *diag, const assay_node *root);

#endif
