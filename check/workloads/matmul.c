/* A product of dense f32 matrices. */
#include "reference_products.h"
#include "workloads.h"

#include <math.h>

enum { ROWS, INNER, COLUMNS };

static const Case cases[] = {
    {SMALL, {1, 1, 1}},
    {SMALL, {33, 70, 47}},
    {SMALL, {130, 17, 5}},
    {SMALL, {3, 129, 131}},
    {LARGE, {256, 256, 256}},
    {LARGE, {1024, 1024, 1024}},
    {LARGE, {999, 777, 555}},
    {GPU_ONLY, {4096, 4096, 4096}},
    {SMALL, {33, 70, 47}, "amx", {"terms", 2}},
    {SMALL, {33, 70, 47}, "amx", {"terms", 3}},
    {SMALL, {33, 70, 47}, "tensorcore", {"terms", 2}},
    {SMALL, {33, 70, 47}, "tensorcore", {"terms", 3}},
    {SMALL, {33, 70, 47}, "tensorcore", {"f16", 1}},
    /* Only in a short sum does the rounding of f32 not hide the lack of a third term. */
    {SMALL, {33, 5, 47}, "amx", {"terms", 3}},
    {SMALL, {33, 5, 47}, "tensorcore", {"terms", 3}},
};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){LARGE, {size.samples, size.samples, size.samples}};
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    if (sizes->parameter.name)
        return formatted("%dx%d by %dx%d, %s=%d", size[ROWS], size[INNER], size[INNER],
                         size[COLUMNS], sizes->parameter.name, (int)sizes->parameter.value);
    return formatted("%dx%d by %dx%d", size[ROWS], size[INNER], size[INNER], size[COLUMNS]);
}

static double multiply_adds(const Case *sizes) {
    return (double)sizes->sizes[ROWS] * sizes->sizes[INNER] * sizes->sizes[COLUMNS];
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"matmul"};
}

static Inputs make_data(const Case *sizes) {
    const int *size = sizes->sizes;
    return (Inputs){{random_matrix(HBC_F32, size[ROWS], size[INNER], 1),
                     random_matrix(HBC_F32, size[INNER], size[COLUMNS], 2)},
                    2};
}

static double tolerance_at(const Task *task, double operand_error, int64_t row, int64_t column) {
    const float *a = task->inputs.arrays[0].data, *b = task->inputs.arrays[1].data;
    int64_t inner = task->sizes.sizes[INNER], columns = task->sizes.sizes[COLUMNS];
    double total = 0, sum_of_squares = 0;
    for (int64_t k = 0; k < inner; k++) {
        double term = (double)a[row * inner + k] * b[k * columns + column];
        total += fabs(term);
        sum_of_squares += term * term;
    }
    return tolerance_of_sum(inner, sqrt(sum_of_squares), total, operand_error);
}

static bool is_near_float64(const Task *task, const hbc_array *usual) {
    (void)usual;
    const hbc_array *in = task->inputs.arrays;
    return is_as_exact_as_f32(&task->output, reference_product(&in[0], &in[1]));
}

const Workload matmul_workload = {
    .name = "matmul",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 1,
    .usual_samples = 1024,
    .describe = describe,
    .multiply_adds = multiply_adds,
    /* The aim is the paper's result at 1024 cubed. */
    .ratios = {{"tensorcore", "cuda"}, {"amx", "avx512"}, {"tensorcore", "cublas", 0.65}},
    .variant = variant,
    .make_data = make_data,
    .tolerance_at = tolerance_at,
    .is_as_good = is_near_float64,
};
