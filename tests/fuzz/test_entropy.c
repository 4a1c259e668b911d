#include "entropy_oracle.h"
#include "files.h"
#include "random_jpeg.h"
#include "replay.h"
#include "suite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    uint8_t *bytes;
    size_t size;
} file;

static void free_decoder(void *decoder) {
    hbi_entropy_free(decoder);
}

static hbi_entropy_decoder *new_decoder(void) {
    return release_after_test(hbi_entropy_new(), free_decoder);
}

static file file_from(rng *random, jpeg_design design) {
    file made = {0};
    made.bytes = free_after_test(random_jpeg(random, &design, &made.size));
    return made;
}

static entropy_outcome outcome_of(hbi_entropy_decoder *decoder, file input, rng *random) {
    return compare_with_libjpeg(decoder, input.bytes, input.size, random_bits(random));
}

/* Puts `added` in the place of `removed` bytes, in a copy. */
static file spliced(file old, size_t at, size_t removed, const void *added, size_t added_size) {
    size_t size = old.size - removed + added_size;
    file made = {free_after_test(malloc(size + 1)), size};
    memcpy(made.bytes, old.bytes, at);
    memcpy(made.bytes + at, added, added_size);
    memcpy(made.bytes + at + added_size, old.bytes + at + removed, old.size - at - removed);
    return made;
}

static size_t place_of(file input, const char *marker) {
    const uint8_t *found = memmem(input.bytes, input.size, marker, 2);
    ck_assert_ptr_nonnull(found);
    return found - input.bytes;
}

static size_t start_of_scan(file input) {
    size_t at = 2;
    for (uint8_t marker = 0; marker != 0xDA;) {
        marker = input.bytes[at + 1];
        at += 2 + 256 * input.bytes[at + 2] + input.bytes[at + 3];
    }
    return at;
}

static jpeg_design colour_design(int width, int height, int restart_interval) {
    return (jpeg_design){
        width, height, 3, {{2, 2, 0, 0}, {1, 1, 1, 1}, {1, 1, 1, 1}}, restart_interval};
}

START_TEST(random_files_give_libjpegs_coefficients_without_doubt) {
    static const int longest_sides[] = {20, 100, 300, 700};
    hbi_entropy_decoder *decoder = new_decoder();
    for (int seed = 0; seed < seed_count(200); seed++) {
        rng random = {seed};
        file input = file_from(&random, random_jpeg_design(&random, longest_sides[seed % 4]));
        for (int request = 0; request < 2; request++)
            ck_assert_msg(outcome_of(decoder, input, &random) == DECODED, "seed %d", seed);
    }
}
END_TEST

START_TEST(public_files_give_libjpegs_coefficients_without_doubt) {
    glob_t paths;
    ck_assert_int_eq(glob(public_path("*/*.jp*g"), 0, NULL, &paths), 0);
    hbi_entropy_decoder *decoder = new_decoder();
    rng random = {1};
    int decoded = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        file input = {0};
        input.bytes = (uint8_t *)read_file(paths.gl_pathv[i], &input.size);
        entropy_outcome outcome = outcome_of(decoder, input, &random);
        ck_assert_msg(outcome != IN_DOUBT, "%s", paths.gl_pathv[i]);
        decoded += outcome == DECODED;
    }
    globfree(&paths);
    ck_assert_int_gt(decoded, 0);
}
END_TEST

/* Lanes fill their room long before their share ends, and guesses never fall into step. */
START_TEST(the_widest_flat_pictures_decode) {
    hbi_entropy_decoder *decoder = new_decoder();
    rng random = {2};
    for (int variant = 0; variant < 6; variant++) {
        jpeg_design design = colour_design(65500, 48, variant / 2 == 2);
        design.plane_count = variant % 2 ? 3 : 1;
        design.tables = variant / 2 ? OPTIMISED_TABLES : STANDARD_TABLES;
        design.is_flat = true;
        ck_assert_int_eq(outcome_of(decoder, file_from(&random, design), &random), DECODED);
    }
}
END_TEST

static file damaged(rng *random, file input) {
    size_t at = random_between(random, (int)start_of_scan(input), (int)input.size - 1);
    size_t some = random_between(random, 1, (int)MIN(3, input.size - at));
    uint8_t noise[3], flipped = input.bytes[at] ^ 1 << random_between(random, 0, 7);
    uint8_t marker[] = {0xFF, random_between(random, 0xD0, 0xD9)};
    random_fill(random, noise, sizeof noise);
    switch (random_between(random, 0, 5)) {
    case 0: return spliced(input, at, some, "", 0);
    case 1: return spliced(input, at, 0, noise, some);
    case 2: return spliced(input, at, 0, marker, sizeof marker);
    case 3: return spliced(input, at, input.size - at, "", 0);
    default: return spliced(input, at, 1, &flipped, 1);
    }
}

