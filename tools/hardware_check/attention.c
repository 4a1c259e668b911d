/* The paper's attention. Its batch is 64, but at its length the pipeline stores 192 MiB for each
 * entry, and several schedules are loaded at once. */
#include "allocation.h"
#include "rounding.h"
#include "subject.h"

#include <math.h>

enum { BATCH, LENGTH };
enum { DEPTH = 64, INPUTS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1}},
    {SMALL, {2, 37}},
    {LARGE, {1, 4096}},
    {GPU_ONLY, {8, 4096}},
};

static const Ratio ratios[] = {
    {"tensorcore", "cuda", 0},
    {"tensorcore", "pytorch", 0},
    {"amx", "avx512", 0},
};

static char *describe(const Case *sizes) {
    return formatted("%d of length %d", sizes->sizes[BATCH], sizes->sizes[LENGTH]);
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"attention"};
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)pipeline, (void)error;
    int64_t shape[] = {sizes->sizes[BATCH], sizes->sizes[LENGTH], DEPTH};
    *inputs = (Inputs){.count = INPUTS, .bulk_count = INPUTS};
    for (int i = 0; i < INPUTS; i++)
        inputs->arrays[i] = random_array(HBC_F32, HBC_COUNT(shape), shape, i + 1);
    return true;
}

/* These scores are small, so each term is a value with a weight near 1 / length. The output shrinks
 * as the length grows, and a fixed tolerance would come to pass even zeros. */
static double tolerance(const char *schedule, const Case *sizes, const Inputs *inputs, int64_t row,
                        int64_t column) {
    (void)inputs, (void)row, (void)column;
    int length = sizes->sizes[LENGTH];
    double root = sqrt(RANDOM_MEAN_SQUARE / length);
    return ROOT_SAFETY * root * rounding_of_sum(schedule, sizes->parameter, DEPTH + length);
}

const Subject attention_subject = {
    .name = "attention",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .pytorch_script = "pytorch_attention.py",
    .rectangle_side = 2,
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
    .tolerance = tolerance,
};
