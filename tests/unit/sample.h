/* A table with every type, a catalog, and short ways to check steps against them. */
#ifndef ASSAY_SAMPLE_H
#define ASSAY_SAMPLE_H

#include "core/check.h"
#include "tests/unit/test.h"

/* Its columns are named for their types: i16, f64, d12_2, numeric, s, ts, tz and so on. */
extern const assay_schema sample_schema;

/* Has the fields net_eur, usd and items, and rates. */
const assay_catalog *sample_catalog(assay_arena *in);

/* Checks a whole text against the table. `catalog` may be NULL. */
assay_definition *check_text(assay_arena *in, const char *text, const assay_catalog *catalog);

/* The text of a definition whose steps are this inside of a YAML flow list. In them, $name stands
 * for {col: name}. */
const char *steps_text(int version, const char *steps);

/* Each issue as its code and its path from the step on, such as "UnknownColumn 0.drop[1]". If there
 * is none: the type of the last column, and then what is known of it, as in "int32 count". */
const char *outcome(const assay_definition *definition);

/* A row of a test's table. */
typedef struct {
    const char *given, *want;
} sample_row;

#define ASSERT_ROW(row, got)                                                                     \
    do {                                                                                         \
        const char *got_ = (got);                                                                \
        ck_assert_msg(strcmp(got_, (row).want) == 0, "%s gives \"%s\", not \"%s\"", (row).given, \
                      got_, (row).want);                                                         \
    } while (0)

#endif
