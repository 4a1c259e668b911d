/* Reading JPEG, in full and with the shortcuts. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "reference_resize.h"
#include "suite.h"

#include <stdlib.h>

static const struct {
    int channels;
    jpeg_form form;
} kinds[] = {
    {3, {0}},
    {3, {.progressive = true}},
    {3, {.progressive = true, .restarts = true, .across = 2, .down = 1}},
    {3, {.progressive = true, .arithmetic = true}},
    {3, {.arithmetic = true, .restarts = true}},
    {3, {.restarts = true, .across = 1, .down = 1}},
    {3, {.progressive = true, .quality = 60}},
    {3, {.progressive = true, .quality = 100, .across = 1, .down = 1}},
    {3, {.across = 1, .down = 2}},
    {3, {.across = 4, .down = 1}},
    {3, {.across = 1, .down = 3}},
    {3, {.across = 4, .down = 2, .progressive = true}},
    {3, {.uneven = true}},
    {3, {.by_component = true}},
    {3, {.untransformed = true}},
    {1, {0}},
    {1, {.progressive = true}},
};
enum { BASELINE, PROGRESSIVE, CODINGS = 6 };

static char *photo_file(int kind, int width, int height, size_t *size) {
    enter_temporary_folder();
    hbi_image photo = photo_like(width, height, kinds[kind].channels, kind);
    save_jpeg("in.jpg", &photo, kinds[kind].form);
    return read_file("in.jpg", size);
}

START_TEST(a_full_decoding_is_that_of_libjpeg) {
    photo_file(_i, 131, 77, NULL);
    attempt ours = try_decoding_file("in.jpg", NULL);
    ASSERT_DONE(ours);
    hbi_image expected = load_with_libjpeg("in.jpg");
    ck_assert_int_eq(largest_difference(&ours.image, &expected), 0);
    ck_assert_str_eq(ours.findings.notes, "");
}
END_TEST

/* The sides are no multiples of 8, so the last block each way is a partial one. */
START_TEST(shortcuts_stay_close_to_a_full_decoding) {
    photo_file(_i, 803, 601, NULL);
    hbi_image full = load_with_libjpeg("in.jpg");
    const char *sizes[] = {"300", "160", "80", "33"};
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image thumbnail = thumbnail_of("in.jpg", box_of(sizes[i], HBI_FIT_INSIDE), NULL);
        double psnr = psnr_from_exact(&thumbnail, &full);
        ck_assert_msg(psnr >= 50, "%.1f dB at size %s", psnr, sizes[i]);
    }
}
END_TEST

START_TEST(exact_and_nearest_take_no_shortcut) {
    photo_file(PROGRESSIVE, 400, 300, NULL);
    hbi_image full = load_with_libjpeg("in.jpg");
    save_png("full.png", &full);
    hbi_options options = hbi_default_options();
    options.exact = _i == 1;
    options.filter = _i == 2 ? HBI_FILTER_NEAREST : HBI_FILTER_LANCZOS3;
    hbi_box box = box_of("40", HBI_FIT_INSIDE);
    hbi_image from_jpeg = thumbnail_of("in.jpg", box, &options);
    hbi_image from_png = thumbnail_of("full.png", box, &options);
    bool took_shortcut = largest_difference(&from_jpeg, &from_png) > 0;
    ck_assert_int_eq(took_shortcut, _i == 0);
}
END_TEST

/* 801 pixels take 101 blocks. Taking all of those for the picture would move the end of the ramp by
 * 7 pixels, and so 7 levels. */
START_TEST(a_shortcut_does_not_shift_the_picture) {
    enter_temporary_folder();
    hbi_image ramp = flat_picture(801, 801, 1, 0);
    for (int y = 0; y < ramp.height; y++)
        for (int x = 0; x < ramp.width; x++)
            *pixel_at(&ramp, x, y) = (_i ? y : x) < 546 ? 0 : (_i ? y : x) - 546;
    save_jpeg("in.jpg", &ramp, (jpeg_form){.quality = 100});
    hbi_image thumbnail = thumbnail_of("in.jpg", box_of("40", HBI_FIT_INSIDE), NULL);
    double *exact = free_after_test(reference_resize_whole(&ramp, 40, 40, HBI_FILTER_LANCZOS3));
    ck_assert_double_lt(reference_max_error(&thumbnail, exact), 2);
}
END_TEST

