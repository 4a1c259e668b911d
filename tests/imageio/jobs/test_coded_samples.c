/* hbi_prepare_coded: which pictures are copied, and what a copy leaves behind. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "sample_files.h"
#include "suite.h"
#include "tagged_files.h"

#include <endian.h>

enum { WIDTH = 61, HEIGHT = 40, ORIENTATION = 0x112, COMMENT = 0xfe, APP0 = 0xe0, APP9 = 0xe9 };

static hbc_error error;

static bool try_coding(hbi_input input, hbi_preparation preparation, hbi_options options) {
    return hbi_prepare_coded(new_worker(), NULL, &input, &preparation, &options,
                             &(hbi_output){"out"}, NULL, &error);
}

static hbi_blob coded(const char *path, hbi_preparation preparation, hbi_options options) {
    ck_assert_msg(try_coding((hbi_input){path}, preparation, options), "%s", error.message);
    return file_blob("out");
}

static hbi_blob coded_plainly(const char *path) {
    return coded(path, (hbi_preparation){0}, hbi_default_options());
}

static bool are_equal(hbi_blob a, hbi_blob b) {
    return a.size == b.size && holds(a, b);
}

START_TEST(a_usual_file_of_rgb_is_copied_and_any_other_is_encoded) {
    static const bool is_copied[KINDS] = {
        [BASELINE_JPEG] = true,    [JPEG_WITH_RESTARTS] = true, [PLAIN_PNG] = true,
        [LOSSY_WEBP] = true,       [LOSSLESS_WEBP] = true,      [PROGRESSIVE_JPEG] = true,
        [JPEG_BY_COMPONENT] = true};
    /* Some of these widths give a WebP chunk of an odd size, which is padded. */
    for (int width = WIDTH; width < WIDTH + 4; width++) {
        sample_file(_i, width, HEIGHT, NULL);
        ck_assert_int_eq(are_equal(coded_plainly("in"), file_blob("in")), is_copied[_i]);
        ck_assert_int_eq(decoded("out").channels, 3);
    }
}
END_TEST

START_TEST(a_pipe_is_copied_as_a_file_is) {
    static const kind kinds[] = {BASELINE_JPEG, PLAIN_PNG, LOSSY_WEBP};
    sample_file(kinds[_i], 300, 200, NULL);
    FILE *pipe = popen("cat in", "re"); /* NOLINT(cert-env33-c) */
    ck_assert(try_coding((hbi_input){.stream = pipe}, (hbi_preparation){0}, hbi_default_options()));
    pclose(pipe);
    ck_assert(are_equal(file_blob("out"), file_blob("in")));
}
END_TEST

static hbi_blob secret_exif(const char *orientation) {
    return exif_of(FIELDS({0x10e, EXIF_TEXT, BYTES("secret place")},
                          {ORIENTATION, EXIF_SHORT, {(uint8_t *)orientation, 2}}),
                   NULL);
}

START_TEST(a_copy_has_no_metadata) {
    static const char *const paths[] = {"in.jpg", "in.png", "in.webp"};
    hbi_image photo = photo_like(WIDTH, HEIGHT, 3, 1);
    enter_temporary_folder();
    save_tagged(paths[_i], photo, NOTHING, NOTHING);
    hbi_blob clean = file_blob(paths[_i]);
    save_tagged(paths[_i], photo, secret_exif("\0\1"), xmp_with("dc:source='secret'", ""));
    if (_i == 0) {
        add_segment("in.jpg", COMMENT, BYTES("secret"));
        add_segment("in.jpg", APP9, BYTES("secret"));
        hbi_blob file = file_blob("in.jpg");
        write_spliced("in.jpg", (char *)file.bytes, file.size, file.size - 2, "\xff\xfe\0\4ok", 6);
    }
    if (_i == 1)
        add_chunk("in.png", "tEXt", BYTES("Comment\0secret"), true);
    hbi_blob trailed = JOINED(file_blob(paths[_i]), BYTES("a secret video"));
    write_file(paths[_i], trailed.bytes, trailed.size);
    ck_assert(are_equal(coded_plainly(paths[_i]), clean));
}
END_TEST

START_TEST(an_input_that_is_replaced_stays_whole) {
    static const char *const paths[] = {"in.jpg", "in.png", "in.webp"};
    enter_temporary_folder();
    save_tagged(paths[_i], photo_like(WIDTH, HEIGHT, 3, 1), secret_exif("\0\1"), NOTHING);
    hbi_blob file = JOINED(file_blob(paths[_i]), BYTES("a trailer"));
    write_file(paths[_i], file.bytes, file.size);
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    options.profile = HBI_PROFILE_KEEP;
    ck_assert(are_equal(coded(paths[_i], (hbi_preparation){0}, options), file));
    ck_assert(!are_equal(coded(paths[_i], (hbi_preparation){.flips = true}, options), file));
}
END_TEST

START_TEST(a_preview_in_the_jfif_segment_stays_behind) {
    sample_file(BASELINE_JPEG, WIDTH, HEIGHT, NULL);
    add_segment("in", APP0, BYTES("JFIF\0\1\1\0\0\1\0\1\2\1secret"));
    ck_assert(!holds(coded_plainly("in"), BYTES("secret")));
}
END_TEST

