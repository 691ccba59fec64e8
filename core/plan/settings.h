/* Checks the literals that tell a function how to work: positions, patterns, formats and the like.
 */
#ifndef ASSAY_SETTINGS_H
#define ASSAY_SETTINGS_H

#include "core/diag/diag.h"
#include "core/plan/expr.h"

/* The arguments have the right number and types. Reports the first that has a wrong value. */
bool assay_settings_check(assay_diag *diag, assay_expr *call);

/* For a message: "lower" where that is clear enough, else "\"start\" of substring". */
const char *assay_settings_name(assay_arena *arena, const assay_expr *call,
                                const assay_param *param);

#endif
