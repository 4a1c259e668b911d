/* Damaged files, salvage and the limits, in every format. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "random.h"
#include "sample_files.h"
#include "suite.h"

#include <stdlib.h>

enum { WIDTH = 96, HEIGHT = 160, GREY = 128 };

/* Both whole and in batches of rows. */
static hbi_image salvaged(const char *bytes, size_t size, const char *cause) {
    hbi_options options = salvaging();
    options.exact = true;
    attempt whole = try_decoding(bytes, size, &options);
    attempt streamed = try_shrinking(bytes, size, 1000, &options);
    ASSERT_DONE(whole);
    ASSERT_DONE(streamed);
    ck_assert(whole.findings.is_salvaged && streamed.findings.is_salvaged);
    ASSERT_CONTAINS(whole.findings.notes, cause);
    if (whole.image.channels == 3)
        ck_assert_int_eq(largest_difference(&whole.image, &streamed.image), 0);
    return whole.image;
}

static int difference_in_rows(const hbi_image *a, const hbi_image *b, int first, int count) {
    hbi_image of_a = rows_of(a, first, count), of_b = rows_of(b, first, count);
    return largest_difference(&of_a, &of_b);
}

START_TEST(salvage_leaves_a_whole_file_alone) {
    size_t size = 0;
    const char *bytes = sample_file(_i, WIDTH, HEIGHT, &size);
    hbi_options options = salvaging();
    attempt plain = try_decoding(bytes, size, NULL), wary = try_decoding(bytes, size, &options);
    ASSERT_DONE(wary);
    ck_assert(!wary.findings.is_salvaged);
    ck_assert_int_eq(wary.findings.notes[0] != 0, _i == ANIMATED_WEBP);
    ck_assert_int_eq(largest_difference(&plain.image, &wary.image), 0);
}
END_TEST

START_TEST(truncation_fails_unless_salvaged) {
    size_t size = 0;
    const char *bytes = sample_file(_i, WIDTH, HEIGHT, &size);
    bool is_png = _i == PLAIN_PNG || _i == PNG_WITH_ALPHA || _i == INTERLACED_PNG;
    size_t near_end = size - (is_png ? 28 : 10);
    const size_t cuts[] = {14, 25, size / 2, near_end};
    for (size_t i = 0; i < HBC_COUNT(cuts); i++)
        ck_assert_str_eq(refusal_of(bytes, cuts[i]), "the file is truncated");
    hbi_image whole = decoded("in"), nearly = salvaged(bytes, near_end, "the file is truncated");
    ck_assert_int_eq(difference_in_rows(&whole, &nearly, 0, HEIGHT - 32), 0);

    hbi_options options = salvaging();
    ck_assert_str_eq(try_decoding(bytes, cuts[0], &options).error.message, "the file is truncated");
}
END_TEST

START_TEST(salvage_keeps_the_top_and_fills_the_rest) {
    size_t size = 0;
    const char *bytes = sample_file(_i, WIDTH, HEIGHT, &size);
    hbi_image whole = decoded("in"), part = salvaged(bytes, size * 2 / 3, "truncated");
    ck_assert_int_eq(difference_in_rows(&whole, &part, 0, HEIGHT / 3), 0);
    for (int x = 0; x < WIDTH; x++)
        ck_assert_mem_eq(pixel_at(&part, x, HEIGHT - 1), ((uint8_t[]){GREY, GREY, GREY, 0}),
                         part.channels);
}
END_TEST

START_TEST(salvage_keeps_the_coarse_picture) {
    size_t size = 0;
    const char *bytes = sample_file(_i, WIDTH, HEIGHT, &size);
    hbi_image whole = decoded("in");
    /* Some of these end among the tables between two scans. */
    for (size_t cut = size / 3; cut < size; cut += size / 29) {
        hbi_options options = salvaging();
        attempt part = try_shrinking(bytes, cut, 20, &options);
        ASSERT_DONE(part);
        ck_assert(part.findings.is_salvaged);
        ck_assert_double_gt(psnr_from_exact(&part.image, &whole), 36);
    }
}
END_TEST

START_TEST(corruption_fails_unless_salvaged) {
    static const kind kinds[] = {BASELINE_JPEG, JPEG_WITH_RESTARTS, PLAIN_PNG, LOSSLESS_WEBP};
    static const char *const causes[] = {"bad JPEG: ", "bad JPEG: ", "bad PNG: ", "bad WebP: "};
    size_t size = 0;
    char *bytes = sample_file(kinds[_i], WIDTH, HEIGHT, &size);
    hbi_image whole = decoded("in");
    memset(bytes + size * 2 / 3, kinds[_i] == LOSSLESS_WEBP ? 0xff : 0, size / 4);
    const char *message = refusal_of(bytes, size);
    ASSERT_CONTAINS(message, causes[_i]);
    hbi_image part = salvaged(bytes, size, causes[_i]);
    ck_assert_int_eq(difference_in_rows(&whole, &part, 0, HEIGHT / 3), 0);
}
END_TEST

