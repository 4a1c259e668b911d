/* Each schedule of the convolution, against float64. */
#include "files.h"
#include "fixtures.h"
#include "program.h"
#include "reference_convolution.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

typedef enum { DENSE, SPARSE, SYMMETRIC, SEPARABLE, SIGNED, KIND_COUNT } Kind;

static float random_weight(rng *random) {
    return (float)random_between(random, 1, 99999);
}

/* Its weights add up to `total`. */
static hbi_weights random_kernel(rng *random, Kind kind, int rows, int columns, float total) {
    int count = rows * columns;
    float *weights = free_after_test(calloc(count, sizeof *weights)), sum = 0;
    for (int i = 0; i < count; i++) {
        int y = i / columns, x = i % columns;
        weights[i] = random_weight(random) - (kind == SIGNED ? 30000.0F : 0);
        if (kind == SPARSE && i > 0 && random_between(random, 0, 5))
            weights[i] = 0;
        if (kind == SYMMETRIC && 2 * i >= count)
            weights[i] = weights[count - 1 - i];
        if (kind == SEPARABLE && y > 0 && x > 0)
            weights[i] = weights[x] * weights[i - x] / weights[0];
        sum += weights[i];
    }
    for (int i = 0; i < count; i++)
        weights[i] *= total / sum;
    return (hbi_weights){weights, rows, columns};
}

typedef struct {
    hbc_type type;
    int height, width, channels;
} Format;

/* Noise of black and white, which brings out the error of the weights. Floats are from 0 to 1. */
static hbc_array random_samples(Format format) {
    rng random = {format.width};
    int64_t sizes[] = {format.height, format.width, format.channels};
    hbc_array array = guarded_array(&random, hbc_dense_array(NULL, format.type, 3, sizes), 0);
    for (int i = 0; i < format.height * format.width * format.channels; i++) {
        int bit = random_between(&random, 0, 1);
        if (format.type == HBC_F32)
            ((float *)array.data)[i] = random_weight(&random) / 99999;
        else if (format.type == HBC_U16)
            ((uint16_t *)array.data)[i] = (uint16_t)(bit * UINT16_MAX);
        else
            ((uint8_t *)array.data)[i] = (uint8_t)(bit * UINT8_MAX);
    }
    return array;
}

static hbc_array convolved(hbi_convolver *convolver, hbi_filterer *filterer, const hbc_array *in) {
    hbc_error error = {0};
    hbc_array out = random_samples(
        (Format){in->type, (int)hbi_convolved_length(convolver, in->dims[0].size),
                 (int)hbi_convolved_length(convolver, in->dims[1].size), (int)in->dims[2].size});
    hbi_convolve(convolver, filterer, in, &out, &error);
    ASSERT_OK(error);
    return out;
}

static double largest_error(const hbi_convolution *convolution, const hbc_array *in,
                            const hbc_array *out) {
    double largest = 0;
    for (int y = 0; y < out->dims[0].size; y++)
        for (int x = 0; x < out->dims[1].size; x++)
            for (int c = 0; c < out->dims[2].size; c++) {
                double error = fabs(reference_sample(out, y, x, c) -
                                    reference_convolved(in, convolution, y, x, c));
                largest = error <= largest ? largest : isnan(error) ? INFINITY : error;
            }
    return largest;
}

static hbi_convolver *convolver_on(int schedule, const hbi_convolution *convolution) {
    hbc_error error = {0};
    hbi_convolution settings = *convolution;
    settings.always_compiles = !settings.is_general;
    hbi_convolver *convolver = hbi_convolver_new(context_number(schedule), &settings, &error);
    ASSERT_OK(error);
    return convolver;
}

