#include "replay.h"
#include "suite.h"

START_TEST(mutated_metadata_gives_a_well_formed_selection) {
    replay_seeds("tests/fuzz/seeds/metadata/*", 500);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_metadata_gives_a_well_formed_selection);
}
