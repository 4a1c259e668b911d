/* The paper's attention. Its batch is 64, but at its length the pipeline stores 192 MiB for each
 * entry, and several schedules are loaded at once. */
#include "reference_products.h"
#include "workloads.h"

#include <math.h>

enum { BATCH, LENGTH };
enum { DEPTH = 64, INPUTS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1}},
    {SMALL, {2, 37}},
    {LARGE, {1, 4096}},
    {GPU_ONLY, {8, 4096}},
};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){SMALL, {1, size.samples}};
}

static char *describe(const Case *sizes) {
    return formatted("%d of length %d", sizes->sizes[BATCH], sizes->sizes[LENGTH]);
}

static double multiply_adds(const Case *sizes) {
    return 2.0 * sizes->sizes[BATCH] * sizes->sizes[LENGTH] * sizes->sizes[LENGTH] * DEPTH;
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"attention"};
}

static Inputs make_data(const Case *sizes) {
    int64_t shape[] = {sizes->sizes[BATCH], sizes->sizes[LENGTH], DEPTH};
    Inputs inputs = {.count = INPUTS};
    for (int i = 0; i < INPUTS; i++)
        inputs.arrays[i] = random_array(HBC_F32, HBC_COUNT(shape), shape, i + 1);
    return inputs;
}

/* These scores are small, so each term is a value with a weight near 1 / length. The output shrinks
 * as the length grows, and a fixed tolerance would come to pass even zeros. */
static double tolerance_at(const Task *task, double operand_error, int64_t row, int64_t column) {
    (void)row, (void)column;
    int length = task->sizes.sizes[LENGTH];
    return tolerance_of_sum(DEPTH + length, sqrt(RANDOM_MEAN_SQUARE / length), INFINITY,
                            operand_error);
}

static bool is_near_float64(const Task *task, const hbc_array *usual) {
    (void)usual;
    const hbc_array *in = task->inputs.arrays;
    return is_as_exact_as_f32(&task->output, reference_attention(&in[0], &in[1], &in[2]));
}

const Workload attention_workload = {
    .name = "attention",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 1,
    .usual_samples = 384,
    .describe = describe,
    .multiply_adds = multiply_adds,
    .ratios = {{"tensorcore", "cuda"}, {"tensorcore", "pytorch"}, {"amx", "avx512"}},
    .variant = variant,
    .make_data = make_data,
    .tolerance_at = tolerance_at,
    .is_as_good = is_near_float64,
    .rectangle_side = 2,
};
