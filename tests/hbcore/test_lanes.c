/* Work that fills lanes well only if the compiler narrows it, reorders it or takes it apart. */
#include "harness.h"
#include "random_pipelines.h"

#include <math.h>
#include <stdlib.h>

enum { AVX2 = 1 }; /* as a target's number */

/* The first version of the tile of `out`, which is the one that meets no edge. */
static const char *usual_tile(const hbc_request *request) {
    hbc_error error = {0};
    char *text = free_after_test(hbc_emit(request, NULL, &error));
    ASSERT_OK(error);
    char *tile = strstr(strstr(text, "(const Array *arrays"), "for (i64 out_");
    *strstr(tile, "} else {") = '\0';
    return tile;
}

static int count_of(const char *text, const char *word) {
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static int channels;

static void in_pixels(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", hbc_vector_bytes(schedule));
    if (channels)
        hbc_vectorize(out, "c", channels);
}

#define PLANES(channels, value)                                                                    \
    "input a: u8[n]\ninput b: u8[n]\ninput d: u8[n]\ninput e: u8[n]\n"                             \
    "output out(x < n, c < " #channels ") = " value

static const struct {
    const char *text;
    int channels, shuffles_in_avx2;
} interleavings[] = {
    {PLANES(2, "select(c == 0, a(x), b(x))"), 2, 4},
    {PLANES(3, "select(c == 0, a(x), select(c == 1, b(x), d(x)))"), 3, 12},
    {PLANES(4, "select(c < 2, select(c == 0, a(x), b(x)), select(c == 2, d(x), e(x)))"), 4, 12},
    {PLANES(3, "a(x) + select(c == 0, b(x), select(c == 1, d(x), e(x)))"), 3, 12},
};

START_TEST(planes_are_loaded_once_and_interleaved_in_few_shuffles) {
    channels = interleavings[_i].channels;
    hbc_request request = request_for(interleavings[_i].text, target_number(AVX2), in_pixels);
    const char *tile = usual_tile(&request);
    ck_assert_int_le(count_of(tile, "= AT("), 4);
    ck_assert_int_le(count_of(tile, "shufflevector"), interleavings[_i].shuffles_in_avx2);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 200);
}
END_TEST

static int columns;

static void with_whole_sum(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "y", 4);
    hbc_vectorize(out, "x", columns);
    hbc_vectorize(out, "c", channels);
}

/* None of these tiles fills its registers, so there is padding between the terms of its sum. */
static const struct {
    const char *term;
    int columns, channels;
} padded_sums[] = {
    {"select(x % 2 == 0, in(y, x), in(y, x / 2))", 6, 1},
    {"select(x % 2 == 0, in(y, x), in(y, x / 2))", 20, 1},
    {"select(c == 0, in(y, x) / 3.0, select(c == 1, in(y + 1, x) * in(y, x), in(y + 2, x)))", 2, 3},
};

START_TEST(a_select_reaches_every_term_of_a_sum_in_a_padded_tile) {
    columns = padded_sums[_i].columns, channels = padded_sums[_i].channels;
    const char *text = text_of("input in: f32[h, n]\noutput out(x < n, c < %d) = sum(y < 4: %s)",
                               channels, padded_sums[_i].term);
    hbc_request request = request_for(text, best_target_up_to(AVX2), with_whole_sum);
    assert_matches_interpreter(&request, &(rng){1}, 70);
}
END_TEST

START_TEST(random_selects_in_sums_give_the_interpreters_bytes_in_any_tile) {
    rng random = {(uint64_t)_i};
    columns = 2 * random_between(&random, 1, 7), channels = random_between(&random, 1, 3);
    hbc_request request = request_for(random_sum_of_selects(&random, channels),
                                      best_target_up_to(AVX2 + _i), with_whole_sum);
    assert_matches_interpreter(&request, &random, 70);
}
END_TEST

START_TEST(the_plain_schedule_computes_each_case_of_a_constant_size_once) {
    hbc_request request =
        request_for("input a: i16[3, n]\noutput out(c < 3, x < n) =\n"
                    "    select(c == 0, a(0, x) ^ 3, select(c == 1, a(1, x) >> 2, a(2, x) + 5))",
                    best_target_up_to(AVX2), hbc_schedule_plainly);
    const char *tile = usual_tile(&request);
    ck_assert_int_eq(count_of(tile, "= AT("), 3);
    ck_assert_int_eq(count_of(tile, ") = "), 3);
    ck_assert_int_eq(count_of(tile, "~"), 0); /* which a blend has */
    assert_matches_interpreter(&request, &(rng){1}, 100);
}
END_TEST

