/* The estimate of noise, on drawn pictures with a known amount added. */
#include "files.h"
#include "fixtures.h"
#include "program.h"
#include "reference_camera.h"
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

static double squares(int x, int y) {
    return (x / 13 + y / 13) % 2 ? 60 : 190;
}

/* Rows of small letters with soft edges, and no margin. */
static double small_print(int x, int y) {
    int line = y / 9, letter = x / 5;
    double stroke = sin(x * 1.9 + line * 2.1) * sin(y * 1.3 + letter * 2.7) + 0.3 * sin(x * y);
    return 130 + 100 * tanh(6 * (0.3 - stroke));
}

/* Streaks whose direction and strength wander, as in fur, with no calm place between them. */
static double fur(int x, int y) {
    double level = 128;
    for (int octave = 0; octave < 4; octave++) {
        double wander = 9 * sin(x / 19.0 + octave) * cos(y / 23.0 + 2 * octave) + y / 11.0;
        double phase = (x * cos(octave) + y * sin(octave)) / 5 + wander;
        level += 24.0 / (1 << octave) * sin(phase * (1 << octave) / 2);
    }
    return level;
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

static hbi_noise measure_in_batches(const hbi_image *image, int batch) {
    hbc_error error = {0};
    hbi_image rows = *image;
    rows.pixels = NULL;
    hbi_noise_meter *meter = hbi_noise_meter_new(filterer_on(PORTABLE, 1), &rows, &error);
    ASSERT_OK(error);
    for (int y = 0; y < image->height; y += batch) {
        rows.pixels = image->pixels + y * image->stride;
        rows.height = batch < image->height - y ? batch : image->height - y;
        hbi_noise_meter_add(meter, &rows);
    }
    hbi_noise noise;
    hbi_noise_meter_finish(meter, &noise, &error);
    hbi_noise_meter_free(meter);
    ASSERT_OK(error);
    return noise;
}

static hbi_noise noise_of(hbi_image image) {
    return measure_in_batches(&image, image.height);
}

static double measure(hbi_image image) {
    return noise_of(image).sigma;
}

static hbi_image photo_of(scene *level_at, double iso) {
    hbi_image photo = draw(shaped(WIDTH, HEIGHT, 3), level_at, 0);
    ck_assert(simulate_camera(&photo, iso, 1));
    return photo;
}

static scene *const scenes[] = {hills, night, snow, busy};

START_TEST(neither_clipping_nor_texture_misleads_the_noise_meter) {
    const double sigmas[] = {5, 15, 25, 50}, tolerances[] = {0.3, 1, 1.5, 7};
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++)
        ck_assert_double_eq_tol(measure(draw(shaped(WIDTH, HEIGHT, 3), scenes[_i], sigmas[i])),
                                sigmas[i], tolerances[i]);
}

START_TEST(a_clean_picture_has_only_the_noise_of_its_rounding) {
    ck_assert_double_lt(measure(draw(shaped(WIDTH, HEIGHT, 3), scenes[_i], 0)), 1);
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
    hbi_noise whole = noise_of(image);
    for (size_t i = 0; i < HBC_COUNT(batches); i++) {
        hbi_noise found = measure_in_batches(&image, batches[i]);
        ck_assert_double_eq(found.sigma, whole.sigma);
        ck_assert_mem_eq(found.variance, whole.variance, sizeof whole.variance);
    }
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
    ck_assert_double_eq(measure(draw(shaped(WIDTH, HEIGHT, 3), small_print, 0)), 0);
}

START_TEST(edges_in_every_patch_do_not_hide_white_noise) {
    ck_assert_double_eq_tol(measure(draw(shaped(WIDTH, HEIGHT, 3), squares, 15)), 15, 1.5);
}

START_TEST(texture_is_not_noise_and_does_not_hide_it) {
    ck_assert_double_lt(measure(draw(shaped(WIDTH, HEIGHT, 3), fur, 0)), 2);
    for (int channels = 1; channels <= 3; channels += 2)
        for (int sigma = 3; sigma < 30; sigma *= 3)
            ck_assert_double_eq_tol(measure(draw(shaped(WIDTH, HEIGHT, channels), fur, sigma)),
                                    sigma, 0.15 * sigma);
}

START_TEST(a_few_patches_of_texture_are_not_taken_for_noise) {
    hbi_worker *worker = filterer_on(PORTABLE, 1);
    hbi_image whole = draw(shaped(WIDTH, HEIGHT, 1 + _i * 2), fur, 0), part = whole;
    for (int side = 16; side <= 48; side += 8)
        for (int corner = 0; corner < 200; corner += 13) {
            part.width = part.height = side;
            part.pixels = whole.pixels + corner * (whole.stride + whole.channels);
            hbi_noise noise;
            ck_assert(hbi_measure_noise(worker, &part, &noise, &(hbc_error){0}));
            ck_assert_double_lt(noise.sigma, 2);
        }
}

START_TEST(a_photo_on_a_large_blank_canvas_is_measured) {
    hbi_image photo = photo_of(hills, 1600), canvas = draw(shaped(900, 700, 3), hills, 0);
    memset(canvas.pixels, UINT8_MAX, canvas.stride * canvas.height);
    for (int y = 0; y < HEIGHT; y++)
        memcpy(canvas.pixels + (y + 200) * canvas.stride + 900, photo.pixels + y * photo.stride,
               (size_t)3 * WIDTH);
    ck_assert_double_eq_tol(measure(canvas) / measure(photo), 1, 0.3);
}