/* The last scan holds the last bit of the fine detail. Ruining it shows who reads it. */
START_TEST(a_small_thumbnail_skips_fine_scans) {
    size_t size = 0;
    char *bytes = photo_file(PROGRESSIVE, 400, 300, &size);
    hbi_box box = box_of("20", HBI_FIT_INSIDE);
    hbi_image before = thumbnail_of("in.jpg", box, NULL);
    memset(bytes + size - 1002, 0x5a, 1000);
    write_spliced("in.jpg", bytes, size, size - 2, bytes + size - 1002, 1000);
    hbi_image after = thumbnail_of("in.jpg", box, NULL), full;
    ck_assert_int_eq(largest_difference(&before, &after), 0);
    hbc_error error = {0};
    ck_assert(!hbi_decode(&(hbi_input){.path = "in.jpg"}, NULL, &full, &error));
    ASSERT_CONTAINS(error.message, "bad JPEG");
}
END_TEST

START_TEST(cmyk_becomes_rgb_by_the_plain_formula_if_colour_is_ignored) {
    enter_temporary_folder();
    hbi_image inks = flat_picture(24, 24, 4, 0), expected = flat_picture(24, 24, 3, 0);
    for (int i = 0; i < 24 * 24; i++) {
        memcpy(pixel_at(&inks, i, 0), (uint8_t[]){255, 128, 0, 204}, 4); /* 255 is no ink */
        memcpy(pixel_at(&expected, i, 0), (uint8_t[]){204, 102, 0}, 3);
    }
    save_jpeg("in.jpg", &inks, (jpeg_form){.quality = 100, .untransformed = _i});
    hbi_options options = hbi_default_options();
    options.profile = HBI_PROFILE_IGNORE;
    hbi_image rgb = try_decoding_file("in.jpg", &options).image;
    ck_assert_int_le(largest_difference(&rgb, &expected), 1);
}
END_TEST

START_TEST(a_truncated_jpeg_is_reported) {
    size_t size = 0;
    const char *bytes = photo_file(_i, 100, 300, &size);
    const size_t cuts[] = {3, 100, size / 4, size / 2, size * 9 / 10, size - 20};
    for (size_t i = 0; i < HBC_COUNT(cuts); i++)
        ck_assert_str_eq(refusal_of(bytes, cuts[i]), "the file is truncated");
}
END_TEST

START_TEST(data_that_ends_early_is_reported) {
    size_t size = 0;
    char *bytes = photo_file(BASELINE, 200, 200, &size);
    memmove(bytes + size / 2, bytes + size - 2, 2);
    const char *message = refusal_of(bytes, size);
    ASSERT_CONTAINS(message, "premature end of data");
}
END_TEST

START_TEST(a_hole_in_the_data_is_reported) {
    size_t size = 0;
    char *bytes = photo_file(BASELINE, 400, 400, &size);
    /* As a lost sector leaves it. libjpeg alone makes stripes of it, with at most a warning. */
    memset(bytes + size / 2, 0, 4096);
    const char *message = refusal_of(bytes, size);
    ASSERT_CONTAINS(message, "bad JPEG: ");
}
END_TEST

enum { LONG_COMMENT = 60002 };

/* Together they are longer than the buffer that files are read through. */
static const char *two_comments(void) {
    static const uint8_t header[] = {0xff, 0xfe, (LONG_COMMENT - 2) >> 8, (LONG_COMMENT - 2) & 255};
    char *comments = free_after_test(calloc(2, LONG_COMMENT));
    memcpy(comments, header, sizeof header);
    memcpy(comments + LONG_COMMENT, header, sizeof header);
    return comments;
}

START_TEST(harmless_additions_to_a_jpeg_change_nothing) {
    size_t size = 0;
    char *bytes = photo_file(_i % 2, 64, 48, &size);
    hbi_image clean = decoded("in.jpg");
    static const char zeros[200];
    size_t tables = place_of(bytes, size, "\xff\xdb");
    switch (_i / 2) {
    case 0: write_spliced("in.jpg", bytes, size, tables, "stray", 5); break;
    case 1: write_spliced("in.jpg", bytes, size, size - 2, zeros, sizeof zeros); break;
    case 2: write_spliced("in.jpg", bytes, size, size, bytes, size / 2); break;
    case 3:
        write_spliced("in.jpg", bytes, size, tables, two_comments(), 2 * (size_t)LONG_COMMENT);
        break;
    default:
        bytes[place_of(bytes, size, "JFIF") + sizeof "JFIF"] = 3;
        write_file("in.jpg", bytes, size);
    }
    attempt odd = try_decoding_file("in.jpg", NULL);
    ASSERT_DONE(odd);
    ck_assert_int_eq(largest_difference(&odd.image, &clean), 0);
    static const char *const notes[] = {"stray bytes before a marker", "stray bytes after a scan",
                                        "", "", "an unknown JFIF version"};
    ck_assert_str_eq(odd.findings.notes, notes[_i / 2]);
}
END_TEST

