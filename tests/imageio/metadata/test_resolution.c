/* Dots an inch, from each place that states them to each format. */
#include "attempts.h"
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

#include <math.h>
#include <png.h>

static hbi_blob exif_with_dpi(int x, int y, int orientation) {
    return exif_of(FIELDS({0x112, EXIF_LONG, WORDS(orientation)},
                          {0x11a, EXIF_FRACTION, WORDS(x, 1)}, {0x11b, EXIF_FRACTION, WORDS(y, 1)},
                          {0x128, EXIF_SHORT, BYTES("\0\2")}),
                   NULL);
}

static void save_with_density(hbi_blob unit_and_density) {
    save_tagged("in.jpg", photo_like(24, 16, 3, 1), NOTHING, NOTHING);
    hbi_blob file = file_blob("in.jpg");
    memcpy(file.bytes + 13, unit_and_density.bytes, 5);
    write_file("in.jpg", file.bytes, file.size);
}

/* It has 300 x 150. */
static const char *save_input(int which) {
    static const char *const paths[] = {"in.jpg", "in.png", "in.jpg", "in.webp"};
    enter_temporary_folder();
    save_tagged(paths[which], photo_like(24, 16, 3, 1),
                which >= 2 ? exif_with_dpi(300, 150, 1) : NOTHING, NOTHING);
    if (which == 0)
        save_with_density(BYTES("\1\1\x2c\0\x96"));
    if (which == 1)
        add_chunk("in.png", "pHYs", JOINED(WORDS(11811, 5906), BYTES("\1")), false);
    return paths[which];
}

static void assert_exif_dpi(const char *path, int x, int y) {
    for (int axis = 0; axis < 2; axis++) {
        const uint8_t *value = exif_value(exif_in(path), 0x11a + axis, EXIF_FRACTION);
        ck_assert_double_eq_tol((double)png_get_uint_32(value) / png_get_uint_32(value + 4),
                                axis ? y : x, 0.02);
    }
}

static void assert_dpi(const char *path, int x, int y) {
    hbi_blob file = file_blob(path);
    if (strstr(path, ".jpg"))
        ck_assert(holds(file, JOINED(BYTES("JFIF\0\1\1\1"), WORDS(x << 16 | y))));
    else if (strstr(path, ".png"))
        ck_assert(holds(file, JOINED(BYTES("pHYs"), WORDS(lround(x / 0.0254), lround(y / 0.0254)),
                                     BYTES("\1"))));
    else
        assert_exif_dpi(path, x, y);
}

static void convolve(const char *input, const char *output, hbi_convolution convolution,
                     const hbi_options *options) {
    hbc_error error = {0};
    convolution.kernel = (hbi_weights){(float[]){1}, 1, 1};
    convolution.is_general = true;
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_convolver *convolver = hbi_convolver_new(context, &convolution, &error);
    hbi_filterer *filterer = hbi_filterer_new(context, 1, &error);
    ck_assert_msg(hbi_convolve_input(convolver, filterer, &(hbi_input){input},
                                     &(hbi_output){output}, options, NULL, &error),
                  "%s", error.message);
    hbi_filterer_free(filterer);
    hbi_convolver_free(convolver);
    hbi_context_close(context);
}

START_TEST(the_filters_keep_the_resolution) {
    static const char *const extensions[] = {"jpg", "png", "webp"};
    const char *input = save_input(_i / 3), *outputs[3];
    for (int i = 0; i < 3; i++)
        outputs[i] = text_of("%d.%s", i, extensions[_i % 3]);
    ck_assert(hbi_blur_file(input, outputs[0], 1, NULL, &(hbc_error){0}));
    ck_assert(hbi_denoise_file(input, outputs[1], &(hbi_denoising){0}, NULL, &(hbc_error){0}));
    convolve(input, outputs[2], (hbi_convolution){0}, NULL);
    for (int i = 0; i < 3; i++)
        assert_dpi(outputs[i], 300, 150);
}
END_TEST

START_TEST(bmp_has_the_resolution_in_pixels_a_metre) {
    enum { RESOLUTION_AT = 38 };
    enter_temporary_folder();
    save_tagged("in.png", photo_like(24, 16, _i, 1), exif_with_dpi(300, 150, 1), NOTHING);
    ck_assert(hbi_blur_file("in.png", "out.bmp", 1, NULL, &(hbc_error){0}));
    hbi_blob file = file_blob("out.bmp");
    ck_assert_uint_eq(file.bytes[2] | file.bytes[3] << 8, file.size);
    ck_assert_mem_eq(file.bytes + RESOLUTION_AT, "\x23\x2e\0\0\x12\x17\0\0", 8);
}
END_TEST

START_TEST(centimetres_and_the_shape_of_a_pixel_stay) {
    hbi_blob density = _i ? BYTES("\2\0\x76\0\x76") : BYTES("\0\0\2\0\1");
    enter_temporary_folder();
    save_with_density(density);
    ck_assert(hbi_blur_file("in.jpg", "out.png", 1, NULL, &(hbc_error){0}));
    ck_assert(hbi_blur_file("out.png", "out.jpg", 1, NULL, &(hbc_error){0}));
    ck_assert(holds(file_blob("out.jpg"), JOINED(BYTES("JFIF\0\1\1"), density)));
}
END_TEST

START_TEST(turning_and_scaling_keep_the_size_on_paper) {
    static const struct {
        int orientation;
        hbi_convolution convolution;
        int x, y;
    } cases[] = {
        {6, .x = 150, 300}, {1, {.halves = true}, 150, 75}, {8, {.doubles = true}, 300, 600}};
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    enter_temporary_folder();
    save_tagged("in.jpg", photo_like(24, 16, 3, 1), exif_with_dpi(300, 150, cases[_i].orientation),
                xmp_with(" tiff:XResolution='300/1' tiff:YResolution='150/1'", ""));
    convolve("in.jpg", "out.jpg", cases[_i].convolution, &options);
    assert_dpi("out.jpg", cases[_i].x, cases[_i].y);
    assert_exif_dpi("out.jpg", cases[_i].x, cases[_i].y);
    ck_assert(holds(file_blob("out.jpg"), xmp_with("", "")));
}
END_TEST

START_TEST(a_thumbnail_has_a_resolution_only_with_the_rest_of_the_metadata) {
    const char *input = save_input(0);
    hbi_options options = hbi_default_options();
    ck_assert(hbi_thumbnail_file(input, "out.png", "8", &options, &(hbc_error){0}));
    ck_assert(!holds(file_blob("out.png"), BYTES("pHYs")));
    options.keep_metadata = true;
    ck_assert(hbi_thumbnail_file(input, "out.png", "8", &options, &(hbc_error){0}));
    assert_dpi("out.png", 300, 150);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_filters_keep_the_resolution, 0, 12);
    tcase_add_loop_test(tests, bmp_has_the_resolution_in_pixels_a_metre, 3, 5);
    tcase_add_loop_test(tests, centimetres_and_the_shape_of_a_pixel_stay, 0, 2);
    tcase_add_loop_test(tests, turning_and_scaling_keep_the_size_on_paper, 0, 3);
    tcase_add_test(tests, a_thumbnail_has_a_resolution_only_with_the_rest_of_the_metadata);
}
