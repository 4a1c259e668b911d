/* Inputs that are bound when compiling, and the plans that their values lead to. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

/* Adding 1 hides the sign of a zero, which a plan need not keep. */
static const char product[] =
    "input w: f32[rows, depth]\n"
    "input in: f32[depth, width]\n"
    "output out(y < rows, x < width) = sum(k < depth: w(y, k) * in(k, x)) + 1";

#define FILTER(type, sum_type)                                                                     \
    "input w: " sum_type "[rows, columns]\n"                                                       \
    "input in: " type "[height, width]\n"                                                          \
    "output out(y < height, x < width) =\n"                                                        \
    "    sum(r < columns, v < rows: w(v, r) * " sum_type "(in(y + v, x + r))) + 1"

static void in_vectors(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_precision(out, HBC_F32, 1);
    hbc_vectorize(out, "y", 4);
    hbc_vectorize(out, "x", hbc_vector_bytes(schedule) / 4);
}

static hbc_request bound(const char *text, hbc_features needs, hbc_array values, double tolerance) {
    hbc_request request = request_for(text, needs, in_vectors);
    hbc_binding *binding = free_after_test(malloc(sizeof *binding));
    *binding = (hbc_binding){"w", values};
    request.source.bindings = binding;
    request.source.binding_count = 1;
    request.source.tolerance = tolerance;
    return request;
}

static hbc_array matrix(float *values, int rows, int columns) {
    return hbc_dense_array(values, HBC_F32, 2, (int64_t[]){rows, columns});
}

static const char *plan_of(const hbc_request *request, hbc_figures *figures) {
    hbc_error error = {0};
    char *text = free_after_test(hbc_explain_plans(request, figures, &error));
    ASSERT_OK(error);
    ASSERT_CONTAINS(text, "plan: ");
    return strstr(text, "plan: ");
}

START_TEST(a_gaussian_is_found_to_be_separable) {
    float weights[9][9];
    for (int y = 0; y < 9; y++)
        for (int x = 0; x < 9; x++)
            weights[y][x] = expf((float)((y - 4) * (y - 4) + (x - 4) * (x - 4)) / -8) / 25;
    hbc_request request = bound(FILTER("f32", "f32"), 0, matrix(*weights, 9, 9), 0);
    hbc_figures figures;
    ASSERT_CONTAINS(plan_of(&request, &figures), "separable");
    ck_assert_double_le(figures.multiplies, 2 * 5); /* each side is symmetric, too */
}

START_TEST(a_sum_of_two_separable_kernels_has_rank_2) {
    rng random = {1};
    float sides[4][15], weights[15][15];
    for (int i = 0; i < 4 * 15; i++)
        sides[i / 15][i % 15] = (float)random_between(&random, -999, 999) / 999;
    for (int y = 0; y < 15; y++)
        for (int x = 0; x < 15; x++)
            weights[y][x] = sides[0][y] * sides[1][x] + sides[2][y] * sides[3][x];
    hbc_request request = bound(FILTER("f32", "f32"), 0, matrix(*weights, 15, 15), 1e-3);
    hbc_figures figures;
    ASSERT_CONTAINS(plan_of(&request, &figures), "rank 2");
    ck_assert_double_le(figures.multiplies, 4 * 15);
    ck_assert_double_le(figures.error_bound, 1e-3);
}

