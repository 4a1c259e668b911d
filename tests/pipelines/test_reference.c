/* The yardstick itself, against values worked out on paper. */
#include "files.h"
#include "reference_biquad.h"
#include "reference_gaussian.h"
#include "reference_resize.h"
#include "suite.h"

#include <math.h>

static const double *resize_row(uint8_t *row, int width, int out_width, hbi_filter filter) {
    hbi_image in = {row, width, 1, 1, width};
    return free_after_test(reference_resize_whole(&in, out_width, 1, filter));
}

START_TEST(box_averages_and_nearest_picks) {
    uint8_t row[] = {10, 21, 30, 50};
    const double *averaged = resize_row(row, 4, 2, HBI_FILTER_BOX);
    ck_assert_double_eq(averaged[0], 15.5);
    ck_assert_double_eq(averaged[1], 40);
    const double *picked = resize_row(row, 4, 2, HBI_FILTER_NEAREST);
    ck_assert_double_eq(picked[0], 21);
    ck_assert_double_eq(picked[1], 50);
}

START_TEST(weights_cut_off_by_an_edge_are_renormalised) {
    uint8_t row[] = {70, 0, 140, 0};
    /* The triangle gives 1, 3, 3, 1 eighths, and the first falls outside. */
    ck_assert_double_eq_tol(resize_row(row, 4, 2, HBI_FILTER_BILINEAR)[0], 50, 1e-12);
}

START_TEST(half_a_pixel_shift_gives_the_textbook_taps) {
    uint8_t row[] = {100, 100, 100, 100, 100, 200, 100, 100, 100, 100, 100};
    hbi_image in = {row, 11, 1, 1, 11};
    hbi_resize_plan plan = {{11, 3, 5.5, 8.5}, {1, 1, 0, 1}, 1, HBI_FILTER_BICUBIC};
    const double *cubic = free_after_test(reference_resize(&in, &plan));
    plan.filter = HBI_FILTER_LANCZOS3;
    const double *lanczos = free_after_test(reference_resize(&in, &plan));

    const double cubic_taps[] = {9.0 / 16, -1.0 / 16, 0};
    const double lanczos_taps[] = {225.0 / 368, -50.0 / 368, 9.0 / 368};
    for (int x = 0; x < 3; x++) {
        ck_assert_double_eq_tol(cubic[x], 100 + 100 * cubic_taps[x], 1e-9);
        ck_assert_double_eq_tol(lanczos[x], 100 + 100 * lanczos_taps[x], 1e-9);
    }
}

START_TEST(overshoot_is_clamped) {
    uint8_t edge[] = {0, 0, 0, 255, 255, 255};
    const double *out = resize_row(edge, 6, 12, HBI_FILTER_LANCZOS3);
    ck_assert_double_eq(out[4], 0);
    ck_assert_double_eq(out[7], 255);
}

START_TEST(channels_and_rows_stay_apart) {
    uint8_t pixels[] = {1, 10, 3, 30, 255, 5, 50, 7, 70, 255};
    hbi_image in = {pixels, 2, 2, 2, 5};
    const double *out = free_after_test(reference_resize_whole(&in, 1, 1, HBI_FILTER_BOX));
    ck_assert_double_eq(out[0], 4);
    ck_assert_double_eq(out[1], 40);
}

START_TEST(errors_are_measured_past_the_padding) {
    uint8_t pixels[] = {10, 20, 255, 30, 40, 255};
    hbi_image image = {pixels, 2, 2, 1, 3};
    const double same[] = {10, 20, 30, 40}, off[] = {10, 20, 35.1, 40};
    ck_assert(isinf(reference_psnr(&image, same)));
    ck_assert_double_eq_tol(reference_psnr(&image, off), 40, 1e-9);
    ck_assert_double_eq_tol(reference_max_error(&image, off), 5.1, 1e-9);
}

START_TEST(sixteen_bits_have_their_own_peak) {
    uint16_t pixels[] = {1000, 60000};
    hbi_image image = {(uint8_t *)pixels, 2, 1, 1, sizeof pixels, .is_16_bit = true};
    const double off[] = {1000 + 655.35, 60000 - 655.35};
    ck_assert_double_eq_tol(reference_psnr(&image, off), 40, 1e-9);
}

START_TEST(a_blurred_dot_is_the_bell_curve) {
    enum { SIDE = 31, MIDDLE = 15 };
    uint16_t pixels[SIDE][SIDE] = {[MIDDLE][MIDDLE] = 50000};
    hbi_image in = {(uint8_t *)pixels, SIDE, SIDE, 1, sizeof pixels[0], .is_16_bit = true};
    const double *out = free_after_test(reference_gaussian(&in, 2));
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            ck_assert_double_eq_tol(
                out[y * SIDE + x],
                50000 / (8 * M_PI) * exp(-(pow(x - MIDDLE, 2) + pow(y - MIDDLE, 2)) / 8), 1e-4);
}

START_TEST(a_wide_blur_sees_mostly_the_repeated_edges) {
    uint8_t row[] = {0, 200};
    const double *out = free_after_test(reference_gaussian(&(hbi_image){row, 2, 1, 1, 2}, 1000));
    double centre_tap = 1 / (1000 * sqrt(2 * M_PI));
    ck_assert_double_eq_tol(out[0], 100 - 100 * centre_tap, 1e-6);
    ck_assert_double_eq_tol(out[1], 100 + 100 * centre_tap, 1e-6);
}

START_TEST(clear_pixels_lend_no_colour) {
    uint8_t row[] = {40, 255, 200, 0};
    hbi_image in = {row, 2, 1, 2, 4};
    const double *blurred = free_after_test(reference_gaussian(&in, 1));
    ck_assert_double_eq_tol(blurred[2], 40, 1e-9);
    ck_assert_double_eq_tol(blurred[1] + blurred[3], 255, 1e-9);
    const double *untouched = free_after_test(reference_gaussian(&in, 0));
    ck_assert_double_eq(untouched[0], 40);
    ck_assert_double_eq(untouched[2], 0);
}

START_TEST(both_biquads_give_the_impulse_response) {
    const hbi_section section = {{2, 4, 6}, {2, -1, 0.5}};
    const float impulse[5] = {1};
    const double response[] = {1, 2.5, 4, 1.375, -0.3125};
    double exact[5];
    float serial[5];
    reference_biquad(&section, impulse, exact, 5);
    serial_biquad(&section, impulse, serial, 5);
    ck_assert_mem_eq(exact, response, sizeof response);
    ck_assert_double_eq(reference_relative_error(serial, response, 5), 0);
    serial[4] += 1;
    ck_assert_double_eq(reference_relative_error(serial, response, 5), 0.25);
    serial[0] = NAN;
    ck_assert(isinf(reference_relative_error(serial, response, 5)));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, box_averages_and_nearest_picks);
    tcase_add_test(tests, weights_cut_off_by_an_edge_are_renormalised);
    tcase_add_test(tests, half_a_pixel_shift_gives_the_textbook_taps);
    tcase_add_test(tests, overshoot_is_clamped);
    tcase_add_test(tests, channels_and_rows_stay_apart);
    tcase_add_test(tests, errors_are_measured_past_the_padding);
    tcase_add_test(tests, sixteen_bits_have_their_own_peak);
    tcase_add_test(tests, a_blurred_dot_is_the_bell_curve);
    tcase_add_test(tests, a_wide_blur_sees_mostly_the_repeated_edges);
    tcase_add_test(tests, clear_pixels_lend_no_colour);
    tcase_add_test(tests, both_biquads_give_the_impulse_response);
}
