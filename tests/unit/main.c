/* Runs the tests of one file. */
#include "tests/unit/test.h"

#include "core/base/limits.h"

#include <errno.h>
#include <stdlib.h>

assay_arena *arena;

uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

static void run_all(void *runner)
{
    srunner_run_all(runner, CK_ENV);
}

int main(void)
{
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");
    add_tests(tests);
    suite_add_tcase(suite, tests);

    /* A fork for each row is slow under the sanitizers, and would hide leaks from them. */
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    arena = assay_arena_new(4 * (size_t)ASSAY_MAX_MEMORY);
    bool passed = arena && assay_arena_try(arena, run_all, runner) == ASSAY_OK &&
                  srunner_ntests_failed(runner) == 0;
    assay_arena_free(arena);
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