START_TEST(a_cameras_noise_is_found_at_its_true_strength) {
    const double isos[] = {400, 1600, 6400};
    hbi_image photo = photo_of(hills, isos[_i]), truth = photo_of(hills, 0);
    double squares = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < 3 * WIDTH; i++)
            squares +=
                pow(sample_at(&photo, i / 3, y, i % 3) - sample_at(&truth, i / 3, y, i % 3), 2);
    hbi_noise noise = noise_of(photo);
    ck_assert_double_eq_tol(hypot(noise.luma, noise.chroma) / sqrt(squares / (3 * WIDTH * HEIGHT)),
                            1, 0.25);
    ck_assert_double_gt(noise.variance[1][2][2], 3 * noise.variance[1][14][14]);
}

static double ramp(int x, int y) {
    (void)y;
    return 30 + 200.0 * x / WIDTH;
}

/* Noise is smeared by adding the same random number to each 2 x 2 pixels that overlap. */
static hbi_image with_smeared_noise(double at_black, double at_white) {
    hbi_image image = draw(shaped(WIDTH, HEIGHT, 1), ramp, 0);
    unsigned short state[3] = {1};
    double above[WIDTH + 1] = {0}, row[WIDTH + 1];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x <= WIDTH; x++)
            row[x] = standard_normal(state);
        for (int x = 0; x < WIDTH; x++) {
            double sigma = at_black + (at_white - at_black) * ramp(x, y) / 255;
            set_level(&image, x, y, 0,
                      ramp(x, y) + sigma * (row[x] + row[x + 1] + above[x] + above[x + 1]) / 2);
        }
        memcpy(above, row, sizeof row);
    }
    return image;
}

START_TEST(noise_is_measured_by_brightness) {
    hbi_noise even = noise_of(with_smeared_noise(4, 4)), dark = noise_of(with_smeared_noise(6, 2));
    ck_assert_double_eq_tol(even.luma, 4, 0.8);
    ck_assert_double_eq_tol(even.grain, 1.7, 0.4);
    ck_assert_double_eq_tol(even.by_brightness[1] / even.by_brightness[6], 1, 0.25);
    ck_assert_double_gt(dark.by_brightness[1] / dark.by_brightness[6], 2);
}

START_TEST(shot_noise_is_measured_by_brightness_too) {
    hbi_image image = draw(shaped(WIDTH, HEIGHT, 1 + _i * 2), ramp, 0);
    unsigned short state[3] = {1};
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < WIDTH * image.channels; i++) {
            int x = i / image.channels;
            set_level(&image, x, y, i % image.channels,
                      ramp(x, y) + sqrt(ramp(x, y) / 2) * standard_normal(state));
        }
    hbi_noise noise = noise_of(image);
    for (int tone = 2; tone < 7; tone++)
        ck_assert_double_eq_tol(noise.sigma * sqrtf(noise.by_brightness[tone]), sqrt(16 * tone + 8),
                                1.5);
}

/* The highest frequencies then hold only the noise of rounding, which is white. */
START_TEST(smooth_noise_is_not_taken_for_faint_white_noise) {
    hbc_error error = {0};
    hbi_image sharp = draw(shaped(WIDTH, HEIGHT, 3), ramp, 12), soft = draw(sharp, ramp, 0);
    hbi_gaussian_blur(filterer_on(PORTABLE, 1), &sharp, &soft, 1.2, &error);
    ASSERT_OK(error);
    ck_assert_double_gt(measure(soft), 4);
}

static const struct {
    int width, height;
    double sigma, tolerance;
} sizes[] = {
    {1, 1, 0, 1e-9}, {7, 500, 0, 1e-9}, {500, 7, 0, 1e-9},   {8, 8, 20, 8},     {16, 16, 20, 5},
    {13, 11, 20, 5}, {40, 33, 20, 2},   {20000, 8, 20, 1.5}, {9, 20000, 20, 1},
};

START_TEST(any_size_that_holds_a_patch_is_measured) {
    hbi_image image = draw(shaped(sizes[_i].width, sizes[_i].height, 3), hills, 20);
    ck_assert_double_eq_tol(measure(image), sizes[_i].sigma, sizes[_i].tolerance);
}

START_TEST(an_impossible_shape_is_refused) {
    hbc_error error = {0};
    hbi_image shape = shaped(10, 10, 5);
    ck_assert_ptr_null(hbi_noise_meter_new(filterer_on(PORTABLE, 1), &shape, &error));
    ASSERT_CONTAINS(error.message, "5 channels");
}

START_TEST(a_meter_that_lacks_rows_gives_no_answer) {
    hbc_error error = {0};
    hbi_image image = draw(shaped(40, 40, 3), hills, 5), some = image;
    hbi_noise_meter *meter = hbi_noise_meter_new(filterer_on(PORTABLE, 1), &image, &error);
    some.height = 25;
    hbi_noise_meter_add(meter, &some);
    ck_assert(!hbi_noise_meter_finish(meter, &(hbi_noise){0}, &error));
    ASSERT_CONTAINS(error.message, "25 rows of 40");
    hbi_noise_meter_free(meter);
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
    tcase_add_test(tests, edges_in_every_patch_do_not_hide_white_noise);
    tcase_add_test(tests, texture_is_not_noise_and_does_not_hide_it);
    tcase_add_loop_test(tests, a_cameras_noise_is_found_at_its_true_strength, 0, 3);
    tcase_add_loop_test(tests, a_few_patches_of_texture_are_not_taken_for_noise, 0, 2);
    tcase_add_test(tests, a_photo_on_a_large_blank_canvas_is_measured);
    tcase_add_loop_test(tests, shot_noise_is_measured_by_brightness_too, 0, 2);
    tcase_add_test(tests, noise_is_measured_by_brightness);
    tcase_add_test(tests, smooth_noise_is_not_taken_for_faint_white_noise);
    tcase_add_test(tests, an_impossible_shape_is_refused);
    tcase_add_test(tests, a_meter_that_lacks_rows_gives_no_answer);
}
