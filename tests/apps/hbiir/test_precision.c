/* Signals whose detail f32 would lose. */
#include "oracle.h"

#include <math.h>

static recording raised(recording sound, double offset) {
    for (int i = 0; i < sound.channels * sound.frames; i++)
        sound.samples[i] += offset;
    return sound;
}

static recording wave(int frames, double size) {
    recording sound = silence(1, frames);
    for (int i = 0; i < frames; i++)
        sound.samples[i] = size * sin(2 * M_PI * i / 10);
    return sound;
}

static recording part_of(recording sound, int first, int frames) {
    return (recording){1, frames, sound.samples + first};
}

static void save_row(const char *path, recording sound, char kind, int size) {
    save_npy_as(path, sound, (hbi_npy_layout){kind, size, .rank = 1, .shape = {sound.frames}});
}

/* Air pressure in pascals. The filter takes the offset away, and passes the wave as it is. */
START_TEST(float64_keeps_a_small_wave_on_a_large_offset) {
    enter_temporary_folder();
    save_row("in.npy", raised(wave(20000, 0.01), 101325), 'f', 8);
    assert_success(
        shell("hbiir in.npy -o out.npy --rate 100 --highpass 0.1 --order 4 --zero-phase"));
    ck_assert_double_lt(largest_error(part_of(load_npy("out.npy", NULL), 9000, 2000),
                                      part_of(wave(20000, 0.01), 9000, 2000)),
                        1e-8);
}
END_TEST

static const struct {
    char kind;
    int size;
    double offset;
} wide_elements[] = {{'f', 8, 1e9}, {'i', 4, -2e9}, {'u', 4, 4e9}, {'i', 8, 1e10}};

START_TEST(elements_that_f32_cannot_hold_are_filtered_and_written_in_f64) {
    enter_temporary_folder();
    recording in = raised(noise(1, 3000, 1), wide_elements[_i].offset);
    save_row("in.npy", in, wide_elements[_i].kind, wide_elements[_i].size);
    assert_success(shell("hbiir in.npy -o out.npy " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_npy("out.npy", NULL), filtered(in)), 1e-3);
}
END_TEST

START_TEST(wavs_of_doubles_and_of_32_bits_are_filtered_in_f64) {
    enter_temporary_folder();
    recording in = raised(noise(2, 3000, 0x1p-31), 0.125);
    save_wav("in.wav", in, SF_FORMAT_WAV | (_i ? SF_FORMAT_DOUBLE : SF_FORMAT_PCM_32));
    assert_success(shell("hbiir in.wav -o out.wav --zero-phase " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_wav("out.wav", NULL), filtered_both_ways(in)),
                        _i ? 1e-14 : 0x1.1p-32);
    assert_success(shell("hbiir in.wav -o out.npy " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_npy("out.npy", NULL), filtered(in)), 1e-14);
}
END_TEST

START_TEST(float64_has_its_own_range) {
    enter_temporary_folder();
    recording in = noise(1, 500, 1e300);
    save_row("in.npy", in, 'f', 8);
    assert_success(shell("hbiir in.npy -o out.npy " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_npy("out.npy", NULL), filtered(in)), 1e290);
    ASSERT_CONTAINS(errors_of(shell("hbiir in.npy -o out.npy --sos 1e9,0,0,1,0,0"), 1),
                    "beyond the range of float64");
}
END_TEST

/* The usual loop, in long double. */
static recording through(hbi_section section, recording in) {
    recording out = silence(1, in.frames);
    long double first = 0, second = 0;
    for (int i = 0; i < in.frames; i++) {
        long double sample = in.samples[i], result = section.b[0] * sample + first;
        first = section.b[1] * sample - section.a[1] * result + second;
        second = section.b[2] * sample - section.a[2] * result;
        out.samples[i] = (double)result;
    }
    return out;
}

enum { LONG = 400000 };

/* The largest error of the second half, by when a start from rest has died away. */
static double late_error(hbi_pass pass, double cutoff, recording in) {
    hbi_section section;
    ck_assert(hbi_butterworth(pass, 2, cutoff, RATE, &section, &(hbc_error){0}));
    assert_success(shell(text_of("hbiir in.npy -o out.npy --rate %d --%spass %g", RATE,
                                 pass == HBI_LOWPASS ? "low" : "high", cutoff)));
    return largest_error(part_of(load_npy("out.npy", NULL), LONG / 2, LONG / 2),
                         part_of(through(section, in), LONG / 2, LONG / 2));
}

START_TEST(the_error_of_narrow_samples_does_not_follow_their_offset) {
    enter_temporary_folder();
    recording in = raised(noise(1, LONG, 1), _i ? 1e6 : -32000);
    save_row("in.npy", in, _i ? 'f' : 'i', _i ? 4 : 2);
    ck_assert_double_lt(late_error(HBI_HIGHPASS, 5, in), 1e-4);
}
END_TEST

START_TEST(a_very_low_cutoff_is_as_accurate_as_any) {
    enter_temporary_folder();
    recording in = noise(1, LONG, 1);
    save_row("in.npy", in, 'f', 4);
    ck_assert_double_lt(late_error(HBI_LOWPASS, 0.05, in), 1e-5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, float64_keeps_a_small_wave_on_a_large_offset);
    tcase_add_loop_test(tests, elements_that_f32_cannot_hold_are_filtered_and_written_in_f64, 0,
                        HBC_COUNT(wide_elements));
    tcase_add_loop_test(tests, wavs_of_doubles_and_of_32_bits_are_filtered_in_f64, 0, 2);
    tcase_add_test(tests, float64_has_its_own_range);
    tcase_add_loop_test(tests, the_error_of_narrow_samples_does_not_follow_their_offset, 0, 2);
    tcase_add_test(tests, a_very_low_cutoff_is_as_accurate_as_any);
}
