/* Files whose pixels are all there but whose endings are odd, and the damage that looks like them.
 */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "random.h"
#include "sample_files.h"
#include "suite.h"

#include <endian.h>
#include <stdlib.h>
#include <zlib.h>

enum { WIDTH = 200, HEIGHT = 152, SMALL = 12 };
enum { END_MARKER = 2, END_CHUNK = 12, CHECKSUM = 4, RIFF_SIZE_AT = 4 };

static const kind jpegs[] = {BASELINE_JPEG,     JPEG_WITH_RESTARTS, PROGRESSIVE_JPEG,
                             JPEG_BY_COMPONENT, ARITHMETIC_JPEG,    PROGRESSIVE_ARITHMETIC_JPEG};
enum { HUFFMAN_JPEGS = 4 };
static const kind pngs[] = {PLAIN_PNG, INTERLACED_PNG};
static const kind webps[] = {LOSSY_WEBP, LOSSLESS_WEBP, LOSSY_WEBP_WITH_ALPHA};

typedef struct {
    char *bytes;
    size_t size;
    hbi_image pixels;
} sample;

static sample sample_sized(kind which, int width, int height) {
    sample made = {0};
    made.bytes = sample_file(which, width, height, &made.size);
    made.pixels = decoded("in");
    return made;
}

static sample sample_of(kind which) {
    return sample_sized(which, WIDTH, HEIGHT);
}

/* Bytes that are neither zero nor part of a JPEG marker. */
static char *junk(size_t count, uint64_t seed) {
    char *bytes = free_after_test(malloc(count));
    rng random = {seed};
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)random_between(&random, 1, 254);
    return bytes;
}

