/* Thumbnails with alpha, 16 bits or linear light. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"

/* Columns take turns at being one pixel and the other. */
static void save_stripes(const char *path, int channels, const uint8_t *even, const uint8_t *odd) {
    hbi_image picture = flat_picture(128, 128, channels, 0);
    for (int i = 0; i < 128 * 128; i++)
        memcpy(picture.pixels + i * channels, i % 2 ? odd : even, channels);
    enter_temporary_folder();
    ck_assert(hbi_encode_file(&picture, path, NULL, &(hbc_error){0}));
}

static const uint8_t *middle_of(const char *in, const char *out, const hbi_options *options) {
    hbc_error error = {0};
    ck_assert_msg(hbi_thumbnail_file(in, out, "16", options, &error), "%s", error.message);
    hbi_image thumbnail = decoded(out);
    return pixel_at(&thumbnail, 8, 8);
}

static const uint8_t red[] = {200, 0, 0, 254}, clear_green[] = {0, 255, 0, 0};

START_TEST(clear_pixels_lend_no_colour) {
    save_stripes("in.png", 4, red, clear_green);
    ck_assert_mem_eq(middle_of("in.png", "out.png", NULL), ((uint8_t[]){200, 0, 0, 127}), 4);
}
END_TEST

START_TEST(alpha_is_flattened_where_the_output_has_none) {
    static const struct {
        bool linear;
        hbi_colour background;
        int expected[3];
    } cases[] = {{false, {255, 255, 255}, {228, 128, 128}},
                 {false, {0, 0, 100}, {100, 0, 50}},
                 {true, {255, 255, 255}, {230, 188, 188}}};
    hbi_options options = hbi_default_options();
    options.linear = cases[_i].linear;
    options.background = cases[_i].background;
    save_stripes("in.png", 4, red, clear_green);
    const uint8_t *found = middle_of("in.png", "out.jpg", &options);
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(found[c], cases[_i].expected[c], 2.5);
}
END_TEST

START_TEST(grey_is_flattened_on_a_coloured_background) {
    hbi_options options = hbi_default_options();
    options.background = (hbi_colour){0, 0, 200};
    save_stripes("in.png", 2, (uint8_t[]){100, 255}, (uint8_t[]){255, 0});
    const uint8_t *found = middle_of("in.png", "out.jpg", &options);
    ck_assert_double_eq_tol(found[0], 50, 2.5);
    ck_assert_double_eq_tol(found[2], 150, 2.5);
}
END_TEST

/* From JPEG too, whose reduced decoding would average the levels. */
START_TEST(in_linear_light_black_and_white_make_188) {
    const char *path = _i ? "in.jpg" : "in.png";
    hbi_options options = hbi_default_options();
    save_stripes(path, 3, (uint8_t[]){0, 0, 0}, (uint8_t[]){255, 255, 255});
    ck_assert_double_eq_tol(*middle_of(path, "out.png", &options), 127.5, 2);
    options.linear = true;
    ck_assert_double_eq_tol(*middle_of(path, "out.png", &options), 187.5, 2);
}
END_TEST

START_TEST(sixteen_bits_are_kept_in_png_and_are_scaled_elsewhere) {
    enum { LEVEL = 40000 };
    hbi_image flat = flat_picture(50, 20, 1, 0), deep = deepened(&flat);
    for (int i = 0; i < 50 * 20; i++)
        ((uint16_t *)deep.pixels)[i] = LEVEL;
    enter_temporary_folder();
    save_png("in.png", &deep);
    ck_assert(hbi_thumbnail_file("in.png", "out.png", "25", NULL, &(hbc_error){0}));
    hbi_image out = decoded_at_its_depth("out.png");
    ck_assert(out.is_16_bit && *(uint16_t *)out.pixels == LEVEL);
    ck_assert(hbi_thumbnail_file("in.png", "out.jpg", "25", NULL, &(hbc_error){0}));
    ck_assert_double_eq_tol(*decoded("out.jpg").pixels, LEVEL / 257.0, 1.5);

    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    hbi_image padded = thumbnail_of("in.png", box_of("25", HBI_FIT_PAD), &options);
    const uint16_t *samples = (uint16_t *)padded.pixels;
    ck_assert(samples[0] == UINT16_MAX && samples[12 * 25] == LEVEL);
}
END_TEST

START_TEST(what_would_pass_the_limit_on_memory_is_refused) {
    hbi_options options = hbi_default_options();
    options.max_memory = 30000;
    hbc_error errors[2] = {0};
    save_stripes("in.png", 4, red, red);
    ck_assert(hbi_thumbnail_file("in.png", "out.png", "4", &options, errors));
    ck_assert(!hbi_thumbnail_file("in.png", "out.png", "128", &options, errors));
    ck_assert(!hbi_blur_file("in.png", "out.png", 1, &options, errors + 1));
    ASSERT_CONTAINS(errors[0].message, "--max-memory");
    ASSERT_CONTAINS(errors[1].message, "--max-memory");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, clear_pixels_lend_no_colour);
    tcase_add_loop_test(tests, alpha_is_flattened_where_the_output_has_none, 0, 3);
    tcase_add_test(tests, grey_is_flattened_on_a_coloured_background);
    tcase_add_loop_test(tests, in_linear_light_black_and_white_make_188, 0, 2);
    tcase_add_test(tests, sixteen_bits_are_kept_in_png_and_are_scaled_elsewhere);
    tcase_add_test(tests, what_would_pass_the_limit_on_memory_is_refused);
}
