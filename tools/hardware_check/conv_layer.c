/* The paper's convolution layer. Its batch is 4096, which in f32 is 4 GiB for each of the several
 * copies of the arrays that a check keeps. */
#include "allocation.h"
#include "rounding.h"
#include "subject.h"

#include <math.h>

enum { BATCH, WIDTH, HEIGHT, CHANNELS }; /* of the output */
enum { SIDE = 3 };

/* Each count of channels is a kernel to compile, so the small cases have one. */
static const Case cases[] = {
    {SMALL, {1, 1, 1, 32}},    {SMALL, {2, 19, 3, 32}},        {LARGE, {32, 64, 64, 16}},
    {LARGE, {32, 64, 64, 32}}, {GPU_ONLY, {1024, 64, 64, 16}}, {GPU_ONLY, {512, 64, 64, 32}},
};

/* The geometric mean of the paper's speed-ups at the two counts of channels. */
static const Ratio ratios[] = {
    {"tensorcore", "cuda", 0},
    {"tensorcore", "pytorch", 2.1},
    {"amx", "avx512", 0},
};

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%d of %dx%dx%d", size[BATCH], size[WIDTH], size[HEIGHT], size[CHANNELS]);
}

static Variant variant(const Case *sizes) {
    return (Variant){"conv_layer", {{"channels", sizes->sizes[CHANNELS]}}};
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)pipeline, (void)error;
    const int *size = sizes->sizes;
    int64_t channels = size[CHANNELS];
    int64_t in[] = {size[BATCH], size[HEIGHT] + SIDE - 1, size[WIDTH] + SIDE - 1, channels};
    int64_t weights[] = {SIDE, SIDE, channels, channels};
    *inputs = (Inputs){.arrays = {random_array(HBC_F32, HBC_COUNT(in), in, 1),
                                  random_array(HBC_F32, HBC_COUNT(weights), weights, 2),
                                  random_array(HBC_F32, 1, &channels, 3)},
                       .count = 3,
                       .bulk_count = 3};
    return true;
}

/* There are so many terms that the root of the sum of their squares is much the same everywhere. */
static double tolerance(const char *schedule, const Case *sizes, const Inputs *inputs, int64_t row,
                        int64_t column) {
    (void)inputs, (void)row, (void)column;
    int terms = SIDE * SIDE * sizes->sizes[CHANNELS];
    double root = sqrt(terms * RANDOM_MEAN_SQUARE * RANDOM_MEAN_SQUARE);
    return ROOT_SAFETY * root * rounding_of_sum(schedule, sizes->parameter, terms);
}

const Subject conv_layer_subject = {
    .name = "conv-layer",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .pytorch_script = "pytorch_conv_layer.py",
    .rectangle_side = 2,
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
    .tolerance = tolerance,
};
