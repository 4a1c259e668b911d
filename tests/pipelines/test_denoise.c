/* Each schedule of the denoiser, on a drawn picture with noise added. An odd _i is `fast`. */
#include "denoise/tables.h"
#include "denoising.h"
#include "pictures.h"
#include "program.h"
#include "reference_image.h"
#include "reference_noise.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hbi_image clean_picture(hbi_image shape) {
    hbi_image picture = random_picture(&(rng){1}, shape);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < (shape.channels < 3 ? 1 : 3); c++)
                set_level(&picture, x, y, c,
                          100 + 40 * sin(x / 9.0 + c) + 30 * cos(y / 5.0) +
                              (x % 37 < 14 && y % 29 < 17 ? 70 : 0));
    return picture;
}

static hbi_image noisy_picture(hbi_image shape, double sigma) {
    hbi_image picture = clean_picture(shape);
    add_gaussian_noise(&picture, sigma, 1);
    return picture;
}

static double db_from_clean(const hbi_image *picture) {
    hbi_image clean = clean_picture(*picture);
    return db_between(picture, &clean);
}

START_TEST(sigma_0_returns_the_input) {
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 45, 27, 3});
    hbi_image out = denoised(filterer_on(_i / 2, 1), &in, (hbi_denoising){0, _i % 2});
    ck_assert(isinf(db_between(&in, &out)));
}
END_TEST

START_TEST(schedules_remove_the_noise_and_agree_within_a_twentieth_of_a_db) {
    static const double sigmas[] = {15, 50};
    hbi_filterer *filterer = filterer_on(_i / 2, 2), *portable = filterer_on(PORTABLE, 1);
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++) {
        hbi_denoising denoising = {sigmas[i], _i % 2};
        hbi_image in = noisy_picture((hbi_image){NULL, 101, 61, 3}, sigmas[i]);
        hbi_image out = denoised(filterer, &in, denoising);
        hbi_image expected = denoised(portable, &in, denoising);
        ck_assert_double_gt(db_from_clean(&out), db_from_clean(&in) + (denoising.fast ? 2 : 5));
        ck_assert_double_eq_tol(db_from_clean(&out), db_from_clean(&expected), 0.05);
    }
}
END_TEST

static hbc_array *input_named(const hbc_kernel *kernel, hbc_array *inputs, const char *name) {
    size_t i = 0;
    while (strcmp(hbc_pipeline_input(hbc_kernel_pipeline(kernel), i).name, name) != 0)
        i++;
    return &inputs[i];
}

/* It changes by plane, and differently along the two frequencies. */
static void make_uneven(const hbc_array *table) {
    int size = (int)table->dims[1].size;
    for (int i = 0; i < 3 * size * size; i++) {
        int plane = i / (size * size), u = i / size % size, v = i % size;
        ((float *)table->data)[i] *= (float)((1 + plane) * (1 + 4 * u + v)) / (float)(5 * size);
    }
}

static hbi_image denoised_unevenly(int schedule, const hbi_image *in, bool fast, hbc_array nodes) {
    hbc_error error = {0};
    hbi_filterer *filterer = filterer_on(schedule, 1);
    Variant variant = {"denoise", {{"channels", 3}, {"bits", 8}, {"fast", fast}}};
    const hbc_kernel *kernel = context_kernel(filterer->context, variant, &error);
    ASSERT_OK(error);
    DenoiseTables tables = denoise_tables(in, (hbi_denoising){20, fast});
    hbc_array inputs[DENOISE_INPUTS] = {picture_array(in, 0, in->height)};
    denoise_arrays(&tables, inputs);
    make_uneven(input_named(kernel, inputs, "limit"));
    make_uneven(input_named(kernel, inputs, "noise"));
    *input_named(kernel, inputs, "nodes") = nodes;
    hbi_image out = random_picture(&(rng){2}, *in);
    hbc_array output = picture_array(&out, 0, out.height);
    hbc_kernel_run(kernel, inputs, &output, filterer->workspace, &error);
    ASSERT_OK(error);
    return out;
}

