/* The paper's convolution, downsampling and upsampling, on 8-bit samples. The weights are dense and
 * random, and are compiled in as hbfilter would. */
#include "convolve/taps.h"
#include "reference_convolution.h"
#include "workloads.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH, HEIGHT, SIDE, DOWN, UP, CHANNELS };

/* In the large cases, the larger of input and output is 3840 x 2160. */
#define CASES(down, up)                                                                            \
    {SMALL, {1, 1, 16, down, up, 1}}, {SMALL, {45 * (down), 23 * (down), 16, down, up, 1}},        \
        {LARGE, {3840 / (up), 2160 / (up), 16, down, up, 1}},                                      \
        {LARGE, {3840 / (up), 2160 / (up), 32, down, up, 1}},

static const Case convolve_cases[] = {CASES(1, 1)}, downsample_cases[] = {CASES(2, 1)},
                  upsample_cases[] = {CASES(1, 2)};

static Case typical_convolve(Size size, int number) {
    (void)number;
    return (Case){LARGE, {size.width, size.height, 7, 1, 1, 3}};
}

static Case typical_downsample(Size size, int number) {
    Case sizes = typical_convolve(size, number);
    sizes.sizes[DOWN] = 2;
    return sizes;
}

static Case typical_upsample(Size size, int number) {
    Case sizes = typical_convolve(size, number);
    sizes.sizes[UP] = 2;
    return sizes;
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%d, k = %d", size[WIDTH], size[HEIGHT], size[SIDE]);
}

static Variant variant(const Case *sizes) {
    const int *size = sizes->sizes;
    return (Variant){"convolve",
                     {{"channels", size[CHANNELS]}, {"down", size[DOWN]}, {"up", size[UP]}}};
}

static Inputs make_data(const Case *sizes) {
    const int *size = sizes->sizes;
    return (Inputs){{squares(size[WIDTH], size[HEIGHT], size[CHANNELS], true)}, 1};
}

/* The weights of each phase add up to about 1. */
static hbi_weights weights_for(const Case *sizes) {
    int side = sizes->sizes[SIDE], up = sizes->sizes[UP];
    hbi_weights kernel = {random_matrix(HBC_F32, side, side, 1).data, side, side};
    for (int i = 0; i < side * side; i++)
        kernel.weights[i] = (1 + 2 * kernel.weights[i]) * (float)(up * up) / (float)(side * side);
    return kernel;
}

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    (void)pipeline, (void)error;
    hbi_weights kernel = weights_for(sizes);
    PhaseTaps taps = phase_taps(&kernel, sizes->sizes[UP]);
    allocated(taps.values);
    hbc_array arrays[CONVOLVE_INPUTS];
    convolve_arrays(&taps, arrays);
    append_copies(inputs, arrays + 1, CONVOLVE_INPUTS - 1);
    free(taps.values);
    free(kernel.weights);
    return true;
}

/* The other cases have too many weights for float64 to go over every sample. */
static bool is_within_a_level_of_float64(const Task *task, const hbc_array *usual) {
    (void)usual;
    const int *size = task->sizes.sizes;
    hbi_convolution convolution = {weights_for(&task->sizes), size[DOWN] > 1, size[UP] > 1};
    hbi_image out = image_of(&task->output);
    double largest_error = 0;
    for (int y = 0; y < out.height; y++)
        for (int i = 0; i < out.stride; i++) {
            double exact = reference_convolved(&task->inputs.arrays[0], &convolution, y,
                                               i / out.channels, i % out.channels);
            largest_error = fmax(largest_error, fabs(out.pixels[y * out.stride + i] - exact));
        }
    free(convolution.kernel.weights);
    return largest_error <= 1;
}

/* The sums may be off by 0.49, which with the last rounding makes one level. Each aim is the
 * geometric mean of the paper's speed-ups at the two sizes. */
#define CONVOLUTION(title, aim)                                                                    \
    .name = #title, .cases = title##_cases, .case_count = HBC_COUNT(title##_cases),                \
    .typical = typical_##title, .typical_count = 1, .describe = describe,                          \
    .ratios = {{"tensorcore", "cuda", aim}, {"tensorcore", "pytorch"}, {"amx", "avx512"}},         \
    .variant = variant, .bound_input = "taps", .bound_tolerance = 0.49, .make_data = make_data,    \
    .add_tables = add_tables, .tolerance = 1, .is_as_good = is_within_a_level_of_float64,          \
    .strip_step = 11

const Workload convolve_workload = {CONVOLUTION(convolve, 2.7)};
const Workload downsample_workload = {CONVOLUTION(downsample, 5.5)};
const Workload upsample_workload = {CONVOLUTION(upsample, 2.0)};
