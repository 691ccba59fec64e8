/* What every unit test shares. */
#ifndef ASSAY_TEST_H
#define ASSAY_TEST_H

#include "core/base/arena.h"

#include <check.h>

/* Tests run under a try of this arena, so they may allocate freely. */
extern assay_arena *arena;

/* Each test file defines this. */
void add_tests(TCase *tests);

/* Adds a test that runs once for each row of a table, with the row's index in _i. */
#define ADD_TABLE_TEST(tests, test, table) \
    tcase_add_loop_test(tests, test, 0, (int)ASSAY_COUNT_OF(table))

/* The same numbers for the same seed, on every machine. */
uint32_t random_below(uint64_t *seed, uint32_t bound);

#endif
