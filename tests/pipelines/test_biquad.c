/* Each schedule of the biquad, against float64 and the serial loop. */
#include "fixtures.h"
#include "program.h"
#include "reference_biquad.h"
#include "suite.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { RATE = 48000, FRAMES = 40001, CHANNELS = 2 };

static float in[CHANNELS][FRAMES], out[CHANNELS][FRAMES];

static hbi_section lowpass(int order, double cutoff) {
    hbi_section section;
    ck_assert(hbi_butterworth(HBI_LOWPASS, order, cutoff, RATE, &section, &(hbc_error){0}));
    return section;
}

static hbi_section resonator(double frequency, double q) {
    double angle = 2 * M_PI * frequency / RATE, width = sin(angle) / (2 * q);
    return (hbi_section){{width, 0, -width}, {1 + width, -2 * cos(angle), 1 - width}};
}

static hbi_section with_poles(double first, double second) {
    return (hbi_section){{1, 0.5, -0.25}, {1, -first - second, first * second}};
}

static void fill_with_noise(void) {
    rng random = {1};
    for (int c = 0; c < CHANNELS; c++)
        for (int t = 0; t < FRAMES; t++)
            in[c][t] = (float)random_between(&random, -1000000, 1000000) / 1e6F;
}

/* Filters `frames` in calls of up to `longest_call`, each of a random length if that is fewer. */
static void filter(hbi_context *context, const hbi_section *section, int frames, int longest_call) {
    hbc_error error = {0};
    rng random = {2};
    hbi_iir *iir = hbi_iir_new(context, section, 1, CHANNELS, 2, &error);
    for (int first = 0, count; iir && first < frames; first += count) {
        count = longest_call < frames ? random_between(&random, 1, longest_call) : frames;
        count = count < frames - first ? count : frames - first;
        hbi_iir_run(iir, in[0] + first, out[0] + first, count, FRAMES, &error);
    }
    hbi_iir_free(iir);
    ASSERT_OK(error);
}

/* The error of `out`, over what is allowed. */
static double share_of_allowance(const hbi_section *section, int frames) {
    static double exact[FRAMES];
    double worst = 0;
    for (int c = 0; c < CHANNELS; c++) {
        double allowed = reference_biquad_bound(section, in[c], exact, 1, frames).relative;
        worst = fmax(worst, reference_relative_error(out[c], exact, frames) / allowed);
    }
    return worst;
}

static double largest_error(const hbi_section *section) {
    static double exact[FRAMES];
    double error = 0;
    reference_biquad(section, in[0], exact, FRAMES);
    for (int t = 0; t < FRAMES; t++)
        error = fmax(error, fabs(out[0][t] - exact[t]));
    return error;
}

/* The error follows the input's level, however little of a tone gets through. */
START_TEST(a_tone_in_the_stop_band_has_no_more_error_than_noise_is_allowed) {
    const hbi_section sections[] = {with_poles(-0.99, -0.99), with_poles(-0.999, -0.999),
                                    with_poles(-0.999, 0), resonator(12000, 3000)};
    hbi_context *context = context_number(_i);
    for (size_t i = 0; i < HBC_COUNT(sections); i++) {
        fill_with_noise();
        filter(context, &sections[i], FRAMES, FRAMES);
        double allowed = largest_error(&sections[i]) / share_of_allowance(&sections[i], FRAMES);
        for (int t = 0; t < FRAMES; t++)
            in[0][t] = (float)sin(2 * M_PI * 50 * t / RATE);
        filter(context, &sections[i], FRAMES, FRAMES);
        ck_assert_double_le(largest_error(&sections[i]), allowed);
    }
}
END_TEST

START_TEST(all_of_a_cascades_gain_may_be_in_its_first_section) {
    enum { ORDER = 24, COUNT = ORDER / 2 };
    hbc_error error = {0};
    hbi_section sections[COUNT];
    hbi_butterworth(HBI_LOWPASS, ORDER, 100, RATE, sections, &error);
    for (int i = 1; i < COUNT; i++)
        for (int k = 2; k >= 0; k--) {
            sections[0].b[k] *= sections[i].b[0];
            sections[i].b[k] /= sections[i].b[0];
        }
    ck_assert_double_lt(sections[0].b[0], 1e-50);
    for (int t = 0; t < FRAMES; t++)
        in[0][t] = 0.5F;
    hbi_iir *iir = hbi_iir_new(context_number(PORTABLE), sections, COUNT, 1, 1, &error);
    ck_assert(iir && hbi_iir_run(iir, in[0], out[0], FRAMES, FRAMES, &error));
    hbi_iir_free(iir);
    ck_assert_double_eq_tol(out[0][FRAMES - 1], 0.5, 1e-4);
}
END_TEST

