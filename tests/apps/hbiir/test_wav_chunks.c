/* WAV files whose headers are wrong, and the chunks around their samples. */
#include "oracle.h"

#define PCM_16 (SF_FORMAT_WAV | SF_FORMAT_PCM_16)
#define COPY "--sos 1,0,0,1,0,0"

enum { FRAMES = 4000, BYTES = 4 * FRAMES, HEADER = 44, RIFF_SIZE = HEADER - 8 + BYTES };

typedef struct {
    const char *start;
    size_t size;
} bytes;

#define BYTES_OF(text)                                                                             \
    { text, sizeof(text) - 1 }
#define TAGS                                                                                       \
    "LIST\x22\0\0\0INFOICRD\6\0\0\0"                                                               \
    "2019.\0ICOP\x08\0\0\0(c) Ann\0"
#define ODD_CHUNK "note\3\0\0\0abc\0"

static bytes contents_of(const char *path) {
    bytes whole = {0};
    whole.start = read_file(path, &whole.size);
    return whole;
}

static size_t place_of(bytes whole, const void *part, size_t size) {
    const char *found = memmem(whole.start, whole.size, part, size);
    ck_assert_ptr_nonnull(found);
    return found - whole.start;
}

static void overwrite(const char *path, size_t place, const void *part, size_t size) {
    FILE *file = fopen(path, "r+b");
    ck_assert_int_eq(fseeko(file, (off_t)place, SEEK_SET), 0);
    fwrite(part, 1, size, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void append(const char *path, bytes tail) {
    if (tail.size > 0)
        overwrite(path, contents_of(path).size, tail.start, tail.size);
}

static void state_sizes(const char *path, uint32_t riff, uint32_t data) {
    overwrite(path, 4, &riff, sizeof riff);
    overwrite(path, place_of(contents_of(path), "data", 4) + 4, &data, sizeof data);
}

static recording sound(void) {
    return noise(2, FRAMES, 1.0 / 512);
}

static const char old_id3_tag[128] = "TAGTake two";

#define ID3_TAG "ID3\3\0\0\0\0\0\x0eTIT2\0\0\0\4\0\0\0Two"
#define APE_ITEM "\2\0\0\0\0\0\0\0Title\0Hi"
#define APE_END(flags) "APETAGEX\xd0\7\0\0\x30\0\0\0\1\0\0\0\0\0\0" flags "\0\0\0\0\0\0\0\0"

static const struct {
    uint32_t riff, data;
    bytes tail;
    bool is_noted;
} headers[] = {
    {4036, 4000, {0}, true},
    {0, 0, {0}, true},
    {36, 0, {0}, true},
    {RIFF_SIZE, 4002, {0}, true},
    {RIFF_SIZE + HEADER, BYTES + HEADER, {0}, true},
    {RIFF_SIZE + 100, BYTES + 100, {0}, true},
    {RIFF_SIZE, 3 * BYTES, {0}, true},
    {4036, 4000, BYTES_OF(TAGS), true},
    {0, 0, BYTES_OF(ODD_CHUNK TAGS), true},
    {0, 0, {old_id3_tag, sizeof old_id3_tag}, true},
    {4036, 4000, BYTES_OF(ID3_TAG), true},
    {4036, 4000, BYTES_OF(APE_END("\xa0") APE_ITEM APE_END("\x80")), true},
    {RIFF_SIZE, BYTES, BYTES_OF(APE_ITEM APE_END("\0")), false},
    {RIFF_SIZE, BYTES, BYTES_OF("ID3\2\0\0\0\0\0\2\1\1"), false},
    {RIFF_SIZE + 20, BYTES + 20, BYTES_OF(TAGS), true},
    {UINT32_MAX, UINT32_MAX, BYTES_OF(TAGS), false},
    {RIFF_SIZE, BYTES, BYTES_OF(ODD_CHUNK), false},
    {RIFF_SIZE, BYTES, BYTES_OF("note\3\0\0\0abcnote\1\0\0\0d"), false},
    {RIFF_SIZE + 12, BYTES, BYTES_OF(ODD_CHUNK "\1\2\3\4\5\6\7\1\2"), false},
    {RIFF_SIZE, BYTES, BYTES_OF("LIST\x22\0\0\0INF"), false},
    {RIFF_SIZE, BYTES, BYTES_OF("ID3\4\0\0\0\0\0\0"), false},
    {RIFF_SIZE, BYTES, {old_id3_tag, sizeof old_id3_tag}, false},
};

START_TEST(a_wav_is_read_to_where_its_samples_end) {
    enter_temporary_folder();
    save_wav("right.wav", sound(), PCM_16);
    save_wav("in.wav", sound(), PCM_16);
    state_sizes("in.wav", headers[_i].riff, headers[_i].data);
    append("in.wav", headers[_i].tail);
    const char *errors = errors_of(shell("hbiir in.wav -o out.wav " COPY), 0);
    ck_assert(same_bytes("out.wav", "right.wav"));
    if (headers[_i].is_noted)
        ASSERT_CONTAINS(errors, "but it holds 4000");
    else
        ck_assert_str_eq(errors, "");
    assert_success(shell("cat in.wav | hbiir - -o - " COPY " > piped.wav"));
    ck_assert(same_bytes("piped.wav", "right.wav"));
}
END_TEST

START_TEST(rf64_and_rifx_are_read_past_a_length_of_zero) {
    enter_temporary_folder();
    save_wav("in.wav", sound(), _i ? SF_FORMAT_RF64 | SF_FORMAT_FLOAT : PCM_16 | SF_ENDIAN_BIG);
    if (_i)
        overwrite("in.wav", place_of(contents_of("in.wav"), "ds64", 4) + 8, (char[24]){0}, 24);
    else
        state_sizes("in.wav", 0, 0);
    ASSERT_CONTAINS(errors_of(shell("hbiir in.wav -o out.wav " COPY), 0), "but it holds 4000");
    ck_assert_double_eq(largest_error(load_wav("out.wav", NULL), sound()), 0);
}
END_TEST

START_TEST(the_padding_of_a_wav_chunk_is_no_sample) {
    enter_temporary_folder();
    recording in = noise(1, 999, 1.0 / 128);
    save_wav("in.wav", in, SF_FORMAT_WAV | SF_FORMAT_PCM_U8);
    state_sizes("in.wav", 0, 0);
    append("in.wav", (bytes)BYTES_OF(TAGS));
    assert_success(shell("hbiir in.wav -o out.npy " COPY));
    ck_assert_double_eq(largest_error(load_npy("out.npy", NULL), in), 0);
}
END_TEST

/* The file is sparse, and a cutoff that is refused spares filtering it. */
START_TEST(a_length_that_wrapped_at_4_gib_is_found) {
    enter_temporary_folder();
    save_wav("in.wav", sound(), PCM_16);
    bytes tags = BYTES_OF(TAGS);
    overwrite("in.wav", (1ULL << 32) + HEADER + BYTES, tags.start, tags.size);
    hbi_findings findings = {0};
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_filter_signal_input(context, 1, &(hbi_input){"in.wav", .findings = &findings},
                            &(hbi_output){"out.wav"}, &(hbi_signal_options){.lowpass = RATE}, NULL,
                            &error);
    hbi_context_close(context);
    ASSERT_CONTAINS(error.message, "Nyquist");
    ASSERT_CONTAINS(findings.notes, text_of("but it holds %d,", (1 << 30) + FRAMES));
}
END_TEST

/* That chunk holds the time of day. */
START_TEST(floats_are_written_without_a_peak_chunk) {
    enter_temporary_folder();
    save_wav("in.wav", sound(), (_i ? SF_FORMAT_RF64 : SF_FORMAT_WAV) | SF_FORMAT_FLOAT);
    assert_success(shell("hbiir in.wav -o out.wav " COPY));
    bytes out = contents_of("out.wav");
    ck_assert_ptr_null(memmem(out.start, out.size, "PEAK", 4));
}
END_TEST

static void filter_in_place(const char *path) {
    hbi_section sections[] = {{{0.2, 0.1, -0.05}, {1, -1.5, 0.7}}, {{1, 0.5}, {2, -0.5}}};
    hbi_signal_options options = {sections, 2, .replaces_input = true};
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_filter_signal_input(context, 1, &(hbi_input){path}, &(hbi_output){path}, &options, NULL,
                            &error);
    hbi_context_close(context);
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
}

static void save_recording_with_metadata(const char *path, recording in, int format) {
    SF_INFO info = {.samplerate = RATE, .channels = 1, .format = format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    sf_set_string(file, SF_STR_DATE, "2019-04-01");
    SF_BROADCAST_INFO broadcast = {.description = "Dawn chorus"};
    sf_command(file, SFC_SET_BROADCAST_INFO, &broadcast, sizeof broadcast);
    SF_CUES cues = {1, {{.indx = 1, .sample_offset = 77}}};
    if (!(format & SF_ENDIAN_BIG)) /* libsndfile would garble the file */
        sf_command(file, SFC_SET_CUE, &cues, sizeof cues);
    sf_writef_double(file, in.samples, in.frames);
    sf_set_string(file, SF_STR_COPYRIGHT, "(c) Ann"); /* this goes after the samples */
    ck_assert_int_eq(sf_close(file), 0);
}

static const int kept_formats[] = {
    SF_FORMAT_WAV | SF_FORMAT_PCM_24,  SF_FORMAT_WAVEX | SF_FORMAT_PCM_32, PCM_16 | SF_ENDIAN_BIG,
    SF_FORMAT_RF64 | SF_FORMAT_DOUBLE, SF_FORMAT_WAV | SF_FORMAT_ULAW,
};

START_TEST(in_place_only_the_samples_change) {
    static const int sample_sizes[] = {3, 4, 2, 8, 1};
    enter_temporary_folder();
    save_recording_with_metadata("a.wav", noise(1, 1000, 1.0 / 512), kept_formats[_i]);
    append("a.wav", (bytes){old_id3_tag, sizeof old_id3_tag});
    bytes before = contents_of("a.wav");
    assert_success(shell("hbiir a.wav -o apart.wav " TWO_SECTIONS));
    filter_in_place("a.wav");

    bytes after = contents_of("a.wav");
    size_t start = place_of(before, "data", 4) + 8, end = start + 1000UL * sample_sizes[_i];
    ck_assert_uint_lt(place_of(after, "Dawn chorus", 11), start);
    ck_assert_uint_gt(place_of(after, "(c) Ann", 7), end);
    ck_assert_uint_eq(after.size, before.size);
    ck_assert_mem_eq(after.start, before.start, start);
    ck_assert_mem_eq(after.start + end, before.start + end, before.size - end);
    ck_assert_double_eq(largest_error(load_wav("a.wav", NULL), load_wav("apart.wav", NULL)), 0);
}
END_TEST

static const bytes junk[] = {
    BYTES_OF("This file was downloaded from a site\n"),
    BYTES_OF("<!-- caf\xc3\xa9 au lait -->\r\n\0"),
    {(const char[512]){0}, 512},
    BYTES_OF("\x91\3\xfe\x7f\1\x80\2"),
};

START_TEST(junk_after_a_right_header_is_no_sound_and_stays_in_place) {
    enter_temporary_folder();
    save_wav("right.wav", sound(), PCM_16);
    save_wav("in.wav", sound(), PCM_16);
    append("in.wav", junk[_i]);
    ASSERT_CONTAINS(errors_of(shell("hbiir in.wav -o out.wav " COPY), 0), "is no sound");
    ck_assert(same_bytes("out.wav", "right.wav"));

    filter_in_place("right.wav");
    append("right.wav", junk[_i]);
    filter_in_place("in.wav");
    ck_assert(same_bytes("in.wav", "right.wav"));
}
END_TEST

START_TEST(missing_samples_get_a_warning_that_resuming_repeats) {
    enter_temporary_folder();
    save_wav("cut.wav", sound(), PCM_16);
    state_sizes("cut.wav", RIFF_SIZE + 100, BYTES + 100);
    save_wav("stale.wav", sound(), PCM_16);
    state_sizes("stale.wav", 4036, 4000);
    for (int run = 0; run < 2; run++)
        ck_assert_str_eq(
            errors_of(shell("hbiir cut.wav stale.wav -o out --quiet --resume " COPY), 0),
            "hbiir: cut.wav: cut short: its header states 4025 samples a channel, but it holds "
            "4000, which were all read\n");
}
END_TEST

START_TEST(keep_metadata_copies_the_chunks_from_wav_to_wav) {
    enter_temporary_folder();
    save_recording_with_metadata("a.wav", noise(1, 1000, 1.0 / 512), PCM_16);
    ck_assert_str_eq(errors_of(shell("hbiir a.wav -o kept.wav --keep-metadata " COPY), 0), "");
    ck_assert(same_bytes("kept.wav", "a.wav"));
    assert_success(shell("cat a.wav | hbiir - -o - --keep-metadata " COPY " | cmp - a.wav"));
    assert_success(shell("hbiir a.wav -o bare.wav " COPY " && ! grep -q Dawn bare.wav"));
    ck_assert_str_eq(errors_of(shell("hbiir a.wav -o a.npy --keep-metadata " COPY), 0),
                     "hbiir: --keep-metadata does not apply, since no WAV is made from a WAV\n");
}
END_TEST

START_TEST(the_options_for_npy_are_noted_on_a_wav) {
    enter_temporary_folder();
    save_wav("a.wav", sound(), PCM_16);
    ck_assert_str_eq(errors_of(shell("hbiir a.wav -o b.wav --axis 7 --rate 123 " COPY), 0),
                     text_of("hbiir: a.wav: --axis does not apply to WAV; --rate does not apply to "
                             "WAV, which keeps its own %d Hz\n",
                             RATE));
    ck_assert_str_eq(errors_of(shell(text_of("hbiir a.wav -o c.wav --rate %d " COPY, RATE)), 0),
                     "");
}
END_TEST

START_TEST(in_place_the_lengths_are_mended_and_old_peaks_are_dropped) {
    enter_temporary_folder();
    save_wav("a.wav", sound(), SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    state_sizes("a.wav", 0, 0);
    overwrite("a.wav", place_of(contents_of("a.wav"), "fact", 4) + 8, &(uint32_t){0}, 4);
    bytes tail = BYTES_OF(ODD_CHUNK TAGS);
    append("a.wav", tail);
    filter_in_place("a.wav");

    bytes after = contents_of("a.wav");
    ck_assert_double_lt(largest_error(load_wav("a.wav", NULL), filtered(sound())), 5e-6);
    ck_assert_uint_eq(place_of(after, tail.start, tail.size), after.size - tail.size);
    ck_assert_mem_eq(after.start + 4, &(uint32_t){after.size - 8}, 4);
    ck_assert_mem_eq(after.start + place_of(after, "fact", 4) + 8, &(uint32_t){FRAMES}, 4);
    ck_assert_ptr_null(memmem(after.start, after.size, "PEAK", 4));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_wav_is_read_to_where_its_samples_end, 0, HBC_COUNT(headers));
    tcase_add_loop_test(tests, rf64_and_rifx_are_read_past_a_length_of_zero, 0, 2);
    tcase_add_test(tests, the_padding_of_a_wav_chunk_is_no_sample);
    tcase_add_test(tests, a_length_that_wrapped_at_4_gib_is_found);
    tcase_add_loop_test(tests, floats_are_written_without_a_peak_chunk, 0, 2);
    tcase_add_loop_test(tests, in_place_only_the_samples_change, 0, HBC_COUNT(kept_formats));
    tcase_add_loop_test(tests, junk_after_a_right_header_is_no_sound_and_stays_in_place, 0,
                        HBC_COUNT(junk));
    tcase_add_test(tests, missing_samples_get_a_warning_that_resuming_repeats);
    tcase_add_test(tests, keep_metadata_copies_the_chunks_from_wav_to_wav);
    tcase_add_test(tests, the_options_for_npy_are_noted_on_a_wav);
    tcase_add_test(tests, in_place_the_lengths_are_mended_and_old_peaks_are_dropped);
}
