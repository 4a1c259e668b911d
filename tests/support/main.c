#include "files.h"
#include "skip.h"
#include "suite.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The limit is only there to end a hang: some tests wait for the C compiler, under sanitizers. */
enum { TIMEOUT_SECONDS = 300 };
/* CTest shows a suite that ends with this status as skipped. */
enum { EXIT_ALL_SKIPPED = 77 };

/* Check's own summary would count a skipped test as passed. */
static int report(SRunner *runner) {
    int failed = srunner_ntests_failed(runner), skipped = count_of_skips();
    int passed = srunner_ntests_run(runner) - failed - skipped;
    if (failed)
        srunner_print(runner, CK_NORMAL);
    printf("[COUNT] %d passed, %d failed, %d skipped\n", passed, failed, skipped);
    if (failed || passed + skipped == 0)
        return EXIT_FAILURE;
    return passed ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}

int main(void) {
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, NULL, clean_up_after_test);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    begin_counting_skips();
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, getenv("CK_VERBOSITY") ? CK_ENV : CK_SILENT);
    int status = report(runner);
    srunner_free(runner);
    return status;
}
