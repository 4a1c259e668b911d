/* The convolution layer and attention, and the precision of any other product, against float64. */
#include "context.h"
#include "files.h"
#include "fixtures.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

enum { CHANNELS = 16, DEPTH = 64 };

static const int schedules[] = {AMX, TENSORCORE, AVX512, CUDA};
enum { UNIT_COUNT = 2 };

/* From -1 to 1. */
static hbc_array random_floats(rng *random, int rank, const int64_t *sizes) {
    hbc_array array = hbc_dense_array(NULL, HBC_F32, rank, sizes);
    int64_t count = sizes[0] * array.dims[0].stride;
    float *values = array.data = free_after_test(malloc(count * sizeof *values));
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)random_between(random, -1000000, 1000000) / 1000003;
    return array;
}

/* `terms` is left to the schedule if it is negative. */
static const float *output_of(int schedule, hbc_source source, int terms, const hbc_array *inputs) {
    hbc_error error = {0};
    hbc_request request = {source, NULL, &(hbc_setting){"terms", terms}, terms >= 0};
    hbc_kernel *kernel = hbi_context_load(context_number(schedule), request, &error);
    hbc_workspace *workspace = hbc_workspace_new(2, &error);
    ASSERT_OK(error);
    hbc_array output;
    hbc_output_shape(hbc_kernel_pipeline(kernel), inputs, &output, &error);
    output.data = free_after_test(calloc(output.dims[0].size * output.dims[0].stride, 4));
    hbc_kernel_run(kernel, inputs, &output, workspace, &error);
    ASSERT_OK(error);
    hbc_workspace_free(workspace);
    hbc_kernel_free(kernel);
    return output.data;
}

static double worse(double error, double other) {
    return isnan(other) ? INFINITY : fmax(error, other);
}

/* Over the sum of the sizes of the terms. */
static double error_of_layer(int schedule, int batch, int height, int width) {
    rng random = {1};
    hbc_array inputs[] = {
        random_floats(&random, 4, (int64_t[]){batch, height + 2, width + 2, CHANNELS}),
        random_floats(&random, 4, (int64_t[]){3, 3, CHANNELS, CHANNELS}),
        random_floats(&random, 1, (int64_t[]){CHANNELS})};
    const float *out = output_of(schedule, descriptor_named("conv_layer")->source, -1, inputs);
    const float *in = inputs[0].data, *weights = inputs[1].data, *bias = inputs[2].data;
    double largest = 0;
    for (int i = 0; i < batch * height * width * CHANNELS; i++) {
        int o = i % CHANNELS, x = i / CHANNELS % width, row = i / CHANNELS / width;
        int y = row / height * (height + 2) + row % height;
        double exact = bias[o], size = fabs(exact);
        for (int k = 0; k < 9 * CHANNELS; k++) {
            int v = k / (3 * CHANNELS), along = k % (3 * CHANNELS);
            double term = (double)in[((y + v) * (width + 2) + x) * CHANNELS + along] *
                          weights[k * CHANNELS + o];
            exact += term, size += fabs(term);
        }
        largest = worse(largest, fabs(out[i] - fmax(exact, 0)) / size);
    }
    return largest;
}

static double attended(const hbc_array *inputs, int first, int length, int i, int d) {
    const float *queries = inputs[0].data, *keys = inputs[1].data, *values = inputs[2].data;
    double total = 0, mean = 0;
    for (int t = first; t < first + length; t++) {
        double score = 0;
        for (int k = 0; k < DEPTH; k++)
            score += (double)queries[i * DEPTH + k] * keys[t * DEPTH + k] / sqrt(DEPTH);
        total += exp(score);
        mean += exp(score) * values[t * DEPTH + d];
    }
    return mean / total;
}

/* The larger `gain`, the more peaked each softmax is. */
static double error_of_attention(int schedule, int batch, int length, float gain) {
    rng random = {1};
    hbc_array inputs[3];
    for (int i = 0; i < 3; i++)
        inputs[i] = random_floats(&random, 3, (int64_t[]){batch, length, DEPTH});
    for (int i = 0; i < batch * length * DEPTH; i++)
        ((float *)inputs[0].data)[i] *= gain;
    const float *out = output_of(schedule, descriptor_named("attention")->source, -1, inputs);
    double largest = 0;
    for (int i = 0; i < batch * length * DEPTH; i += 7) {
        int row = i / DEPTH;
        largest = worse(
            largest, fabs(out[i] - attended(inputs, row - row % length, length, row, i % DEPTH)));
    }
    return largest;
}