START_TEST(the_biquads_error_is_at_most_twice_the_serial_loops) {
    /* At 1500 and 3000 Hz, the two poles meet in their 16th and 8th powers. */
    const hbi_section sections[] = {
        lowpass(2, 20),         lowpass(2, 1000),         lowpass(2, 23900),
        lowpass(1, 100),        resonator(1500, 3000),    resonator(3000, 3000),
        resonator(12000, 3000), with_poles(0.99, 0.3),    with_poles(0.999, 0.999),
        with_poles(0.9, -0.9),  with_poles(-0.99, -0.99), with_poles(-0.9999, 0),
        with_poles(0, 0)};
    hbi_context *context = context_number(_i);
    fill_with_noise();
    for (size_t i = 0; i < HBC_COUNT(sections); i++) {
        filter(context, &sections[i], FRAMES, FRAMES);
        double share = share_of_allowance(&sections[i], FRAMES);
        ck_assert_msg(share <= 1, "section %zu is off by %g times what is allowed", i, share);
    }
}
END_TEST

START_TEST(calls_of_any_length_carry_the_filters_state_on) {
    static const int longest_calls[] = {5, 70, 3000};
    hbi_context *context = context_number(_i);
    hbi_section section = resonator(700, 20);
    fill_with_noise();
    for (size_t i = 0; i < HBC_COUNT(longest_calls); i++) {
        filter(context, &section, 12 * longest_calls[i], longest_calls[i]);
        ck_assert_double_le(share_of_allowance(&section, 12 * longest_calls[i]), 1);
    }
}
END_TEST

/* Denormal numbers are what would slow it down. A GPU handles them at full speed. */
START_TEST(silence_after_a_burst_has_no_denormal_numbers) {
    hbi_section section = lowpass(2, 200);
    fill_with_noise();
    for (int c = 0; c < CHANNELS; c++)
        memset(in[c] + 100, 0, (FRAMES - 100) * sizeof(float));
    filter(context_number(_i), &section, FRAMES, FRAMES);
    int denormal = 0;
    for (int t = 0; t < FRAMES; t++)
        denormal += fpclassify(out[1][t]) == FP_SUBNORMAL;
    ck_assert_int_eq(denormal, 0);
    ck_assert(out[1][1000] != 0 && out[1][FRAMES - 1] == 0);
    volatile float least = FLT_MIN;
    ck_assert_msg(least / 2 > 0, "the caller's arithmetic has changed");
}
END_TEST

static int64_t multiply_adds_for(hbi_context *context, int schedule, int frames) {
    hbi_section section = lowpass(2, 1000);
    int64_t before = matrix_multiply_adds(schedule);
    filter(context, &section, frames, FRAMES);
    return matrix_multiply_adds(schedule) - before;
}

START_TEST(the_biquads_fir_part_is_all_matrix_products) {
    /* Its 16 taps are a band in a matrix that is 32 deep. Three terms make six products. */
    enum { MORE = 16384, STATES = 2, DEPTH = 32, PRODUCTS = 6 };
    int schedule = _i ? TENSORCORE : AMX;
    hbi_context *context = context_number(schedule);
    ck_assert_int_eq(multiply_adds_for(context, schedule, 2 * MORE) -
                         multiply_adds_for(context, schedule, MORE),
                     (int64_t)MORE * CHANNELS * STATES * DEPTH * PRODUCTS);
}
END_TEST

START_TEST(wrong_products_spoil_the_signal) {
    int schedule = _i ? TENSORCORE : AMX;
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    hbi_section section = lowpass(2, 1000);
    fill_with_noise();
    filter(context_number(schedule), &section, 5000, FRAMES);
    ck_assert_double_gt(share_of_allowance(&section, 5000), 100);
}
END_TEST

static double wide_in[CHANNELS][FRAMES], wide_out[CHANNELS][FRAMES];