START_TEST(damaged_files_end_in_doubt_or_give_libjpegs_coefficients) {
    hbi_entropy_decoder *decoder = new_decoder();
    int counts[DECODED + 1] = {0};
    for (int seed = 0; seed < seed_count(100); seed++) {
        rng random = {seed};
        file input = file_from(&random, random_jpeg_design(&random, seed % 8 ? 120 : 500));
        for (int i = 0; i < 8; i++)
            counts[outcome_of(decoder, damaged(&random, input), &random)]++;
    }
    ck_assert(counts[IN_DOUBT] > 0 && counts[DECODED] > 0);
}
END_TEST

START_TEST(anything_irregular_at_a_marker_is_doubted) {
    hbi_entropy_decoder *decoder = new_decoder();
    rng random = {3};
    file input = file_from(&random, colour_design(160, 160, 7));
    size_t restart = place_of(input, "\xFF\xD3"), end = input.size - 2;
    const file irregular[] = {
        spliced(input, restart, 0, "\x55", 1),     spliced(input, end, 0, "\x55", 1),
        spliced(input, restart, 0, "\xFF", 1),     spliced(input, end, 0, "\xFF", 1),
        spliced(input, restart, 0, "\xFF\x00", 2), spliced(input, end, 0, "\xFF\x00", 2),
        spliced(input, restart - 1, 1, "", 0),     spliced(input, end - 1, 1, "", 0),
        spliced(input, restart, 2, "", 0),         spliced(input, end + 1, 1, "", 0),
        spliced(input, restart + 1, 1, "\xD4", 1),
    };
    for (size_t i = 0; i < sizeof irregular / sizeof *irregular; i++)
        ck_assert_msg(outcome_of(decoder, irregular[i], &random) == IN_DOUBT, "case %zu", i);

    size_t interval = place_of(input, "\xFF\xDD") + 5;
    for (uint8_t wrong = 6; wrong <= 8; wrong += 2)
        ck_assert_int_eq(outcome_of(decoder, spliced(input, interval, 1, &wrong, 1), &random),
                         IN_DOUBT);
}
END_TEST

START_TEST(a_scan_may_end_with_the_file) {
    rng random = {4};
    file input = file_from(&random, colour_design(100, 100, 0));
    input.size -= 2;
    ck_assert_int_eq(outcome_of(new_decoder(), input, &random), DECODED);
}
END_TEST

/* Fill bytes in the headers move the last two prefixes across the end of a stream's buffer. */
START_TEST(a_marker_may_straddle_two_buffers) {
    enum { BUFFER_END = HBI_SIGNATURE_SIZE + sizeof((hbi_source *)NULL)->buffer };
    hbi_entropy_decoder *decoder = new_decoder();
    rng random = {5};
    file input = file_from(&random, colour_design(32, 16, 1));
    uint8_t *fill = memset(free_after_test(malloc(BUFFER_END)), 0xFF, BUFFER_END);
    const size_t prefixes[] = {place_of(input, "\xFF\xD0"), input.size - 2};
    for (int i = 0; i < 2; i++)
        for (int before_end = 0; before_end <= 2; before_end++) {
            file moved = spliced(input, 2, 0, fill, BUFFER_END - before_end - prefixes[i]);
            for (int request = 0; request < 8; request++)
                ck_assert_int_eq(outcome_of(decoder, moved, &random), DECODED);
        }
}
END_TEST

static jpeg_design grey_row(int blocks, int restart_interval) {
    return (jpeg_design){8 * blocks, 8, 1, {{1, 1}}, restart_interval, STANDARD_TABLES};
}

/* The coded bytes are `piece` so many times. */
static entropy_outcome outcome_of_codes(jpeg_design design, const char *piece, size_t size,
                                        int times) {
    rng random = {6};
    file input = file_from(&random, design);
    size_t start = start_of_scan(input);
    input = spliced(input, start, input.size - 2 - start, "", 0);
    for (int i = 0; i < times; i++)
        input = spliced(input, start, 0, piece, size);
    return outcome_of(new_decoder(), input, &random);
}

