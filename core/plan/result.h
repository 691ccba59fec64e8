/* The type of a call's result. */
#ifndef ASSAY_RESULT_H
#define ASSAY_RESULT_H

#include "core/diag/diag.h"
#include "core/plan/expr.h"

/* Of a call that has passed every other check. If the result needs more digits than a decimal
 * holds, reports that and gives ASSAY_NO_KIND. */
assay_type assay_result_type(assay_diag *diag, assay_rules rules, const assay_expr *call);

#endif
