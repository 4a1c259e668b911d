/* The paper's convolution, downsampling and upsampling, on one 8-bit channel. The weights are dense
 * and random, and are compiled in as hbfilter would. */
#include "allocation.h"
#include "convolve/taps.h"
#include "subject.h"

#include <stdlib.h>

enum { WIDTH, HEIGHT, SIDE, DOWN, UP };

/* The larger of input and output is 3840 x 2160. */
#define CASES(down, up)                                                                            \
    {                                                                                              \
        {SMALL, {1, 1, 16, down, up}}, {SMALL, {45 * (down), 23 * (down), 16, down, up}},          \
            {LARGE, {3840 / (up), 2160 / (up), 16, down, up}},                                     \
            {LARGE, {3840 / (up), 2160 / (up), 32, down, up}},                                     \
    }

static const Case convolve_cases[] = CASES(1, 1), downsample_cases[] = CASES(2, 1),
                  upsample_cases[] = CASES(1, 2);

/* The geometric means of the paper's speed-ups at the two sizes. */
#define RATIOS(aim)                                                                                \
    {                                                                                              \
        {"tensorcore", "cuda", aim}, {"tensorcore", "pytorch", 0}, {                               \
            "amx", "avx512", 0                                                                     \
        }                                                                                          \
    }

static const Ratio convolve_ratios[] = RATIOS(2.7), downsample_ratios[] = RATIOS(5.5),
                   upsample_ratios[] = RATIOS(2.0);

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%d, k = %d", size[WIDTH], size[HEIGHT], size[SIDE]);
}

static Variant variant(const Case *sizes) {
    return (Variant){"convolve",
                     {{"channels", 1}, {"down", sizes->sizes[DOWN]}, {"up", sizes->sizes[UP]}}};
}

/* All but the picture. The weights of each phase add up to about 1. */
static Inputs tables_for(const Case *sizes) {
    int side = sizes->sizes[SIDE], up = sizes->sizes[UP];
    hbi_weights kernel = {random_matrix(HBC_F32, side, side, 1).data, side, side};
    for (int i = 0; i < side * side; i++)
        kernel.weights[i] = (1 + 2 * kernel.weights[i]) * (float)(up * up) / (float)(side * side);
    PhaseTaps taps = phase_taps(&kernel, up);
    allocated(taps.values);
    hbc_array arrays[CONVOLVE_INPUTS] = {0};
    convolve_arrays(&taps, arrays);
    Inputs inputs = inputs_from(arrays, CONVOLVE_INPUTS);
    free(taps.values);
    free(kernel.weights);
    return inputs;
}

static hbc_kernel *load_with_taps(const Case *sizes, hbc_request request, hbc_error *error) {
    Inputs tables = tables_for(sizes);
    request.source.bindings = &(hbc_binding){"taps", tables.arrays[TAPS_INPUT]};
    request.source.binding_count = 1;
    request.source.tolerance = 0.49; /* with the last rounding, one level */
    hbc_kernel *kernel = hbc_kernel_load(&request, error);
    free_inputs(&tables);
    return kernel;
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)pipeline, (void)error;
    *inputs = tables_for(sizes);
    inputs->arrays[0] = noisy_squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], 1);
    return true;
}

static double tolerance(const char *schedule, const Case *sizes, const Inputs *inputs, int64_t row,
                        int64_t column) {
    (void)schedule, (void)sizes, (void)inputs, (void)row, (void)column;
    return 1;
}

#define SUBJECT(title)                                                                             \
    {                                                                                              \
        .name = #title, .cases = title##_cases, .case_count = HBC_COUNT(title##_cases),            \
        .ratios = title##_ratios, .ratio_count = HBC_COUNT(title##_ratios),                        \
        .pytorch_script = "pytorch_convolve.py", .describe = describe, .variant = variant,         \
        .load = load_with_taps, .make_inputs = make_inputs, .tolerance = tolerance,                \
        .strip_step = 11,                                                                          \
    }

const Subject convolve_subject = SUBJECT(convolve), downsample_subject = SUBJECT(downsample),
              upsample_subject = SUBJECT(upsample);
