/* ICC profiles, made here so that their effect is plain to see. */
#include "attempts.h"
#include "files.h"
#include "metadata/metadata.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>

static hbi_blob blob_of(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;
    ck_assert(cmsSaveProfileToMem(profile, NULL, &size));
    hbi_blob blob = {free_after_test(malloc(size)), size};
    ck_assert(cmsSaveProfileToMem(profile, blob.bytes, &size));
    cmsCloseProfile(profile);
    return blob;
}

/* sRGB, with red and blue exchanged. */
static hbi_blob exchanging_profile(void) {
    cmsHPROFILE profile = cmsCreate_sRGBProfile();
    cmsCIEXYZ red = *(cmsCIEXYZ *)cmsReadTag(profile, cmsSigRedColorantTag);
    cmsCIEXYZ blue = *(cmsCIEXYZ *)cmsReadTag(profile, cmsSigBlueColorantTag);
    cmsWriteTag(profile, cmsSigRedColorantTag, &blue);
    cmsWriteTag(profile, cmsSigBlueColorantTag, &red);
    return blob_of(profile);
}

static hbi_blob linear_grey_profile(void) {
    cmsToneCurve *straight = cmsBuildGamma(NULL, 1);
    cmsHPROFILE profile = cmsCreateGrayProfile(cmsD50_xyY(), straight);
    cmsFreeToneCurve(straight);
    return blob_of(profile);
}

/* Only cyan ink shows, and as darkness. */
static int darken_by_cyan(const cmsUInt16Number inks[], cmsUInt16Number lab[], void *unused) {
    (void)unused;
    cmsFloat2LabEncoded(lab, &(cmsCIELab){100 - inks[0] / 655.35, 0, 0});
    return true;
}

static hbi_blob cmyk_profile(void) {
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, 4.3);
    cmsSetDeviceClass(profile, cmsSigOutputClass);
    cmsSetColorSpace(profile, cmsSigCmykData);
    cmsSetPCS(profile, cmsSigLabData);
    cmsPipeline *steps = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 2, 4, 3, NULL);
    cmsStageSampleCLut16bit(table, darken_by_cyan, NULL, 0);
    cmsPipelineInsertStage(steps, cmsAT_END, cmsStageAllocToneCurves(NULL, 4, NULL));
    cmsPipelineInsertStage(steps, cmsAT_END, table);
    cmsPipelineInsertStage(steps, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    ck_assert(cmsWriteTag(profile, cmsSigAToB0Tag, steps));
    cmsPipelineFree(steps);
    return blob_of(profile);
}

static hbi_image coloured(int channels, const uint8_t *levels) {
    hbi_image picture = flat_picture(64, 48, channels, 0);
    for (int i = 0; i < 64 * 48 * channels; i++)
        picture.pixels[i] = levels[i % channels];
    return picture;
}

static void save_with(const char *path, hbi_image image, hbi_blob profile) {
    image.metadata = &(hbi_metadata){.profile = profile};
    ck_assert(hbi_encode_file(&image, path, NULL, &(hbc_error){0}));
}

/* As in.jpg, and whether or not the profile suits the picture. */
static void save_jpeg_with(hbi_image image, hbi_blob profile) {
    save_jpeg("in.jpg", &image, (jpeg_form){0});
    add_segment("in.jpg", 0xe2, JOINED(BYTES("ICC_PROFILE\0\1\1"), profile));
}

static void assert_colour(const hbi_image *image, int channels, const uint8_t *levels) {
    ck_assert_int_eq(image->channels, channels);
    for (int c = 0; c < channels; c++)
        ck_assert_double_eq_tol(pixel_at(image, 5, 5)[c], levels[c], 2.5);
}

/* In each of the ways that a picture is read. */
static void assert_comes_out_as(const char *path, const hbi_options *options, int channels,
                                const uint8_t *levels) {
    hbc_error error = {0};
    hbi_options raw = hbi_default_options();
    raw.profile = HBI_PROFILE_IGNORE;
    ck_assert(hbi_thumbnail_file(path, "0.png", "16", options, &error));
    ck_assert(hbi_blur_file(path, "1.png", 0, options, &error));
    ck_assert(hbi_denoise_file(path, "2.png", &(hbi_denoising){0}, options, &error));
    for (int i = 0; i < 3; i++) {
        attempt result = try_decoding_file(text_of("%d.png", i), &raw);
        assert_colour(&result.image, channels, levels);
    }
}

static const uint8_t orange[] = {230, 120, 20, 99}, blue[] = {20, 120, 230, 99};

static bool has_profile(const char *path) {
    size_t size;
    const char *bytes = read_file(path, &size);
    return memmem(bytes, size, "iCCP", 4) != NULL;
}

START_TEST(a_profile_is_converted_kept_or_ignored) {
    static const char *const names[] = {"in.jpg", "in.png", "in.webp"};
    hbi_options options = hbi_default_options();
    options.profile = (hbi_profile_use)(_i % 3);
    enter_temporary_folder();
    save_with(names[_i / 3], coloured(3, orange), exchanging_profile());
    assert_comes_out_as(names[_i / 3], &options, 3,
                        options.profile == HBI_PROFILE_CONVERT ? blue : orange);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(has_profile(text_of("%d.png", i)), options.profile == HBI_PROFILE_KEEP);
}
END_TEST

