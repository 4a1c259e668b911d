#include "replay.h"
#include "suite.h"

START_TEST(mutated_png_data_is_never_read_otherwise_than_by_libpng) {
    replay_seeds("tests/fuzz/seeds/png/*", 500);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_png_data_is_never_read_otherwise_than_by_libpng);
}