START_TEST(the_last_byte_may_be_padded_with_zeros) {
    ck_assert_int_eq(outcome_of_codes(grey_row(1, 0), "\x28", 1, 1), DECODED); /* 00 1010 00 */
}
END_TEST

/* Each block adds 2047: 111111110 11111111111, and an EOB, 1010. */
START_TEST(a_dc_that_overflows_is_doubted) {
    ck_assert_int_eq(outcome_of_codes(grey_row(16, 0), "\xFF\x00\x7F\xFA", 4, 16), DECODED);
    ck_assert_int_eq(outcome_of_codes(grey_row(17, 0), "\xFF\x00\x7F\xFA", 4, 17), IN_DOUBT);
}
END_TEST

/* After a DC of 00, each 11111111001 is 16 zeros. */
START_TEST(a_run_past_the_last_coefficient_is_doubted) {
    ck_assert_int_eq(outcome_of_codes(grey_row(1, 0), "\x3F\xCF\xF9\xFF\x00\x35", 6, 1), DECODED);
    ck_assert_int_eq(outcome_of_codes(grey_row(1, 0), "\x3F\xCF\xF9\xFF\x00\x3F\xE7", 7, 1),
                     IN_DOUBT);
}
END_TEST

/* The first block has a DC of 101 1010, 48 zeros, and then 1111111111101011, for 14 more zeros and
 * a value of one bit. That bit is in a byte of its own. */
START_TEST(a_value_cut_short_by_a_restart_is_doubted) {
    static const char whole[] = "\xB5\xFE\x7F\xCF\xF9\xFF\x00\xEB\xFF\x00\xFF\xD0\x2B";
    static const char cut[] = "\xB5\xFE\x7F\xCF\xF9\xFF\x00\xEB\xFF\xD0\x2B";
    ck_assert_int_eq(outcome_of_codes(grey_row(2, 1), whole, sizeof whole - 1, 1), DECODED);
    ck_assert_int_eq(outcome_of_codes(grey_row(2, 1), cut, sizeof cut - 1, 1), IN_DOUBT);
}
END_TEST

START_TEST(tables_and_mcus_that_libjpeg_refuses_are_doubted) {
    const hbi_huffman_table good = {{1}}, all_ones = {{2}}, too_large = {{1}, {16}};
    const hbi_huffman_table too_many = {.counts = {[14] = 2, [15] = 255}};
    hbi_frame frame = {.mcu_columns = 1, .mcu_rows = 1, .plane_count = 1, .planes = {{1, 1}}};
    hbi_scan scan = {&frame, {good}, {too_large}, .wanted = {{8, 8, 15}}};
    hbi_entropy_decoder *decoder = new_decoder();
    ck_assert(hbi_entropy_begin(decoder, &scan, NULL));
    const hbi_huffman_table pairs[][2] = {{too_large, good}, {good, all_ones}, {good, too_many}};
    for (int i = 0; i < 3; i++) {
        hbi_scan refused = scan;
        refused.dc[0] = pairs[i][0];
        refused.ac[0] = pairs[i][1];
        ck_assert(!hbi_entropy_begin(decoder, &refused, NULL));
    }
    frame.planes[0] = (hbi_plane){4, 3};
    ck_assert(!hbi_entropy_begin(decoder, &scan, NULL));
}
END_TEST

START_TEST(mutated_jpeg_files_do_the_entropy_decoder_no_harm) {
    replay_seeds("tests/fuzz/seeds/entropy/*", 100);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_files_give_libjpegs_coefficients_without_doubt);
    tcase_add_test(tests, public_files_give_libjpegs_coefficients_without_doubt);
    tcase_add_test(tests, the_widest_flat_pictures_decode);
    tcase_add_test(tests, damaged_files_end_in_doubt_or_give_libjpegs_coefficients);
    tcase_add_test(tests, anything_irregular_at_a_marker_is_doubted);
    tcase_add_test(tests, a_scan_may_end_with_the_file);
    tcase_add_test(tests, a_marker_may_straddle_two_buffers);
    tcase_add_test(tests, the_last_byte_may_be_padded_with_zeros);
    tcase_add_test(tests, a_dc_that_overflows_is_doubted);
    tcase_add_test(tests, a_run_past_the_last_coefficient_is_doubted);
    tcase_add_test(tests, a_value_cut_short_by_a_restart_is_doubted);
    tcase_add_test(tests, tables_and_mcus_that_libjpeg_refuses_are_doubted);
    tcase_add_test(tests, mutated_jpeg_files_do_the_entropy_decoder_no_harm);
}
