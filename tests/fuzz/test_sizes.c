#include "files.h"
#include "hbimage.h"
#include "random.h"
#include "replay.h"
#include "suite.h"

START_TEST(mutated_sizes_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/sizes/*", 3000);
}
END_TEST

static const char *side_text(int side) {
    return side ? text_of("%d", side) : "";
}

START_TEST(a_box_that_is_written_out_reads_back) {
    static const char *const times[] = {"x", "X", " x ", "\u00d7"};
    static const char *const suffixes[] = {[HBI_SCALE_BY_FIT] = "", ">", " <"};
    rng random = {1};
    for (int i = 0; i < 2000; i++) {
        int free_side = random_between(&random, 0, 2);
        hbi_box meant = {
            .width = free_side == 1 ? 0 : random_between(&random, 1, HBI_MAX_SIDE >> i % 20),
            .height = free_side == 2 ? 0 : random_between(&random, 1, HBI_MAX_SIDE >> i % 19),
            .scaling = (hbi_scaling)random_between(&random, HBI_SCALE_BY_FIT, HBI_SCALE_UP),
        };
        const char *text =
            text_of("%s%s%s%s", side_text(meant.width), times[random_between(&random, 0, 3)],
                    side_text(meant.height), suffixes[meant.scaling]);
        hbi_box read = {0};
        ck_assert_msg(hbi_parse_size(text, &read, &(hbc_error){0}), "%s", text);
        ck_assert_msg(read.width == meant.width && read.height == meant.height &&
                          read.fit == meant.fit && read.scaling == meant.scaling,
                      "%s", text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_sizes_do_the_parser_no_harm);
    tcase_add_test(tests, a_box_that_is_written_out_reads_back);
}
