#include "replay.h"
#include "suite.h"

START_TEST(mutated_bitmaps_and_gifs_do_the_readers_no_harm) {
    replay_seeds("tests/fuzz/seeds/bitmaps/*", 200);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_bitmaps_and_gifs_do_the_readers_no_harm);
}
