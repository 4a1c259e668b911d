/* The layouts, codings and colours of TIFF. */
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tiff_files.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define GREY PHOTOMETRIC_MINISBLACK
#define INVERTED PHOTOMETRIC_MINISWHITE
#define RGB PHOTOMETRIC_RGB
#define FLOATS .number_format = SAMPLEFORMAT_IEEEFP
#define ALPHA .extra_count = 1, .extras = {EXTRASAMPLE_UNASSALPHA}
#define PREMULTIPLIED .extra_count = 1, .extras = {EXTRASAMPLE_ASSOCALPHA}

static const hbi_preparation as_pillow = {HBI_LIKE_PILLOW}, as_mask = {.is_mask = true};

static const tiff_form plain_forms[] = {
    {GREY, 1, 1},
    {GREY, 1, 2},
    {GREY, 1, 4, .reverses_bits = true},
    {GREY, 1, 6},
    {GREY, 1, 8},
    {GREY, 1, 10},
    {GREY, 1, 12, .mode = "wb"},
    {GREY, 1, 16, .mode = "wb"},
    {GREY, 2, 8, ALPHA},
    {INVERTED, 1, 1, COMPRESSION_CCITTFAX3, .reverses_bits = true},
    {INVERTED, 1, 1, COMPRESSION_CCITTFAX4},
    {INVERTED, 1, 1, COMPRESSION_CCITTRLE},
    {INVERTED, 1, 8},
    {INVERTED, 2, 16, ALPHA},
    {RGB, 3, 4},
    {RGB, 3, 14},
    {RGB, 3, 8, COMPRESSION_PACKBITS, .mode = "w8"},
    {RGB, 3, 8, COMPRESSION_LZW, PREDICTOR_HORIZONTAL},
    {RGB, 3, 8, COMPRESSION_ZSTD},
    {RGB, 3, 16, COMPRESSION_ADOBE_DEFLATE, PREDICTOR_HORIZONTAL, .mode = "wb8"},
    {RGB, 4, 8}, /* alpha that is not declared */
    {RGB, 4, 16, ALPHA},
    {RGB, 3, 16, FLOATS},
    {RGB, 4, 32, COMPRESSION_ADOBE_DEFLATE, PREDICTOR_FLOATINGPOINT, FLOATS, ALPHA},
    {GREY, 1, 64, FLOATS, .mode = "wb"},
};

static void check_plain(tiff_form form, const double *samples, const hbi_image *image) {
    double range = form.number_format == SAMPLEFORMAT_IEEEFP ? 1 : (1 << form.bits) - 1;
    double top = image->is_16_bit ? UINT16_MAX : UINT8_MAX, worst = 0;
    ck_assert_int_eq(image->channels, form.samples);
    for (size_t i = 0; i < (size_t)image->width * image->height * form.samples; i++) {
        bool is_inverted = form.photometric == INVERTED && i % form.samples == 0;
        double exact = (is_inverted ? range - samples[i] : samples[i]) * top / range;
        worst = fmax(worst, fabs(level_in(image, i) - exact));
    }
    ck_assert_double_le(worst, 0.51);
}

START_TEST(samples_are_scaled_to_the_full_range_in_strips_tiles_and_planes) {
    enter_temporary_folder();
    tiff_form form = plain_forms[_i];
    const double *samples = random_samples(form);
    for (int variant = 0; variant < 4; variant++) {
        form.tile_side = variant % 2 * 16;
        form.is_planar = variant / 2;
        hbi_blob file = tiff_of(form, samples);
        attempt deep = try_tiff(file), shallow = try_decoding(file.bytes, file.size, NULL);
        ASSERT_DONE(deep);
        ASSERT_SIZE(deep.image, TIFF_WIDTH, TIFF_HEIGHT);
        ck_assert_str_eq(deep.findings.notes, "");
        ck_assert_int_eq(deep.image.is_16_bit, form.bits > 8);
        check_plain(form, samples, &deep.image);
        check_plain(form, samples, &shallow.image);
    }
}
END_TEST

