/* Lanczos 3, as the usual resize and as each of Pillow's passes. The large cases are those of
 * hbbench. */
#include "allocation.h"
#include "resize/band.h"
#include "subject.h"

enum { IN_WIDTH, IN_HEIGHT, OUT_WIDTH, OUT_HEIGHT, CHANNELS };

static const Case cases[] = {
    {SMALL, {1, 1, 1, 1, 1}},           {SMALL, {131, 97, 37, 19, 3}},
    {SMALL, {17, 15, 65, 33, 4}},       {SMALL, {300, 5, 7, 18, 2}},
    {SMALL, {33, 400, 50, 3, 1}},       {LARGE, {2048, 2048, 143, 143, 3}},
    {LARGE, {2048, 2048, 245, 245, 3}}, {LARGE, {2048, 2048, 450, 450, 3}},
    {LARGE, {2048, 2048, 921, 921, 3}}, {LARGE, {4000, 3000, 256, 192, 3}},
    {LARGE, {500, 375, 299, 224, 3}},
};

static const Ratio ratios[] = {
    {"tensorcore", "cuda", 1.5},
    {"tensorcore", "pytorch", 3},
    {"amx", "avx512", 1.5},
};

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%dx%d to %dx%d", size[IN_WIDTH], size[IN_HEIGHT], size[CHANNELS],
                     size[OUT_WIDTH], size[OUT_HEIGHT]);
}

static Variant variant(const Case *sizes) {
    return (Variant){"resize", {{"channels", sizes->sizes[CHANNELS]}}};
}

static void add_tables(Inputs *inputs, const Band *band, int count) {
    hbc_array tables[3];
    band_arrays(band, (hbc_span){0, band->outputs}, tables);
    for (int i = 0; i < count; i++)
        inputs->arrays[inputs->count++] = copy_of(&tables[i]);
}

static bool add_band(Inputs *inputs, int from, int to, const hbc_pipeline *pipeline,
                     const char *block_name, hbc_error *error) {
    Band band = {0};
    bool built = band_build(&band, HBI_FILTER_LANCZOS3, (hbi_axis){from, to, 0, from},
                            blocking_of(pipeline, block_name), error);
    if (built)
        add_tables(inputs, &band, 3);
    band_release(&band);
    return built;
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    const int *size = sizes->sizes;
    hbc_array pixels = random_matrix(HBC_U8, size[IN_HEIGHT], size[IN_WIDTH] * size[CHANNELS], 1);
    *inputs = (Inputs){.arrays = {pixels}, .count = 1, .bulk_count = 1};
    return add_band(inputs, size[IN_HEIGHT], size[OUT_HEIGHT], pipeline, "y_block", error) &&
           add_band(inputs, size[IN_WIDTH], size[OUT_WIDTH], pipeline, "x_block", error);
}

const Subject resize_subject = {
    .name = "resize",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .pytorch_script = "pytorch_resize.py",
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
};

/* Pillow's passes. Each changes only its own side. */

static const Case across_cases[] = {
    {SMALL, {2, 1, 1, 1, 3}}, {SMALL, {131, 37, 37, 37, 3}}, {LARGE, {2048, 2048, 245, 2048, 3}}};
static const Case down_cases[] = {
    {SMALL, {1, 2, 1, 1, 3}}, {SMALL, {37, 97, 37, 19, 3}}, {LARGE, {2048, 2048, 2048, 245, 3}}};

static Variant pass_variant(const Case *sizes) {
    const int *size = sizes->sizes;
    return size[IN_WIDTH] != size[OUT_WIDTH]
               ? (Variant){"exact_across", {{"channels", size[CHANNELS]}}}
               : (Variant){"exact_down"};
}

static bool make_pass_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                             hbc_error *error) {
    const int *size = sizes->sizes;
    bool is_across = sizes->sizes[IN_WIDTH] != sizes->sizes[OUT_WIDTH];
    int from = size[is_across ? IN_WIDTH : IN_HEIGHT],
        to = size[is_across ? OUT_WIDTH : OUT_HEIGHT];
    hbc_array pixels = random_matrix(HBC_U8, size[IN_HEIGHT], size[IN_WIDTH] * size[CHANNELS], 1);
    *inputs = (Inputs){.arrays = {pixels}, .count = 1, .bulk_count = 1};
    Band band = {0};
    hbc_span needed;
    bool built = band_build_exactly(
        &band, HBI_FILTER_LANCZOS3, (hbi_axis){from, to, 0, from}, (hbc_span){0, to},
        blocking_of(pipeline, is_across ? "x_block" : "y_block"), &needed, error);
    if (built)
        add_tables(inputs, &band, 2);
    band_release(&band);
    return built;
}

const Subject exact_across_subject = {
    .name = "exact-across",
    .cases = across_cases,
    .case_count = HBC_COUNT(across_cases),
    .describe = describe,
    .variant = pass_variant,
    .make_inputs = make_pass_inputs,
};

const Subject exact_down_subject = {
    .name = "exact-down",
    .cases = down_cases,
    .case_count = HBC_COUNT(down_cases),
    .describe = describe,
    .variant = pass_variant,
    .make_inputs = make_pass_inputs,
};
