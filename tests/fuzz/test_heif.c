#include "replay.h"
#include "suite.h"

START_TEST(mutated_heic_and_avif_files_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/heif/*", 2000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_heic_and_avif_files_do_the_parser_no_harm);
}