/* From another process, since a pipe holds little. */
static FILE *pipe_from(const char *path) {
    FILE *pipe = popen(text_of("cat %s", path), "r"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(pipe);
    return pipe;
}

typedef enum { FROM_BYTES, FROM_FILE, FROM_PIPE, ROUTES } route;

/* Of the file "odd". At a side of SMALL, a JPEG takes every shortcut. */
static attempt try_route(route way, int side, const hbi_options *options) {
    attempt result = {0};
    hbi_input input = {.findings = &result.findings};
    if (way == FROM_BYTES)
        input.bytes = read_file("odd", &input.size);
    input.path = way == FROM_FILE ? "odd" : NULL;
    input.stream = way == FROM_PIPE ? pipe_from("odd") : NULL;
    result.is_done =
        try_thumbnails(&input, &(hbi_box){side, side}, 1, options, &result.image, &result.error);
    if (input.stream)
        pclose(input.stream);
    return result;
}

static void assert_whole(const sample *clean, const char *note) {
    hbi_options options = salvaging();
    hbi_image small = thumbnail_of("in", (hbi_box){SMALL, SMALL}, NULL);
    for (route way = 0; way < ROUTES; way++) {
        attempt full = try_route(way, HBI_MAX_SIDE, way == FROM_FILE ? &options : NULL);
        attempt quick = try_route(way, SMALL, NULL);
        ASSERT_DONE(full);
        ASSERT_DONE(quick);
        ck_assert(!full.findings.is_salvaged);
        ASSERT_CONTAINS(full.findings.notes, note);
        ck_assert_int_eq(largest_difference(&full.image, &clean->pixels), 0);
        ck_assert_int_le(largest_difference(&quick.image, &small), 2);
    }
}

static void assert_refused(const char *cause) {
    for (route way = 0; way < ROUTES; way++) {
        const attempt results[] = {try_route(way, HBI_MAX_SIDE, NULL), try_route(way, SMALL, NULL)};
        for (size_t i = 0; i < HBC_COUNT(results); i++) {
            ck_assert(!results[i].is_done);
            ASSERT_CONTAINS(results[i].error.message, cause);
        }
    }
}

/* JPEG */

START_TEST(a_jpeg_needs_no_end_marker) {
    sample clean = sample_of(jpegs[_i]);
    for (size_t cut = 1; cut <= END_MARKER; cut++) {
        write_file("odd", clean.bytes, clean.size - cut);
        assert_whole(&clean, "its end marker is missing");
        ck_assert_str_eq(try_route(FROM_PIPE, SMALL, NULL).findings.notes,
                         "its end marker is missing");
    }
    write_file("odd", clean.bytes, clean.size - END_MARKER - 8);
    assert_refused("the file is truncated");
}
END_TEST

START_TEST(junk_may_precede_or_replace_the_end_marker) {
    static const char zeros[300], comment[] = "\xff\xfe\0\x40"
                                              "cut short";
    sample clean = sample_of(jpegs[_i]);
    size_t end = clean.size - END_MARKER;
    char *bytes = junk(400, _i);
    write_spliced("odd", clean.bytes, clean.size, end, bytes, 400);
    assert_whole(&clean, "stray bytes after a scan");
    write_spliced("odd", clean.bytes, end, end, bytes, 400);
    assert_whole(&clean, "its end marker is missing");
    write_spliced("odd", clean.bytes, end, end, zeros, sizeof zeros);
    assert_whole(&clean, "its end marker is missing");
    write_spliced("odd", clean.bytes, end, end, comment, sizeof comment - 1);
    assert_whole(&clean, "stray bytes after a scan");
    memcpy(bytes + 100, (uint8_t[]){0xff, 0xc0}, 2);
    write_spliced("odd", clean.bytes, clean.size, end, bytes, 400);
    assert_whole(&clean, "stray bytes after a scan");
}
END_TEST

START_TEST(a_jpeg_longer_than_the_buffer_can_be_read_again) {
    sample clean = sample_sized(_i ? PROGRESSIVE_JPEG : BASELINE_JPEG, 1000, 700);
    ck_assert_uint_gt(clean.size, 1 << 16);
    size_t end = clean.size - END_MARKER;
    write_spliced("odd", clean.bytes, end, end, junk(400, 1), 400);
    assert_whole(&clean, "its end marker is missing");
}
END_TEST

START_TEST(a_jpeg_from_a_pipe_that_outgrows_memory_can_be_read_again) {
    enum { LIMIT = 100000 };
    sample clean = sample_sized(_i ? PLAIN_PNG : BASELINE_JPEG, 1000, 700);
    ck_assert_uint_gt(clean.size, LIMIT);
    size_t end = clean.size - (_i ? END_CHUNK + CHECKSUM : END_MARKER);
    write_spliced("odd", clean.bytes, end, end, junk(400, 1), 400);
    hbi_options options = hbi_default_options();
    options.max_memory = LIMIT;
    attempt file = try_route(FROM_FILE, 60, &options), pipe = try_route(FROM_PIPE, 60, &options);
    ASSERT_DONE(file);
    ASSERT_DONE(pipe);
    ck_assert_str_eq(pipe.findings.notes, file.findings.notes);
    ck_assert_int_eq(largest_difference(&pipe.image, &file.image), 0);
}
END_TEST

/* Zeros come first, since the decoder takes what follows the data for the low bits of its code. */
START_TEST(a_little_junk_may_follow_arithmetic_data) {
    sample clean = sample_sized(jpegs[_i], 400, 300);
    char *bytes = memset(junk(clean.size, 1), 0, 8);
    write_spliced("odd", clean.bytes, clean.size, clean.size - END_MARKER, bytes, 100);
    assert_whole(&clean, "stray bytes after a scan");
    write_spliced("odd", clean.bytes, clean.size, clean.size - END_MARKER, bytes, clean.size / 8);
    ck_assert(!try_decoding_file("odd", NULL).is_done);
}
END_TEST

START_TEST(a_jpeg_cut_between_scans_is_truncated) {
    sample clean = sample_of(_i ? PROGRESSIVE_JPEG : JPEG_BY_COMPONENT);
    int scans = 0;
    for (size_t at = 0; at + 1 < clean.size; at++) {
        bool is_scan = memcmp(clean.bytes + at, "\xff\xda", 2) == 0;
        if (scans > 0 && (is_scan || memcmp(clean.bytes + at, "\xff\xc4", 2) == 0)) {
            write_file("odd", clean.bytes, at);
            assert_refused("the file is truncated");
        }
        scans += is_scan;
    }
    ck_assert_int_eq(scans, _i ? 10 : 3);
}
END_TEST

/* As a download into a file that was given its size beforehand. */
START_TEST(a_jpeg_whose_end_is_zeroed_is_truncated) {
    sample clean = sample_of(jpegs[_i]);
    for (size_t lost = 40; lost < clean.size / 2; lost *= 2) {
        memset(clean.bytes + clean.size - lost, 0, lost);
        ck_assert(!try_decoding(clean.bytes, clean.size, NULL).is_done);
    }
}
END_TEST

START_TEST(zeros_in_place_of_scans_are_damage_despite_an_end_marker) {
    sample clean = sample_of(_i ? PROGRESSIVE_ARITHMETIC_JPEG : PROGRESSIVE_JPEG);
    hbi_options options = salvaging();
    for (size_t percent = 45; percent >= 15; percent -= 5) {
        size_t kept = clean.size * percent / 100;
        memset(clean.bytes + kept, 0, clean.size - END_MARKER - kept);
        write_file("odd", clean.bytes, clean.size);
        assert_refused("bad JPEG: ");
        attempt part = try_route(FROM_PIPE, SMALL, &options);
        ck_assert(part.is_done && part.findings.is_salvaged);
        ck_assert_double_gt(psnr_from_exact(&part.image, &clean.pixels), 30);
    }
}
END_TEST

START_TEST(zeros_that_begin_in_the_tables_between_scans_are_damage) {
    enum { INTO_SYMBOLS = 24 };
    sample clean = sample_of(PROGRESSIVE_JPEG);
    size_t kept = place_of(clean.bytes, clean.size, "\xff\xda");
    kept += place_of(clean.bytes + kept, clean.size - kept, "\xff\xc4") + INTO_SYMBOLS;
    memset(clean.bytes + kept, 0, clean.size - END_MARKER - kept);
    write_file("odd", clean.bytes, clean.size);
    assert_refused("some of its scans are overwritten");
}
END_TEST

/* Noise takes more bytes a block than zeros do, so the decoder is done before the end marker. */
START_TEST(zeros_in_place_of_the_last_rows_of_a_jpeg_are_damage) {
    static const char zeros[300];
    hbi_image noise = flat_picture(WIDTH, HEIGHT, 3, 0);
    random_fill(&(rng){1}, noise.pixels, 3 * (size_t)WIDTH * HEIGHT);
    enter_temporary_folder();
    save_jpeg("in", &noise, (jpeg_form){.quality = 100});
    sample clean = {.pixels = decoded("in")};
    clean.bytes = read_file("in", &clean.size);
    size_t end = clean.size - END_MARKER;
    write_spliced("odd", clean.bytes, clean.size, end, zeros, sizeof zeros);
    assert_whole(&clean, "stray bytes after a scan");
    memset(clean.bytes + end / 2, 0, end - end / 2);
    write_file("odd", clean.bytes, clean.size);
    assert_refused("the data is corrupt");
}
END_TEST

START_TEST(a_jpeg_may_stop_refining_after_any_scan) {
    sample clean = sample_of(PROGRESSIVE_JPEG);
    size_t first = place_of(clean.bytes, clean.size, "\xff\xda");
    for (size_t at = first + 1; at + 1 < clean.size; at++) {
        if (memcmp(clean.bytes + at, "\xff\xda", 2) != 0)
            continue;
        write_spliced("odd", clean.bytes, at, at, "\xff\xd9", END_MARKER);
        attempt coarse = try_route(FROM_PIPE, SMALL, NULL);
        ASSERT_DONE(coarse);
        ck_assert_str_eq(coarse.findings.notes, "its scans stop short of full detail");
    }
}
END_TEST

START_TEST(a_second_reading_does_not_take_early_metadata_for_late) {
    static const char comment[] = "\xff\xfe\0\4hi";
    sample clean = sample_of(PROGRESSIVE_JPEG);
    write_spliced("odd", clean.bytes, clean.size - END_MARKER, 2, comment, sizeof comment - 1);
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    attempt small = try_route(FROM_FILE, SMALL, &options);
    ASSERT_DONE(small);
}
END_TEST

/* A stretch of the last scan comes twice, so that the decoder is done long before the data. */
START_TEST(data_that_is_out_of_step_is_not_taken_for_junk) {
    enum { ROUNDS = 40, STRETCH = 300 };
    sample clean = sample_sized(_i ? PROGRESSIVE_JPEG : BASELINE_JPEG, 400, 300);
    int refused = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t place = clean.size - 2 * (size_t)STRETCH - 37 * round;
        write_spliced("odd", clean.bytes, clean.size, place, clean.bytes + place, STRETCH);
        refused += !try_decoding_file("odd", NULL).is_done;
    }
    ck_assert_int_ge(refused, ROUNDS - 1);
}
END_TEST

