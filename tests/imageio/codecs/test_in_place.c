/* What an output keeps of its input's coding, and what is not replaced since it would be lost. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "sample_files.h"
#include "suite.h"

#include <webp/decode.h>

enum { WIDTH = 96, HEIGHT = 80 };

static hbi_options in_place(void) {
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    return options;
}

typedef enum { THUMBNAIL, BLUR, DENOISE, JOBS } job;

/* From "in" to `out`. Gives the message, which is empty if it is done. */
static const char *run(job which, const char *out, const hbi_options *options) {
    hbc_error error = {0};
    if (which == THUMBNAIL)
        hbi_thumbnail_file("in", out, "96", options, &error);
    else if (which == BLUR)
        hbi_blur_file("in", out, 1, options, &error);
    else
        hbi_denoise_file("in", out, &(hbi_denoising){.sigma = 5}, options, &error);
    return text_of("%s", error.message);
}

static const struct {
    int channels;
    jpeg_form form;
} jpegs[] = {
    {3, {.quality = 97}},
    {3, {.quality = 40, .across = 1, .down = 1}},
    {3, {.across = 2, .down = 1, .progressive = true}},
    {3, {.uneven = true, .arithmetic = true}},
    {3, {.untransformed = true}},
    {1, {.quality = 70}},
};

/* Its first table follows from no quality. */
static void make_jpeg(int index) {
    enum { A_STEP_AT = 9 };
    enter_temporary_folder();
    hbi_image photo = photo_like(WIDTH, HEIGHT, jpegs[index].channels, index);
    save_jpeg("in", &photo, jpegs[index].form);
    size_t size = 0;
    char *bytes = read_file("in", &size);
    bytes[place_of(bytes, size, "\xff\xdb") + A_STEP_AT] += 3;
    write_file("in", bytes, size);
}

START_TEST(a_jpeg_keeps_its_tables_sampling_and_progression) {
    make_jpeg(_i);
    hbi_options options = in_place();
    ck_assert_str_eq(run(_i % JOBS, "out.jpg", &options), "");
    ck_assert_str_eq(jpeg_coding_of("out.jpg"), jpeg_coding_of("in"));
}
END_TEST

START_TEST(a_quality_that_is_set_overrides_the_coding_of_the_input) {
    make_jpeg(0);
    hbi_options options = in_place();
    options.quality = HBI_USUAL_QUALITY;
    ck_assert_str_eq(run(THUMBNAIL, "set.jpg", &options), "");
    ck_assert_str_eq(run(THUMBNAIL, "usual.jpg", NULL), "");
    ck_assert_str_eq(jpeg_coding_of("set.jpg"), jpeg_coding_of("usual.jpg"));
    ck_assert_str_ne(jpeg_coding_of("set.jpg"), jpeg_coding_of("in"));
}
END_TEST

static size_t size_of(const char *path) {
    size_t size = 0;
    read_file(path, &size);
    return size;
}

START_TEST(a_lossy_webp_keeps_about_its_quality) {
    static const int qualities[] = {30, 60, 95};
    enter_temporary_folder();
    hbi_image photo = photo_like(WIDTH, HEIGHT, 3 + _i % 2, 1);
    hbi_options options = in_place(), set = hbi_default_options();
    set.format = HBI_FORMAT_WEBP;
    set.quality = qualities[_i / 2];
    ck_assert(hbi_encode_file(&photo, "in", &set, &(hbc_error){0}));
    ck_assert_str_eq(run(THUMBNAIL, "kept", &options), "");
    set.quality -= 5;
    ck_assert_str_eq(run(THUMBNAIL, "lower", &set), "");
    set.quality += 10;
    ck_assert_str_eq(run(THUMBNAIL, "higher", &set), "");
    ck_assert_uint_ge(size_of("kept"), size_of("lower"));
    ck_assert_uint_le(size_of("kept"), size_of("higher"));
}
END_TEST

static bool is_lossless(const char *path) {
    enum { LOSSLESS = 2 };
    size_t size = 0;
    const uint8_t *bytes = (uint8_t *)read_file(path, &size);
    WebPBitstreamFeatures features;
    ck_assert_int_eq(WebPGetFeatures(bytes, size, &features), VP8_STATUS_OK);
    return features.format == LOSSLESS;
}

START_TEST(lossless_webp_stays_lossless_unless_a_quality_is_set) {
    sample_file(_i % 2 ? WEBP_WITH_ALPHA : LOSSLESS_WEBP, WIDTH, HEIGHT, NULL);
    ck_assert_str_eq(run(_i / 2, "out.webp", NULL), "");
    ck_assert_str_eq(run(_i / 2, "out.png", NULL), "");
    hbi_image webp = decoded("out.webp"), png = decoded("out.png");
    ck_assert_int_eq(largest_difference(&webp, &png), 0);

    hbi_options options = hbi_default_options();
    options.quality = HBI_USUAL_QUALITY;
    ck_assert_str_eq(run(_i / 2, "set.webp", &options), "");
    ck_assert(!is_lossless("set.webp"));
}
END_TEST

static void assert_not_replaced(job which, const char *loss) {
    hbi_options options = in_place();
    ASSERT_CONTAINS(run(which, "out", &options), loss);
    ck_assert(!file_exists("out"));
    ck_assert_str_eq(run(which, "elsewhere", NULL), "");
}

