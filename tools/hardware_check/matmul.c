#include "allocation.h"
#include "cublas_peer.h"
#include "rounding.h"
#include "subject.h"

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

static const Ratio ratios[] = {
    {"tensorcore", "cuda", 0},
    {"amx", "avx512", 0},
    {"tensorcore", CUBLAS_ROW, 0.65}, /* the paper's, at 1024 cubed */
};

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    if (sizes->parameter.name)
        return formatted("%dx%d by %dx%d, %s=%d", size[ROWS], size[INNER], size[INNER],
                         size[COLUMNS], sizes->parameter.name, (int)sizes->parameter.value);
    return formatted("%dx%d by %dx%d", size[ROWS], size[INNER], size[INNER], size[COLUMNS]);
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"matmul"};
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)pipeline, (void)error;
    const int *size = sizes->sizes;
    *inputs = (Inputs){.arrays = {random_matrix(HBC_F32, size[ROWS], size[INNER], 1),
                                  random_matrix(HBC_F32, size[INNER], size[COLUMNS], 2)},
                       .count = 2,
                       .bulk_count = 2};
    return true;
}

/* What rounding errors are relative to. */
static double size_of_terms(const Inputs *inputs, int64_t row, int64_t column) {
    const float *a = inputs->arrays[0].data, *b = inputs->arrays[1].data;
    int64_t inner = inputs->arrays[1].dims[0].size, columns = inputs->arrays[1].dims[1].size;
    double sizes = 0, squares = 0;
    for (int64_t k = 0; k < inner; k++) {
        double term = (double)a[row * inner + k] * b[k * columns + column];
        sizes += fabs(term);
        squares += term * term;
    }
    return fmin(sizes, ROOT_SAFETY * sqrt(squares));
}

static double tolerance(const char *schedule, const Case *sizes, const Inputs *inputs, int64_t row,
                        int64_t column) {
    return size_of_terms(inputs, row, column) *
           rounding_of_sum(schedule, sizes->parameter, sizes->sizes[INNER]);
}

const Subject matmul_subject = {
    .name = "matmul",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .has_cublas_peer = true,
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
    .tolerance = tolerance,
};
