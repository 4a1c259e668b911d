/* Lanczos 3, as the usual resize and as each of Pillow's passes. All are defined in integers, so
 * each schedule must give the interpreter's bytes. */
#include "resize/band.h"
#include "workloads.h"

enum { IN_WIDTH, IN_HEIGHT, OUT_WIDTH, OUT_HEIGHT, CHANNELS };

/* hbbench's suites of resizing take the large cases too. */
static const Case cases[] = {
    {SMALL, {1, 1, 1, 1, 1}},           {SMALL, {131, 97, 37, 19, 3}},
    {SMALL, {17, 15, 65, 33, 4}},       {SMALL, {300, 5, 7, 18, 2}},
    {SMALL, {33, 400, 50, 3, 1}},       {LARGE, {2048, 2048, 143, 143, 3}},
    {LARGE, {2048, 2048, 245, 245, 3}}, {LARGE, {2048, 2048, 450, 450, 3}},
    {LARGE, {2048, 2048, 921, 921, 3}}, {LARGE, {4000, 3000, 256, 192, 3}},
    {LARGE, {500, 375, 299, 224, 3}},
};

/* A thumbnail and a picture of nearly half the size weigh the two passes differently. */
static Case typical(Size size, int number) {
    int width = size.width, height = size.height;
    return number == 0 ? (Case){LARGE, {width, height, (width + 7) / 8, (height + 7) / 8, 3}}
                       : (Case){LARGE, {width, height, width * 9 / 20 + 1, height * 9 / 20 + 1, 3}};
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%dx%d to %dx%d", size[IN_WIDTH], size[IN_HEIGHT], size[CHANNELS],
                     size[OUT_WIDTH], size[OUT_HEIGHT]);
}

static Variant variant(const Case *sizes) {
    return (Variant){"resize", {{"channels", sizes->sizes[CHANNELS]}}};
}

static Inputs make_data(const Case *sizes) {
    const int *size = sizes->sizes;
    return (Inputs){{random_matrix(HBC_U8, size[IN_HEIGHT], size[IN_WIDTH] * size[CHANNELS], 1)},
                    1};
}

/* Pillow's passes have a fixed shift, so they lack the last of a band's three arrays. */
static bool add_band(const Case *sizes, bool is_across, bool is_exact, const hbc_pipeline *pipeline,
                     Inputs *inputs, hbc_error *error) {
    int from = sizes->sizes[is_across ? IN_WIDTH : IN_HEIGHT];
    int to = sizes->sizes[is_across ? OUT_WIDTH : OUT_HEIGHT];
    hbi_axis axis = {from, to, 0, from};
    Blocking blocking = blocking_of(pipeline, is_across ? "x_block" : "y_block");
    hbc_span outputs = {0, to};
    Band band = {0};
    bool built =
        is_exact ? band_build_exactly(&band, HBI_FILTER_LANCZOS3, axis, outputs, blocking, error)
                 : band_build(&band, HBI_FILTER_LANCZOS3, axis, blocking, error);
    if (built) {
        hbc_array tables[3];
        band_arrays(&band, outputs, tables);
        append_copies(inputs, tables, is_exact ? 2 : 3);
    }
    band_release(&band);
    return built;
}

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    return add_band(sizes, false, false, pipeline, inputs, error) &&
           add_band(sizes, true, false, pipeline, inputs, error);
}

const Workload resize_workload = {
    .name = "resize",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 2,
    .describe = describe,
    .ratios = {{"tensorcore", "cuda", 1.5}, {"tensorcore", "pytorch", 3}, {"amx", "avx512", 1.5}},
    .variant = variant,
    .make_data = make_data,
    .add_tables = add_tables,
};

/* Each of Pillow's passes changes only its own side. */

static const Case across_cases[] = {
    {SMALL, {2, 1, 1, 1, 3}}, {SMALL, {131, 37, 37, 37, 3}}, {LARGE, {2048, 2048, 245, 2048, 3}}};
static const Case down_cases[] = {
    {SMALL, {1, 2, 1, 1, 3}}, {SMALL, {37, 97, 37, 19, 3}}, {LARGE, {2048, 2048, 2048, 245, 3}}};

static Case typical_across(Size size, int number) {
    Case sizes = typical(size, number);
    sizes.sizes[OUT_HEIGHT] = size.height;
    return sizes;
}

static Case typical_down(Size size, int number) {
    Case sizes = typical(size, number);
    sizes.sizes[OUT_WIDTH] = size.width;
    return sizes;
}

static Variant across_variant(const Case *sizes) {
    return (Variant){"exact_across", {{"channels", sizes->sizes[CHANNELS]}}};
}

static Variant down_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"exact_down"};
}

static bool add_across_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                              hbc_error *error) {
    return add_band(sizes, true, true, pipeline, inputs, error);
}

static bool add_down_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                            hbc_error *error) {
    return add_band(sizes, false, true, pipeline, inputs, error);
}

#define PASS(way)                                                                                  \
    .name = "exact-" #way, .cases = way##_cases, .case_count = HBC_COUNT(way##_cases),             \
    .typical = typical_##way, .typical_count = 2, .describe = describe, .variant = way##_variant,  \
    .make_data = make_data, .add_tables = add_##way##_tables

const Workload exact_across_workload = {PASS(across)};
const Workload exact_down_workload = {PASS(down)};
