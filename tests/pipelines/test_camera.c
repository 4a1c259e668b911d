/* The simulated camera must keep the scene, and make noise with the traits of a real camera's. */
#include "files.h"
#include "reference_camera.h"
#include "reference_image.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 96, ISO = 1600 };

/* Rows are padded. */
static hbi_image flat(int width, int height, const uint8_t colour[3]) {
    hbi_image scene = {NULL, width, height, 3, 3 * width + 5};
    scene.pixels = free_after_test(calloc(height, scene.stride));
    for (int y = 0; y < height; y++)
        for (int i = 0; i < 3 * width; i++)
            scene.pixels[y * scene.stride + i] = colour[i % 3];
    return scene;
}

static hbi_image photo_of_grey(uint8_t level, double iso, uint16_t seed) {
    hbi_image photo = flat(SIDE, SIDE, (uint8_t[]){level, level, level});
    ck_assert(simulate_camera(&photo, iso, seed));
    return photo;
}

/* Gives the covariance of one colour's noise between pixels that lie `lag` apart in a row. */
static double covariance(uint8_t level, double iso, int colour, int lag) {
    hbi_image photo = photo_of_grey(level, iso, 1);
    double sum = 0;
    for (int y = 0; y < SIDE; y++) {
        const uint8_t *row = photo.pixels + y * photo.stride + colour;
        for (ptrdiff_t x = 0; x + lag < SIDE; x++)
            sum += (row[3 * x] - level) * (row[3 * (x + lag)] - level);
    }
    return sum / (SIDE * (SIDE - lag));
}

START_TEST(without_noise_the_camera_keeps_a_flat_colour_up_to_the_edges) {
    static const int sizes[][2] = {{2, 2}, {3, 2}, {9, 14}};
    hbi_image photo = flat(sizes[_i][0], sizes[_i][1], (uint8_t[]){250, 3, 90});
    const double *scene = free_after_test(reference_samples(&photo));
    ck_assert(simulate_camera(&photo, 0, 1));
    ck_assert_double_eq(reference_max_error(&photo, scene), 0);
}

static hbi_image grey_waves(double shift) {
    hbi_image scene = flat(SIDE, SIDE, (uint8_t[3]){0});
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memset(scene.pixels + y * scene.stride + 3 * x,
                   (int)(128 + 30 * cos((x + shift) / 2) + 30 * cos((y + shift) / 3)), 3);
    return scene;
}

/* The antialiasing filter moves the picture by half a pixel. */
START_TEST(without_noise_the_camera_keeps_grey_detail) {
    hbi_image photo = grey_waves(0), moved = grey_waves(0.5);
    ck_assert(simulate_camera(&photo, 0, 1));
    ck_assert_double_gt(reference_psnr(&photo, free_after_test(reference_samples(&moved))), 43);
}

START_TEST(the_seed_decides_the_cameras_noise) {
    hbi_image first = photo_of_grey(128, ISO, 1);
    ck_assert_mem_eq(first.pixels, photo_of_grey(128, ISO, 1).pixels, SIDE * first.stride);
    ck_assert_mem_ne(first.pixels, photo_of_grey(128, ISO, 2).pixels, SIDE * first.stride);
}

START_TEST(shot_noise_has_a_variance_in_proportion_to_the_iso) {
    ck_assert_double_eq_tol(covariance(180, 4 * ISO, 1, 0) / covariance(180, ISO, 1, 0), 4, 0.2);
}

START_TEST(the_cameras_noise_depends_on_brightness_and_colour) {
    ck_assert_double_gt(covariance(30, 8 * ISO, 1, 0), 1.5 * covariance(180, 8 * ISO, 1, 0));
    ck_assert_double_gt(covariance(128, ISO, 0, 0), 1.5 * covariance(128, ISO, 1, 0));
}

START_TEST(the_cameras_noise_is_smeared_over_nearby_pixels) {
    double variance = covariance(128, ISO, 0, 0);
    ck_assert_double_gt(covariance(128, ISO, 0, 1), 0.25 * variance);
    ck_assert_double_lt(fabs(covariance(128, ISO, 0, 5)), 0.05 * variance);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, without_noise_the_camera_keeps_a_flat_colour_up_to_the_edges, 0, 3);
    tcase_add_test(tests, without_noise_the_camera_keeps_grey_detail);
    tcase_add_test(tests, the_seed_decides_the_cameras_noise);
    tcase_add_test(tests, shot_noise_has_a_variance_in_proportion_to_the_iso);
    tcase_add_test(tests, the_cameras_noise_depends_on_brightness_and_colour);
    tcase_add_test(tests, the_cameras_noise_is_smeared_over_nearby_pixels);
}
