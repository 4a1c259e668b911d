/* Clamped indices cost nothing away from the edges, and stay in vectors at them. */
#include "harness.h"

static void in_tiles(hbc_schedule *schedule) {
    hbc_vectorize(hbc_stage_named(schedule, "out"), "y", 2);
    hbc_vectorize(hbc_stage_named(schedule, "out"), "x", 16);
}

static const char *const indices[] = {
    "clamp(x - 2, 0, w - 1)",
    "clamp(max(x - 2, 1 - x), 0, w - 1)",
    "min(w - 1, 2 * x)",
    "clamp(x / 4 - 1, 0, w / 4) * 4 + x % 4",
    "clamp(min(max(x - 5, 4 - x), 2 * w + 4 - x), 0, w - 1)",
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

START_TEST(only_the_edge_tile_clamps_and_it_blends_vectors) {
    const char *guarded, *usual = usual_version(after_edges(indices[_i]), &guarded);
    ck_assert_msg(!strstr(usual, "min(") && !strstr(usual, "max("), "%s", usual);
    ASSERT_CONTAINS(guarded, "guarded tile y_lane < 2, x_lane < 16");
    ASSERT_CONTAINS(guarded, "select(i8(");
}
END_TEST

START_TEST(the_edge_tile_loops_where_its_lanes_have_no_fixed_pattern) {
    static const char *const irregular[] = {"clamp(x / 3 - 1, 0, w / 3) * 3 + x % 3",
                                            "in(y, max(x - 1, 0))"};
    const char *guarded;
    usual_version(after_edges(irregular[_i]), &guarded);
    ASSERT_CONTAINS(guarded, "for x_lane in 0 .. 15");
    ASSERT_CONTAINS(guarded, "guarded tile y_lane < 2");
}
END_TEST

static int lanes;

static void with_a_stage_for_each_row(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out"), *row = hbc_stage_named(schedule, "row");
    hbc_vectorize(out, "y", 2);
    hbc_vectorize(out, "x", lanes);
    hbc_vectorize(out, "c", 3);
    hbc_compute_at(row, out, "y");
    hbc_vectorize(row, "x", 16);
}

/* The stage's loads stray from its buffer, and the input's from its array. */
START_TEST(blended_edges_of_pixels_have_the_interpreters_bytes) {
    static const char *const types[] = {"u8", "f32", "i16", "u8"};
    const char *index = indices[_i % HBC_COUNT(indices)];
    const char *text = text_of("input in: %s[h, w, 3]\nrow(y, x, c) = in(y, x, c) * 2\n"
                               "output out(y < h, x < w, c < 3) =\n"
                               "    row(y, %s, c) - in(clamp(y - 1, 0, h - 1), %s, c)",
                               types[_i % HBC_COUNT(types)], index, index);
    lanes = _i == 0 ? 256 : 16;
    hbc_request request = request_for(text, best_target_up_to(_i + 2), with_a_stage_for_each_row);
    const char *program = free_after_test(hbc_emit(&request, "edges", &(hbc_error){0}));
    ASSERT_CONTAINS(program, "for y_lane in 0 .. 1");
    ASSERT_CONTAINS(program, text_of("guarded tile x_lane < %d, c_lane < 3", lanes));
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 70);
}
END_TEST

START_TEST(a_clamp_on_data_stays_in_every_tile) {
    const char *guarded, *usual = usual_version(after_edges("min(x + in(y, x), w - 1)"), &guarded);
    ASSERT_CONTAINS(usual, "min(");
    ASSERT_CONTAINS(guarded, "guarded tile y_lane < 2, x_lane < 16");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_the_edge_tile_clamps_and_it_blends_vectors, 0,
                        HBC_COUNT(indices));
    tcase_add_loop_test(tests, the_edge_tile_loops_where_its_lanes_have_no_fixed_pattern, 0, 2);
    tcase_add_loop_test(tests, blended_edges_of_pixels_have_the_interpreters_bytes, 0,
                        HBC_COUNT(indices));
    tcase_add_test(tests, a_clamp_on_data_stays_in_every_tile);
}
