/* The two products from a JPEG's plane to a thumbnail, with Lanczos 3 in their weights. The numbers
 * are any that an i16 holds, so sums wrap and results saturate, which every schedule must do alike.
 */
#include "fold/fold.h"
#include "workloads.h"

/* The product goes from PIXELS to OUTPUTS along its axis, and has LINES across it. */
enum { PIXELS, OUTPUTS, FREQUENCIES, LINES };

static const Case across_cases[] = {{SMALL, {2, 1, 8, 8}},
                                    {SMALL, {331, 37, 4, 44}},
                                    {LARGE, {4000, 256, 3, 1125}},
                                    {LARGE, {4000, 1024, 8, 3000}}};
static const Case down_cases[] = {{SMALL, {2, 1, 8, 1}},
                                  {SMALL, {331, 37, 4, 45}},
                                  {LARGE, {3000, 192, 3, 256}},
                                  {LARGE, {3000, 768, 8, 1024}}};

static int coefficients_for(int pixels, int frequencies) {
    return (pixels + HBI_BLOCK_SIDE - 1) / HBI_BLOCK_SIDE * frequencies;
}

/* The first shrinks 12 times, and the second 3. */
static Case typical(int pixels, int lines, int number) {
    int shrink = number == 0 ? 12 : 3;
    return (Case){LARGE, {pixels, (pixels + shrink - 1) / shrink, number == 0 ? 3 : 8, lines}};
}

static Case typical_across(Size size, int number) {
    return typical(size.width, coefficients_for(size.height, number == 0 ? 3 : 8), number);
}

static Case typical_down(Size size, int number) {
    return typical(size.height, typical_across(size, number).sizes[OUTPUTS], number);
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%d x %d to %d, %d frequencies", size[LINES], size[PIXELS], size[OUTPUTS],
                     size[FREQUENCIES]);
}

static Variant across_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"fold_across"};
}

static Variant down_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"fold_down"};
}

static Inputs make_across_data(const Case *sizes) {
    const int *size = sizes->sizes;
    int columns = coefficients_for(size[PIXELS], size[FREQUENCIES]);
    return (Inputs){{random_matrix(HBC_I16, size[LINES], columns, 1),
                     random_matrix(HBC_I16, size[FREQUENCIES], STEP_PERIOD, 2)},
                    2};
}

static Inputs make_down_data(const Case *sizes) {
    const int *size = sizes->sizes;
    int rows = coefficients_for(size[PIXELS], size[FREQUENCIES]);
    return (Inputs){{random_matrix(HBC_I16, rows, size[LINES], 1)}, 1};
}

static bool add_band(const Case *sizes, Blocking blocking, Inputs *inputs, hbc_error *error) {
    const int *size = sizes->sizes;
    hbi_axis axis = {size[PIXELS], size[OUTPUTS], 0, size[PIXELS]};
    PlaneAxis plane = {1, false, size[FREQUENCIES], size[FREQUENCIES]};
    Band band = {0};
    bool built = band_build_folded(&band, HBI_FILTER_LANCZOS3, axis, plane, blocking, error);
    if (built) {
        hbc_array tables[3];
        band_arrays(&band, (hbc_span){0, band.outputs}, tables);
        append_copies(inputs, tables, HBC_COUNT(tables));
    }
    band_release(&band);
    return built;
}

static bool add_across_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                              hbc_error *error) {
    return add_band(sizes, blocking_of(pipeline, "x_block"), inputs, error);
}

static bool add_down_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                            hbc_error *error) {
    return add_band(sizes, blocking_of(pipeline, "y_block"), inputs, error);
}

#define PRODUCT(way)                                                                               \
    .name = "fold-" #way, .cases = way##_cases, .case_count = HBC_COUNT(way##_cases),              \
    .typical = typical_##way, .typical_count = 2, .describe = describe, .variant = way##_variant,  \
    .make_data = make_##way##_data, .add_tables = add_##way##_tables

const Workload fold_across_workload = {PRODUCT(across)};
const Workload fold_down_workload = {PRODUCT(down)};
