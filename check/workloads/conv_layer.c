/* The paper's convolution layer. Its batch is 4096, which in f32 is 4 GiB for each of the several
 * copies of the arrays that a check keeps. */
#include "reference_products.h"
#include "workloads.h"

#include <math.h>

enum { BATCH, WIDTH, HEIGHT, CHANNELS }; /* of the output */
enum { SIDE = 3 };

/* Each count of channels is a kernel to compile, so the small cases have one. */
static const Case cases[] = {
    {SMALL, {1, 1, 1, 32}},    {SMALL, {2, 19, 3, 32}},        {LARGE, {32, 64, 64, 16}},
    {LARGE, {32, 64, 64, 32}}, {GPU_ONLY, {1024, 64, 64, 16}}, {GPU_ONLY, {512, 64, 64, 32}},
};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){SMALL, {1, size.samples, size.samples, 16}};
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%d of %dx%dx%d", size[BATCH], size[WIDTH], size[HEIGHT], size[CHANNELS]);
}

static double multiply_adds(const Case *sizes) {
    const int *size = sizes->sizes;
    return (double)size[BATCH] * size[WIDTH] * size[HEIGHT] * pow(SIDE * size[CHANNELS], 2);
}

static Variant variant(const Case *sizes) {
    return (Variant){"conv_layer", {{"channels", sizes->sizes[CHANNELS]}}};
}

static Inputs make_data(const Case *sizes) {
    const int *size = sizes->sizes;
    int64_t channels = size[CHANNELS];
    int64_t in[] = {size[BATCH], size[HEIGHT] + SIDE - 1, size[WIDTH] + SIDE - 1, channels};
    int64_t weights[] = {SIDE, SIDE, channels, channels};
    return (Inputs){{random_array(HBC_F32, HBC_COUNT(in), in, 1),
                     random_array(HBC_F32, HBC_COUNT(weights), weights, 2),
                     random_array(HBC_F32, 1, &channels, 3)},
                    3};
}

/* There are so many terms that the root of the sum of their squares is much the same everywhere. */
static double tolerance_at(const Task *task, double operand_error, int64_t row, int64_t column) {
    (void)row, (void)column;
    int terms = SIDE * SIDE * task->sizes.sizes[CHANNELS];
    return tolerance_of_sum(terms, sqrt(terms) * RANDOM_MEAN_SQUARE, INFINITY, operand_error);
}

static bool is_near_float64(const Task *task, const hbc_array *usual) {
    (void)usual;
    const hbc_array *in = task->inputs.arrays;
    return is_as_exact_as_f32(&task->output, reference_conv_layer(&in[0], &in[1], &in[2]));
}

const Workload conv_layer_workload = {
    .name = "conv-layer",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 1,
    .usual_samples = 64,
    .describe = describe,
    .multiply_adds = multiply_adds,
    /* The aim is the geometric mean of the paper's speed-ups at the two counts of channels. */
    .ratios = {{"tensorcore", "cuda"}, {"tensorcore", "pytorch", 2.1}, {"amx", "avx512"}},
    .variant = variant,
    .make_data = make_data,
    .tolerance_at = tolerance_at,
    .is_as_good = is_near_float64,
    .rectangle_side = 2,
};
