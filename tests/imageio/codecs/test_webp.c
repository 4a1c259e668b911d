/* Reading and writing WebP. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "webp_files.h"

START_TEST(a_decoded_webp_has_the_pixels_of_libwebp) {
    enter_temporary_folder();
    int channels = _i & 1 ? 4 : 3;
    hbi_image photo = photo_like(67, 45, channels, _i);
    save_webp("named.jpg", &photo, _i & 2);
    attempt ours = try_decoding_file("named.jpg", NULL);
    ASSERT_DONE(ours);
    ck_assert_str_eq(ours.findings.notes, "");
    hbi_image expected = load_with_libwebp("named.jpg", channels);
    ck_assert_int_eq(largest_difference(&ours.image, &expected), 0);
}
END_TEST

START_TEST(a_thumbnail_of_a_webp_is_that_of_the_same_png) {
    enter_temporary_folder();
    hbi_image photo = photo_like(250, 199, 3, 1);
    save_webp("in.webp", &photo, false);
    hbi_image full = load_with_libwebp("in.webp", 3);
    save_png("in.png", &full);
    hbi_box box = box_of("50x", HBI_FIT_INSIDE);
    hbi_image from_webp = thumbnail_of("in.webp", box, NULL);
    hbi_image from_png = thumbnail_of("in.png", box, NULL);
    ASSERT_SIZE(from_webp, 50, 40);
    ck_assert_int_eq(largest_difference(&from_webp, &from_png), 0);
}
END_TEST

START_TEST(a_webp_that_shrinks_much_is_nearly_exact_unless_asked) {
    enter_temporary_folder();
    hbi_image photo = photo_like(500, 400, 3, 1);
    save_webp("in.webp", &photo, false);
    hbi_image full = load_with_libwebp("in.webp", 3);
    save_png("in.png", &full);
    hbi_box box = box_of("50x", HBI_FIT_INSIDE);
    hbi_options options = hbi_default_options();
    options.exact = true;
    hbi_image from_png = thumbnail_of("in.png", box, NULL);
    hbi_image exact = thumbnail_of("in.webp", box, &options);
    hbi_image quick = thumbnail_of("in.webp", box, NULL);
    ck_assert_int_eq(largest_difference(&exact, &from_png), 0);
    ck_assert_double_ge(psnr_from_exact(&quick, &full), 48);
}
END_TEST

START_TEST(an_animation_gives_its_first_frame) {
    enter_temporary_folder();
    int margin = 4 * _i;
    hbi_image first = photo_like(20, 10, 3, 1);
    save_animated_webp("in.webp", &first, margin);
    hbi_image expected = flat_picture(20 + margin, 10 + margin, margin ? 4 : 3, 0);
    for (int y = 0; y < first.height; y++) {
        for (int x = 0; x < first.width; x++) {
            uint8_t *pixel = pixel_at(&expected, x + margin, y + margin);
            memcpy(memset(pixel, 255, expected.channels), pixel_at(&first, x, y), 3);
        }
    }
    attempt ours = try_decoding_file("in.webp", NULL);
    ASSERT_DONE(ours);
    ck_assert_int_eq(largest_difference(&ours.image, &expected), 0);
    ck_assert_str_eq(ours.findings.notes, "it is animated, and only its first frame is used");
}
END_TEST

START_TEST(zeros_in_place_of_the_end_of_a_webp_are_damage) {
    enter_temporary_folder();
    hbi_image photo = photo_like(640, 480, 3, 1);
    save_webp("in.webp", &photo, _i);
    size_t size = 0;
    char *bytes = read_file("in.webp", &size);
    memset(bytes + size / 2, 0, size - size / 2);
    attempt result = try_decoding(bytes, size, NULL);
    ck_assert(!result.is_done);
    ASSERT_CONTAINS(result.error.message, "bad WebP");
    hbi_options options = salvaging();
    ck_assert(try_decoding(bytes, size, &options).findings.is_salvaged);
}
END_TEST

START_TEST(the_zeros_that_end_a_blank_webp_are_not_damage) {
    enter_temporary_folder();
    hbi_image page = flat_picture(2000, 2000, 3, 0);
    save_webp("in.webp", &page, false);
    size_t size = 0;
    const char *bytes = read_file("in.webp", &size);
    ck_assert_mem_eq(bytes + size - 128, (char[128]){0}, 128);
    attempt result = try_decoding(bytes, size, NULL);
    ASSERT_DONE(result);
}
END_TEST

static hbi_image written(const hbi_image *image, int quality) {
    hbi_options options = hbi_default_options();
    options.quality = quality;
    hbc_error error = {0};
    ck_assert_msg(hbi_encode_file(image, "out.webp", &options, &error), "%s", error.message);
    return load_with_libwebp("out.webp", 4);
}

static hbi_image as_rgba(const hbi_image *image) {
    hbi_image rgba = flat_picture(image->width, image->height, 4, 255);
    for (int i = 0; i < image->width * image->height; i++) {
        const uint8_t *from = pixel_at(image, i, 0);
        for (int c = 0; c < 3; c++)
            pixel_at(&rgba, i, 0)[c] = from[image->channels < 3 ? 0 : c];
        if (image->channels % 2 == 0)
            pixel_at(&rgba, i, 0)[3] = from[image->channels - 1];
    }
    return rgba;
}

START_TEST(quality_sets_the_error_and_spares_alpha) {
    enter_temporary_folder();
    hbi_image photo = photo_like(63, 47, _i, 4), expected = as_rgba(&photo);
    hbi_image fine = written(&photo, 100), coarse = written(&photo, 10);
    ck_assert_int_le(largest_difference(&fine, &expected), 6);
    ck_assert_int_gt(largest_difference(&coarse, &expected), 12);
    for (int i = 0; i < photo.width * photo.height; i++)
        ck_assert(pixel_at(&coarse, i, 0)[3] == pixel_at(&expected, i, 0)[3]);
}
END_TEST

START_TEST(what_webp_cannot_hold_is_refused) {
    enter_temporary_folder();
    hbi_image image = flat_picture(_i ? 16384 : 1, 1, 3, 0);
    hbi_options options = hbi_default_options();
    options.quality = _i ? 50 : 101;
    hbc_error error = {0};
    ck_assert(!hbi_encode_file(&image, "out.webp", &options, &error));
    ASSERT_CONTAINS(error.message, _i ? "WebP cannot hold 16384 x 1" : "outside 1 to 100");
    ck_assert(!file_exists("out.webp"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_decoded_webp_has_the_pixels_of_libwebp, 0, 4);
    tcase_add_test(tests, a_thumbnail_of_a_webp_is_that_of_the_same_png);
    tcase_add_test(tests, a_webp_that_shrinks_much_is_nearly_exact_unless_asked);
    tcase_add_loop_test(tests, an_animation_gives_its_first_frame, 0, 2);
    tcase_add_loop_test(tests, zeros_in_place_of_the_end_of_a_webp_are_damage, 0, 2);
    tcase_add_test(tests, the_zeros_that_end_a_blank_webp_are_not_damage);
    tcase_add_loop_test(tests, quality_sets_the_error_and_spares_alpha, 1, 5);
    tcase_add_loop_test(tests, what_webp_cannot_hold_is_refused, 0, 2);
}