/* A tile of all these cases would have more points than are allowed. */
START_TEST(the_plain_schedule_takes_the_cases_of_only_one_variable) {
    hbc_request request = request_for(
        "input a: u8[n]\noutput out(c < 4, d < 4, e < 4, f < 4, g < 4, x < n) =\n"
        "    select(c == 0, a(x), 1) + select(d == 0, a(x), 2) +\n"
        "    select(e == 0, a(x), 3) + select(f == 0, a(x), 4) + select(g == 0, a(x), 5)",
        target_number(AVX2), hbc_schedule_plainly);
    hbc_error error = {0};
    const char *loops = free_after_test(hbc_emit(&request, "loops", &error));
    ASSERT_OK(error);
    ASSERT_CONTAINS(loops, "tile c_lane < 4, x_lane < 32");
}
END_TEST

static const struct {
    const char *value, *instruction;
} fixed_point[] = {
    {"(91881 * (i32(b(x)) - 128) + 32768) >> 16", "vpmulhrsw"},
    {"(32768 - 22554 * i32(i8(b(x))) - 46802 * i32(i8(d(x)))) >> 16", "vpmullw"},
};

START_TEST(products_in_fixed_point_stay_in_16_bits) {
    channels = 0;
    const char *text = text_of("input a: u8[n]\ninput b: u8[n]\ninput d: u8[n]\n"
                               "output out(x < n) = u8(clamp(i32(a(x)) + (%s), 0, 255))",
                               fixed_point[_i].value);
    hbc_request request = request_for(text, target_number(AVX2), in_pixels);
    ASSERT_CONTAINS(usual_tile(&request), fixed_point[_i].instruction);
    ck_assert_int_eq(count_of(usual_tile(&request), "i32x"), 0);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 300);
}
END_TEST

START_TEST(even_and_odd_samples_are_enlarged_apart) {
    channels = 0;
    hbc_request request =
        request_for("input a: i16[m] in 0..255\ninput n: i32 in 1..200\noutput out(x < n) =\n"
                    "    u8(clamp((5 * a(x / 2) - a((x - 1) / 2 + x % 2)) >> 2, 0, 255))",
                    target_number(AVX2), in_pixels);
    ck_assert_int_eq(count_of(usual_tile(&request), "= AT("), 3);
    ck_assert_int_eq(count_of(usual_tile(&request), "shufflevector"), 1);
    assert_matches_interpreter(&request, &(rng){1}, 100);
}
END_TEST

START_TEST(even_and_odd_bytes_are_widened_where_they_lie) {
    channels = 0;
    hbc_request request = request_for("input a: u8[n * 2]\noutput out(x < n) = i16(a(2 * x)) + 700",
                                      target_number(AVX2), in_pixels);
    ck_assert_int_eq(count_of(usual_tile(&request), "vpmovzxbw"), 0);
    ck_assert_int_le(count_of(usual_tile(&request), "shufflevector"), 1);
    assert_matches_interpreter(&request, &(rng){1}, 100);
}
END_TEST

static void with_a_copy(hbc_schedule *schedule) {
    hbc_vectorize(hbc_stage_copy(schedule, "a", "copy", "x"), "x", 16);
    hbc_vectorize(hbc_stage_named(schedule, "out"), "x", 16);
}

START_TEST(one_load_of_a_stage_serves_all_its_shuffles) {
    hbc_request request =
        request_for("input a: i16[n]\noutput out(x < n) = a(x / 8 * 8 + 1) - a(x / 8 * 8 + 6)",
                    target_number(AVX2), with_a_copy);
    ck_assert_int_eq(count_of(usual_tile(&request), "= AT("), 1);
    assert_matches_interpreter(&request, &(rng){1}, 100);
}
END_TEST

START_TEST(random_channels_in_fixed_point_give_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    channels = random_between(&random, 2, 4);
    hbc_request request =
        request_for(random_channels(&random, channels), target_number(_i), in_pixels);
    assert_matches_interpreter(&request, &random, 200);
}
END_TEST

/* Were each to try its ways within every trial of the next, the compiler would run out of memory.
 */
START_TEST(a_long_chain_of_packs_or_selects_compiles) {
    const char *value = "a(x)";
    for (int i = 1; i <= (_i ? 24 : 10); i++)
        value = _i ? text_of("select((x + %d) %% 16 == 0, a(x + %d), %s ^ a(x))", i, i, value)
                   : text_of("u8(clamp(i32(%s) * i32(a(x + %d)) >> 7, 0, 255))", value, i);
    channels = 0;
    hbc_request request = request_for(text_of("input a: u8[n]\noutput out(x < n) = %s", value),
                                      target_number(AVX2), in_pixels);
    ASSERT_CONTAINS(usual_tile(&request), _i ? "^" : "vpackuswb");
}
END_TEST