START_TEST(salvage_greys_no_row_that_is_whole) {
    enum { MCU = 16 };
    sample clean = sample_sized(jpegs[_i], WIDTH, 10 * MCU);
    hbi_options options = salvaging();
    attempt cut = try_decoding(clean.bytes, clean.size - 30, &options);
    ck_assert(cut.is_done && cut.findings.is_salvaged);
    /* The last row above takes some of its colour from the MCUs below. */
    hbi_image ours = rows_of(&cut.image, 0, 9 * MCU - 1),
              whole = rows_of(&clean.pixels, 0, 9 * MCU - 1);
    ck_assert_int_eq(largest_difference(&ours, &whole), 0);
    ck_assert_mem_eq(pixel_at(&cut.image, 0, 10 * MCU - 1),
                     pixel_at(&clean.pixels, 0, 10 * MCU - 1), 3 * WIDTH / 2);
}
END_TEST

/* PNG */

START_TEST(a_png_may_be_cut_anywhere_after_its_pixels) {
    sample clean = sample_sized(pngs[_i], 61, 47);
    for (size_t cut = 1; cut <= END_CHUNK + 2 * CHECKSUM; cut++) {
        write_file("odd", clean.bytes, clean.size - cut);
        assert_whole(&clean, "what follows its pixels is cut short or malformed");
    }
    write_file("odd", clean.bytes, clean.size - END_CHUNK - 2 * CHECKSUM - 3);
    assert_refused("the file is truncated");
}
END_TEST

