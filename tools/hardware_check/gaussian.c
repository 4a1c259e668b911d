/* Blur of 8-bit RGB, both direct and recursive. The large cases are those of hbbench. */
#include "allocation.h"
#include "gaussian/tables.h"
#include "reference_gaussian.h"
#include "subject.h"

enum { WIDTH, HEIGHT, SIGMA };
enum { CHANNELS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1, 2}},       {SMALL, {45, 23, 2}},     {SMALL, {70, 23, 8}},
    {LARGE, {4000, 3000, 2}}, {LARGE, {4000, 3000, 8}}, {LARGE, {4000, 3000, 32}},
};

static const Ratio ratios[] = {
    {"tensorcore", "cuda", 0},
    {"tensorcore", "pytorch", 0},
    {"amx", "avx512", 0},
};

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%d, sigma %d", size[WIDTH], size[HEIGHT], size[SIGMA]);
}

static GaussianTables tables_for(const Case *sizes) {
    return gaussian_tables(sizes->sizes[SIGMA], false);
}

static Variant variant(const Case *sizes) {
    return (Variant){"gaussian", {{"channels", CHANNELS}, {"factor", tables_for(sizes).factor}}};
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)pipeline, (void)error;
    GaussianTables tables = tables_for(sizes);
    hbc_array arrays[GAUSSIAN_INPUTS] = {
        noisy_squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], CHANNELS)};
    gaussian_arrays(&tables, arrays);
    *inputs = inputs_from(arrays, GAUSSIAN_INPUTS);
    return true;
}

/* The product's promise is one level, and 55 dB. */
static Exact exact(const Case *sizes, const Inputs *inputs) {
    const hbc_array *array = &inputs->arrays[0];
    hbi_image picture = {.pixels = array->data,
                         .width = sizes->sizes[WIDTH],
                         .height = sizes->sizes[HEIGHT],
                         .channels = CHANNELS,
                         .stride = array->dims[0].stride};
    return (Exact){allocated(reference_gaussian(&picture, sizes->sizes[SIGMA])), .tolerance = 1};
}

const Subject gaussian_subject = {
    .name = "gaussian",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .pytorch_script = "pytorch_gaussian.py",
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
    .exact = exact,
    .strip_step = 11,
    .least_psnr = 55,
};
