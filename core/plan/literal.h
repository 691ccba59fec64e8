/* The types of literals, and which other types can hold them. */
#ifndef ASSAY_LITERAL_H
#define ASSAY_LITERAL_H

#include "core/plan/expr.h"
#include "core/types/widen.h"

/* Sets the type of a literal from its token: a boolean, a string or a finite number. A null is a
 * string until it stands beside something else. */
void assay_literal_type(assay_arena *arena, assay_rules rules, assay_expr *literal);

/* Whether it came as a double too large to tell one integer from the next. */
bool assay_literal_is_inexact(const assay_expr *literal);

/* Under widening rules: reads a string as the number, moment or uuid that it spells, if it stands
 * beside a value of that family. */
void assay_literal_adapt(assay_arena *arena, assay_expr *literal, assay_kind beside);

/* Whether the literal is a value of the `target` type. */
bool assay_literal_fits(assay_arena *arena, const assay_expr *literal, assay_type target);

/* Of a number, as it was written: 1.50 has one before the point and two after. */
assay_digits assay_literal_digits(assay_arena *arena, const assay_expr *literal);

#endif