START_TEST(a_strip_too_large_to_hold_is_read_by_scanline) {
    enum { SIDE = 1200 };
    enter_temporary_folder();
    const tiff_form forms[] = {
        {RGB, 3, 16, .is_planar = true, .mode = "wb"},
        {RGB, 3, 16, COMPRESSION_LZW, PREDICTOR_HORIZONTAL, .is_planar = true},
    };
    tiff_form form = forms[_i];
    form.width = form.height = form.strip_rows = SIDE;
    size_t count = (size_t)SIDE * SIDE * 3;
    double *samples = free_after_test(calloc(count, sizeof *samples));
    for (size_t i = 0; i < count; i++)
        samples[i] = (double)(i % 3 * 20000 + i % 9973);
    hbi_blob file = tiff_of(form, samples);
    attempt whole = try_tiff(file);
    ASSERT_DONE(whole);
    check_plain(form, samples, &whole.image);
    hbi_options options = hbi_default_options();
    options.max_memory = 1 << 20;
    attempt small = try_shrinking(file.bytes, file.size, 32, &options);
    ASSERT_DONE(small);
}
END_TEST

START_TEST(jpeg_compression_gives_the_photo) {
    enter_temporary_folder();
    hbi_image photo = photo_like(TIFF_WIDTH, TIFF_HEIGHT, 3, 1);
    tiff_form form = {_i % 2 ? RGB : PHOTOMETRIC_YCBCR, 3, 8, COMPRESSION_JPEG,
                      .tile_side = _i / 2 * 16};
    attempt result = try_tiff(tiff_of(form, samples_of(&photo)));
    ASSERT_DONE(result);
    ck_assert_double_gt(psnr_from_exact(&result.image, &photo), 28);
}
END_TEST

START_TEST(ycbcr_becomes_rgb_and_is_not_turned_twice) {
    enter_temporary_folder();
    tiff_form form = {PHOTOMETRIC_YCBCR, 3, 8, .tile_side = _i * 32,
                      .orientation = ORIENTATION_BOTRIGHT};
    const double *samples = random_samples(form);
    hbi_blob file = tiff_of(form, samples);
    attempt results[] = {try_tiff(file), try_preparing_tiff(file, as_pillow)};
    for (size_t r = 0; r < HBC_COUNT(results); r++) {
        ASSERT_DONE(results[r]);
        for (size_t i = 0; i < TIFF_PIXELS; i++) {
            const double *stored = samples + 3 * (TIFF_PIXELS - 1 - i);
            double red = fmin(fmax(stored[0] + 1.402 * (stored[2] - 128), 0), 255);
            ck_assert_double_eq_tol(level_in(&results[r].image, 3 * i), red, 1.1);
        }
    }
}
END_TEST

START_TEST(a_palette_of_either_depth_gives_its_colours) {
    enter_temporary_folder();
    const tiff_form forms[] = {{PHOTOMETRIC_PALETTE, 1, 1},
                               {PHOTOMETRIC_PALETTE, 1, 4, .palette_step = 256},
                               {PHOTOMETRIC_PALETTE, 1, 8, .palette_step = 1},
                               {PHOTOMETRIC_PALETTE, 2, 8, ALPHA}};
    tiff_form form = forms[_i];
    const double *samples = random_samples(form);
    attempt result = try_tiff(tiff_of(form, samples));
    ASSERT_DONE(result);
    ck_assert_int_eq(result.image.channels, form.samples + 2);
    for (size_t i = 0; i < TIFF_PIXELS; i++, samples += form.samples) {
        uint8_t expected[] = {(int)samples[0], 255 - (int)samples[0], 7,
                              (int)samples[form.samples - 1]};
        ck_assert_mem_eq(result.image.pixels + i * (form.samples + 2), expected, form.samples + 2);
    }
}
END_TEST

#define PIXEL .width = 1, .height = 1

