/* Each schedule of the blur, against float64. */
#include "fixtures.h"
#include "program.h"
#include "reference_gaussian.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

/* On either side of each change of method. */
static const double sigmas[] = {0.3, 0.5, 0.8, 1, 1.4, 2, 3, 4.2, 5.99, 6, 8, 13, 32, 100, 1000};

static hbi_image blurred(hbi_filterer *filterer, const hbi_image *in, double sigma) {
    hbc_error error = {0};
    hbi_image out = random_picture(&(rng){in->width}, *in);
    hbi_gaussian_blur(filterer, in, &out, sigma, &error);
    ASSERT_OK(error);
    return out;
}

/* Noise on the right. On the left, black and white in blocks and stripes, which reach the edges. */
static hbi_image hard_picture(hbi_image shape) {
    hbi_image picture = random_picture(&(rng){1}, shape);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width * 2 / 3; x++)
            for (int c = 0; c < shape.channels; c++) {
                bool is_white = c == 1 ? (x + 1) / 2 % 2 : ((x + 29) / 30 + (y + 22) / 23 + c) % 2;
                bool is_alpha = c == shape.channels - 1 && shape.channels % 2 == 0;
                set_level(&picture, x, y, c, is_white ? 255 : is_alpha ? 128 : 0);
            }
    return picture;
}

/* In 8-bit levels. */
static double worst_error(const hbi_image *in, const hbi_image *out, double sigma, double *db) {
    double *exact = reference_gaussian(in, sigma);
    double error = reference_max_error(out, exact) / (in->is_16_bit ? 257 : 1);
    *db = reference_psnr(out, exact);
    free(exact);
    return error;
}

static void check_blur(hbi_filterer *filterer, hbi_image shape, double sigma) {
    hbi_image in = hard_picture(shape), out = blurred(filterer, &in, sigma);
    double db, error = worst_error(&in, &out, sigma, &db);
    ck_assert_msg(error <= BLUR_TOLERANCE && db >= BLUR_LEAST_DB,
                  "%dx%dx%d at sigma %g: off by %g, %g dB", in.width, in.height, in.channels, sigma,
                  error, db);
}

START_TEST(every_sigma_is_within_a_level_and_55_db) {
    hbi_filterer *filterer = filterer_on(_i, 2);
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++)
        check_blur(filterer, (hbi_image){NULL, 131, 70, 3}, sigmas[i]);
}
END_TEST

/* What a kernel leaves out shows most where a square just covers it. */
START_TEST(a_blurred_square_of_any_size_is_within_a_level) {
    static const double direct_sigmas[] = {1.3, 2, 3.2, 5.07};
    hbi_filterer *filterer = filterer_on(_i, 1);
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 80, 80, 3});
    for (size_t i = 0; i < HBC_COUNT(direct_sigmas); i++)
        for (int half = (int)(2 * direct_sigmas[i]); half < 4 * direct_sigmas[i]; half++) {
            for (int j = 0; j < 80 * 80 * 3; j++) {
                int x = j / 3 % 80, y = j / 3 / 80;
                bool is_inside = abs(x - 40) <= half && abs(y - 40) <= half;
                set_level(&in, x, y, j % 3, is_inside != (j % 3 == 1) ? 255 : 0);
            }
            hbi_image out = blurred(filterer, &in, direct_sigmas[i]);
            double db;
            ck_assert_double_le(worst_error(&in, &out, direct_sigmas[i], &db), BLUR_TOLERANCE);
        }
}
END_TEST

START_TEST(every_size_is_blurred_within_the_bound) {
    static const int sizes[][2] = {{1, 1}, {1, 40}, {50, 1}, {2, 3}, {16, 16}, {9, 300}, {1100, 5}};
    hbi_filterer *filterer = filterer_on(_i, 2);
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        check_blur(filterer, (hbi_image){NULL, sizes[i][0], sizes[i][1], 3}, 2);
        check_blur(filterer, (hbi_image){NULL, sizes[i][0], sizes[i][1], 3}, 9);
    }
}
END_TEST

/* A kernel takes seconds to compile, so each schedule gets one format beside RGB. */
START_TEST(every_format_is_blurred_within_the_bound) {
    static const hbi_image formats[SCHEDULE_COUNT] = {
        [PORTABLE] = {.channels = 1, .is_16_bit = true},
        [AVX2] = {.channels = 4},
        [AVX512] = {.channels = 2},
        [AMX] = {.channels = 2, .is_16_bit = true},
        [CUDA] = {.channels = 4, .is_16_bit = true},
        [TENSORCORE] = {.channels = 1}};
    hbi_filterer *filterer = filterer_on(_i, 1);
    hbi_image shape = formats[_i];
    shape.width = 70, shape.height = 37;
    check_blur(filterer, shape, 1.5);
    check_blur(filterer, shape, 7);
}
END_TEST

