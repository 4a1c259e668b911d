/* Clamped indices cost nothing away from the edges. The random suites check their values. */
#include "harness.h"

static void in_tiles(hbc_schedule *schedule) {
    hbc_vectorize(hbc_stage_named(schedule, "out"), "y", 2);
    hbc_vectorize(hbc_stage_named(schedule, "out"), "x", 16);
}

static const char *const indices[] = {
    "clamp(x - 2, 0, w - 1)",
    "clamp(max(x - 2, 1 - x), 0, w - 1)",
    "min(w - 1, 2 * x)",
    "clamp(x / 3 - 1, 0, w / 3) * 3 + x % 3",
};

static char *after_edges(const char *index) {
    const char *text = text_of("input in: u8[h, w]\noutput out(y < h, x < w) = in(y, %s)", index);
    hbc_request request = request_for(text, 0, in_tiles);
    hbc_error error = {0};
    char *program = hbc_emit(&request, "edges", &error);
    ASSERT_OK(error);
    return free_after_test(program);
}

/* Cuts the program into its two versions of the tile, and returns the usual one. */
static const char *usual_version(char *program, const char **guarded) {
    ASSERT_CONTAINS(program, "else");
    char *otherwise = strstr(program, "else");
    *otherwise = '\0';
    *guarded = otherwise + 1;
    ASSERT_CONTAINS(program, "tile y_lane < 2, x_lane < 16");
    return strstr(program, "tile y_lane");
}

START_TEST(only_the_edge_tile_clamps_and_it_loops_along_that_axis) {
    const char *guarded, *usual = usual_version(after_edges(indices[_i]), &guarded);
    ck_assert_msg(!strstr(usual, "min(") && !strstr(usual, "max("), "%s", usual);
    ASSERT_CONTAINS(guarded, "for x_lane in 0 .. 15");
    ASSERT_CONTAINS(guarded, "guarded tile y_lane < 2");
    ASSERT_CONTAINS(guarded, "min(");
}
END_TEST

START_TEST(a_clamp_on_data_stays_in_every_tile) {
    const char *guarded, *usual = usual_version(after_edges("min(x + in(y, x), w - 1)"), &guarded);
    ASSERT_CONTAINS(usual, "min(");
    ASSERT_CONTAINS(guarded, "guarded tile y_lane < 2, x_lane < 16");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_the_edge_tile_clamps_and_it_loops_along_that_axis, 0,
                        HBC_COUNT(indices));
    tcase_add_test(tests, a_clamp_on_data_stays_in_every_tile);
}