START_TEST(schedules_agree_on_noise_that_differs_by_plane_and_place) {
    enum { WIDTH = 150, HEIGHT = 29, ROWS = HEIGHT / 8 + 4, COLUMNS = WIDTH / 8 + 4 };
    float values[3 * 2 * ROWS * COLUMNS];
    unsigned short seed[3] = {1};
    for (int i = 0; i < (int)HBC_COUNT(values); i++) {
        bool is_gain = i / (ROWS * COLUMNS) % 2 == 0;
        values[i] = (float)(is_gain ? 3 * erand48(seed) - 1 : 40 * erand48(seed) - 20);
    }
    hbc_array nodes = FLOATS(values, 3, 2, ROWS, COLUMNS);
    hbi_image in = noisy_picture((hbi_image){NULL, WIDTH, HEIGHT, 3}, 20);
    hbi_image out = denoised_unevenly(_i / 2, &in, _i % 2, nodes);
    hbi_image expected = denoised_unevenly(PORTABLE, &in, _i % 2, nodes);
    hbi_image without = denoised_unevenly(PORTABLE, &in, _i % 2, FLOATS((float[6]){0}, 3, 2, 1, 1));
    ck_assert_double_gt(db_between(&out, &expected), 50);
    ck_assert_double_lt(db_between(&out, &without), 32);
}
END_TEST

/* Smooth, and near black in the top half and near white below. */
static hbi_image shadows_and_highlights(double from_end) {
    hbi_image picture = random_picture(&(rng){1}, (hbi_image){NULL, 96, 128, 3});
    for (int y = 0; y < picture.height; y++)
        for (int i = 0; i < picture.width * 3; i++) {
            int x = i / 3;
            double depth = from_end * (1 + 0.5 * sin(x / 30.0));
            set_level(&picture, x, y, i % 3, y < picture.height / 2 ? depth : 255 - depth);
        }
    return picture;
}

static double db_of_shadows(hbi_filterer *filterer, double from_end, double noise,
                            hbi_denoising denoising) {
    hbi_image clean = shadows_and_highlights(from_end), in = shadows_and_highlights(from_end);
    add_gaussian_noise(&in, noise, 1);
    hbi_image out = denoised(filterer, &in, denoising);
    return db_between(&out, &clean);
}

START_TEST(schedules_agree_in_shadows_and_highlights) {
    hbi_denoising denoising = {5, _i % 2};
    ck_assert_double_eq_tol(db_of_shadows(filterer_on(_i / 2, 2), 20, 5, denoising),
                            db_of_shadows(filterer_on(PORTABLE, 1), 20, 5, denoising), 0.05);
}
END_TEST

START_TEST(clipped_noise_leaves_no_grey_veil) {
    /* A veil of 0.3 sigma would allow 30.6 dB. */
    ck_assert_double_gt(db_of_shadows(filterer_on(PORTABLE, 1), 4, 25, (hbi_denoising){25, _i}),
                        33);
}
END_TEST

START_TEST(too_large_a_sigma_does_not_crush_shadows) {
    ck_assert_double_gt(db_of_shadows(filterer_on(PORTABLE, 1), 12, 2, (hbi_denoising){25, _i}),
                        45);
}
END_TEST

START_TEST(any_size_is_denoised_as_portable_does) {
    static const int sizes[][2] = {{1, 1}, {1, 20}, {30, 1}, {2, 3}, {16, 16}, {17, 9}};
    hbi_filterer *filterer = filterer_on(_i / 2, 1), *portable = filterer_on(PORTABLE, 1);
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_denoising denoising = {20, _i % 2};
        hbi_image in = noisy_picture((hbi_image){NULL, sizes[i][0], sizes[i][1], 3}, 20);
        hbi_image out = denoised(filterer, &in, denoising);
        hbi_image expected = denoised(portable, &in, denoising);
        ck_assert_double_gt(db_between(&out, &expected), 45);
    }
}
END_TEST

START_TEST(each_edge_is_denoised) {
    hbi_image shape = {NULL, 203, 190, 3}, in = noisy_picture(shape, 25);
    hbi_image pictures[] = {clean_picture(shape), in,
                            denoised(filterer_on(AVX2, 1), &in, (hbi_denoising){25, _i})};
    for (int edge = 0; edge < 4; edge++) {
        hbi_image lines[3];
        for (int i = 0; i < 3; i++) {
            lines[i] = pictures[i];
            lines[i].pixels += edge == 1 ? 3 * (shape.width - 1) : 0;
            lines[i].pixels += edge == 3 ? lines[i].stride * (shape.height - 1) : 0;
            *(edge < 2 ? &lines[i].width : &lines[i].height) = 1;
        }
        ck_assert_double_gt(db_between(&lines[2], &lines[0]), db_between(&lines[1], &lines[0]) + 4);
    }
}
END_TEST

