/* The estimate of noise, on drawn pictures with a known amount added. */
#include "files.h"
#include "fixtures.h"
#include "program.h"
#include "reference_noise.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 331, HEIGHT = 253 };

/* In 8-bit levels. */
typedef double scene(int x, int y);

static double hills(int x, int y) {
    return 128 + 50 * sin(x / 23.0) + 40 * cos(y / 17.0);
}

static double night(int x, int y) {
    return hills(x, y) / 16;
}

static double snow(int x, int y) {
    return 255 - night(x, y);
}

/* Rings that reach the finest frequency, and leave two fifths of the picture calm. */
static double busy(int x, int y) {
    return y < HEIGHT * 2 / 5 ? hills(x, y) : 128 + 70 * sin((x * x + y * y) / 200.0);
}

static double lettering(int x, int y) {
    return x % 7 < 2 || (y + x / 7) % 11 == 0 ? 20 : 240;
}

/* Every channel gets the scene, alpha too. Rows are padded. */
static hbi_image draw(hbi_image shape, scene *level_at, double sigma) {
    shape.stride = ((ptrdiff_t)shape.width * shape.channels + 3) * (shape.is_16_bit ? 2 : 1);
    shape.pixels = free_after_test(calloc(shape.height, shape.stride));
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < shape.channels; c++)
                set_level(&shape, x, y, c, level_at(x, y));
    add_gaussian_noise(&shape, sigma, 1);
    return shape;
}

static hbi_image shaped(int width, int height, int channels) {
    return (hbi_image){.width = width, .height = height, .channels = channels};
}

static double measure_in_batches(const hbi_image *image, int batch) {
    hbc_error error = {0};
    hbi_image rows = *image;
    rows.pixels = NULL;
    hbi_noise_meter *meter = hbi_noise_meter_new(&rows, &error);
    ck_assert_msg(meter, "%s", error.message);
    for (int y = 0; y < image->height; y += batch) {
        rows.pixels = image->pixels + y * image->stride;
        rows.height = batch < image->height - y ? batch : image->height - y;
        hbi_noise_meter_add(meter, &rows);
    }
    double sigma = hbi_noise_meter_sigma(meter);
    hbi_noise_meter_free(meter);
    return sigma;
}

static double measure(hbi_image image) {
    return measure_in_batches(&image, image.height);
}

static scene *const scenes[] = {hills, night, snow, busy};

START_TEST(neither_clipping_nor_texture_misleads_the_noise_meter) {
    const double sigmas[] = {5, 15, 25, 50}, tolerances[] = {0.3, 1, 1.5, 7};
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++)
        ck_assert_double_eq_tol(measure(draw(shaped(WIDTH, HEIGHT, 3), scenes[_i], sigmas[i])),
                                sigmas[i], tolerances[i]);
}

START_TEST(a_clean_picture_has_only_the_noise_of_its_rounding) {
    ck_assert_double_lt(measure(draw(shaped(WIDTH, HEIGHT, 3), scenes[_i], 0)), 0.5);
}

START_TEST(every_layout_is_read_in_8_bit_levels) {
    hbi_image shape = shaped(WIDTH, HEIGHT, 1 + _i / 2);
    shape.is_16_bit = _i % 2;
    ck_assert_double_eq_tol(measure(draw(shape, hills, 15)), 15, 0.5);
}

START_TEST(sixteen_bits_show_noise_below_one_level) {
    hbi_image shape = shaped(WIDTH, HEIGHT, 3);
    shape.is_16_bit = true;
    ck_assert_double_eq_tol(measure(draw(shape, hills, 0.1)), 0.1, 0.01);
}

START_TEST(the_estimate_does_not_depend_on_the_batches_of_rows) {
    hbi_image image = draw(shaped(WIDTH, 3 * HEIGHT, 4), busy, 20);
    const int batches[] = {1, 3, 8, 128};
    for (size_t i = 0; i < HBC_COUNT(batches); i++)
        ck_assert_double_eq(measure_in_batches(&image, batches[i]), measure(image));
}

START_TEST(what_lies_under_clear_pixels_is_ignored) {
    hbi_image image = draw(shaped(WIDTH, HEIGHT, 2), hills, 25);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH * 3 / 4; x++) {
            set_level(&image, x, y, 0, hills(x, y));
            set_level(&image, x, y, 1, 0);
        }
    }
    ck_assert_double_eq_tol(measure(image), 25, 1.5);
}

START_TEST(a_plain_border_does_not_hide_the_noise) {
    hbi_image image = draw(shaped(WIDTH, HEIGHT, 1), hills, 25);
    memset(image.pixels, 16, image.stride * (HEIGHT / 2));
    ck_assert_double_eq_tol(measure(image), 25, 1.5);
}

START_TEST(lettering_is_not_noise) {
    ck_assert_double_eq(measure(draw(shaped(WIDTH, HEIGHT, 1), lettering, 0)), 0);
}

static const struct {
    int width, height;
    double sigma, tolerance;
} sizes[] = {
    {1, 1, 0, 1e-9}, {7, 500, 0, 1e-9}, {500, 7, 0, 1e-9}, {8, 8, 20, 8},
    {40, 33, 20, 2}, {20000, 8, 20, 1}, {9, 20000, 20, 1},
};

START_TEST(any_size_that_holds_a_patch_is_measured) {
    hbi_image image = draw(shaped(sizes[_i].width, sizes[_i].height, 3), hills, 20);
    ck_assert_double_eq_tol(measure(image), sizes[_i].sigma, sizes[_i].tolerance);
}

START_TEST(an_impossible_shape_is_refused) {
    hbc_error error = {0};
    hbi_image shape = shaped(10, 10, 5);
    ck_assert_ptr_null(hbi_noise_meter_new(&shape, &error));
    ASSERT_CONTAINS(error.message, "5 channels");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, neither_clipping_nor_texture_misleads_the_noise_meter, 0,
                        HBC_COUNT(scenes));
    tcase_add_loop_test(tests, a_clean_picture_has_only_the_noise_of_its_rounding, 0,
                        HBC_COUNT(scenes));
    tcase_add_loop_test(tests, every_layout_is_read_in_8_bit_levels, 0, 8);
    tcase_add_test(tests, sixteen_bits_show_noise_below_one_level);
    tcase_add_test(tests, the_estimate_does_not_depend_on_the_batches_of_rows);
    tcase_add_test(tests, what_lies_under_clear_pixels_is_ignored);
    tcase_add_test(tests, a_plain_border_does_not_hide_the_noise);
    tcase_add_test(tests, lettering_is_not_noise);
    tcase_add_loop_test(tests, any_size_that_holds_a_patch_is_measured, 0, HBC_COUNT(sizes));
    tcase_add_test(tests, an_impossible_shape_is_refused);
}