START_TEST(a_flat_picture_stays_flat) {
    static const int levels[] = {255, 1, 200};
    hbi_filterer *filterer = filterer_on(_i, 1);
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 40, 21, 3});
    for (int i = 0; i < in.width * in.height * 3; i++)
        set_level(&in, i / 3 % in.width, i / 3 / in.width, i % 3, levels[i % 3]);
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++) {
        hbi_image out = blurred(filterer, &in, sigmas[i]);
        for (int y = 0; y < in.height; y++)
            ck_assert_mem_eq(in.pixels + y * in.stride, out.pixels + y * out.stride, 3 * in.width);
    }
}
END_TEST

static int64_t multiply_adds_for(hbi_filterer *filterer, int schedule, int width, int height,
                                 double sigma) {
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, width, height, 3});
    int64_t before = matrix_multiply_adds(schedule);
    blurred(filterer, &in, sigma);
    return matrix_multiply_adds(schedule) - before;
}

/* For each sample. Differences along both sides leave out what the borders cost. */
static double multiply_adds_inside(int schedule, double sigma) {
    enum { WIDTH = 512, HEIGHT = 128 };
    hbi_filterer *filterer = filterer_on(schedule, 1);
    int64_t total = 0;
    for (int wide = 0; wide < 2; wide++)
        for (int tall = 0; tall < 2; tall++)
            total +=
                (wide == tall ? 1 : -1) *
                multiply_adds_for(filterer, schedule, 1 + wide * WIDTH, 1 + tall * HEIGHT, sigma);
    return (double)total / (WIDTH * HEIGHT * 3);
}

START_TEST(every_convolution_is_a_matrix_product) {
    int schedule = _i ? TENSORCORE : AMX;
    /* Two terms make three products. A band is rounded up to whole steps of the instruction. */
    const double products = 3, step = schedule == AMX ? 32 : 16, band = schedule == AMX ? 96 : 80;
    ck_assert_double_eq(multiply_adds_inside(schedule, 2), products * (32 + 32));
    double tall = band / 4, small = band / 16, wide = step / 4, large = step;
    ck_assert_double_eq(multiply_adds_inside(schedule, 8),
                        products * (tall + small + wide + large));
}
END_TEST

START_TEST(wrong_products_spoil_a_blur) {
    int schedule = _i / 2 ? TENSORCORE : AMX;
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    double sigma = _i % 2 ? 8 : 2, db;
    hbi_image in = hard_picture((hbi_image){NULL, 40, 30, 3});
    hbi_image out = blurred(filterer_on(schedule, 1), &in, sigma);
    ck_assert_double_gt(worst_error(&in, &out, sigma, &db), BLUR_TOLERANCE);
}
END_TEST

START_TEST(a_bad_blur_is_refused) {
    static const struct {
        double sigma;
        hbi_image out;
        const char *message;
    } cases[] = {{-1, {NULL, 4, 4, 3, 12}, "from 0 to 1000, not -1"},
                 {NAN, {NULL, 4, 4, 3, 12}, "sigma must be"},
                 {1, {NULL, 4, 3, 3, 12}, "the output is 3 tall"},
                 {1, {NULL, 4, 4, 1, 12}, "width, channels and depth"},
                 {1, {NULL, 4, 4, 3, 11}, "stride of 11"}};
    hbc_error error = {0};
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 4, 4, 3});
    ck_assert(
        !hbi_gaussian_blur(filterer_on(PORTABLE, 1), &in, &cases[_i].out, cases[_i].sigma, &error));
    ASSERT_CONTAINS(error.message, cases[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    ADD_TO_ITS_SUITE(tests, every_sigma_is_within_a_level_and_55_db, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, a_blurred_square_of_any_size_is_within_a_level, 0, AMX, _i);
    ADD_TO_ITS_SUITE(tests, every_size_is_blurred_within_the_bound, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, every_format_is_blurred_within_the_bound, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, a_flat_picture_stays_flat, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, every_convolution_is_a_matrix_product, 0, 2, AMX);
    ADD_TO_ITS_SUITE(tests, wrong_products_spoil_a_blur, 0, 4, AMX);
    ADD_TO_ITS_SUITE(tests, a_bad_blur_is_refused, 0, 5, PORTABLE);
}
