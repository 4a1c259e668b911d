/* 12-bit and lossless JPEG: read with libjpeg-turbo 3, and refused by name without. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"

#include <jpeglib.h>
#include <math.h>

#if LIBJPEG_TURBO_VERSION_NUMBER >= 3000000

static const struct {
    int precision, channels;
    bool is_lossless, is_progressive;
} kinds[] = {
    {12, 1},       {12, 3},       {12, 3, false, true}, {8, 3, true},
    {12, 1, true}, {16, 1, true}, {16, 3, true},
};

static void write_row(j_compress_ptr jpeg, const uint16_t *levels, uint16_t *samples) {
    for (size_t i = 0; i < (size_t)jpeg->image_width * jpeg->input_components; i++) {
        long sample = lround(levels[i] * (double)((1 << jpeg->data_precision) - 1) / UINT16_MAX);
        if (jpeg->data_precision > 8)
            samples[i] = sample;
        else
            ((uint8_t *)samples)[i] = sample;
    }
    if (jpeg->data_precision == 16)
        jpeg16_write_scanlines(jpeg, &samples, 1);
    else if (jpeg->data_precision == 12)
        jpeg12_write_scanlines(jpeg, &(J12SAMPROW){(J12SAMPROW)samples}, 1);
    else
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)samples}, 1);
}

static void save_kind(int kind, const hbi_image *deep) {
    enter_temporary_folder();
    FILE *file = fopen("in.jpg", "wb");
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = deep->width;
    jpeg.image_height = deep->height;
    jpeg.input_components = deep->channels;
    jpeg.in_color_space = deep->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg.data_precision = kinds[kind].precision;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, FALSE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    if (kinds[kind].is_lossless)
        jpeg_enable_lossless(&jpeg, 1, 0);
    if (kinds[kind].is_progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    hbi_image row = flat_picture(deep->width, 1, 2 * deep->channels, 0);
    for (int y = 0; y < deep->height; y++)
        write_row(&jpeg, (uint16_t *)pixel_at(deep, 0, y), (uint16_t *)row.pixels);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(the_samples_of_a_deep_jpeg_are_scaled_to_either_depth) {
    hbi_image photo = photo_like(61, 43, kinds[_i].channels, _i), deep = deepened(&photo);
    save_kind(_i, &deep);
    hbi_image shallow = decoded("in.jpg"), kept = decoded_at_its_depth("in.jpg");
    ck_assert_int_le(largest_difference(&shallow, &photo), 1);
    ck_assert_int_eq(kept.is_16_bit, kinds[_i].precision > 8);
    int step = 1 << (16 - kinds[_i].precision);
    if (kept.is_16_bit)
        ck_assert_int_le(largest_difference(&kept, &deep),
                         kinds[_i].is_lossless ? step / 2 : 5 * step);
}
END_TEST

START_TEST(thumbnails_of_a_deep_jpeg_are_close_to_a_full_decoding) {
    hbi_image photo = photo_like(403, 301, kinds[_i].channels, _i), deep = deepened(&photo);
    save_kind(_i, &deep);
    hbi_image full = decoded("in.jpg");
    hbi_image thumbnail = thumbnail_of("in.jpg", box_of("40", HBI_FIT_INSIDE), NULL);
    ck_assert_double_ge(psnr_from_exact(&thumbnail, &full), 50);
}
END_TEST

START_TEST(a_truncated_deep_jpeg_fails_unless_salvaged) {
    hbi_image photo = photo_like(61, 143, kinds[_i].channels, _i), deep = deepened(&photo);
    save_kind(_i, &deep);
    size_t size = 0;
    const char *bytes = read_file("in.jpg", &size);
    ck_assert_str_eq(refusal_of(bytes, size * 3 / 4), "the file is truncated");
    hbi_options options = salvaging();
    attempt part = try_decoding(bytes, size * 3 / 4, &options);
    ASSERT_DONE(part);
    hbi_image top = rows_of(&part.image, 0, 40), expected = rows_of(&photo, 0, 40);
    ck_assert_int_le(largest_difference(&top, &expected), 2);
}
END_TEST

START_TEST(a_deep_jpeg_needs_no_end_marker_and_is_not_replaced) {
    hbi_image photo = photo_like(61, 43, kinds[_i].channels, _i), deep = deepened(&photo);
    save_kind(_i, &deep);
    size_t size = 0;
    const char *bytes = read_file("in.jpg", &size);
    ck_assert_str_eq(try_decoding(bytes, size - 2, NULL).findings.notes,
                     "its end marker is missing");
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    attempt refused = try_decoding(bytes, size, &options);
    ASSERT_CONTAINS(refused.error.message, "replacing it would lose its");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_deep_jpeg_needs_no_end_marker_and_is_not_replaced, 0,
                        HBC_COUNT(kinds));
    tcase_add_loop_test(tests, the_samples_of_a_deep_jpeg_are_scaled_to_either_depth, 0,
                        HBC_COUNT(kinds));
    tcase_add_loop_test(tests, thumbnails_of_a_deep_jpeg_are_close_to_a_full_decoding, 0,
                        HBC_COUNT(kinds));
    tcase_add_loop_test(tests, a_truncated_deep_jpeg_fails_unless_salvaged, 0, HBC_COUNT(kinds));
}

#else

START_TEST(a_deep_jpeg_is_refused_by_name_without_libjpeg_turbo_3) {
    enum { KIND = 1, PRECISION = 4 };
    enter_temporary_folder();
    hbi_image photo = photo_like(16, 16, 3, 1);
    save_jpeg("in.jpg", &photo, (jpeg_form){0});
    size_t size = 0;
    char *bytes = read_file("in.jpg", &size);
    char *frame = bytes + place_of(bytes, size, "\xff\xc0");
    frame[KIND] = '\xc3';
    ck_assert_str_eq(refusal_of(bytes, size),
                     "lossless JPEG cannot be read without libjpeg-turbo 3");
    frame[KIND] = '\xc1';
    frame[PRECISION] = 12;
    ck_assert_str_eq(refusal_of(bytes, size), "12-bit JPEG cannot be read without libjpeg-turbo 3");
}
END_TEST

START_TEST(deep_and_lossless_jpeg_are_decoded) {
    skip_test("this libjpeg is older than libjpeg-turbo 3");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, deep_and_lossless_jpeg_are_decoded);
    tcase_add_test(tests, a_deep_jpeg_is_refused_by_name_without_libjpeg_turbo_3);
}

#endif
