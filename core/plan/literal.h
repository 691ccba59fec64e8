/* The types of literals, and which other types can hold them. */
#ifndef ASSAY_LITERAL_H
#define ASSAY_LITERAL_H

#include "core/plan/expr.h"

/* Sets the type of a literal from its token: a boolean, a string or a finite number. */
void assay_literal_type(assay_arena *arena, assay_expr *literal);

/* Gives the literal the `target` type if it fits. */
void assay_literal_widen(assay_arena *arena, assay_expr *literal, assay_type target);

#endif
