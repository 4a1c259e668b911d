/* The suites matmul, chain, compile and those of layers. No time is asserted. */
#include "bench.h"
#include "suite.h"

#include <dlfcn.h>
#include <jansson.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

/* The system's, if it has one. */
static bool install_openblas(void) {
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY);
    const struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 && mkdir("peers", 0777) == 0 &&
           symlink(map->l_name, "peers/libopenblas.so") == 0;
}

START_TEST(matmul_compares_with_plain_loops) {
    set_up();
    outcome alone = RUN_WITHOUT_PHOTOS("matmul", "--samples=37", "--schedule=portable");
    ASSERT_STATUS(alone, 0);
    ASSERT_CONTAINS(alone.out, "openblas is missing: not installed");
    ASSERT_CONTAINS(alone.out, "x plain loops");
    ck_assert_double_gt(stored("matmul", "default portable", "db"), 110);
}

START_TEST(matmul_compares_with_openblas) {
    set_up();
    if (!install_openblas())
        skip_test("this machine lacks libopenblas.so.0");
    outcome both = RUN_WITHOUT_PHOTOS("matmul", "--samples=37", "--schedule=portable");
    ASSERT_STATUS(both, 0);
    ASSERT_CONTAINS(both.out, "Times as fast as openblas");
    ck_assert_double_gt(stored("matmul", "openblas", "db"), 110);
    ck_assert_double_gt(stored("matmul", "through blas", "db"), 110);
}

START_TEST(chain_compares_with_itself_unpacked) {
    set_up();
    outcome result = RUN_WITHOUT_PHOTOS("chain", "--samples=19", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "x unpacked portable");
    ck_assert_double_gt(stored("chain", "packed portable", "db"), 110);
    ck_assert_double_gt(stored("chain", "unpacked portable", "db"), 110);
}

START_TEST(layers_are_checked_against_the_interpreter) {
    static const char *const suites[] = {"conv-layer", "attention", "normalise"};
    set_up();
    ASSERT_STATUS(RUN_WITHOUT_PHOTOS(suites[_i], "--samples=9", "--schedule=portable"), 0);
    ck_assert_double_gt(stored(suites[_i], "default portable", "db"), 100);
    ck_assert_double_gt(stored(suites[_i], "default portable", "median_seconds"), 0);
}

/* It fails if any pipeline's text differs from one round to the next. */
START_TEST(compile_times_every_pipeline_whether_or_not_it_runs_here) {
    set_up();
    outcome result = RUN_STORED("compile", "--rounds=1");
    ASSERT_STATUS(result, 0);
    json_t *results = json_load_file("out.json", 0, NULL);
    double milliseconds = 0;
    ck_assert_int_eq(json_unpack(results, "{s{s{s{s{s{sf}}}}}}", "suites", "compile", "tables",
                                 "Lowering and selection, ms", "attention", "tensorcore",
                                 &milliseconds),
                     0);
    ck_assert_double_gt(milliseconds, 0);
    json_decref(results);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, matmul_compares_with_plain_loops);
    tcase_add_test(tests, matmul_compares_with_openblas);
    tcase_add_test(tests, chain_compares_with_itself_unpacked);
    tcase_add_loop_test(tests, layers_are_checked_against_the_interpreter, 0, 3);
    tcase_add_test(tests, compile_times_every_pipeline_whether_or_not_it_runs_here);
}
