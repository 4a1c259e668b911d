/* Signals in WAV and npy, from files, folders and pipes. */
#include "oracle.h"

#define PCM_16 (SF_FORMAT_WAV | SF_FORMAT_PCM_16)
#define COPY "--sos 1,0,0,1,0,0"

static const double quiet_unit = 1.0 / 512; /* leaves the filters room */

static const struct {
    int format, channels;
    double rounding; /* the most that storing a sample adds to its error */
} wavs[] = {
    {SF_FORMAT_WAV | SF_FORMAT_PCM_U8, 1, 0x1p-8}, {PCM_16, 2, 0x1p-16},
    {PCM_16 | SF_ENDIAN_BIG, 2, 0x1p-16},          {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, 6, 0},
    {SF_FORMAT_RF64 | SF_FORMAT_PCM_32, 3, 0},     {SF_FORMAT_WAV | SF_FORMAT_FLOAT, 1024, 0},
    {SF_FORMAT_WAV | SF_FORMAT_DOUBLE, 1, 0},      {SF_FORMAT_WAV | SF_FORMAT_ULAW, 1, 0x1p-6},
    {SF_FORMAT_WAV | SF_FORMAT_ALAW, 2, 0x1p-6},
};

START_TEST(wav_keeps_its_rate_channels_and_format) {
    enter_temporary_folder();
    save_wav("in.wav", noise(wavs[_i].channels, 500, quiet_unit), wavs[_i].format);
    ck_assert_str_eq(errors_of(shell("hbiir in.wav -o out.wav " TWO_SECTIONS), 0), "");
    SF_INFO info;
    recording expected = filtered(load_wav("in.wav", NULL)), out = load_wav("out.wav", &info);
    ck_assert_double_le(largest_error(out, expected), wavs[_i].rounding + 5e-6);
    ck_assert_int_eq(info.format, wavs[_i].format);
    ck_assert_int_eq(info.samplerate, RATE);
}
END_TEST

START_TEST(a_long_wav_goes_through_in_blocks) {
    enter_temporary_folder();
    recording in = noise(3, 360000, quiet_unit);
    save_wav("in.wav", in, SF_FORMAT_WAV | SF_FORMAT_PCM_24);
    assert_success(shell("hbiir in.wav -o out.wav --zero-phase " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_wav("out.wav", NULL), filtered_both_ways(in)), 1e-5);
}
END_TEST

START_TEST(speakers_keep_their_places) {
    enter_temporary_folder();
    int speakers[] = {SF_CHANNEL_MAP_CENTER, SF_CHANNEL_MAP_LFE}, kept[2] = {0};
    SF_INFO info = {
        .samplerate = RATE, .channels = 2, .format = SF_FORMAT_WAVEX | SF_FORMAT_PCM_16};
    SNDFILE *file = sf_open("in.wav", SFM_WRITE, &info);
    ck_assert(sf_command(file, SFC_SET_CHANNEL_MAP_INFO, speakers, sizeof speakers));
    sf_writef_short(file, (short[]){1, 2}, 1);
    sf_close(file);
    assert_success(shell("hbiir in.wav -o out.wav " COPY));
    file = sf_open("out.wav", SFM_READ, &(SF_INFO){0});
    ck_assert(sf_command(file, SFC_GET_CHANNEL_MAP_INFO, kept, sizeof kept));
    sf_close(file);
    ck_assert_mem_eq(kept, speakers, sizeof kept);
}
END_TEST

START_TEST(clipping_saturates_and_is_counted) {
    static const int subtypes[] = {SF_FORMAT_PCM_U8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                                   SF_FORMAT_PCM_32, SF_FORMAT_ULAW,   SF_FORMAT_ALAW};
    enter_temporary_folder();
    save_wav("in.wav", (recording){2, 2, (double[]){0.5, -0.5, 0, 0.75}},
             SF_FORMAT_WAV | subtypes[_i]);
    ck_assert_str_eq(errors_of(shell("hbiir in.wav -o out.wav --sos 4,0,0,1,0,0 --quiet"), 0),
                     "hbiir: in.wav: 3 samples were clipped\n");
    recording expected = {2, 2, (double[]){1, -1, 0, 1}};
    ck_assert_double_lt(largest_error(load_wav("out.wav", NULL), expected), 0.02);
}
END_TEST

