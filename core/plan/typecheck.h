/* Checks a call against its signature. */
#ifndef ASSAY_TYPECHECK_H
#define ASSAY_TYPECHECK_H

#include "core/diag/diag.h"
#include "core/plan/expr.h"

/* Every argument has a type already. Gives the call its own, or reports the first thing wrong. */
void assay_typecheck_call(assay_diag *diag, assay_expr *call);

#endif