START_TEST(an_animation_is_not_replaced) {
    enum { END_OF_PNG_HEADER = 33 };
    static const char control[] = "\0\0\0\x08"
                                  "acTL\0\0\0\2\0\0\0\0\xf3\x8d\x93\x70";
    size_t size = 0;
    const char *bytes = sample_file(_i % 2 ? ANIMATED_WEBP : PLAIN_PNG, WIDTH, HEIGHT, &size);
    if (_i % 2 == 0)
        write_spliced("in", bytes, size, END_OF_PNG_HEADER, control, sizeof control - 1);
    assert_not_replaced(_i / 2, "would lose the frames of its animation");
}
END_TEST

START_TEST(a_file_with_more_after_its_picture_is_not_replaced) {
    static const kind kinds[] = {BASELINE_JPEG, PROGRESSIVE_JPEG, PLAIN_PNG, LOSSY_WEBP};
    static const char video[] = "\0\0\0\x18"
                                "ftypmp42";
    size_t size = 0, second_size = 0;
    const char *second = sample_file(BASELINE_JPEG, 8, 8, &second_size);
    const char *bytes = sample_file(kinds[_i], WIDTH, HEIGHT, &size);
    write_spliced("in", bytes, size, size, second, second_size);
    assert_not_replaced(_i % JOBS, "would lose its further pictures");
    write_spliced("in", bytes, size, size, video, sizeof video - 1);
    assert_not_replaced(_i % JOBS, "would lose the video");
    write_spliced("in", bytes, size, size, text_of("%2000s", "an archive"), 2000);
    assert_not_replaced(_i % JOBS, "would lose the data that follows");

    static const char padding[5000];
    hbi_options options = in_place();
    write_spliced("in", bytes, size, size, padding, sizeof padding);
    ck_assert_str_eq(run(_i % JOBS, "out", &options), "");
}
END_TEST

/* With a Multi-Picture index, in which the second picture has this class of type. */
static void make_mpo(int type_class) {
    enum { INDEX_AT = 10, SECOND_ENTRY_AT = 50 };
    char segment[66] = "\xff\xe2\0\x40MPF\0MM\0*\0\0\0\x08\0\1\xb0\2\0\7\0\0\0\x20\0\0\0\x1a";
    size_t size = 0, second_size = 0;
    const char *second = sample_file(BASELINE_JPEG, 64, 48, &second_size);
    const char *bytes = sample_file(BASELINE_JPEG, WIDTH, HEIGHT, &size);
    uint8_t *entry = (uint8_t *)segment + SECOND_ENTRY_AT;
    png_save_uint_32(entry, type_class << 16 | 2);
    png_save_uint_32(entry + 4, second_size);
    png_save_uint_32(entry + 8, size + sizeof segment - INDEX_AT);
    write_spliced("in", bytes, size, 2, segment, sizeof segment);
    bytes = read_file("in", &size);
    write_spliced("in", bytes, size, size, second, second_size);
}

START_TEST(of_an_mpo_only_a_cameras_preview_may_be_dropped) {
    enum { LARGE_THUMBNAIL = 1, MULTI_FRAME = 2 };
    make_mpo(MULTI_FRAME);
    assert_not_replaced(THUMBNAIL, "would lose its further pictures");
    make_mpo(LARGE_THUMBNAIL);
    hbi_options options = in_place();
    ck_assert_str_eq(run(THUMBNAIL, "out", &options), "");
}
END_TEST

START_TEST(cmyk_is_not_replaced) {
    enter_temporary_folder();
    hbi_image inks = photo_like(WIDTH, HEIGHT, 4, 1);
    save_jpeg("in", &inks, (jpeg_form){0});
    assert_not_replaced(THUMBNAIL, "would lose its CMYK inks");
}
END_TEST

START_TEST(a_png_with_the_name_of_a_jpeg_does_not_become_one) {
    sample_file(PNG_WITH_ALPHA, WIDTH, HEIGHT, NULL);
    hbi_options options = in_place();
    ASSERT_CONTAINS(run(BLUR, "out.jpg", &options), "it is PNG, and replacing it with JPEG");
    ck_assert(!file_exists("out.jpg"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_jpeg_keeps_its_tables_sampling_and_progression, 0,
                        HBC_COUNT(jpegs));
    tcase_add_test(tests, a_quality_that_is_set_overrides_the_coding_of_the_input);
    tcase_add_loop_test(tests, a_lossy_webp_keeps_about_its_quality, 0, 6);
    tcase_add_loop_test(tests, lossless_webp_stays_lossless_unless_a_quality_is_set, 0, 2 * JOBS);
    tcase_add_loop_test(tests, an_animation_is_not_replaced, 0, 2 * JOBS);
    tcase_add_loop_test(tests, a_file_with_more_after_its_picture_is_not_replaced, 0, 4);
    tcase_add_test(tests, of_an_mpo_only_a_cameras_preview_may_be_dropped);
    tcase_add_test(tests, cmyk_is_not_replaced);
    tcase_add_test(tests, a_png_with_the_name_of_a_jpeg_does_not_become_one);
}