START_TEST(floats_and_full_scale_are_not_clipped) {
    enter_temporary_folder();
    recording in = {1, 2, (double[]){-1, 1 - 0x1p-15}};
    save_wav("pcm.wav", in, PCM_16);
    ck_assert_str_eq(errors_of(shell("hbiir pcm.wav -o out.wav " COPY), 0), "");
    ck_assert_double_eq(largest_error(load_wav("out.wav", NULL), in), 0);
    save_wav("float.wav", in, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    ck_assert_str_eq(errors_of(shell("hbiir float.wav -o out.wav --sos 4,0,0,1,0,0"), 0), "");
    ck_assert_double_eq_tol(load_wav("out.wav", NULL).samples[0], -4, 1e-4);
}
END_TEST

static const struct {
    hbi_npy_layout layout;
    int channels;
} arrays[] = {
    {{'f', 4, .rank = 1, .shape = {300}}, 1},
    {{'f', 8, .rank = 3, .shape = {2, 3, 300}}, 6},
    {{'f', 8, .big_endian = true, .rank = 2, .shape = {2, 300}}, 2},
    {{'f', 4, .fortran_order = true, .rank = 3, .shape = {2, 3, 300}}, 6},
    {{'i', 2, .fortran_order = true, .rank = 2, .shape = {1030, 1030}}, 1030},
    {{'i', 8, .rank = 8, .shape = {1, 2, 1, 1, 1, 1, 2, 30}}, 4},
    {{'i', 1, .rank = 2, .shape = {2, 30}}, 2},
    {{'f', 4, .rank = 2, .shape = {2, 0}}, 2},
    {{'f', 4, .rank = 2, .shape = {0, 2}}, 0},
};

START_TEST(npy_keeps_its_shape_and_comes_out_as_floats) {
    enter_temporary_folder();
    hbi_npy_layout given = arrays[_i].layout, got;
    recording in = noise(arrays[_i].channels, (int)given.shape[given.rank - 1], 1);
    save_npy_as("in.npy", in, given);
    assert_success(shell("hbiir in.npy -o out.npy " TWO_SECTIONS));
    ck_assert_double_lt(largest_error(load_npy("out.npy", &got), filtered(in)), 2e-3);
    ck_assert_int_eq(got.rank, given.rank);
    ck_assert_mem_eq(got.shape, given.shape, sizeof got.shape);
    ck_assert_int_eq(got.fortran_order, given.fortran_order);
    ck_assert_int_eq(got.kind, 'f');
    ck_assert_int_eq(got.size, given.size == 8 ? 8 : 4);
}
END_TEST

START_TEST(wav_converts_to_npy) {
    enter_temporary_folder();
    recording in = noise(_i, 100, quiet_unit);
    save_wav("in.wav", in, PCM_16);
    assert_success(shell("hbiir in.wav -o out --format npy " TWO_SECTIONS));
    hbi_npy_layout layout;
    ck_assert_double_lt(largest_error(load_npy("out/in.npy", &layout), filtered(in)), 5e-6);
    ck_assert_int_eq(layout.rank, _i == 1 ? 1 : 2);
}
END_TEST

static const struct {
    char kind;
    int size, subtype;
    double full_scale;
} elements[] = {
    {'f', 4, SF_FORMAT_FLOAT, 1},
    {'f', 8, SF_FORMAT_DOUBLE, 1},
    {'i', 2, SF_FORMAT_PCM_16, 0x1p15},
    {'i', 4, SF_FORMAT_PCM_32, 0x1p31},
};

START_TEST(npy_converts_to_wav) {
    enter_temporary_folder();
    save_npy_as(
        "in.npy", noise(2, 100, quiet_unit * elements[_i].full_scale),
        (hbi_npy_layout){elements[_i].kind, elements[_i].size, .rank = 2, .shape = {2, 100}});
    assert_success(shell("hbiir in.npy -o out.wav --rate 8000 " COPY));
    SF_INFO info;
    ck_assert_double_lt(largest_error(load_wav("out.wav", &info), noise(2, 100, quiet_unit)), 5e-6);
    ck_assert_int_eq(info.format, SF_FORMAT_WAV | elements[_i].subtype);
    ck_assert_int_eq(info.samplerate, 8000);
}
END_TEST

START_TEST(pipes_give_what_files_give) {
    enter_temporary_folder();
    save_wav("in.wav", noise(2, 40000, quiet_unit), SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    save_npy("in.npy", noise(2, 40000, 1));
    const char *format = _i % 2 ? "wav" : "npy",
               *options = _i / 2 ? TWO_SECTIONS " --zero-phase" : TWO_SECTIONS;
    assert_success(shell(text_of("hbiir in.%s -o out %s", format, options)));
    assert_success(
        shell(text_of("mkdir spool; export TMPDIR=spool; cat in.%s | hbiir - -o - %s | cat > piped",
                      format, options)));
    ck_assert(same_bytes("piped", text_of("out/in.%s", format)));
    ck_assert_str_eq(files_in("spool"), "");
}
END_TEST

/* As FFmpeg and SoX write it to a pipe. */
START_TEST(a_wav_of_unknown_length_is_read_to_its_end) {
    enter_temporary_folder();
    recording in = noise(2, 100, quiet_unit);
    save_wav("in.wav", in, PCM_16);
    size_t size = 0;
    char *bytes = read_file("in.wav", &size);
    uint32_t unknown = _i ? 0x7ffff000 : UINT32_MAX;
    memcpy(bytes + strlen("RIFF"), &unknown, sizeof unknown);
    memcpy((char *)memmem(bytes, size, "data", 4) + strlen("data"), &unknown, sizeof unknown);
    write_file("open.wav", bytes, size);
    assert_success(shell("cat open.wav | hbiir - -o out.wav " COPY));
    ck_assert(same_bytes("out.wav", "in.wav"));
}
END_TEST

START_TEST(a_walk_takes_what_the_filter_is_for) {
    enter_temporary_folder();
    save_wav("in/a.WAV", noise(1, 9, quiet_unit), PCM_16);
    save_wav("in/empty.wav", silence(2, 0), PCM_16);
    save_npy("in/more/b.npy", noise(1, 9, 1));
    make_png("in/more/c.png", 9, 9);
    write_text("in/notes.txt", "take 2");
    ck_assert_str_eq(errors_of(shell("hbiir in -o signals --zero-phase " COPY), 0),
                     "hbiir: 3 done, 0 failed, 2 passed over (not signals)\n");
    ck_assert_str_eq(files_in("signals"), "a.WAV empty.wav more/b.npy ");
    ck_assert_str_eq(errors_of(shell("hbiir in -o images --gaussian 1"), 0),
                     "hbiir: 1 done, 0 failed, 4 passed over (not images)\n");
    ck_assert_str_eq(files_in("images"), "more/c.png ");
}
END_TEST

START_TEST(the_library_does_the_whole_job) {
    enter_temporary_folder();
    save_wav("in.wav", noise(2, 300, quiet_unit), PCM_16);
    const char *errors =
        errors_of(shell("hbiir in.wav -o expected.wav --sos 9,0,0,1,0,0 --lowpass 9000"), 0);
    hbi_signal_options options = {&(hbi_section){{9}, {1}}, 1, .lowpass = 9000};
    hbc_error error = {0};
    int64_t clipped = 0;
    ck_assert_msg(hbi_filter_signal_file("in.wav", "called", &options, &clipped, &error), "%s",
                  error.message);
    ck_assert(same_bytes("called", "expected.wav"));
    ASSERT_CONTAINS(errors, text_of(" %d samples", (int)clipped));

    hbi_input bytes = {0};
    bytes.bytes = read_file("in.wav", &bytes.size);
    hbi_context *context = hbi_context_open(NULL, &error);
    ck_assert(hbi_filter_signal_input(context, 1, &bytes, &(hbi_output){"from_memory"}, &options,
                                      NULL, &error));
    hbi_context_close(context);
    ck_assert(same_bytes("from_memory", "expected.wav"));

    ck_assert(!hbi_filter_signal_file("in.wav", "./in.wav", &options, NULL, &error));
    ck_assert_str_eq(error.message, "the output would overwrite the input");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, wav_keeps_its_rate_channels_and_format, 0, HBC_COUNT(wavs));
    tcase_add_test(tests, a_long_wav_goes_through_in_blocks);
    tcase_add_test(tests, speakers_keep_their_places);
    tcase_add_loop_test(tests, clipping_saturates_and_is_counted, 0, 6);
    tcase_add_test(tests, floats_and_full_scale_are_not_clipped);
    tcase_add_loop_test(tests, npy_keeps_its_shape_and_comes_out_as_floats, 0, HBC_COUNT(arrays));
    tcase_add_loop_test(tests, wav_converts_to_npy, 1, 3);
    tcase_add_loop_test(tests, npy_converts_to_wav, 0, HBC_COUNT(elements));
    tcase_add_loop_test(tests, pipes_give_what_files_give, 0, 4);
    tcase_add_loop_test(tests, a_wav_of_unknown_length_is_read_to_its_end, 0, 2);
    tcase_add_test(tests, a_walk_takes_what_the_filter_is_for);
    tcase_add_test(tests, the_library_does_the_whole_job);
}
