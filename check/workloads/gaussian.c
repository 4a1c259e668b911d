/* Blur of 8-bit RGB. A small sigma is a direct convolution, and a large one is recursive. */
#include "gaussian/tables.h"
#include "reference_gaussian.h"
#include "workloads.h"

enum { WIDTH, HEIGHT, SIGMA };
enum { CHANNELS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1, 2}},       {SMALL, {45, 23, 2}},     {SMALL, {70, 23, 8}},
    {LARGE, {4000, 3000, 2}}, {LARGE, {4000, 3000, 8}}, {LARGE, {4000, 3000, 32}},
};

/* The two methods are two kernels. */
static Case typical(Size size, int number) {
    return (Case){LARGE, {size.width, size.height, number == 0 ? 2 : 16}};
}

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

static Inputs make_data(const Case *sizes) {
    return (Inputs){{squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], CHANNELS, true)}, 1};
}

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    (void)pipeline, (void)error;
    GaussianTables tables = tables_for(sizes);
    hbc_array arrays[GAUSSIAN_INPUTS];
    gaussian_arrays(&tables, arrays);
    append_copies(inputs, arrays + 1, GAUSSIAN_INPUTS - 1);
    return true;
}

static Exact exact(const Task *task) {
    hbi_image picture = image_of(&task->inputs.arrays[0]);
    return (Exact){allocated(reference_gaussian(&picture, task->sizes.sizes[SIGMA])),
                   BLUR_TOLERANCE};
}

const Workload gaussian_workload = {
    .name = "gaussian",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 2,
    .describe = describe,
    .ratios = {{"tensorcore", "cuda"}, {"tensorcore", "pytorch"}, {"amx", "avx512"}},
    .variant = variant,
    .make_data = make_data,
    .add_tables = add_tables,
    .exact = exact,
    .least_psnr = BLUR_LEAST_DB,
    .strip_step = 11,
};
