/* Both denoisers, on 8-bit RGB. The fast one is the paper's. */
#include "denoise/tables.h"
#include "reference_image.h"
#include "workloads.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH, HEIGHT };
enum { CHANNELS = 3 };

static const Case cases[] = {
    {SMALL, {1, 1}},      {SMALL, {37, 23}},        {LARGE, {1024, 1024}},
    {LARGE, {1501, 999}}, {GPU_ONLY, {3840, 2160}},
};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){LARGE, {size.width, size.height}};
}

static char *describe(const Case *sizes) {
    return formatted("%dx%d", sizes->sizes[WIDTH], sizes->sizes[HEIGHT]);
}

static Variant default_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"denoise", {{"channels", CHANNELS}}};
}

static Variant fast_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"denoise", {{"channels", CHANNELS}, {"fast", 1}}};
}

static Inputs make_data(const Case *sizes) {
    return (Inputs){{squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], CHANNELS, true)}, 1};
}

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    (void)sizes, (void)error;
    hbi_denoising denoising = {SQUARES_SIGMA, hbc_pipeline_constant(pipeline, "fast", 0)};
    DenoiseTables tables = denoise_tables(&(hbi_image){.channels = CHANNELS}, denoising);
    hbc_array arrays[DENOISE_INPUTS];
    denoise_arrays(&tables, arrays);
    append_copies(inputs, arrays + 1, DENOISE_INPUTS - 1);
    return true;
}

static bool is_as_near_the_clean_picture(const Task *task, const hbc_array *usual) {
    hbi_image found = image_of(&task->output), expected = image_of(usual);
    hbc_array drawn = squares(found.width, found.height, CHANNELS, false);
    hbi_image drawn_image = image_of(&drawn);
    double *clean = allocated(reference_samples(&drawn_image));
    double loss = reference_psnr(&expected, clean) - reference_psnr(&found, clean);
    free(clean);
    free(drawn.data);
    return fabs(loss) <= 0.05;
}

/* Rounding may put a coefficient on the other side of the threshold, which also changes the weight
 * of its tile. A pixel then moves by some part of the noise that was to be removed. That is rare,
 * so the root of the mean square error must be one level, which is 48 dB. The noise is at 31 dB. */
#define DENOISER                                                                                   \
    .cases = cases, .case_count = HBC_COUNT(cases), .typical = typical, .typical_count = 1,        \
    .describe = describe, .make_data = make_data, .add_tables = add_tables,                        \
    .tolerance = 2 * SQUARES_SIGMA, .least_psnr = 48, .is_as_good = is_as_near_the_clean_picture,  \
    .strip_step = 11

const Workload denoise_workload = {
    .name = "denoise",
    .ratios = {{"tensorcore", "cuda"}, {"amx", "avx512"}},
    .variant = default_variant,
    DENOISER,
};

const Workload fast_denoise_workload = {
    .name = "denoise-fast",
    .ratios = {{"tensorcore", "cuda", 4}, {"tensorcore", "cuda-fast-dct", 1.1}, {"amx", "avx512"}},
    .variant = fast_variant,
    DENOISER,
};