/* An MPO is one JPEG after another, with an index in a segment of the kind that profiles use. */
START_TEST(an_mpo_gives_its_first_picture) {
    static const char index[] = "\xff\xe2\0\x0eMPF\0MM\0*\0\0\0\x08";
    size_t size = 0, second_size = 0;
    const char *bytes = photo_file(BASELINE, 64, 48, &size);
    hbi_image first = decoded("in.jpg"), second = photo_like(30, 70, 3, 9);
    save_jpeg("second.jpg", &second, (jpeg_form){0});
    const char *second_bytes = read_file("second.jpg", &second_size);
    write_spliced("in.mpo", bytes, size, size, second_bytes, second_size);
    bytes = read_file("in.mpo", &size);
    write_spliced("in.mpo", bytes, size, 2, index, sizeof index - 1);
    attempt both = try_decoding_file("in.mpo", NULL);
    ASSERT_DONE(both);
    ck_assert_int_eq(largest_difference(&both.image, &first), 0);
    ck_assert_str_eq(both.findings.notes, "");
}
END_TEST

/* At 4:1:1, the frequencies that suffice for the brightness would lose these stripes. */
START_TEST(coarse_colour_keeps_more_frequencies) {
    enter_temporary_folder();
    hbi_image stripes = flat_picture(640, 64, 3, 128);
    for (int i = 0; i < stripes.width * stripes.height; i++)
        pixel_at(&stripes, i, 0)[2] = (i + 16) % 64 < 32 ? 40 : 220;
    save_jpeg("in.jpg", &stripes, (jpeg_form){.across = 4, .down = 1, .quality = 100});
    hbi_image full = load_with_libjpeg("in.jpg");
    hbi_image thumbnail = thumbnail_of("in.jpg", box_of("40", HBI_FIT_INSIDE), NULL);
    ck_assert_double_gt(psnr_from_exact(&thumbnail, &full), 30);
}
END_TEST

START_TEST(kinds_of_jpeg_that_cannot_be_read_are_refused_by_name) {
    enum { KIND = 1, HEIGHT = 5, LUMA_SAMPLING = 11, CHROMA_SAMPLING = 14 };
    size_t size = 0;
    char *bytes = photo_file(BASELINE, 16, 16, &size);
    char *frame = bytes + place_of(bytes, size, "\xff\xc0");
    frame[KIND] = '\xc5';
    ck_assert_str_eq(refusal_of(bytes, size), "hierarchical JPEG cannot be read");
    frame[KIND] = '\xc0';
    frame[LUMA_SAMPLING] = 0x31;
    frame[CHROMA_SAMPLING] = 0x21;
    ck_assert_str_eq(refusal_of(bytes, size), "JPEG with fractional subsampling cannot be read");
    memset(frame + HEIGHT, 0, 2);
    ck_assert_str_eq(refusal_of(bytes, size),
                     "JPEG with no size in its header (DNL) cannot be read");
    memset(frame + HEIGHT, 0xf0, 4);
    ck_assert_str_eq(refusal_of(bytes, size), "the picture is 61680 x 61680, over the limit of "
                                              "1000000000 pixels (--max-pixels)");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_full_decoding_is_that_of_libjpeg, 0, HBC_COUNT(kinds));
    tcase_add_loop_test(tests, shortcuts_stay_close_to_a_full_decoding, 0, HBC_COUNT(kinds));
    tcase_add_loop_test(tests, exact_and_nearest_take_no_shortcut, 0, 3);
    tcase_add_loop_test(tests, a_shortcut_does_not_shift_the_picture, 0, 2);
    tcase_add_test(tests, a_small_thumbnail_skips_fine_scans);
    tcase_add_loop_test(tests, cmyk_becomes_rgb_by_the_plain_formula_if_colour_is_ignored, 0, 2);
    tcase_add_loop_test(tests, a_truncated_jpeg_is_reported, 0, CODINGS);
    tcase_add_test(tests, data_that_ends_early_is_reported);
    tcase_add_test(tests, a_hole_in_the_data_is_reported);
    tcase_add_loop_test(tests, harmless_additions_to_a_jpeg_change_nothing, 0, 10);
    tcase_add_test(tests, an_mpo_gives_its_first_picture);
    tcase_add_test(tests, coarse_colour_keeps_more_frequencies);
    tcase_add_test(tests, kinds_of_jpeg_that_cannot_be_read_are_refused_by_name);
}
