/* Work on tables, and requests for memory, stay out of the loops that do not change them. */
#include "harness.h"

static bool has_copy;

static void in_tiles(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", 8);
    if (has_copy)
        hbc_stage_copy(schedule, "m", "copy", "c, k");
}

static const char *source_of(const hbc_request *request) {
    hbc_error error = {0};
    char *source = hbc_emit(request, NULL, &error);
    ASSERT_OK(error);
    return strstr(free_after_test(source), "int hbc_kernel(");
}

/* The text from the output's first loop up to the tile for the edges. */
static const char *usual_loops(const hbc_request *request) {
    char *loops = strstr(source_of(request), "for (i64 out_");
    ASSERT_CONTAINS(loops, "} else {");
    *strstr(loops, "} else {") = '\0';
    return loops;
}

#define WITH_TABLE(value)                                                                          \
    "input in: i16[h, w]\ninput m: i16[8, 4]\noutput out(y < h, x < w) = " value

static const char *const transposing[] = {
    WITH_TABLE("in(y, x) * (m(x % 8, 1) - m(x % 8, 2))"),
    WITH_TABLE("sum(k < 4: in(y + k, x) * m(x % 8, k))"),
    WITH_TABLE("sum(j < 2, k < 3: in(y + k, x + j) * (m(x % 8, k + j) >> 3))"),
};

START_TEST(a_table_is_shuffled_before_the_loops) {
    has_copy = _i % 2;
    hbc_request request = request_for(transposing[_i / 2], best_target_up_to(_i), in_tiles);
    const char *loops = usual_loops(&request);
    ASSERT_CONTAINS(loops, "table");
    ck_assert_msg(!strstr(loops, "shufflevector") && !strstr(loops, "i16x8){"), "%.3000s", loops);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 40);
}
END_TEST

START_TEST(a_plain_load_of_a_table_stays_in_its_tile) {
    has_copy = false;
    hbc_request request = request_for(
        "input in: i16[h, w]\ninput m: i16[8]\noutput out(y < h, x < w) = in(y, x) * m(x % 8)", 0,
        in_tiles);
    ck_assert_ptr_null(strstr(source_of(&request), "table"));
}
END_TEST

/* Only a run can tell that these rows lie far beyond `m`. */
START_TEST(a_table_is_not_read_outside_its_window) {
    has_copy = false;
    hbc_request request =
        request_for("input in: i16[h, w]\ninput m: i16[n, 4]\n"
                    "output out(y < h, x < w) = in(y, x) * m(x % 8 + 900000000, 1)",
                    0, in_tiles);
    assert_matches_interpreter(&request, &(rng){1}, 30);
}
END_TEST

static void in_columns(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", 8);
    hbc_reorder(out, "x, y");
}

/* The usual tile reads `row` without the clamp, and so far outside its buffer unless it is run. */
START_TEST(a_load_that_has_lost_its_clamp_stays_in_its_tile) {
    hbc_request request =
        request_for("input in: i16[h, w]\ninput pick: u8[1]\nrow(y, x) = in(y, x) + 1\n"
                    "output out(y < h, x < w) =\n"
                    "    in(y, x) * (row(pick(0) % 4, clamp(x - 900000000, 0, w - 1)) >> 2)",
                    0, in_columns);
    assert_matches_interpreter(&request, &(rng){1}, 30);
}
END_TEST

static void with_a_stage_for_each_tile(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", 8);
    hbc_compute_at(hbc_stage_named(schedule, "wide"), out, "x");
}

START_TEST(memory_is_asked_for_once_or_when_it_grows) {
    static const char *const indices[] = {"x + 1", "x * y"};
    hbc_request request = request_for(text_of("input in: u8[h, w]\nwide(y, x) = i32(in(y, x))\n"
                                              "output out(y < h, x < w) = wide(y, %s)",
                                              indices[_i]),
                                      0, with_a_stage_for_each_tile);
    const char *loops = strstr(source_of(&request), "for (i64 out_");
    ck_assert_ptr_null(strstr(loops, "worker->reserve("));
    ck_assert_int_eq(strstr(loops, "has_room(") != NULL, _i);
    assert_matches_interpreter(&request, &(rng){1}, 30);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_table_is_shuffled_before_the_loops, 0, 2 * HBC_COUNT(transposing));
    tcase_add_test(tests, a_plain_load_of_a_table_stays_in_its_tile);
    tcase_add_test(tests, a_table_is_not_read_outside_its_window);
    tcase_add_test(tests, a_load_that_has_lost_its_clamp_stays_in_its_tile);
    tcase_add_loop_test(tests, memory_is_asked_for_once_or_when_it_grows, 0, 2);
}
