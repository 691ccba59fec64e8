/* Checks a call against its signature. */
#ifndef ASSAY_TYPECHECK_H
#define ASSAY_TYPECHECK_H

#include "core/diag/diag.h"
#include "core/plan/expr.h"

/* Every argument has a type already. Gives the call its own, or reports the first thing wrong. */
void assay_typecheck_call(assay_diag *diag, assay_rules rules, assay_expr *call);

/* Whether a column of the `target` type can hold the value. If so, a literal takes that type. */
bool assay_typecheck_assign(assay_arena *arena, assay_rules rules, assay_expr *value,
                            assay_type target);

#endif