static void assert_within_bound(int schedule, hbi_convolution convolution, hbc_type type,
                                int channels) {
    static const int sizes[][2] = {{1, 1}, {2, 37}, {35, 3}, {21, 70}};
    hbi_convolver *convolver = convolver_on(schedule, &convolution);
    hbi_filterer *filterer = filterer_on(schedule, 2);
    hbc_error error = {0};
    hbc_figures figures;
    char *plan = free_after_test(hbi_explain_convolution(convolver, type, &figures, &error));
    ASSERT_OK(error);
    double promised = type == HBC_F32 ? 1e-4 : convolution.tolerance ? convolution.tolerance : 1;
    if (type != HBC_U16)
        ck_assert_double_le(figures.error_bound, promised);
    double bound = convolution.is_general ? promised : figures.error_bound;
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbc_array in = random_samples((Format){type, sizes[i][0], sizes[i][1], channels});
        hbc_array out = convolved(convolver, filterer, &in);
        double found = largest_error(&convolution, &in, &out);
        ck_assert_msg(found <= bound, "off by %g at size %zu:\n%s", found, i, plan);
    }
    hbi_convolver_free(convolver);
}

/* A kernel takes a second to compile, so the kinds share out the formats and the strides. Each
 * further seed does so differently. */
START_TEST(each_kind_of_kernel_is_within_its_bound) {
    static const hbc_type types[] = {HBC_U8, HBC_F32, HBC_U8, HBC_U16, HBC_U8};
    int schedule = _i % SCHEDULE_COUNT, round = _i / SCHEDULE_COUNT;
    int turn = round + schedule + round / KIND_COUNT;
    rng random = {_i + 1};
    hbi_convolution convolution = {.halves = turn % 3 == 1, .doubles = turn % 3 == 2};
    convolution.kernel = random_kernel(&random, round % KIND_COUNT, random_between(&random, 2, 9),
                                       random_between(&random, 2, 9), convolution.doubles ? 4 : 1);
    assert_within_bound(schedule, convolution, types[turn % KIND_COUNT], turn % 4 ? 1 : 3);
}

START_TEST(the_largest_kernels_are_within_their_bounds) {
    static const int sizes[][2] = {{64, 64}, {1, 256}, {256, 1}};
    const int *size = sizes[(_i + _i / SCHEDULE_COUNT) % HBC_COUNT(sizes)];
    hbi_convolution convolution = {random_kernel(&(rng){1}, SIGNED, size[0], size[1], 1)};
    assert_within_bound(_i % SCHEDULE_COUNT, convolution, HBC_U8, 1);
}

START_TEST(the_general_convolution_is_within_its_bound) {
    hbi_convolution convolution = {random_kernel(&(rng){1}, SIGNED, 6, 11, 1),
                                   .halves = _i % 3 == 1, .doubles = _i % 3 == 2,
                                   .is_general = true};
    assert_within_bound(_i, convolution, HBC_U8, 3);
}

START_TEST(alpha_weights_the_colours_of_a_convolution) {
    hbi_convolution convolution = {random_kernel(&(rng){1}, DENSE, 4, 5, _i % 3 == 2 ? 4 : 1),
                                   .halves = _i % 3 == 1, .doubles = _i % 3 == 2,
                                   .keeps_alpha = _i == AVX512};
    hbi_convolver *convolver = convolver_on(_i, &convolution);
    hbc_array in = random_samples((Format){HBC_U8, 21, 70, _i % 2 ? 4 : 2});
    hbc_array out = convolved(convolver, filterer_on(_i, 2), &in);
    ck_assert_double_le(largest_error(&convolution, &in, &out), 0.52);
    hbi_convolver_free(convolver);
}

/* For each result. Differences along both sides leave out what the borders cost. */
static double multiply_adds_inside(int schedule, const hbi_convolution *convolution) {
    int width = 512 << convolution->halves, height = 16 << convolution->halves; /* whole blocks */
    hbi_convolver *convolver = convolver_on(schedule, convolution);
    hbi_filterer *filterer = filterer_on(schedule, 1);
    int64_t total = 0;
    for (int wide = 0; wide < 2; wide++)
        for (int tall = 0; tall < 2; tall++) {
            hbc_array in = random_samples((Format){HBC_U8, 1 + tall * height, 1 + wide * width, 1});
            int64_t before = matrix_multiply_adds(schedule);
            convolved(convolver, filterer, &in);
            total += (wide == tall ? 1 : -1) * (matrix_multiply_adds(schedule) - before);
        }
    int64_t results =
        hbi_convolved_length(convolver, width) * hbi_convolved_length(convolver, height);
    hbi_convolver_free(convolver);
    return (double)total / (double)results;
}

