/* The suites convolve and sparse. The only times asserted are those that a fake makes up. */
#include "bench.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN_SPARSE() RUN_WITHOUT_PHOTOS("sparse", "--samples=50", "--schedule=portable")

START_TEST(convolve_compares_with_the_general_code_and_opencv) {
    set_up();
    install_library("opencv", "none");
    outcome result = RUN_STORED("convolve", "--photos=photos", "--size=7x5", "--schedule=portable",
                                "--rounds=1");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "Convolution: 7x5 RGB");
    ASSERT_CONTAINS(result.out, "rank 2, 31x31");
    ck_assert_double_gt(stored("convolve", "specialised portable", "db"), 55);
    ck_assert_double_gt(stored("convolve", "general portable", "db"), 55);
    ck_assert_double_gt(stored("convolve", "opencv", "db"), 55);
    ck_assert_double_eq(stored("convolve", "opencv", "median_seconds"), 7 * 7);
    ck_assert_double_gt(stored("convolve", "specialised portable", "speedup"), 0);
}

static void install_libxsmm(void) {
    ck_assert(mkdir("peers", 0777) == 0 && symlink(FAKE_LIBXSMM, "peers/libxsmm.so") == 0);
}

START_TEST(sparse_compares_with_libxsmm_or_lists_it_as_missing) {
    set_up();
    outcome alone = RUN_SPARSE();
    ASSERT_STATUS(alone, 0);
    ASSERT_CONTAINS(alone.out, "libxsmm is missing: not installed");
    ASSERT_CONTAINS(alone.out, "64 columns");
    ck_assert_double_gt(stored("sparse", "specialised portable", "db"), 110);

    install_libxsmm();
    outcome both = RUN_SPARSE();
    ASSERT_STATUS(both, 0);
    ASSERT_CONTAINS(both.out, "fake 1.17");
    ASSERT_CONTAINS(both.out, "x libxsmm");
    ck_assert_double_gt(stored("sparse", "libxsmm", "db"), 110);

    setenv("FAKE_LIBXSMM_IDLES", "1", 1);
    outcome idle = RUN_SPARSE();
    unsetenv("FAKE_LIBXSMM_IDLES");
    ASSERT_STATUS(idle, 1);
    ASSERT_CONTAINS(idle.out, "wrong output");
    ck_assert(isnan(stored("sparse", "libxsmm", "median_seconds")));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, convolve_compares_with_the_general_code_and_opencv);
    tcase_add_test(tests, sparse_compares_with_libxsmm_or_lists_it_as_missing);
}