START_TEST(data_chunks_that_follow_the_pixels_stay_behind) {
    sample_file(_i % 2 ? INTERLACED_PNG : PLAIN_PNG, WIDTH, HEIGHT, NULL);
    if (_i / 2)
        add_chunk("in", "tEXt", BYTES("Comment\0between"), true);
    add_chunk("in", "IDAT", BYTES("secret"), true);
    ck_assert(!holds(coded_plainly("in"), BYTES("secret")));
}
END_TEST

START_TEST(bytes_that_follow_the_pixels_in_a_webp_chunk_stay_behind) {
    enum { FILE_SIZE_AT = 4, CHUNK_SIZE_AT = 16 };
    sample_file(_i ? LOSSLESS_WEBP : LOSSY_WEBP, WIDTH, HEIGHT, NULL);
    hbi_blob file = JOINED(file_blob("in"), BYTES("a secret of even length."));
    for (size_t at = FILE_SIZE_AT; at <= CHUNK_SIZE_AT; at += CHUNK_SIZE_AT - FILE_SIZE_AT) {
        uint32_t size = htole32(file.size - at - sizeof size);
        memcpy(file.bytes + at, &size, sizeof size);
    }
    write_file("in", file.bytes, file.size);
    ck_assert(!holds(coded_plainly("in"), BYTES("secret")));
}
END_TEST

START_TEST(a_size_that_the_picture_has_already_changes_nothing) {
    sample_file(BASELINE_JPEG, WIDTH, HEIGHT, NULL);
    hbi_preparation preparation = {_i, .short_side = 100, .only_shrinks = true};
    ck_assert(are_equal(coded("in", preparation, hbi_options_like(_i)), file_blob("in")));
}
END_TEST

START_TEST(any_change_is_encoded) {
    static const struct {
        hbi_preparation preparation;
        int quality;
        hbi_format format;
    } cases[] = {{{.flips = true}},
                 {{.short_side = HEIGHT + 1}},
                 {{.crop = {WIDTH, HEIGHT - 1}}},
                 {{.crop = {WIDTH + 1, HEIGHT}}},
                 {{.size = {WIDTH, HEIGHT}, .region = {1, 0, WIDTH - 1, HEIGHT}}},
                 {.quality = 50},
                 {.format = HBI_FORMAT_PNG}};
    hbi_options options = hbi_default_options();
    options.quality = cases[_i].quality;
    options.format = cases[_i].format;
    sample_file(BASELINE_JPEG, WIDTH, HEIGHT, NULL);
    ck_assert(!are_equal(coded("in", cases[_i].preparation, options), file_blob("in")));
}
END_TEST

START_TEST(a_picture_that_is_turned_converted_or_tagged_is_encoded) {
    hbi_image photo = photo_like(HEIGHT, HEIGHT, 3, 1);
    enter_temporary_folder();
    save_tagged("in.png", photo, _i == 1 ? NOTHING : secret_exif(_i ? "\0\1" : "\0\3"), NOTHING);
    if (_i == 1)
        add_chunk("in.png", "gAMA", WORDS(100000), false);
    hbi_options options = hbi_default_options();
    options.keep_metadata = _i == 2;
    ck_assert_int_eq(holds(coded("in.png", (hbi_preparation){0}, options), BYTES("secret")),
                     _i == 2);
    hbi_image expected = decoded("in.png"), sample = decoded("out");
    ck_assert_int_eq(largest_difference(&sample, &expected), 0);
    ck_assert_int_eq(largest_difference(&sample, &photo) > 0, _i < 2);
}
END_TEST

START_TEST(damage_is_never_copied) {
    size_t size = 0;
    char *bytes = sample_file(BASELINE_JPEG, WIDTH, HEIGHT, &size);
    hbi_input cut = {.bytes = bytes, .size = size - 200};
    ck_assert(!try_coding(cut, (hbi_preparation){0}, hbi_default_options()));
    ck_assert(!file_exists("out"));
    cut.size = size - (_i ? 200 : 2);
    error = (hbc_error){0};
    ck_assert(try_coding(cut, (hbi_preparation){0}, _i ? salvaging() : hbi_default_options()));
    attempt again = try_decoding_file("out", NULL);
    ASSERT_DONE(again);
    ck_assert_str_eq(again.findings.notes, "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_usual_file_of_rgb_is_copied_and_any_other_is_encoded, 0, KINDS);
    tcase_add_loop_test(tests, a_pipe_is_copied_as_a_file_is, 0, 3);
    tcase_add_loop_test(tests, a_copy_has_no_metadata, 0, 3);
    tcase_add_loop_test(tests, an_input_that_is_replaced_stays_whole, 0, 3);
    tcase_add_test(tests, a_preview_in_the_jfif_segment_stays_behind);
    tcase_add_loop_test(tests, data_chunks_that_follow_the_pixels_stay_behind, 0, 4);
    tcase_add_loop_test(tests, bytes_that_follow_the_pixels_in_a_webp_chunk_stay_behind, 0, 2);
    tcase_add_loop_test(tests, a_size_that_the_picture_has_already_changes_nothing, 0, 3);
    tcase_add_loop_test(tests, any_change_is_encoded, 0, 7);
    tcase_add_loop_test(tests, a_picture_that_is_turned_converted_or_tagged_is_encoded, 0, 3);
    tcase_add_loop_test(tests, damage_is_never_copied, 0, 2);
}