START_TEST(alpha_and_the_background_are_left_alone) {
    hbi_options options = hbi_default_options();
    enter_temporary_folder();
    save_with("in.png", coloured(4, orange), exchanging_profile());
    hbi_image thumbnail = thumbnail_of("in.png", box_of("16", HBI_FIT_INSIDE), NULL);
    assert_colour(&thumbnail, 4, blue);

    options.format = HBI_FORMAT_JPEG;
    options.background = (hbi_colour){230, 120, 20};
    save_with("clear.png", flat_picture(40, 40, 4, 0), exchanging_profile());
    ck_assert(hbi_thumbnail_file("clear.png", "out.jpg", "16", &options, &(hbc_error){0}));
    thumbnail = decoded("out.jpg");
    assert_colour(&thumbnail, 3, orange);
}
END_TEST

START_TEST(deep_grey_takes_the_curve_of_srgb) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    enter_temporary_folder();
    hbi_image flat = flat_picture(20, 20, 1, 50), deep = deepened(&flat);
    save_with("in.png", deep, linear_grey_profile());
    attempt result = try_decoding_file("in.png", &options);
    double light = *(uint16_t *)deep.pixels / 65535.0;
    ck_assert_double_eq_tol(*(uint16_t *)result.image.pixels,
                            65535 * (1.055 * pow(light, 1 / 2.4) - 0.055), 4);
}
END_TEST

START_TEST(cmyk_goes_by_its_profile) {
    hbi_options options = hbi_default_options();
    options.profile = _i ? HBI_PROFILE_KEEP : HBI_PROFILE_CONVERT;
    hbi_blob profile = cmyk_profile();
    enter_temporary_folder();
    save_jpeg_with(coloured(4, (uint8_t[]){128, 0, 255, 255}), profile);
    assert_comes_out_as("in.jpg", &options, 3, (uint8_t[]){119, 119, 119}); /* L* is 50 */
    ck_assert(!has_profile("0.png"));
}
END_TEST

START_TEST(srgb_itself_changes_no_pixel) {
    hbi_image picture = photo_like(50, 50, 3, 1);
    enter_temporary_folder();
    save_with("in.png", picture, blob_of(cmsCreate_sRGBProfile()));
    attempt result = try_decoding_file("in.png", NULL);
    ck_assert_int_eq(largest_difference(&result.image, &picture), 0);
    ck_assert_str_eq(result.findings.notes, "");
}
END_TEST

START_TEST(a_bad_profile_is_noted_and_never_blocks_the_pixels) {
    hbi_options options = hbi_default_options();
    options.profile = _i % 2 ? HBI_PROFILE_KEEP : HBI_PROFILE_CONVERT;
    hbi_blob profile = _i / 2 == 2 ? linear_grey_profile() : exchanging_profile();
    profile.size = _i / 2 == 0 ? 20 : _i / 2 == 1 ? 200 : profile.size;
    enter_temporary_folder();
    save_jpeg_with(coloured(3, orange), profile);
    attempt result = try_decoding_file("in.jpg", &options);
    ASSERT_DONE(result);
    assert_colour(&result.image, 3, orange);
    ASSERT_CONTAINS(result.findings.notes, _i / 2 == 2 ? "is for other channels" : "is broken");
    ck_assert_ptr_null(result.image.metadata);
}
END_TEST

START_TEST(a_thumbnailer_does_not_carry_a_profile_to_the_next_picture) {
    static const char *const paths[] = {"a.png", "plain.png", "a.png", "alpha.png", "srgb.png"};
    const uint8_t *const expected[] = {blue, orange, blue, blue, orange};
    hbc_error error = {0};
    enter_temporary_folder();
    save_with("a.png", coloured(3, orange), exchanging_profile());
    save_with("plain.png", coloured(3, orange), (hbi_blob){0});
    save_with("alpha.png", coloured(4, orange), exchanging_profile());
    save_with("srgb.png", coloured(4, orange), blob_of(cmsCreate_sRGBProfile()));
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_thumbnailer *thumbnailer = hbi_thumbnailer_new(context, 1, &error);
    for (size_t i = 0; i < HBC_COUNT(paths); i++) {
        hbi_image image;
        ck_assert(hbi_thumbnail(thumbnailer, &(hbi_input){paths[i]}, &(hbi_box){16, 16}, 1, NULL,
                                &image, &error));
        assert_colour(&image, i < 3 ? 3 : 4, expected[i]);
        hbi_image_free(&image);
    }
    hbi_thumbnailer_free(thumbnailer);
    hbi_context_close(context);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_profile_is_converted_kept_or_ignored, 0, 9);
    tcase_add_test(tests, alpha_and_the_background_are_left_alone);
    tcase_add_test(tests, deep_grey_takes_the_curve_of_srgb);
    tcase_add_loop_test(tests, cmyk_goes_by_its_profile, 0, 2);
    tcase_add_test(tests, srgb_itself_changes_no_pixel);
    tcase_add_loop_test(tests, a_bad_profile_is_noted_and_never_blocks_the_pixels, 0, 6);
    tcase_add_test(tests, a_thumbnailer_does_not_carry_a_profile_to_the_next_picture);
}