static const struct {
    tiff_form form;
    double stored[5];
    int channels, levels[4], of_pillow[3];
    const char *note;
} pixels[] = {
    {{RGB, 4, 8, PREMULTIPLIED, PIXEL},
     {50, 99, 120, 100},
     4,
     {128, 252, 255, 100},
     {127, 252, 255},
     ""},
    {{RGB, 4, 16, PREMULTIPLIED, PIXEL},
     {0x4000, 0, 0x2000, 0x8000},
     4,
     {0x8000, 0, 0x4000, 0x8000},
     {127, 0, 63},
     ""},
    {{RGB, 4, 8, .extra_count = 1, PIXEL}, {1, 2, 3, 0}, 3, {1, 2, 3}, {1, 2, 3}, "extra channels"},
    {{RGB, 5, 8, .extra_count = 2, .extras = {0, EXTRASAMPLE_UNASSALPHA}, PIXEL},
     {1, 2, 3, 4, 5},
     4,
     {1, 2, 3, 5},
     {1, 2, 3},
     "extra channels"},
    {{RGB, 3, 16, PIXEL}, {0x01ff, 0, 0xff00}, 3, {0x01ff, 0, 0xff00}, {1, 0, 255}, ""},
    {{GREY, 1, 16, PIXEL}, {200}, 1, {200}, {200, 200, 200}, ""},
    {{GREY, 1, 12, PIXEL}, {4095}, 1, {65535}, {255, 255, 255}, ""},
    {{PHOTOMETRIC_SEPARATED, 4, 8, PIXEL}, {255, 0, 55, 51}, 3, {0, 204, 160}, {0, 204, 160}, ""},
    {{PHOTOMETRIC_SEPARATED, 4, 16, PIXEL}, {65535, 0, 0, 0}, 3, {0, 255, 255}, {0, 255, 255}, ""},
    {{PHOTOMETRIC_SEPARATED, 5, 8, ALPHA, PIXEL},
     {255, 0, 0, 0, 55},
     3,
     {200, 255, 255},
     {200, 255, 255},
     "flattened on white"},
};

START_TEST(a_pixel_has_its_own_levels_and_those_of_pillow) {
    enter_temporary_folder();
    hbi_blob file = tiff_of(pixels[_i].form, pixels[_i].stored);
    attempt ours = try_tiff(file), pillows = try_preparing_tiff(file, as_pillow);
    ASSERT_DONE(ours);
    ASSERT_DONE(pillows);
    ASSERT_CONTAINS(ours.findings.notes, pixels[_i].note);
    ck_assert_int_eq(ours.image.channels, pixels[_i].channels);
    for (int c = 0; c < ours.image.channels; c++)
        ck_assert_int_eq(level_in(&ours.image, c), pixels[_i].levels[c]);
    for (int c = 0; c < 3; c++)
        ck_assert_int_eq(level_in(&pillows.image, c), pixels[_i].of_pillow[c]);
}
END_TEST

START_TEST(cmyk_without_a_profile_gets_the_colours_of_a_press) {
    enter_temporary_folder();
    tiff_form form = {PHOTOMETRIC_SEPARATED, 4, 8 << _i, PIXEL};
    hbi_blob file = tiff_of(form, (double[]){(1 << form.bits) - 1, 0, 0, 0});
    attempt cyan = try_shrinking(file.bytes, file.size, 1, NULL);
    ASSERT_DONE(cyan);
    ck_assert_int_lt(cyan.image.pixels[0], 30);
    ck_assert_double_eq_tol(cyan.image.pixels[1], 174, 15);
    ck_assert_double_eq_tol(cyan.image.pixels[2], 239, 15);
}
END_TEST

START_TEST(lab_gives_the_colours_that_little_cms_computes) {
    enter_temporary_folder();
    tiff_form form = {_i % 2 ? PHOTOMETRIC_CIELAB : PHOTOMETRIC_ICCLAB, 3, 8 << _i / 2};
    const double *samples = random_samples(form), unit = 1 << (form.bits - 8);
    hbi_blob file = tiff_of(form, samples);
    attempt result = try_decoding(file.bytes, file.size, NULL);
    ASSERT_DONE(result);
    cmsHPROFILE lab = cmsCreateLab4Profile(NULL), srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform = cmsCreateTransform(lab, TYPE_Lab_DBL, srgb, TYPE_RGB_DBL,
                                                 INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE);
    double shift = form.photometric == PHOTOMETRIC_CIELAB ? 128 : 0, rgb[3];
    for (size_t i = 0; i < TIFF_PIXELS; i++, samples += 3) {
        cmsCIELab colour = {samples[0] * 100 / (256 * unit - 1),
                            fmod(samples[1] / unit + shift, 256) - 128,
                            fmod(samples[2] / unit + shift, 256) - 128};
        cmsDoTransform(transform, &colour, rgb, 1);
        for (size_t c = 0; c < 3; c++)
            ck_assert_double_eq_tol(level_in(&result.image, 3 * i + c),
                                    fmin(fmax(rgb[c], 0), 1) * 255, 1.5);
    }
    cmsDeleteTransform(transform);
    cmsCloseProfile(lab);
    cmsCloseProfile(srgb);
}
END_TEST

