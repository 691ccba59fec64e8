/* Numbers as people write them: exact digits, and conversions that ignore the locale. */
#ifndef ASSAY_NUMBER_H
#define ASSAY_NUMBER_H

#include "core/base/arena.h"

/* The value `digits` times ten to the `exponent`. The digits have no zero at either end, so zero
 * has none. */
typedef struct {
    bool negative;
    assay_str digits;
    int64_t exponent;
    int64_t written_scale; /* Fraction digits as written: 2 for 1.50. */
} assay_number;

/* Reads [+-]digits[.digits][e[+-]digits], where one side of the point may be empty. */
bool assay_number_parse(assay_arena *arena, assay_str text, assay_number *out);

/* The fewest digits that read back as `value`, which must be finite. */
assay_number assay_number_of_double(assay_arena *arena, double value);

/* The nearest double; infinite if there is none. */
double assay_number_to_double(assay_arena *arena, assay_number number);

/* As JSON spells it, with an exponent only if that saves many zeros. Followed by a NUL. */
assay_str assay_number_spell(assay_arena *arena, assay_number number);

/* False if the number has a fraction or is out of range. */
bool assay_number_to_int64(assay_number number, int64_t *out);

/* The digits needed before and after the point: 0 and 2 for 0.25. */
int64_t assay_number_whole_digits(assay_number number);
int64_t assay_number_fraction_digits(assay_number number);

#endif
