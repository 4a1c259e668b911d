/* What hbiir refuses, and how it says so. */
#include "signals.h"

#include <math.h>

static void make_inputs(void) {
    enter_temporary_folder();
    recording sound = noise(2, 4000, 0.001);
    save_wav("a.wav", sound, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    save_wav("rf64.wav", sound, SF_FORMAT_RF64 | SF_FORMAT_PCM_16);
    save_wav("adpcm.wav", sound, SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM);
    save_npy("a.npy", sound);
    save_npy_as("cube.npy", sound, (hbi_npy_layout){'f', 4, .rank = 3, .shape = {2, 2, 2000}});
    save_npy_as("bytes.npy", sound, (hbi_npy_layout){'u', 1, .rank = 1, .shape = {8000}});
    save_npy_as("number.npy", silence(1, 1), (hbi_npy_layout){'f', 4});
    save_npy("loud.npy", noise(1, 9, 1e30));
    channel_of(sound, 1)[7] = NAN;
    save_wav("nan.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    channel_of(sound, 1)[7] = -INFINITY;
    save_npy_as("huge.npy", sound, (hbi_npy_layout){'f', 8, .rank = 2, .shape = {2, 4000}});
    make_png("pictures/a.png", 4, 4);
    write_text("out/old", "");
}

typedef struct {
    const char *line, *cause;
} refusal;

static void assert_refused(refusal expected, int status) {
    make_inputs();
    outcome result = shell(expected.line);
    ASSERT_CONTAINS(errors_of(result, status), expected.cause);
    ck_assert_ptr_eq(strchr(result.err, '\n'), result.err + strlen(result.err) - 1);
    ck_assert_uint_eq(result.out_size, 0);
    ck_assert_str_eq(files_in("out"), "old ");
}

static const refusal bad_usage[] = {
    {"hbiir a.wav -o out", "no filter is given"},
    {"hbiir a.wav -o out --zero-phase", "no filter is given"},
    {"hbiir a.wav -o out --gaussian 2 --lowpass 100", "--gaussian is for images"},
    {"hbiir pictures -o out --gaussian 2 --zero-phase", "--gaussian is for images"},
    {"hbiir pictures -o out --gaussian 1001", "--gaussian takes a number from 0 to 1000"},
    {"hbiir a.wav -o out --sos 1,0,0,1,0,0 --sos 1,0,0,2,-2.5,0", "1.25"},
    {"hbiir a.wav -o out --sos 1,0,0,1,0,1", "pole"},
    {"hbiir a.wav -o out --sos 1,0,0,0,0,0", "--sos 1,0,0,0,0,0: "},
    {"hbiir a.wav -o out --sos 1,0,0,1,0", "--sos takes six numbers"},
    {"hbiir a.wav -o out --sos 0,5,0,0,1,0,0", "--sos takes six numbers"},
    {"hbiir a.wav -o out --sos 1,0,0,1-0.5,0", "--sos takes six numbers"},
    {"hbiir a.wav -o out --sos nan,0,0,1,0,0", "--sos takes six numbers"},
    {"hbiir pictures -o out --gaussian 2 --axis 0", "--gaussian is for images"},
    {"hbiir a.npy -o out --lowpass 9 --axis 0 --axis 1", "--axis is given twice"},
    {"hbiir a.npy -o out --lowpass 9 --axis x", "--axis takes a whole number"},
    {"hbiir a.wav -o out --lowpass 0", "--lowpass takes a number of Hz above 0"},
    {"hbiir a.wav -o out --highpass 1k", "--highpass takes a number of Hz"},
    {"hbiir a.wav -o out --lowpass 1 --lowpass 2", "--lowpass is given twice"},
    {"hbiir a.wav -o out --lowpass 100 --highpass 1000", "leaves no band"},
    {"hbiir a.wav -o out --lowpass 1 --order 33", "--order takes a whole number from 1 to 32"},
    {"hbiir a.wav -o out --sos 1,0,0,1,0,0 --order 4", "--order needs --lowpass or --highpass"},
    {"hbiir a.npy -o out --lowpass 50 --rate 100", "not below the Nyquist frequency, 50 Hz"},
    {"hbiir a.wav -o out --format png --lowpass 9", "PNG files cannot be written from a signal"},
    {"hbiir a.wav -o out/a.flac --lowpass 9", "'flac' is not an output format; use wav or npy"},
    {"hbiir pictures -o out/a.wav --gaussian 1", "WAV files cannot be written from an image"},
    {"hbiir pictures -o out --lowpass 9", "no signals were found"},
    {"hbiir . -o pictures --lowpass 9", "may be originals, such as ./pictures/a.png"},
};

START_TEST(bad_usage_is_refused_before_any_work) {
    assert_refused(bad_usage[_i], 2);
}
END_TEST

static const refusal bad_inputs[] = {
    {"hbiir pictures/a.png -o out --lowpass 9",
     "it is an image (PNG), not a signal; images take --gaussian"},
    {"hbiir a.wav -o out --gaussian 2", "it is a signal (WAV), not an image; signals take --sos"},
    {"echo 1,2,3 | hbiir - -o out --lowpass 9", "not a WAV or npy file"},
    {"hbiir a.wav -o out --highpass 24000",
     "a.wav: the cutoff of 24000 Hz is not below the Nyquist"},
    {"hbiir a.wav -o out --lowpass 0.0003 --zero-phase", "use at least 0.0048 Hz"},
    {"hbiir a.npy -o out --lowpass 9", "needs the rate, which npy does not state (--rate)"},
    {"hbiir nan.wav -o - --lowpass 9", "sample 7 of channel 1, counting from 0, is NaN"},
    {"hbiir huge.npy -o out --sos 1,0,0,1,0,0 --zero-phase",
     "sample 7 of channel 1, counting from 0, is infinite"},
    {"hbiir loud.npy -o out --sos 1e10,0,0,1,0,0", "beyond the range of float32"},
    {"hbiir loud.npy -o out --sos 1e5,0,0,1,0,0 --zero-phase", "beyond the range of float32"},
    {"head -c 30 a.wav | hbiir - -o out --lowpass 9", "its header is truncated"},
    {"head -c -999 a.wav > b.wav; hbiir b.wav -o out --lowpass 9",
     "truncated: it has 15000 of its 16000 bytes"},
    {"head -c 999 rf64.wav | hbiir - -o - --lowpass 9", "the file is truncated"},
    {"cat a.wav a.wav | hbiir - -o out --lowpass 9", "another WAV file follows"},
    {"head -c -4 a.npy | hbiir - -o out --sos 1,0,0,1,0,0",
     "truncated: it has 31996 of its 32000 bytes"},
    {"cat a.npy a.npy | hbiir - -o out --sos 1,0,0,1,0,0", "more follows the array"},
    {"hbiir a.npy -o out --sos 1,0,0,1,0,0 --axis 2", "no axis 2: --axis can be from -2 to 1"},
    {"hbiir number.npy -o out --sos 1,0,0,1,0,0", "no axis to filter"},
    {"hbiir adpcm.wav -o out --lowpass 9", "compressed WAV (IMA ADPCM) cannot be read"},
    {"hbiir a.npy -o out/a.wav --sos 1,0,0,1,0,0", "WAV needs a rate"},
    {"hbiir cube.npy -o out/a.wav --lowpass 9 --rate 99", "1 to 1024 channels by samples"},
    {"hbiir bytes.npy -o out/a.wav --lowpass 9 --rate 99", "floats, int16 or int32"},
    {"hbiir a.wav -o a.wav --lowpass 9", "would overwrite an input"},
    {"ulimit -f 8; hbiir a.wav -o out --lowpass 9", "cannot write out/a.wav: File too large"},
    {"ulimit -f 8; hbiir a.wav -o out/a.npy --lowpass 9", "cannot write out/a.npy: File too large"},
    {"ulimit -f 8; hbiir a.wav -o out --lowpass 9 --zero-phase", "(TMPDIR): File too large"},
    {"hbiir a.wav -o - --lowpass 9 > /dev/full", "cannot write to standard output: No space left"},
    {"export TMPDIR=gone; hbiir - -o out --lowpass 9 < a.wav",
     "temporary file in gone (TMPDIR): No such file"},
};

START_TEST(a_bad_input_is_named_and_leaves_no_output) {
    assert_refused(bad_inputs[_i], 1);
}
END_TEST

START_TEST(a_bad_signal_does_not_stop_the_other_inputs) {
    make_inputs();
    const char *errors =
        errors_of(shell("hbiir nan.wav a.wav rf64.wav -o out --lowpass 9 -j 2"), 1);
    ASSERT_CONTAINS(errors, "2 done, 1 failed");
    ck_assert_str_eq(files_in("out"), "a.wav old rf64.wav ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, bad_usage_is_refused_before_any_work, 0, HBC_COUNT(bad_usage));
    tcase_add_loop_test(tests, a_bad_input_is_named_and_leaves_no_output, 0, HBC_COUNT(bad_inputs));
    tcase_add_test(tests, a_bad_signal_does_not_stop_the_other_inputs);
}