/* A kernel takes seconds to compile, so each schedule gets one format beside RGB. */
START_TEST(every_format_is_denoised_and_keeps_its_alpha) {
    static const hbi_image formats[SCHEDULE_COUNT] = {
        [PORTABLE] = {.channels = 1, .is_16_bit = true},
        [AVX2] = {.channels = 4},
        [AVX512] = {.channels = 2},
        [AMX] = {.channels = 2, .is_16_bit = true},
        [CUDA] = {.channels = 4, .is_16_bit = true},
        [TENSORCORE] = {.channels = 1}};
    hbi_image shape = formats[_i];
    shape.width = 70, shape.height = 37;
    hbi_image in = noisy_picture(shape, 15);
    hbi_image out = denoised(filterer_on(_i, 1), &in, (hbi_denoising){15, _i != AVX2});
    ck_assert_double_gt(db_from_clean(&out), db_from_clean(&in) + 3);
    for (int i = 0; shape.channels % 2 == 0 && i < shape.width * shape.height; i++)
        ck_assert_int_eq(sample_at(&out, i % shape.width, i / shape.width, shape.channels - 1),
                         sample_at(&in, i % shape.width, i / shape.width, shape.channels - 1));
}
END_TEST

/* The processor's pictures are large enough for several tasks each way. */
START_TEST(strips_give_the_same_pixels) {
    hbi_denoising denoising = {25, _i % 2};
    hbi_filterer *filterer = filterer_on(_i / 2, 2);
    hbi_image shape = _i / 2 < AMX ? (hbi_image){NULL, 1100, 300, 3} : (hbi_image){NULL, 9, 90, 3};
    hbi_image in = noisy_picture(shape, 25), whole = denoised(filterer, &in, denoising);
    hbi_image out = denoised_in_strips(filterer, &in, denoising);
    ck_assert(isinf(db_between(&out, &whole)));
    ck_assert_double_gt(db_from_clean(&whole), db_from_clean(&in) + 4);
}
END_TEST

static hbi_image stripes_on_clear(hbi_image shape, double hidden) {
    hbi_image picture = noisy_picture(shape, 15);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; (x + y) % 40 < 25 && c < shape.channels; c++)
                set_level(&picture, x, y, c, c == shape.channels - 1 ? 0 : hidden);
    return picture;
}

/* The formats are those of the test of every format, whose kernels are compiled by now. */
START_TEST(hidden_colours_change_nothing_in_strips_or_on_the_device) {
    int schedule = (int[]){AVX2, AMX, CUDA}[_i];
    hbi_image shape = {NULL, 12, 100, schedule == AMX ? 2 : 4, .is_16_bit = schedule != AVX2};
    hbi_denoising denoising = {15, schedule != AVX2};
    hbi_filterer *filterer = filterer_on(schedule, 1);
    hbi_image on_black = stripes_on_clear(shape, 0), in = stripes_on_clear(shape, 200);
    hbi_image whole = denoised(filterer, &on_black, denoising);
    hbc_error error = {0};
    hbc_device *device = schedule == CUDA ? hbc_device_open(&error) : NULL;
    hbi_image source = device ? copy_on_device(device, &in) : in;
    hbi_image out = denoised_in_strips(filterer, &source, denoising);
    if (device) {
        hbc_device_free(device, HBC_MEMORY_DEVICE, source.pixels);
        hbc_device_close(device);
    }
    ASSERT_OK(error);
    ck_assert(isinf(db_between(&out, &whole)));
}
END_TEST

static int64_t multiply_adds_for(hbi_filterer *filterer, int schedule, hbi_image shape, bool fast) {
    hbi_image in = random_picture(&(rng){1}, shape);
    int64_t before = matrix_multiply_adds(schedule);
    denoised(filterer, &in, (hbi_denoising){10, fast});
    return matrix_multiply_adds(schedule) - before;
}

