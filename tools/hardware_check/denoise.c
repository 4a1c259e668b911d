/* Both denoisers, on 8-bit RGB. The fast one is the paper's, and has a rival with a fast DCT. */
#include "allocation.h"
#include "denoise/tables.h"
#include "subject.h"

enum { WIDTH, HEIGHT };
enum { CHANNELS = 3, STRIP_STEP = 11 };

/* Of the noise in noisy_squares(), in levels. */
static const double sigma = 7.4;

static const Case cases[] = {
    {SMALL, {1, 1}},      {SMALL, {37, 23}},        {LARGE, {1024, 1024}},
    {LARGE, {1501, 999}}, {GPU_ONLY, {3840, 2160}},
};

static char *describe(const Case *sizes) {
    return formatted("%dx%d", sizes->sizes[WIDTH], sizes->sizes[HEIGHT]);
}

static hbc_array picture_for(const Case *sizes) {
    return noisy_squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], CHANNELS);
}

static DenoiseTables tables_for(bool fast) {
    return denoise_tables(&(hbi_image){.channels = CHANNELS}, (hbi_denoising){sigma, fast});
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    (void)error;
    DenoiseTables tables = tables_for(hbc_pipeline_constant(pipeline, "fast", 0));
    hbc_array arrays[DENOISE_INPUTS] = {picture_for(sizes)};
    denoise_arrays(&tables, arrays);
    *inputs = inputs_from(arrays, DENOISE_INPUTS);
    return true;
}

/* Rounding may put a coefficient on the other side of the threshold, which also changes the weight
 * of its tile. A pixel then moves by some part of the noise that was to be removed. */
static double tolerance(const char *schedule, const Case *sizes, const Inputs *inputs, int64_t row,
                        int64_t column) {
    (void)schedule, (void)sizes, (void)inputs, (void)row, (void)column;
    return 2 * sigma;
}

/* That is rare, so the root of the mean square error must be one level. The noise is at 31 dB. */
enum { LEAST_PSNR = 48 };

static Variant default_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"denoise", {{"channels", CHANNELS}}};
}

static const Ratio default_ratios[] = {{"tensorcore", "cuda", 0}, {"amx", "avx512", 0}};

const Subject denoise_subject = {
    .name = "denoise",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = default_ratios,
    .ratio_count = HBC_COUNT(default_ratios),
    .describe = describe,
    .variant = default_variant,
    .make_inputs = make_inputs,
    .tolerance = tolerance,
    .strip_step = STRIP_STEP,
    .least_psnr = LEAST_PSNR,
};

static bool make_fast_dct_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                                 hbc_error *error) {
    (void)pipeline, (void)error;
    DenoiseTables tables = tables_for(true);
    DenoisePass *pass = &tables.threshold;
    hbc_array arrays[] = {
        picture_for(sizes),
        hbc_dense_array(tables.mix, HBC_F32, 2, (int64_t[]){CHANNELS, CHANNELS}),
        hbc_dense_array(pass->window, HBC_F32, 1, (int64_t[]){pass->size}),
        hbc_dense_array(&pass->power[1], HBC_F32, 0, NULL), /* all but the mean's are equal */
        hbc_dense_array(&tables.overshoot, HBC_F32, 0, NULL),
    };
    *inputs = inputs_from(arrays, HBC_COUNT(arrays));
    return true;
}

static const char fast_dct_text[] = {
#include "fast_dct.hb.inc"
    0};

static const Rival fast_dct = {
    "cuda-fast-dct", FAST_DCT_PLUGIN, {"fast_dct", fast_dct_text}, make_fast_dct_inputs};

static Variant fast_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"denoise", {{"channels", CHANNELS}, {"fast", 1}}};
}

static const Ratio fast_ratios[] = {
    {"tensorcore", "cuda", 4},
    {"tensorcore", "cuda-fast-dct", 1.1},
    {"amx", "avx512", 0},
};

const Subject fast_denoise_subject = {
    .name = "denoise-fast",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = fast_ratios,
    .ratio_count = HBC_COUNT(fast_ratios),
    .rival = &fast_dct,
    .describe = describe,
    .variant = fast_variant,
    .make_inputs = make_inputs,
    .tolerance = tolerance,
    .strip_step = STRIP_STEP,
    .least_psnr = LEAST_PSNR,
};
