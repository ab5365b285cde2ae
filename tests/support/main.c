/* Criterion's own main passes a run in which no test ran, and its --timeout only shortens the
 * limits of tests that have one. */
#include <stdio.h>

#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>

static size_t passed;

ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    passed = stats->tests_passed;
}

/* One limit for all, whatever a test asks for: when a later test's deadline is the earlier one,
 * Criterion 2.4 loses the other deadlines, and leaks them. */
static void limit_time(struct criterion_suite_set *suite)
{
    FOREACH_SET(struct criterion_test * test, suite->tests)
    {
        test->data->timeout = TEST_TIMEOUT;
    }
}

/* Exported, because Criterion looks main up to start its workers. */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    struct criterion_test_set *tests = criterion_initialize();
    FOREACH_SET(struct criterion_suite_set * suite, tests->suites)
    {
        if (suite->tests) limit_time(suite);
    }

    bool succeeded = true;
    if (criterion_handle_args(argc, argv, true)) {
        succeeded = criterion_run_all_tests(tests) && passed > 0;
        if (!passed) fputs("No test passed.\n", stderr);
    }
    criterion_finalize(tests);
    return !succeeded;
}