/* One byte holds each weight exactly. */
static hbi_convolution in_one_digit(int turn) {
    hbi_convolution convolution = {random_kernel(&(rng){1}, DENSE, 16, 16, 1), turn == 1,
                                   turn == 2};
    for (int i = 0; i < 16 * 16; i++)
        convolution.kernel.weights[i] = (float)(i * 7 % 127 + 1) / 16384;
    return convolution;
}

/* Each column of taps is a band that 16 results share, rounded up to whole steps. */
START_TEST(every_tap_is_in_a_matrix_product) {
    int schedule = _i % 2 ? TENSORCORE : AMX, turn = _i / 2;
    static const int bands[] = {16 + 15, 16 + 2 * 15, 9 + 15}, columns[] = {16, 16, 9};
    int step = schedule == AMX ? 64 : 32, band = (bands[turn] + step - 1) / step * step;
    hbi_convolution convolution = in_one_digit(turn);
    ck_assert_double_eq(multiply_adds_inside(schedule, &convolution), columns[turn] * band);
}

START_TEST(tiles_of_zeros_are_dropped) {
    int schedule = _i ? TENSORCORE : AMX;
    hbi_convolution convolution = in_one_digit(0);
    for (int i = 0; i < 16 * 16; i++)
        convolution.kernel.weights[i] *= (float)(i % 16 < 2 || i % 16 > 12);
    ck_assert_double_eq(multiply_adds_inside(schedule, &convolution), 5 * (_i ? 32 : 64));
}

START_TEST(wrong_products_spoil_a_convolution) {
    int schedule = _i % 2 ? TENSORCORE : AMX;
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    hbi_convolution convolution = in_one_digit(_i / 2);
    hbi_convolver *convolver = convolver_on(schedule, &convolution);
    hbc_array in = random_samples((Format){HBC_U8, 30, 40, 1});
    hbc_array out = convolved(convolver, filterer_on(schedule, 1), &in);
    ck_assert_double_gt(largest_error(&convolution, &in, &out), 1);
    hbi_convolver_free(convolver);
}

START_TEST(a_bad_convolution_is_refused) {
    static float weights[65 * 2], not_a_number[] = {1, NAN};
    static const struct {
        hbi_convolution convolution;
        const char *message;
    } cases[] = {{{{weights, 65, 2}}, "up to 64 each way"},
                 {{{not_a_number, 1, 2}}, "row 1, column 2"},
                 {{{weights, 1, 1}, true, true}, "both halve and double"},
                 {{{weights, 1, 1}, .tolerance = 0.4}, "at least 0.5"},
                 {{{weights, 1, 1}, .tolerance = 2, .is_general = true}, "takes no tolerance"}};
    hbc_error error = {0};
    ck_assert_ptr_null(hbi_convolver_new(context_number(PORTABLE), &cases[_i].convolution, &error));
    ASSERT_CONTAINS(error.message, cases[_i].message);
}

void add_tests(TCase *tests) {
    ADD_TO_ITS_SUITE(tests, each_kind_of_kernel_is_within_its_bound, 0,
                     SCHEDULE_COUNT * seed_count(KIND_COUNT), _i % SCHEDULE_COUNT);
    ADD_TO_ITS_SUITE(tests, the_largest_kernels_are_within_their_bounds, 0,
                     SCHEDULE_COUNT * seed_count(1), _i % SCHEDULE_COUNT);
    ADD_TO_ITS_SUITE(tests, the_general_convolution_is_within_its_bound, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, alpha_weights_the_colours_of_a_convolution, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, every_tap_is_in_a_matrix_product, 0, 6, AMX);
    ADD_TO_ITS_SUITE(tests, tiles_of_zeros_are_dropped, 0, 2, AMX);
    ADD_TO_ITS_SUITE(tests, wrong_products_spoil_a_convolution, 0, 6, AMX);
    ADD_TO_ITS_SUITE(tests, a_bad_convolution_is_refused, 0, 5, PORTABLE);
}