START_TEST(stray_bytes_before_a_restart_are_never_silent) {
    size_t size = 0;
    const char *bytes = sample_file(JPEG_WITH_RESTARTS, WIDTH, HEIGHT, &size);
    hbi_image clean = decoded("in");
    char stray[64];
    memset(stray, 0x55, sizeof stray);
    write_spliced("in", bytes, size, place_of(bytes, size, "\xff\xd3"), stray, _i + 1);
    attempt few = try_decoding_file("in", NULL);
    ASSERT_DONE(few);
    ASSERT_CONTAINS(few.findings.notes, "stray bytes");
    ck_assert_int_eq(largest_difference(&few.image, &clean), 0);

    write_spliced("in", bytes, size, place_of(bytes, size, "\xff\xd3"), stray, sizeof stray);
    attempt many = try_decoding_file("in", NULL);
    ck_assert(!many.is_done);
    ASSERT_CONTAINS(many.error.message, "extraneous bytes before marker 0xd3");
}
END_TEST

/* Gives the size of a file that ends properly before its second scan. */
static size_t drop_later_scans(char *bytes, size_t size) {
    size_t first = place_of(bytes, size, "\xff\xda") + 2;
    size_t second = first + place_of(bytes + first, size - first, "\xff\xda");
    bytes[second + 1] = '\xd9';
    return second + 2;
}

START_TEST(a_missing_component_is_damage) {
    size_t size = 0;
    char *bytes = sample_file(JPEG_BY_COMPONENT, WIDTH, HEIGHT, &size);
    size = drop_later_scans(bytes, size);
    ck_assert_str_eq(refusal_of(bytes, size), "bad JPEG: a component has no scan");
    hbi_image grey = salvaged(bytes, size, "no scan");
    ck_assert_int_eq(grey.pixels[0], grey.pixels[2]);
}
END_TEST

START_TEST(missing_detail_is_noted) {
    size_t size = 0;
    char *bytes = sample_file(PROGRESSIVE_JPEG, WIDTH, HEIGHT, &size);
    attempt coarse = try_decoding(bytes, drop_later_scans(bytes, size), NULL);
    ASSERT_DONE(coarse);
    ck_assert_str_eq(coarse.findings.notes, "its scans stop short of full detail");
}
END_TEST

START_TEST(too_many_scans_are_refused) {
    enum { USUAL_SCANS = 10 };
    size_t size = 0;
    const char *bytes = sample_file(PROGRESSIVE_JPEG, WIDTH, HEIGHT, &size);
    hbi_options options = salvaging();
    options.max_scans = USUAL_SCANS;
    ck_assert(try_decoding(bytes, size, &options).is_done);
    options.max_scans--;
    const char *expected = "the JPEG has over the limit of 9 scans (--max-scans)";
    attempt full = try_decoding(bytes, size, &options),
            small = try_shrinking(bytes, size, 4, &options);
    ck_assert_str_eq(full.error.message, expected);
    ck_assert_str_eq(small.error.message, expected);
}
END_TEST

START_TEST(only_what_is_held_whole_meets_the_memory_limit) {
    size_t size = 0;
    const char *bytes = sample_file(_i, WIDTH, HEIGHT, &size);
    hbi_options options = salvaging();
    options.max_memory = 3 * WIDTH * HEIGHT - 1;
    attempt small = try_shrinking(bytes, size, 8, &options);
    ck_assert_int_eq(small.is_done, _i < LOSSY_WEBP);
    if (!small.is_done)
        ASSERT_CONTAINS(small.error.message, "(--max-memory)");
}
END_TEST

START_TEST(writers_that_hold_the_picture_meet_the_memory_limit) {
    enter_temporary_folder();
    hbi_image photo = photo_like(WIDTH, HEIGHT, 3, 1);
    hbi_options options = hbi_default_options();
    options.max_memory = 3 * WIDTH * HEIGHT - 1;
    options.format = _i;
    hbc_error error = {0};
    bool streams = _i == HBI_FORMAT_JPEG || _i == HBI_FORMAT_PNG;
    ck_assert_int_eq(hbi_encode_file(&photo, "out", &options, &error), streams);
    if (!streams)
        ASSERT_CONTAINS(error.message, "(--max-memory)");
}
END_TEST

START_TEST(mutated_files_end_in_a_picture_or_a_cause) {
    size_t size = 0;
    const char *original = sample_file(_i, 40, 56, &size);
    check_mutations(original, size, 200, _i);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, salvage_leaves_a_whole_file_alone, 0, KINDS);
    tcase_add_loop_test(tests, truncation_fails_unless_salvaged, 0, ANIMATED_WEBP);
    tcase_add_loop_test(tests, salvage_keeps_the_top_and_fills_the_rest, 0, PROGRESSIVE_JPEG);
    tcase_add_loop_test(tests, salvage_keeps_the_coarse_picture, PROGRESSIVE_JPEG,
                        JPEG_BY_COMPONENT);
    tcase_add_loop_test(tests, corruption_fails_unless_salvaged, 0, 4);
    tcase_add_loop_test(tests, stray_bytes_before_a_restart_are_never_silent, 0, 10);
    tcase_add_test(tests, a_missing_component_is_damage);
    tcase_add_test(tests, missing_detail_is_noted);
    tcase_add_test(tests, too_many_scans_are_refused);
    tcase_add_loop_test(tests, only_what_is_held_whole_meets_the_memory_limit, 0, KINDS);
    tcase_add_loop_test(tests, writers_that_hold_the_picture_meet_the_memory_limit, HBI_FORMAT_JPEG,
                        HBI_FORMAT_WEBP + 1);
    tcase_add_loop_test(tests, mutated_files_end_in_a_picture_or_a_cause, 0, KINDS);
}
