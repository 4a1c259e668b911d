/* The two small pipelines that serve measured noise: the coarse pass, and the meter's transforms.
 */
#include "denoise/patches.h"
#include "denoise/tables.h"
#include "pictures.h"
#include "workloads.h"

enum { WIDTH, HEIGHT };
enum { PATCHES };
enum { CHANNELS = 3 };

/* The coarse pass */

static const Case coarse_cases[] = {{SMALL, {1, 1}}, {SMALL, {149, 67}}, {LARGE, {1501, 999}}};

static Case typical_picture(Size size, int number) {
    (void)number;
    return (Case){LARGE, {size.width, size.height}};
}

static char *describe_picture(const Case *sizes) {
    return formatted("%dx%d", sizes->sizes[WIDTH], sizes->sizes[HEIGHT]);
}

static Variant coarse_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"denoise_coarse", {{"channels", CHANNELS}}};
}

static Inputs make_picture(const Case *sizes) {
    return (Inputs){{squares(sizes->sizes[WIDTH], sizes->sizes[HEIGHT], CHANNELS, true)}, 1};
}

/* The noise differs by plane and by brightness, so that every table counts. */
static bool add_coarse_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                              hbc_error *error) {
    (void)sizes, (void)pipeline, (void)error;
    hbi_noise noise = {.blotch_limit = {400, 100, 50}};
    for (int tone = 0; tone < HBI_NOISE_TONES; tone++)
        noise.by_brightness[tone] = 0.5F + (float)tone / 4;
    DenoiseTables tables =
        denoise_tables(&(hbi_image){.channels = CHANNELS}, (hbi_denoising){.noise = &noise});
    hbc_array arrays[COARSE_INPUTS];
    coarse_arrays(&tables, arrays);
    append_copies(inputs, arrays + 1, COARSE_INPUTS - 1);
    return true;
}

/* A rectangle is one plane's gains or blotches, over the whole picture. Means reach 440, and are
 * rounded to about 0.0001. */
const Workload denoise_coarse_workload = {
    .name = "coarse-pass",
    .cases = coarse_cases,
    .case_count = HBC_COUNT(coarse_cases),
    .typical = typical_picture,
    .typical_count = 1,
    .describe = describe_picture,
    .has_no_product = true,
    .variant = coarse_variant,
    .make_data = make_picture,
    .add_tables = add_coarse_tables,
    .tolerance = 0.002,
    .rectangle_side = 1,
};

/* The meter's transforms */

static const Case patch_cases[] = {{SMALL, {1}}, {SMALL, {5}}, {LARGE, {MOST_PATCHES}}};

/* They cover the picture, up to the most that the meter takes. */
static Case typical_patches(Size size, int number) {
    (void)number;
    int64_t count = (int64_t)size.width * size.height / (PATCH * PATCH) + 1;
    return (Case){LARGE, {count < MOST_PATCHES ? (int)count : MOST_PATCHES}};
}

static char *describe_patches(const Case *sizes) {
    return formatted("%d x 16x16", sizes->sizes[PATCHES]);
}

static Variant patches_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"noise_patches"};
}

static Inputs make_patches(const Case *sizes) {
    int64_t shape[] = {sizes->sizes[PATCHES], PATCH, PATCH, CHANNELS};
    return (Inputs){{random_array(HBC_U16, HBC_COUNT(shape), shape, 1)}, 1};
}

static bool add_mix(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                    hbc_error *error) {
    (void)sizes, (void)pipeline, (void)error;
    float mix[CHANNELS * CHANNELS];
    fill_dct(mix, CHANNELS);
    for (size_t i = 0; i < HBC_COUNT(mix); i++)
        mix[i] /= 257;
    append_copies(inputs, (hbc_array[]){FLOATS(mix, CHANNELS, CHANNELS)}, 1);
    return true;
}

/* The mean squared steps reach 20000, where an f32 has steps of 0.002. */
const Workload noise_patches_workload = {
    .name = "noise-patches",
    .cases = patch_cases,
    .case_count = HBC_COUNT(patch_cases),
    .typical = typical_patches,
    .typical_count = 1,
    .describe = describe_patches,
    .variant = patches_variant,
    .make_data = make_patches,
    .add_tables = add_mix,
    .tolerance = 0.05,
};