/* Cosine transforms */

static const char *const transforms[] = {
    "input m: i16[8, 8]\ninput a: i16[8, n]\noutput out(r < 8, x < n) =\n"
    "    i16(clamp((sum(k < 8: i32(m(r, k)) * i32(a(k, x))) + 1024) >> 11, -32768, 32767))",
    "input m: i16[8, 8]\ninput a: i16[n, 8]\noutput out(x < n, r < 8) =\n"
    "    i16(clamp((sum(k < 8: i32(a(x, k)) * i32(m(r, k))) + 1024) >> 11, -32768, 32767))",
};

static int transforms_in_tile;

static void in_pairs(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "r", 8);
    hbc_vectorize(out, "x", transforms_in_tile);
    hbc_vectorize(out, "k", 2);
}

static hbc_request transform_by(int16_t matrix[8][8], int number, int target) {
    static hbc_binding binding;
    binding = (hbc_binding){"m", hbc_dense_array(matrix, HBC_I16, 2, (int64_t[]){8, 8})};
    hbc_request request = request_for(transforms[number], target_number(target), in_pairs);
    request.source.bindings = &binding;
    request.source.binding_count = 1;
    transforms_in_tile = 16;
    return request;
}

static void fill_with_cosines(int16_t matrix[8][8]) {
    for (int r = 0; r < 8; r++)
        for (int k = 0; k < 8; k++)
            matrix[r][k] = (int16_t)lround(8000 * cos((2 * r + 1) * k * M_PI / 16));
}

/* As written, 16 transforms take 64 of these instructions. */
START_TEST(a_symmetric_matrix_takes_half_of_the_products_or_fewer) {
    int16_t matrix[8][8];
    fill_with_cosines(matrix);
    hbc_request request = transform_by(matrix, _i % 2, AVX2 + _i / 2);
    if (_i / 2 == 0)
        ck_assert_int_eq(count_of(usual_tile(&request), "vpmaddwd"), _i ? 32 : 24);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 70);
}
END_TEST

START_TEST(a_matrix_that_is_only_nearly_symmetric_is_not_taken_for_one) {
    int16_t matrix[8][8];
    fill_with_cosines(matrix);
    matrix[_i ? 3 : 6][2]++;
    matrix[4][2] += _i; /* which keeps the first symmetry, and spoils the second */
    hbc_request request = transform_by(matrix, 0, _i ? AVX2 : 0);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 70);
}
END_TEST

/* The tile at the edge loops over its results, so it cannot have their weights as constants. */
START_TEST(butterflies_are_right_in_a_tile_that_has_a_clamp) {
    int16_t matrix[8][8];
    fill_with_cosines(matrix);
    hbc_request request = transform_by(matrix, 0, AVX2);
    request.source.text = "input m: i16[8, 8]\ninput a: i16[8, n]\noutput out(r < 11, x < n) =\n"
                          "    sum(k < 8: i32(m(r, k)) * i32(a(k, x))) + 7 + i32(a(min(r, 5), x))";
    assert_matches_interpreter(&request, &(rng){1}, 70);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, planes_are_loaded_once_and_interleaved_in_few_shuffles, 0,
                        HBC_COUNT(interleavings));
    tcase_add_loop_test(tests, a_select_reaches_every_term_of_a_sum_in_a_padded_tile, 0,
                        HBC_COUNT(padded_sums));
    tcase_add_loop_test(tests, random_selects_in_sums_give_the_interpreters_bytes_in_any_tile, 0,
                        seed_count(2));
    tcase_add_test(tests, the_plain_schedule_computes_each_case_of_a_constant_size_once);
    tcase_add_test(tests, the_plain_schedule_takes_the_cases_of_only_one_variable);
    tcase_add_loop_test(tests, products_in_fixed_point_stay_in_16_bits, 0, HBC_COUNT(fixed_point));
    tcase_add_test(tests, even_and_odd_samples_are_enlarged_apart);
    tcase_add_test(tests, even_and_odd_bytes_are_widened_where_they_lie);
    tcase_add_test(tests, one_load_of_a_stage_serves_all_its_shuffles);
    tcase_add_loop_test(tests, random_channels_in_fixed_point_give_the_interpreters_bytes, 0,
                        seed_count(3));
    tcase_add_loop_test(tests, a_long_chain_of_packs_or_selects_compiles, 0, 2);
    tcase_add_loop_test(tests, a_symmetric_matrix_takes_half_of_the_products_or_fewer, 0, 4);
    tcase_add_loop_test(tests, a_matrix_that_is_only_nearly_symmetric_is_not_taken_for_one, 0, 2);
    tcase_add_test(tests, butterflies_are_right_in_a_tile_that_has_a_clamp);
}
