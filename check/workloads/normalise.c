/* From 8-bit RGB to planes of f32. Every step is rounded, so each schedule gives the same bytes. */
#include "workloads.h"

enum { WIDTH, HEIGHT, FLIPS };
enum { CHANNELS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1}}, {SMALL, {45, 23}}, {SMALL, {83, 5, true}}, {LARGE, {224, 224}}};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){SMALL, {size.samples, size.samples}};
}

static char *describe(const Case *sizes) {
    return formatted("%dx%d%s", sizes->sizes[WIDTH], sizes->sizes[HEIGHT],
                     sizes->sizes[FLIPS] ? ", flipped" : "");
}

static double multiply_adds(const Case *sizes) {
    return (double)sizes->sizes[WIDTH] * sizes->sizes[HEIGHT] * CHANNELS;
}

static Variant variant(const Case *sizes) {
    return (Variant){"normalise", {{"flips", sizes->sizes[FLIPS]}}};
}

static Inputs make_data(const Case *sizes) {
    int64_t shape[] = {sizes->sizes[HEIGHT], sizes->sizes[WIDTH], CHANNELS};
    return (Inputs){{random_array(HBC_U8, HBC_COUNT(shape), shape, 1),
                     random_array(HBC_F32, 1, &shape[2], 2),
                     random_array(HBC_F32, 1, &shape[2], 3)},
                    3};
}

const Workload normalise_workload = {
    .name = "normalise",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 1,
    .usual_samples = 224,
    .describe = describe,
    .multiply_adds = multiply_adds,
    .has_no_product = true,
    .variant = variant,
    .make_data = make_data,
};
