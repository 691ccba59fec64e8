/* The source columns behind each column of an output. */
#ifndef ASSAY_LINEAGE_H
#define ASSAY_LINEAGE_H

#include "core/plan/plan.h"

typedef ASSAY_VEC(const assay_column *) assay_origins;

/* One list for each of the output's columns, in the source's order. It has the columns that give
 * the value and those that choose it, but not those that only filter rows. */
assay_origins *assay_lineage(assay_arena *arena, const assay_output *output);

#endif