/* For each sample. Differences along both sides leave out what the borders cost. */
static double multiply_adds_inside(int schedule, bool fast) {
    const int width = fast ? 1024 : 512, height = schedule == AMX ? 8 : fast ? 32 : 16;
    hbi_filterer *filterer = filterer_on(schedule, 1);
    int64_t total = 0;
    for (int wide = 0; wide < 2; wide++)
        for (int tall = 0; tall < 2; tall++) {
            hbi_image shape = {NULL, 1 + wide * width, 1 + tall * height, 3};
            total += (wide == tall ? 1 : -1) * multiply_adds_for(filterer, schedule, shape, fast);
        }
    return (double)total / (width * height * 3);
}

START_TEST(every_transform_is_a_matrix_product) {
    int schedule = _i / 2 ? TENSORCORE : AMX;
    /* Down, spectrum, back and up: each product's results for a sample, times its depth. Some
     * compute 16 more tiles for every 128 or 64. AMX rounds 8 frequencies up to 16, and
     * its two forward transforms are three products each. */
    const double depth = schedule == AMX ? 32 : 16, more = schedule == AMX ? 1.125 : 1.25;
    double fast = schedule == AMX ? 3 * (2 * 1.25 + 4 * more) + 4 * more + 2 : 2 + 4 + 4 * more + 2;
    double threshold = schedule == AMX ? 3 * (4 + 8) + 8 + 4 : 2 + 4 + 4 * more + 2;
    double wiener = schedule == AMX ? 3 * (8 + 32) + 16 + 4 : 8 + (32 + 16) * more + 4;
    ck_assert_double_eq(multiply_adds_inside(schedule, _i % 2),
                        depth * (_i % 2 ? fast : threshold + wiener));
}
END_TEST

START_TEST(wrong_products_spoil_a_denoised_picture) {
    int schedule = _i / 2 ? TENSORCORE : AMX;
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    hbi_denoising denoising = {25, _i % 2};
    hbi_image in = noisy_picture((hbi_image){NULL, 40, 30, 3}, 25);
    hbi_image out = denoised(filterer_on(schedule, 1), &in, denoising);
    hbi_image expected = denoised(filterer_on(PORTABLE, 1), &in, denoising);
    ck_assert_double_lt(db_from_clean(&out), db_from_clean(&expected) - 0.05);
}
END_TEST

START_TEST(a_strip_without_its_margin_is_refused) {
    hbc_error error = {0};
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 9, 8, 3});
    hbi_image out = random_picture(&(rng){2}, in);
    ck_assert(!hbi_denoise_strip(filterer_on(PORTABLE, 1), &in, 40, &out, 40, 100,
                                 (hbi_denoising){5}, &error));
    ASSERT_CONTAINS(error.message, "'in'");
}
END_TEST

void add_tests(TCase *tests) {
    int count = 2 * SCHEDULE_COUNT;
    ADD_TO_ITS_SUITE(tests, sigma_0_returns_the_input, 0, count, _i / 2);
    ADD_TO_ITS_SUITE(tests, schedules_remove_the_noise_and_agree_within_a_twentieth_of_a_db, 0,
                     count, _i / 2);
    ADD_TO_ITS_SUITE(tests, schedules_agree_on_noise_that_differs_by_plane_and_place, 2, count,
                     _i / 2);
    ADD_TO_ITS_SUITE(tests, schedules_agree_in_shadows_and_highlights, 2, count, _i / 2);
    ADD_TO_ITS_SUITE(tests, clipped_noise_leaves_no_grey_veil, 0, 2, PORTABLE);
    ADD_TO_ITS_SUITE(tests, too_large_a_sigma_does_not_crush_shadows, 0, 2, PORTABLE);
    ADD_TO_ITS_SUITE(tests, any_size_is_denoised_as_portable_does, 2, count, _i / 2);
    ADD_TO_ITS_SUITE(tests, each_edge_is_denoised, 0, 2, AVX2);
    ADD_TO_ITS_SUITE(tests, every_format_is_denoised_and_keeps_its_alpha, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, strips_give_the_same_pixels, 0, count, _i / 2);
    ADD_TO_ITS_SUITE(tests, hidden_colours_change_nothing_in_strips_or_on_the_device, 0, 3,
                     _i == 0 ? AVX2 : AMX);
    ADD_TO_ITS_SUITE(tests, every_transform_is_a_matrix_product, 0, 4, AMX);
    ADD_TO_ITS_SUITE(tests, wrong_products_spoil_a_denoised_picture, 0, 4, AMX);
    ADD_TO_ITS_SUITE(tests, a_strip_without_its_margin_is_refused, 0, 1, PORTABLE);
}
