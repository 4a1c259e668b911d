/* The built-in pipelines' products: that the matrix units do them all, and how well. */
#include "emulators.h"
#include "files.h"
#include "hbimage_pipelines.h"
#include "random.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT_OK(error) ck_assert_msg((error).status == HBC_OK, "%s", (error).message)

static const struct {
    const char *name, *counter;
    hbc_features needs;
    int depth, x_block, tall_bytes; /* of resize */
} units[] = {{"amx", "amx.multiply_adds", HBC_CPU_AMX, 64, 16, 32},
             {"tensorcore", "cuda.multiply_adds", HBC_GPU_CUDA, 32, 8, 128}};

static hbi_image blank(int side) {
    return (hbi_image){free_after_test(calloc((size_t)side * side, 3)), side, side, 3, 3 * side};
}

static hbi_image resized(const char *schedule, int from, int to, hbi_filter filter) {
    hbc_error error = {0};
    hbi_image in = blank(from), out = blank(to);
    random_fill(&(rng){1}, in.pixels, (size_t)from * from * 3);
    hbi_context *context = hbi_context_open(schedule, &error);
    hbi_resizer *resizer = hbi_resizer_new(context, 2, &error);
    ASSERT_OK(error);
    hbi_resize(resizer, &in, &out, filter, &error);
    ASSERT_OK(error);
    hbi_resizer_free(resizer);
    hbi_context_close(context);
    return out;
}

/* Halving with a box, each block of outputs has one step's worth of taps. The last step of
 * a row reaches beyond the picture, and the vertical product makes those columns too. */
START_TEST(the_count_of_multiply_adds_is_that_of_both_products_of_resize) {
    enum { FROM = 256, TO = 128, DIGITS = 2, CHANNELS = 3 };
    require_features(units[_i].needs);
    use_emulators();
    resized(units[_i].name, FROM, TO, HBI_FILTER_BOX);
    uint64_t per_value = (uint64_t)DIGITS * units[_i].depth;
    uint64_t columns_read = (TO - units[_i].x_block) * 2 + units[_i].depth;
    uint64_t alignment = units[_i].tall_bytes;
    uint64_t tall_values = TO * ((columns_read * CHANNELS + alignment - 1) / alignment * alignment);
    ck_assert_uint_eq(emulated_count(units[_i].counter),
                      (tall_values + TO * TO * CHANNELS) * per_value);
}
END_TEST

START_TEST(wrong_products_give_wrong_pixels) {
    enum { FROM = 64, TO = 20 };
    require_features(units[_i].needs);
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    use_emulators();
    hbi_image right = resized("portable", FROM, TO, HBI_FILTER_LANCZOS3);
    hbi_image wrong = resized(units[_i].name, FROM, TO, HBI_FILTER_LANCZOS3);
    ck_assert_int_ne(memcmp(right.pixels, wrong.pixels, (size_t)TO * TO * 3), 0);
}
END_TEST

static hbc_array random_matrix(rng *random, int rows, int columns) {
    float *values = free_after_test(malloc(sizeof(float) * rows * columns));
    for (int i = 0; i < rows * columns; i++)
        values[i] = (float)random_between(random, -1000000, 1000000) / 999983;
    return hbc_dense_array(values, HBC_F32, 2, (int64_t[]){rows, columns});
}

static hbc_kernel *load_matmul(const char *schedule, const hbc_setting *parameter) {
    hbc_error error = {0};
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, &error);
    hbc_request request = {*hbi_builtin_pipeline(1), plugin, parameter,
                           parameter && parameter->name};
    ck_assert_str_eq(request.source.name, "matmul");
    hbc_kernel *kernel = hbc_kernel_load(&request, &error);
    ASSERT_OK(error);
    hbc_plugin_close(plugin);
    return kernel;
}

/* The largest error against float64, over the sum of the sizes of the terms. */
static double error_of_product(const hbc_kernel *kernel, rng *random, int rows, int depth,
                               int columns) {
    hbc_error error = {0};
    hbc_array inputs[] = {random_matrix(random, rows, depth),
                          random_matrix(random, depth, columns)};
    hbc_array output = random_matrix(random, rows, columns);
    hbc_workspace *workspace = hbc_workspace_new(3, &error);
    hbc_kernel_run(kernel, inputs, &output, workspace, &error);
    hbc_workspace_free(workspace);
    ASSERT_OK(error);
    const float *a = inputs[0].data, *b = inputs[1].data, *c = output.data;
    double largest = 0;
    for (int i = 0; i < rows * columns; i++) {
        double exact = 0, size = 0;
        for (int k = 0; k < depth; k++) {
            double term = (double)a[i / columns * depth + k] * b[k * columns + i % columns];
            exact += term;
            size += fabs(term);
        }
        largest = isfinite(c[i]) ? fmax(largest, fabs(c[i] - exact) / size) : INFINITY;
    }
    return largest;
}

/* The bounds of docs/accelerators.md. */
static const struct {
    const char *schedule;
    hbc_features needs;
    double operands;
    hbc_setting parameter;
} precisions[] = {
    {"portable", 0, 0},
    {"auto", 0, 0},
    {"cuda", HBC_GPU_CUDA, 0},
    {"amx", HBC_CPU_AMX, 0x1p-7},
    {"amx", HBC_CPU_AMX, 0x1p-14, {"terms", 2}},
    {"tensorcore", HBC_GPU_CUDA, 0x1p-7},
    {"tensorcore", HBC_GPU_CUDA, 0x1p-7, {"depth_steps", 3}},
    {"tensorcore", HBC_GPU_CUDA, 0x1p-10, {"f16", 1}},
    {"tensorcore", HBC_GPU_CUDA, 0x1p-21, {"terms", 3}},
};

START_TEST(matmul_is_within_its_bound) {
    static const int shapes[][3] = {{1, 1, 1}, {33, 70, 47}, {130, 3, 5}, {2, 17, 135}};
    rng random = {(uint64_t)_i};
    require_features(precisions[_i].needs);
    use_emulators();
    hbc_kernel *kernel = load_matmul(precisions[_i].schedule, &precisions[_i].parameter);
    for (size_t i = 0; i < HBC_COUNT(shapes); i++) {
        double error = error_of_product(kernel, &random, shapes[i][0], shapes[i][1], shapes[i][2]);
        ck_assert_double_le(error, precisions[_i].operands + shapes[i][1] * 0x1p-23);
    }
    hbc_kernel_free(kernel);
}
END_TEST

START_TEST(the_count_of_multiply_adds_is_that_of_matmul) {
    require_features(units[_i].needs);
    use_emulators();
    hbc_kernel *kernel = load_matmul(units[_i].name, NULL);
    ck_assert_double_le(error_of_product(kernel, &(rng){1}, 128, 64, 256), 0x1p-7);
    ck_assert_uint_eq(emulated_count(units[_i].counter), 128 * 64 * 256);
    hbc_kernel_free(kernel);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_count_of_multiply_adds_is_that_of_both_products_of_resize, 0,
                        HBC_COUNT(units));
    tcase_add_loop_test(tests, the_count_of_multiply_adds_is_that_of_matmul, 0, HBC_COUNT(units));
    tcase_add_loop_test(tests, wrong_products_give_wrong_pixels, 0, HBC_COUNT(units));
    tcase_add_loop_test(tests, matmul_is_within_its_bound, 0, HBC_COUNT(precisions));
}
