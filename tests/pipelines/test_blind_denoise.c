/* Each schedule of the denoiser, where it measures the noise itself. An odd _i is `fast`. */
#include "denoising.h"
#include "program.h"
#include "reference_camera.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

static hbi_image photo_at(int width, int height, double iso) {
    hbi_image photo = random_picture(&(rng){1}, (hbi_image){NULL, width, height, 3});
    for (int y = 0; y < height; y++)
        for (int i = 0; i < 3 * width; i++) {
            int x = i / 3, c = i % 3;
            set_level(&photo, x, y, c,
                      110 + 50 * sin(x / 70.0 + y / 90.0 + c) +
                          (x % 97 < 24 && y % 83 < 27 ? 60 : 0));
        }
    ck_assert(simulate_camera(&photo, iso, 1));
    return photo;
}

static hbi_noise measured(hbi_worker *worker, const hbi_image *image) {
    hbc_error error = {0};
    hbi_noise noise;
    hbi_measure_noise(worker, image, &noise, &error);
    ASSERT_OK(error);
    return noise;
}

START_TEST(schedules_remove_a_cameras_noise_and_agree_within_a_twentieth_of_a_db) {
    hbi_worker *worker = filterer_on(_i / 2, 2);
    hbi_denoising blind = {HBI_UNKNOWN_NOISE, _i % 2};
    hbi_image in = photo_at(93, 61, 2000), truth = photo_at(93, 61, 0);
    hbi_image out = denoised(worker, &in, blind);
    hbi_image expected = denoised(filterer_on(PORTABLE, 1), &in, blind);
    ck_assert_double_gt(db_between(&out, &truth), db_between(&in, &truth) + 6);
    ck_assert_double_eq_tol(db_between(&out, &truth), db_between(&expected, &truth), 0.05);
}
END_TEST

START_TEST(the_coarse_pass_removes_blotches) {
    hbi_worker *worker = filterer_on(PORTABLE, 1);
    hbi_image in = photo_at(300, 260, 6400), truth = photo_at(300, 260, 0);
    hbi_noise noise = measured(worker, &in), without = noise;
    memset(without.blotch_limit, 0, sizeof without.blotch_limit);
    hbi_image out = denoised(worker, &in, (hbi_denoising){.fast = _i, .noise = &noise});
    hbi_image blotchy = denoised(worker, &in, (hbi_denoising){.fast = _i, .noise = &without});
    ck_assert_double_gt(db_between(&out, &truth), db_between(&blotchy, &truth) + 0.4);
}
END_TEST

static hbi_image with_clear_stripes(const hbi_image *rgb, double hidden) {
    hbi_image picture = random_picture(&(rng){3}, (hbi_image){NULL, rgb->width, rgb->height, 4});
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++) {
            bool is_clear = (x / 4 + y) % 100 < 30;
            for (int c = 0; c < 3; c++)
                set_level(&picture, x, y, c, is_clear ? hidden : sample_at(rgb, x, y, c));
            set_level(&picture, x, y, 3, is_clear ? 0 : 255);
        }
    return picture;
}

/* The picture with alpha needs the whole margin, and has other hidden colours in its strips. */
START_TEST(strips_give_the_same_pixels) {
    enum { WIDTH = 150, HEIGHT = 400 };
    hbi_worker *worker = filterer_on(AVX2, 2);
    hbi_image photo = photo_at(WIDTH, HEIGHT, 6400);
    hbi_image in = _i == 2 ? with_clear_stripes(&photo, 0) : photo;
    hbi_noise noise;
    hbi_image whole =
        denoised(worker, &in, (hbi_denoising){HBI_UNKNOWN_NOISE, _i % 2, .found = &noise});
    ck_assert_double_lt(db_between(&whole, &in), 30);

    in = _i == 2 ? with_clear_stripes(&photo, 200) : photo;
    hbi_image out =
        denoised_in_strips(worker, &in, (hbi_denoising){.fast = _i % 2, .noise = &noise});
    ck_assert(isinf(db_between(&out, &whole)));
}
END_TEST