START_TEST(a_mask_gives_its_stored_values) {
    enter_temporary_folder();
    const tiff_form forms[] = {{GREY, 1, 2},     {PHOTOMETRIC_PALETTE, 1, 4},
                               {INVERTED, 1, 8}, {GREY, 1, 12},
                               {GREY, 1, 16},    {GREY, 1, 32, .number_format = SAMPLEFORMAT_INT}};
    const double *samples = random_samples(forms[_i]);
    attempt mask = try_preparing_tiff(tiff_of(forms[_i], samples), as_mask);
    ASSERT_DONE(mask);
    ck_assert_int_eq(mask.image.channels, 1);
    ck_assert_mem_eq(samples_of(&mask.image), samples, TIFF_PIXELS * sizeof *samples);
    if (forms[_i].photometric == PHOTOMETRIC_PALETTE)
        ck_assert_mem_eq(mask.image.metadata->palette.bytes, "\0\xff\7\1\xfe\7", 6);
}
END_TEST

START_TEST(a_mask_with_a_value_that_is_no_index_is_refused) {
    enter_temporary_folder();
    const double values[] = {-1, 0.5, 65536};
    attempt mask =
        try_preparing_tiff(tiff_of((tiff_form){GREY, 1, 32, FLOATS, PIXEL}, values + _i), as_mask);
    ASSERT_CONTAINS(mask.error.message, "not whole numbers from 0 to 65535");
}
END_TEST

START_TEST(a_few_floats_past_white_are_clipped_but_measurements_are_refused) {
    enter_temporary_folder();
    tiff_form form = {GREY, 1, 32, FLOATS};
    double *samples = random_samples(form);
    memcpy(samples, (double[]){9, -9, NAN}, 3 * sizeof *samples);
    attempt photo = try_tiff(tiff_of(form, samples));
    ASSERT_DONE(photo);
    ASSERT_CONTAINS(photo.findings.notes, "clipped");
    ck_assert_mem_eq(photo.image.pixels, "\xff\xff\0\0\0\0", 6);
    for (size_t i = 0; i < TIFF_PIXELS; i++)
        samples[i] *= 255;
    attempt measurements = try_tiff(tiff_of(form, samples));
    ASSERT_CONTAINS(measurements.error.message, "floats that do not run from 0 to 1");
}
END_TEST

static const struct {
    tiff_form form;
    const char *name;
} refused[] = {
    {{GREY, 1, 16, .number_format = SAMPLEFORMAT_INT}, "16-bit signed integers"},
    {{RGB, 3, 32}, "32-bit integers"},
    {{GREY, 1, 64, .number_format = SAMPLEFORMAT_COMPLEXIEEEFP}, "complex samples"},
    {{PHOTOMETRIC_SEPARATED, 2, 8}, "inks other than CMYK"},
    {{PHOTOMETRIC_ITULAB, 3, 8}, "colour faxes"},
};

START_TEST(what_cannot_be_shown_right_is_refused_by_name) {
    enter_temporary_folder();
    hbi_blob file = tiff_of(refused[_i].form, random_samples(refused[_i].form));
    ASSERT_CONTAINS(refusal_of(file.bytes, file.size), refused[_i].name);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, samples_are_scaled_to_the_full_range_in_strips_tiles_and_planes, 0,
                        HBC_COUNT(plain_forms));
    tcase_add_loop_test(tests, a_strip_too_large_to_hold_is_read_by_scanline, 0, 2);
    tcase_add_loop_test(tests, jpeg_compression_gives_the_photo, 0, 4);
    tcase_add_loop_test(tests, ycbcr_becomes_rgb_and_is_not_turned_twice, 0, 2);
    tcase_add_loop_test(tests, a_palette_of_either_depth_gives_its_colours, 0, 4);
    tcase_add_loop_test(tests, a_pixel_has_its_own_levels_and_those_of_pillow, 0,
                        HBC_COUNT(pixels));
    tcase_add_loop_test(tests, cmyk_without_a_profile_gets_the_colours_of_a_press, 0, 2);
    tcase_add_loop_test(tests, lab_gives_the_colours_that_little_cms_computes, 0, 4);
    tcase_add_loop_test(tests, a_mask_gives_its_stored_values, 0, 6);
    tcase_add_loop_test(tests, a_mask_with_a_value_that_is_no_index_is_refused, 0, 3);
    tcase_add_test(tests, a_few_floats_past_white_are_clipped_but_measurements_are_refused);
    tcase_add_loop_test(tests, what_cannot_be_shown_right_is_refused_by_name, 0,
                        HBC_COUNT(refused));
}