START_TEST(a_box_of_5_by_5_takes_6_additions) {
    float weights[25];
    for (int i = 0; i < 25; i++)
        weights[i] = 1;
    hbc_request request = bound(FILTER("u8", "f32"), target_number(_i), matrix(weights, 5, 5), 0);
    hbc_figures figures;
    plan_of(&request, &figures);
    ck_assert_double_eq(figures.additions, 6);
    ck_assert_double_eq(figures.multiplies, 0);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(bound_weights_are_found_among_more_than_two_factors) {
    static const char *const terms[] = {"w(v, r) * in(y + v, x + r) / 4",
                                        "w(v, r) * in(y - v, x - r) * w(r, v) * -2",
                                        "gain * w(v, r) * in(y + v, x + r)"};
    float weights[25];
    for (int i = 0; i < 25; i++)
        weights[i] = 1;
    const char *text = text_of("input w: f32[5, 5]\ninput in: f32[m, n]\ninput gain: f32\n"
                               "output out(y < m, x < n) = sum(v < 5, r < 5: %s) + 1",
                               terms[_i]);
    hbc_request request = bound(text, 0, matrix(weights, 5, 5), 0);
    hbc_figures figures;
    plan_of(&request, &figures);
    ck_assert_double_le(figures.additions, 8);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(the_dct_of_16_points_takes_half_its_multiplies_or_fewer) {
    float weights[16][16], in[16][40], out[16][40];
    rng random = {1};
    for (int k = 0; k < 16; k++) {
        for (int n = 0; n < 16; n++)
            weights[k][n] = (float)(sqrt((k ? 2 : 1) / 16.0) * cos(M_PI * (2 * n + 1) * k / 32));
        for (int x = 0; x < 40; x++)
            in[k][x] = (float)random_between(&random, -999, 999) / 999;
    }
    hbc_request request = bound(product, best_target_up_to(3), matrix(*weights, 16, 16), 0);
    hbc_figures figures;
    plan_of(&request, &figures);
    ck_assert_double_le(figures.multiplies, 128);
    ck_assert_double_lt(figures.error_bound, 1e-5);
    hbc_array output = matrix(*out, 16, 40);
    run_kernel(&request, (hbc_array[]){{0}, matrix(*in, 16, 40)}, &output, 1);
    for (int i = 0; i < 16 * 40; i++) {
        double exact = 1;
        for (int n = 0; n < 16; n++)
            exact += (double)weights[i / 40][n] * in[n][i % 40];
        ck_assert_double_le(fabs(out[i / 40][i % 40] - exact), figures.error_bound + 0x1p-22);
    }
}

/* Each row differs from the last in one weight, though none is like its neighbours in the table. */
START_TEST(rows_that_differ_little_are_got_from_each_other) {
    enum { ROWS = 8, DEPTH = 12 };
    float weights[ROWS][DEPTH];
    for (int step = 0; step < ROWS; step++)
        for (int k = 0; k < DEPTH; k++)
            weights[step * 3 % ROWS][k] = (float)(k + 2 + (k < step) * (20 + k));
    hbc_request request = bound(product, best_target_up_to(3), matrix(*weights, ROWS, DEPTH), 0);
    hbc_figures figures;
    ASSERT_CONTAINS(plan_of(&request, &figures), "spanning tree");
    ck_assert_double_le(figures.multiplies, DEPTH + ROWS - 1);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(zeros_cost_nothing_and_each_size_is_multiplied_once) {
    float weights[7][9] = {[0][8] = 3, [2][1] = -3, [3][4] = 5, [5][5] = 3, [6][0] = 5};
    hbc_request request = bound(FILTER("f32", "f32"), 0, matrix(*weights, 7, 9), 0);
    hbc_figures figures;
    plan_of(&request, &figures);
    ck_assert_double_eq(figures.multiplies, 2);
    ck_assert_double_eq(figures.additions, 4);
}

/* Small whole numbers, so that every plan is exact. */
START_TEST(random_tables_match_the_interpreter) {
    static const char *const texts[] = {product, FILTER("f32", "f32"), FILTER("u8", "f32"),
                                        FILTER("i16", "i32")};
    rng random = {_i + 1};
    int rows = random_between(&random, 1, 6), columns = random_between(&random, 1, 7);
    int zeros = random_between(&random, 0, 3), largest = random_between(&random, 1, 8);
    float floats[6 * 7];
    int32_t integers[6 * 7];
    for (int i = 0; i < rows * columns; i++) {
        integers[i] =
            random_between(&random, 0, 3) < zeros ? 0 : random_between(&random, -largest, largest);
        floats[i] = (float)integers[i];
    }
    hbc_array values = _i % 4 == 3
                           ? hbc_dense_array(integers, HBC_I32, 2, (int64_t[]){rows, columns})
                           : matrix(floats, rows, columns);
    hbc_request request = bound(texts[_i % 4], best_target_up_to(_i + _i / 4), values, 0);
    assert_matches_interpreter(&request, &random, 40);
}

START_TEST(a_looser_tolerance_takes_fewer_digits) {
    rng random = {1};
    float weights[26 * 26];
    for (size_t i = 0; i < HBC_COUNT(weights); i++)
        weights[i] = (float)random_between(&random, 1, 99999) / 3e7F;
    static const struct {
        double tolerance;
        const char *plan;
    } cases[] = {{2, "1 digit of i8"}, {0.02, "2 digits of i8"}};
    hbc_request request =
        bound(FILTER("u8", "f32"), target_number(3), matrix(weights, 26, 26), cases[_i].tolerance);
    hbc_figures figures;
    ASSERT_CONTAINS(plan_of(&request, &figures), cases[_i].plan);
    ck_assert_double_le(figures.error_bound, cases[_i].tolerance);
}

START_TEST(a_stage_of_bound_inputs_is_computed_when_compiling) {
    float weights[2][3] = {{1, 2, 3}, {-4, 5, 6}};
    hbc_request request =
        bound("input w: f32[2, 3]\ninput in: f32[height, width]\n"
              "squares(y, x) = w(y, x) * w(y, x)\n"
              "output out(y < height, x < width) = in(y, x) + squares(y % 2, x % 3)",
              0, matrix(*weights, 2, 3), 0);
    ASSERT_CONTAINS((char *)free_after_test(hbc_explain(&request, &(hbc_error){0})),
                    "stage squares: computed when compiling");
    assert_matches_interpreter(&request, &(rng){1}, 20);
}

START_TEST(other_bound_values_give_another_kernel) {
    for (int i = 2; i < 4; i++) {
        float weight = (float)i, in = 5, out = 0;
        hbc_request request = bound(product, 0, matrix(&weight, 1, 1), 0);
        hbc_array output = matrix(&out, 1, 1);
        run_kernel(&request, (hbc_array[]){{0}, matrix(&in, 1, 1)}, &output, 1);
        ck_assert_float_eq(out, 5 * weight + 1);
    }
}

START_TEST(a_sum_that_is_left_as_written_says_why) {
    float weights[] = {1, INFINITY};
    hbc_request request = bound(product, 0, matrix(weights, 1, 2), 0);
    ASSERT_CONTAINS(plan_of(&request, &(hbc_figures){0}), "some weight is not finite");
}

START_TEST(bad_bindings_are_refused) {
    float values[4] = {0};
    const struct {
        hbc_binding binding;
        double tolerance;
        const char *message;
    } cases[] = {
        {{"v", matrix(values, 2, 2)}, 0, "no input named 'v'"},
        {{"w", hbc_dense_array(values, HBC_I32, 1, (int64_t[]){4})}, 0, "f32 in 2 dimensions"},
        {{"w", matrix(NULL, 2, 2)}, 0, "whole and on the host"},
        {{"w", matrix(values, 2, 2)}, -1, "tolerance must be 0 or more"}};
    hbc_source source = {"example", product, .bindings = &cases[_i].binding, .binding_count = 1,
                         .tolerance = cases[_i].tolerance};
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_pipeline_parse(&source, &error));
    ASSERT_CONTAINS(error.message, cases[_i].message);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_gaussian_is_found_to_be_separable);
    tcase_add_test(tests, a_sum_of_two_separable_kernels_has_rank_2);
    tcase_add_loop_test(tests, a_box_of_5_by_5_takes_6_additions, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, bound_weights_are_found_among_more_than_two_factors, 0, 3);
    tcase_add_test(tests, the_dct_of_16_points_takes_half_its_multiplies_or_fewer);
    tcase_add_test(tests, rows_that_differ_little_are_got_from_each_other);
    tcase_add_test(tests, zeros_cost_nothing_and_each_size_is_multiplied_once);
    tcase_add_loop_test(tests, random_tables_match_the_interpreter, 0, seed_count(12));
    tcase_add_loop_test(tests, a_looser_tolerance_takes_fewer_digits, 0, 2);
    tcase_add_test(tests, a_stage_of_bound_inputs_is_computed_when_compiling);
    tcase_add_test(tests, other_bound_values_give_another_kernel);
    tcase_add_test(tests, a_sum_that_is_left_as_written_says_why);
    tcase_add_loop_test(tests, bad_bindings_are_refused, 0, 4);
}