static bool is_in_bf16(int number) {
    return number < UNIT_COUNT;
}

START_TEST(the_convolution_layer_is_within_its_bound) {
    double bound = (is_in_bf16(_i) ? 0x1p-7 : 0) + 9 * CHANNELS * 0x1p-23;
    ck_assert_double_le(error_of_layer(schedules[_i], 1, 1, 1), bound);
    ck_assert_double_le(error_of_layer(schedules[_i], 2, 3, 37), bound);
}

START_TEST(attention_is_close_to_float64) {
    double bound = is_in_bf16(_i) ? 0x1p-7 : 2e-6;
    ck_assert_double_le(error_of_attention(schedules[_i], 1, 1, 1), bound);
    ck_assert_double_le(error_of_attention(schedules[_i], 2, 70, 1), bound);
    /* Scores reach 100, whose exponential f32 cannot hold. */
    ck_assert_double_le(error_of_attention(schedules[_i], 1, 33, 128), 64 * bound);
}

START_TEST(each_product_of_the_layers_is_on_the_matrix_unit) {
    int schedule = schedules[_i];
    error_of_layer(schedule, 2, 3, 128);
    int64_t of_layer = matrix_multiply_adds(schedule);
    ck_assert_int_eq(of_layer, 2 * 3 * 128 * CHANNELS * 160); /* 144 terms, in steps of 32 */
    error_of_attention(schedule, 2, 128, 1);
    ck_assert_int_eq(matrix_multiply_adds(schedule) - of_layer, 2 * 2 * 128 * 128 * DEPTH);
}

START_TEST(wrong_products_spoil_the_layer_and_attention) {
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    ck_assert_double_gt(error_of_layer(schedules[_i], 2, 3, 37), 0x1p-6);
    ck_assert_double_gt(error_of_attention(schedules[_i], 2, 70, 1), 0x1p-6);
}

/* A pipeline that the schedule does not know keeps nearly all of f32 unless it is asked not to. */
START_TEST(any_product_has_the_precision_asked) {
    enum { SIDE = 37, TERMS = 5 };
    static const struct {
        int schedule, terms;
        double least, most;
    } cases[] = {{AVX512, -1, 0, 0},
                 {AVX512, 1, 0x1p-14, 0x1p-7},
                 {AVX512, 2, 0x1p-21, 0x1p-14},
                 {AMX, -1, 0, 0x1p-21},
                 {TENSORCORE, -1, 0, 0x1p-21}};
    rng random = {1};
    hbc_array inputs[] = {random_floats(&random, 2, (int64_t[]){TERMS, SIDE}),
                          random_floats(&random, 2, (int64_t[]){TERMS, SIDE})};
    hbc_source source = {"mine", "input a: f32[d, m] input b: f32[d, n] output c(i < m, j < n) = "
                                 "sum(k < d: b(k, j) * 3 * a(k, i))"};
    const float *c = output_of(cases[_i].schedule, source, cases[_i].terms, inputs);
    const float *a = inputs[0].data, *b = inputs[1].data;
    double largest = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        double exact = 0, size = 0;
        for (int k = 0; k < TERMS; k++) {
            double term = 3.0 * a[k * SIDE + i / SIDE] * b[k * SIDE + i % SIDE];
            exact += term, size += fabs(term);
        }
        largest = worse(largest, fabs(c[i] - exact) / size);
    }
    ck_assert_double_gt(largest, cases[_i].least);
    ck_assert_double_le(largest, cases[_i].most + TERMS * 0x1p-23);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_convolution_layer_is_within_its_bound, 0, HBC_COUNT(schedules));
    tcase_add_loop_test(tests, attention_is_close_to_float64, 0, HBC_COUNT(schedules));
    tcase_add_loop_test(tests, each_product_of_the_layers_is_on_the_matrix_unit, 0, UNIT_COUNT);
    tcase_add_loop_test(tests, wrong_products_spoil_the_layer_and_attention, 0, UNIT_COUNT);
    tcase_add_loop_test(tests, any_product_has_the_precision_asked, 0, 5);
}
