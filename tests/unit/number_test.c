/* The digits of doubles. */
#include "tests/unit/test.h"

#include "core/base/number.h"

#include <inttypes.h>
#include <stdlib.h>

/* Any 15 digits survive a trip through a double. */
START_TEST(a_double_gives_back_the_digits_that_made_it)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t digits =
            (uint64_t)random_below(&seed, 1000000) * random_below(&seed, 1U << i % 30);
        const char *text =
            assay_format(arena, "-%" PRIu64 "e%d", digits, (int)random_below(&seed, 50) - 30);
        assay_number written, found = assay_number_of_double(arena, strtod(text, NULL));
        ck_assert(assay_number_parse(arena, assay_str_of(text), &written));
        ck_assert_msg(assay_str_equal(found.digits, written.digits) &&
                          found.exponent == written.exponent &&
                          found.written_scale == assay_number_fraction_digits(written),
                      "%s gives %s", text, assay_number_spell(arena, found).ptr);
    }
}
END_TEST

START_TEST(a_double_that_needs_17_digits_gets_them)
{
    ck_assert_str_eq(assay_number_spell(arena, assay_number_of_double(arena, 0.1 + 0.2)).ptr,
                     "0.30000000000000004");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_double_gives_back_the_digits_that_made_it);
    tcase_add_test(tests, a_double_that_needs_17_digits_gets_them);
}