START_TEST(junk_may_precede_iend) {
    sample clean = sample_of(pngs[_i]);
    write_spliced("odd", clean.bytes, clean.size, clean.size - END_CHUNK, junk(50, _i), 50);
    assert_whole(&clean, "what follows its pixels is cut short or malformed");
}
END_TEST

START_TEST(either_checksum_vouches_for_the_pixels_of_a_png) {
    sample clean = sample_of(pngs[_i]);
    char *crc = clean.bytes + clean.size - END_CHUNK - CHECKSUM, *adler = crc - CHECKSUM;
    *crc ^= 1;
    write_file("odd", clean.bytes, clean.size);
    assert_whole(&clean, "its last IDAT chunk has a bad checksum");
    *adler ^= 1;
    write_file("odd", clean.bytes, clean.size);
    assert_refused("bad PNG: IDAT: CRC error");
    write_file("odd", clean.bytes, crc - clean.bytes);
    assert_refused("the file is truncated");

    const char *chunk = adler;
    while (memcmp(chunk, "IDAT", 4) != 0)
        chunk--;
    png_save_uint_32((uint8_t *)crc, crc32(0, (const uint8_t *)chunk, crc - chunk));
    write_file("odd", clean.bytes, clean.size);
    assert_whole(&clean, "IDAT: ");
}
END_TEST

START_TEST(no_png_whose_pixels_were_changed_passes) {
    sample clean = sample_sized(PLAIN_PNG, 40, 30);
    for (size_t place = clean.size - 200; place < clean.size - END_CHUNK; place++) {
        write_spliced("odd", clean.bytes, clean.size, place, clean.bytes + place, 1 + place % 3);
        attempt result = try_decoding_file("odd", NULL);
        ck_assert(!result.is_done || largest_difference(&result.image, &clean.pixels) == 0);
    }
}
END_TEST

START_TEST(a_png_from_xcode_is_refused_by_name) {
    enum { SIGNATURE = 8 };
    static const char chunk[] = "\0\0\0\4CgBI\x50\0\x20\x06\x2c\xb8\x77\x66";
    sample clean = sample_of(PNG_WITH_ALPHA);
    write_spliced("odd", clean.bytes, clean.size, SIGNATURE, chunk, sizeof chunk - 1);
    assert_refused("Xcode");
}
END_TEST

/* WebP */

static void state_riff_size(char *bytes, size_t size) {
    memcpy(bytes + RIFF_SIZE_AT, &(uint32_t){htole32(size)}, sizeof(uint32_t));
}

START_TEST(the_size_that_a_webp_states_may_be_wrong) {
    sample clean = sample_of(webps[_i]);
    const size_t sizes[] = {0, clean.size - 20, clean.size, UINT32_MAX};
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        state_riff_size(clean.bytes, sizes[i]);
        write_file("odd", clean.bytes, clean.size);
        assert_whole(&clean, "what follows its pixels is cut short or malformed");
        write_file("odd", clean.bytes, clean.size - 30);
        assert_refused("the file is truncated");
    }
}
END_TEST

/* The lossy coder counts its padding into the chunk, and the lossless one does not. */
START_TEST(a_webp_needs_no_padding) {
    int padded = 0;
    for (int width = 30; width < 36; width++) {
        sample clean = sample_sized(webps[_i], width, 20);
        bool is_padded = _i ? clean.bytes[16] & 1 : clean.bytes[clean.size - 1] == 0;
        write_file("odd", clean.bytes, clean.size - 1);
        if (is_padded)
            assert_whole(&clean, "what follows its pixels is cut short or malformed");
        padded += is_padded;
    }
    ck_assert_int_gt(padded, 0);
}
END_TEST

