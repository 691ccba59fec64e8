/* A call of one of the catalog's functions stands for that function's body. */
#ifndef ASSAY_EXPAND_H
#define ASSAY_EXPAND_H

#include "core/diag/diag.h"
#include "core/plan/expr.h"

/* The arguments suit the parameters. Checks a copy of the body for them, and gives the call that
 * and its type, or else reports what is wrong. */
void assay_expand_call(assay_diag *diag, assay_expr *call);

/* Checks a body by itself, for arguments of the plainest types, with its issues where it is
 * written. Returns its type. */
assay_kind assay_expand_trial(assay_diag *diag, const assay_function *function);

/* Says of the issues from `first` on that they are in the body of a call. */
void assay_expand_blame(assay_diag *diag, size_t first, const assay_expr *call);

#endif