START_TEST(any_size_takes_noise_that_was_measured_elsewhere) {
    static const int sizes[][2] = {{1, 1}, {1, 20}, {30, 1}, {7, 9}, {8, 8}, {17, 23}};
    hbi_worker *worker = filterer_on(AVX2, 1);
    hbi_image photo = photo_at(100, 100, 2000);
    hbi_noise noise = measured(worker, &photo);
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image flat = random_picture(&(rng){1}, (hbi_image){NULL, sizes[i][0], sizes[i][1], 3});
        for (int y = 0; y < flat.height; y++)
            memset(flat.pixels + y * flat.stride, 77, (size_t)3 * flat.width);
        hbi_image out = denoised(worker, &flat, (hbi_denoising){.fast = _i, .noise = &noise});
        ck_assert(isinf(db_between(&out, &flat)));
    }
}
END_TEST

START_TEST(a_picture_on_the_device_is_measured_and_cleaned_as_on_the_host) {
    hbc_error error = {0};
    hbi_worker *worker = filterer_on(CUDA, 1);
    hbi_denoising blind = {HBI_UNKNOWN_NOISE, true};
    hbi_image in = photo_at(93, 61, 2000), expected = denoised(worker, &in, blind);
    hbc_device *device = hbc_device_open(&error);
    ASSERT_OK(error);
    hbi_image there = copy_on_device(device, &in);
    hbi_image out = denoised(worker, &there, blind);
    hbc_device_free(device, HBC_MEMORY_DEVICE, there.pixels);
    hbc_device_close(device);
    ck_assert_double_lt(db_between(&out, &in), 35);
    ck_assert(isinf(db_between(&out, &expected)));
}
END_TEST

START_TEST(a_strip_cannot_be_measured_alone) {
    hbc_error error = {0};
    hbi_image in = photo_at(20, 20, 0), out = photo_at(20, 20, 0);
    ck_assert(!hbi_denoise_strip(filterer_on(PORTABLE, 1), &in, 0, &out, 0, 20,
                                 (hbi_denoising){HBI_UNKNOWN_NOISE}, &error));
    ASSERT_CONTAINS(error.message, "measure the noise first");
}
END_TEST

START_TEST(noise_that_is_all_zeros_leaves_the_picture_alone) {
    hbi_image in = photo_at(60, 50, 2000);
    hbi_denoising nothing = {.fast = _i, .noise = &(hbi_noise){0}};
    hbi_image out = denoised(filterer_on(PORTABLE, 1), &in, nothing);
    ck_assert(isinf(db_between(&out, &in)));
}
END_TEST

START_TEST(noise_with_a_negative_or_boundless_figure_is_refused) {
    static const float bad[] = {-1, NAN, INFINITY, 1e30F};
    static const char *const names[] = {"variance", "by_brightness", "blotch_limit", "overshoot"};
    hbi_worker *worker = filterer_on(PORTABLE, 1);
    hbi_image in = photo_at(20, 20, 0), out = photo_at(20, 20, 0);
    for (size_t i = 0; i < HBC_COUNT(names) * HBC_COUNT(bad); i++) {
        hbi_noise noise = {0};
        float *figures[] = {&noise.variance[2][15][15], &noise.by_brightness[7],
                            &noise.blotch_limit[2], &noise.overshoot};
        *figures[i / HBC_COUNT(bad)] = bad[i % HBC_COUNT(bad)];
        hbc_error error = {0};
        ck_assert(!hbi_denoise(worker, &in, &out, (hbi_denoising){.noise = &noise}, &error));
        ASSERT_CONTAINS(error.message, names[i / HBC_COUNT(bad)]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    ADD_TO_ITS_SUITE(tests, schedules_remove_a_cameras_noise_and_agree_within_a_twentieth_of_a_db,
                     2, 2 * SCHEDULE_COUNT, _i / 2);
    ADD_TO_ITS_SUITE(tests, the_coarse_pass_removes_blotches, 0, 2, PORTABLE);
    ADD_TO_ITS_SUITE(tests, strips_give_the_same_pixels, 0, 3, AVX2);
    ADD_TO_ITS_SUITE(tests, any_size_takes_noise_that_was_measured_elsewhere, 0, 2, AVX2);
    ADD_TO_ITS_SUITE(tests, a_picture_on_the_device_is_measured_and_cleaned_as_on_the_host, 0, 1,
                     CUDA);
    ADD_TO_ITS_SUITE(tests, a_strip_cannot_be_measured_alone, 0, 1, PORTABLE);
    ADD_TO_ITS_SUITE(tests, noise_that_is_all_zeros_leaves_the_picture_alone, 0, 2, PORTABLE);
    ADD_TO_ITS_SUITE(tests, noise_with_a_negative_or_boundless_figure_is_refused, 0, 1, PORTABLE);
}