/* The largest error over the largest output, against the usual loop in long double. */
static double error_in_f64(const hbi_section *section, int channel, int frames) {
    const double *b = section->b, *a = section->a;
    long double first = 0, second = 0, error = 0, peak = 0;
    for (int t = 0; t < frames; t++) {
        long double sample = wide_in[channel][t], exact = (b[0] * sample + first) / a[0];
        first = b[1] * sample - a[1] * exact + second;
        second = b[2] * sample - a[2] * exact;
        error = fmaxl(error, fabsl(wide_out[channel][t] - exact));
        peak = fmaxl(peak, fabsl(exact));
    }
    return (double)(error / peak);
}

START_TEST(f64_is_filtered_in_f64_under_every_schedule) {
    enum { FIRST_CALL = 18001, LENGTH = 20000 };
    const hbi_section sections[] = {lowpass(2, 20), resonator(1500, 3000),
                                    with_poles(-0.99, -0.99)};
    hbi_context *context = context_number(_i);
    fill_with_noise();
    for (int t = 0; t < CHANNELS * LENGTH; t++)
        wide_in[t % CHANNELS][t / CHANNELS] = in[t % CHANNELS][t / CHANNELS] * M_PI * 1e200;
    for (size_t i = 0; i < HBC_COUNT(sections); i++) {
        hbc_error error = {0};
        hbi_iir *iir = hbi_iir_new(context, &sections[i], 1, CHANNELS, 1 + (int)i % 2, &error);
        ASSERT_OK(error);
        hbi_iir_run_f64(iir, wide_in[0], wide_out[0], FIRST_CALL, FRAMES, &error);
        hbi_iir_run_f64(iir, wide_in[0] + FIRST_CALL, wide_out[0] + FIRST_CALL, LENGTH - FIRST_CALL,
                        FRAMES, &error);
        hbi_iir_free(iir);
        ASSERT_OK(error);
        for (int c = 0; c < CHANNELS; c++)
            ck_assert_double_lt(error_in_f64(&sections[i], c, LENGTH), 1e-11);
    }
}
END_TEST

/* The filter forgets the spike at once, so only its own sample of the output overflows. */
START_TEST(an_overflow_is_an_error_wherever_it_lies) {
    static const int places[] = {0, 300, 767, 768, 997, 998, 999};
    hbi_section sections[] = {{{1}, {1}}, {{8}, {1}}};
    hbc_error error = {0};
    hbi_iir *iir = hbi_iir_new(context_number(_i), sections, 2, CHANNELS, 1, &error);
    ASSERT_OK(error);
    for (size_t i = 0; i < HBC_COUNT(places); i++) {
        fill_with_noise();
        in[1][places[i]] = FLT_MAX / 8;
        hbi_iir_reset(iir);
        ck_assert(hbi_iir_run(iir, in[0], out[0], 1000, FRAMES, &error));
        ck_assert(out[1][places[i]] == FLT_MAX && out[1][500] == 8 * in[1][500]);
        for (int is_nan = false; is_nan <= true; is_nan++) {
            in[1][places[i]] = is_nan ? NAN : FLT_MAX / 4;
            hbc_error refusal = {0};
            hbi_iir_reset(iir);
            ck_assert(!hbi_iir_run(iir, in[0], out[0], 1000, FRAMES, &refusal));
            ck_assert_int_eq(refusal.status, HBC_ERROR_DATA);
            ASSERT_CONTAINS(refusal.message, is_nan ? "NaN" : "beyond the range of float32");
        }
    }
    hbi_iir_free(iir);
}
END_TEST

void add_tests(TCase *tests) {
    ADD_TO_ITS_SUITE(tests, f64_is_filtered_in_f64_under_every_schedule, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, an_overflow_is_an_error_wherever_it_lies, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, the_biquads_error_is_at_most_twice_the_serial_loops, 0, SCHEDULE_COUNT,
                     _i);
    ADD_TO_ITS_SUITE(tests, a_tone_in_the_stop_band_has_no_more_error_than_noise_is_allowed, 0,
                     SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, all_of_a_cascades_gain_may_be_in_its_first_section, 0, 1, PORTABLE);
    ADD_TO_ITS_SUITE(tests, calls_of_any_length_carry_the_filters_state_on, 0, SCHEDULE_COUNT, _i);
    ADD_TO_ITS_SUITE(tests, silence_after_a_burst_has_no_denormal_numbers, 0, AMX + 1, _i);
    ADD_TO_ITS_SUITE(tests, the_biquads_fir_part_is_all_matrix_products, 0, 2, AMX);
    ADD_TO_ITS_SUITE(tests, wrong_products_spoil_the_signal, 0, 2, AMX);
}