START_TEST(the_chunks_after_a_webps_picture_may_be_cut) {
    static const char chunk[] = "XMP \x64\0\0\0<x:xmpmeta";
    sample clean = sample_of(webps[_i]);
    state_riff_size(clean.bytes, clean.size + 100);
    write_spliced("odd", clean.bytes, clean.size, clean.size, chunk, sizeof chunk - 1);
    assert_whole(&clean, "its XMP chunk is cut short, and is ignored");
    write_spliced("odd", clean.bytes, clean.size, clean.size, chunk, 3);
    assert_whole(&clean, "what follows its pixels is cut short or malformed");
}
END_TEST

START_TEST(an_animation_needs_only_its_first_frame) {
    sample clean = sample_of(ANIMATED_WEBP);
    write_file("odd", clean.bytes, clean.size - 10);
    assert_whole(&clean, "what follows its pixels is cut short or malformed");
    write_file("odd", clean.bytes, clean.size / 2);
    assert_refused("the file is truncated");
}
END_TEST

START_TEST(a_webp_that_lost_bytes_within_is_truncated) {
    sample clean = sample_of(webps[_i]);
    for (size_t lost = 6; lost < 400; lost *= 2) {
        size_t place = clean.size - 500;
        write_spliced("odd", clean.bytes, place, place, clean.bytes + place + lost, 500 - lost);
        ck_assert_str_eq(try_decoding_file("odd", NULL).error.message, "the file is truncated");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_jpeg_needs_no_end_marker, 0, HBC_COUNT(jpegs));
    tcase_add_loop_test(tests, junk_may_precede_or_replace_the_end_marker, 0, HUFFMAN_JPEGS);
    tcase_add_loop_test(tests, a_jpeg_longer_than_the_buffer_can_be_read_again, 0, 2);
    tcase_add_loop_test(tests, a_jpeg_from_a_pipe_that_outgrows_memory_can_be_read_again, 0, 2);
    tcase_add_loop_test(tests, a_little_junk_may_follow_arithmetic_data, HUFFMAN_JPEGS,
                        HBC_COUNT(jpegs));
    tcase_add_loop_test(tests, a_jpeg_cut_between_scans_is_truncated, 0, 2);
    tcase_add_loop_test(tests, a_jpeg_whose_end_is_zeroed_is_truncated, 0, HBC_COUNT(jpegs));
    tcase_add_loop_test(tests, zeros_in_place_of_scans_are_damage_despite_an_end_marker, 0, 2);
    tcase_add_test(tests, zeros_that_begin_in_the_tables_between_scans_are_damage);
    tcase_add_test(tests, zeros_in_place_of_the_last_rows_of_a_jpeg_are_damage);
    tcase_add_test(tests, a_jpeg_may_stop_refining_after_any_scan);
    tcase_add_test(tests, a_second_reading_does_not_take_early_metadata_for_late);
    tcase_add_loop_test(tests, data_that_is_out_of_step_is_not_taken_for_junk, 0, 2);
    tcase_add_loop_test(tests, salvage_greys_no_row_that_is_whole, 0, 2);
    tcase_add_loop_test(tests, a_png_may_be_cut_anywhere_after_its_pixels, 0, HBC_COUNT(pngs));
    tcase_add_loop_test(tests, junk_may_precede_iend, 0, HBC_COUNT(pngs));
    tcase_add_loop_test(tests, either_checksum_vouches_for_the_pixels_of_a_png, 0, HBC_COUNT(pngs));
    tcase_add_test(tests, no_png_whose_pixels_were_changed_passes);
    tcase_add_test(tests, a_png_from_xcode_is_refused_by_name);
    tcase_add_loop_test(tests, the_size_that_a_webp_states_may_be_wrong, 0, HBC_COUNT(webps));
    tcase_add_loop_test(tests, a_webp_needs_no_padding, 0, 2);
    tcase_add_loop_test(tests, the_chunks_after_a_webps_picture_may_be_cut, 0, HBC_COUNT(webps));
    tcase_add_test(tests, an_animation_needs_only_its_first_frame);
    tcase_add_loop_test(tests, a_webp_that_lost_bytes_within_is_truncated, 0, HBC_COUNT(webps));
}
