/* A resource that a definition reads, and what its source has to say of it. */
#ifndef ASSAY_INPUT_H
#define ASSAY_INPUT_H

#include "core/catalog/catalog.h"
#include "core/plan/expr.h"
#include "core/types/schema.h"

typedef struct {
    assay_str name;

    /* For the caller to set: the schema, or else why there is none and what there is instead. */
    const assay_schema *schema;
    const char *absence; /* A phrase such as: connection "shop" has no resource "x". */
    const assay_str *alternatives;
    size_t alternative_count;
    const assay_declarations *declarations; /* Of its connection. May be NULL. */

    const struct assay_steps_resource *syntax;
} assay_input;

/* Among what the source has instead. */
assay_closest assay_input_closest(assay_diag *diag, const assay_input *absent);

/* Whether a resource will do as the table of rates. Otherwise reports why at a conversion. */
bool assay_check_rate_table(assay_diag *diag, const assay_expr *conversion,
                            const assay_rates *rates, const assay_input *table);

#endif
