/* Reading PNG. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <math.h>

enum { WIDTH = 37, HEIGHT = 41 };

static const struct {
    int colour_type, channels, depth;
} kinds[] = {
    {PNG_COLOR_TYPE_GRAY, 1, 1},        {PNG_COLOR_TYPE_GRAY, 1, 2},
    {PNG_COLOR_TYPE_GRAY, 1, 4},        {PNG_COLOR_TYPE_GRAY, 1, 8},
    {PNG_COLOR_TYPE_GRAY, 1, 16},       {PNG_COLOR_TYPE_GRAY_ALPHA, 2, 8},
    {PNG_COLOR_TYPE_GRAY_ALPHA, 2, 16}, {PNG_COLOR_TYPE_RGB, 3, 8},
    {PNG_COLOR_TYPE_RGB, 3, 16},        {PNG_COLOR_TYPE_RGB_ALPHA, 4, 8},
    {PNG_COLOR_TYPE_RGB_ALPHA, 4, 16},
};

/* Both whole and in batches of rows, which a thumbnail of the same size copies. */
static void assert_reads_as(const hbi_image *expected) {
    hbi_image whole = decoded("in.png");
    hbi_image streamed = thumbnail_of("in.png", box_of("256", HBI_FIT_INSIDE), NULL);
    ck_assert_int_eq(largest_difference(&whole, expected), 0);
    ck_assert_int_eq(largest_difference(&streamed, expected), 0);
}

START_TEST(every_depth_is_scaled_to_eight_bits) {
    enter_temporary_folder();
    int channels = kinds[_i / 2].channels, depth = kinds[_i / 2].depth;
    int bytes = depth == 16 ? 2 : 1, top = (1 << depth) - 1;
    hbi_image samples = flat_picture(WIDTH, HEIGHT, channels * bytes, 0);
    hbi_image expected = flat_picture(WIDTH, HEIGHT, channels, 0);
    rng random = {_i};
    for (int i = 0; i < WIDTH * HEIGHT * channels; i++) {
        int value = random_between(&random, 0, top);
        samples.pixels[i * bytes] = value >> 8;
        samples.pixels[i * bytes + bytes - 1] = value & 255;
        expected.pixels[i] = lround(value * 255.0 / top);
    }
    save_png_as(
        "in.png", &samples,
        (png_form){.colour_type = kinds[_i / 2].colour_type, .depth = depth, .interlaced = _i % 2});
    assert_reads_as(&expected);
}
END_TEST

START_TEST(palettes_are_looked_up) {
    enter_temporary_folder();
    int depth = 1 << (_i / 4);
    bool has_alpha = _i & 1;
    png_color palette[256];
    uint8_t alpha[256];
    rng random = {_i};
    random_fill(&random, palette, sizeof palette);
    random_fill(&random, alpha, sizeof alpha);
    hbi_image indices = flat_picture(WIDTH, HEIGHT, 1, 0);
    hbi_image expected = flat_picture(WIDTH, HEIGHT, has_alpha ? 4 : 3, 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int index = indices.pixels[i] = random_between(&random, 0, (1 << depth) - 1);
        png_color colour = palette[index];
        memcpy(pixel_at(&expected, i, 0),
               (uint8_t[]){colour.red, colour.green, colour.blue, alpha[index]}, expected.channels);
    }
    save_png_as(
        "in.png", &indices,
        (png_form){PNG_COLOR_TYPE_PALETTE, depth, _i & 2, palette, has_alpha ? alpha : NULL, NULL});
    assert_reads_as(&expected);
}
END_TEST

START_TEST(a_transparent_colour_becomes_alpha) {
    enter_temporary_folder();
    int channels = _i ? 3 : 1;
    hbi_image samples = flat_picture(WIDTH, HEIGHT, channels, 255);
    hbi_image expected = flat_picture(WIDTH, HEIGHT, channels + 1, 255);
    memset(pixel_at(&samples, 5, 30), 0, samples.channels);
    memset(pixel_at(&expected, 5, 30), 0, expected.channels);
    save_png_as("in.png", &samples,
                (png_form){.colour_type = _i ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY,
                           .depth = 8,
                           .transparent = &(png_color_16){0}});
    assert_reads_as(&expected);
}
END_TEST

/* The transparent level is one of the file's, before it is scaled to 8 bits. */
START_TEST(a_transparent_grey_has_the_depth_of_the_file) {
    enter_temporary_folder();
    int depth = 1 << _i, white = (1 << depth) - 1;
    hbi_image samples = {(uint8_t[]){0, white}, 2, 1, 1, 2};
    save_png_as("in.png", &samples,
                (png_form){.colour_type = PNG_COLOR_TYPE_GRAY,
                           .depth = depth,
                           .transparent = &(png_color_16){.gray = white}});
    ck_assert_mem_eq(decoded("in.png").pixels, ((uint8_t[]){0, 255, 255, 0}), 4);
}
END_TEST

static char *photo_file(bool interlaced, size_t *size) {
    enter_temporary_folder();
    hbi_image photo = photo_like(WIDTH, 4 * HEIGHT, 3, 1);
    save_png_as(
        "in.png", &photo,
        (png_form){.colour_type = PNG_COLOR_TYPE_RGB, .depth = 8, .interlaced = interlaced});
    return read_file("in.png", size);
}

START_TEST(a_truncated_png_is_reported) {
    size_t size = 0;
    const char *bytes = photo_file(_i, &size);
    const size_t cuts[] = {5, 20, 45, size / 2, size * 9 / 10, size - 24};
    for (size_t i = 0; i < HBC_COUNT(cuts); i++)
        ck_assert_str_eq(refusal_of(bytes, cuts[i]), "the file is truncated");
}
END_TEST

START_TEST(a_damaged_png_is_reported) {
    size_t size = 0;
    char *bytes = photo_file(false, &size);
    const size_t places[] = {4, 18, size / 2, size - 30};
    bytes[places[_i]] ^= 0x10;
    const char *message = refusal_of(bytes, size);
    ASSERT_CONTAINS(message, "bad PNG: ");
}
END_TEST

START_TEST(a_broken_ancillary_chunk_does_not_block_the_pixels) {
    enum { END_OF_HEADER = 33, END_CHUNK = 12 };
    static const char chunk[] = "\0\0\0\4iCCPjunk\0\0\0\0";
    size_t size = 0;
    const char *bytes = photo_file(false, &size);
    hbi_image expected = decoded("in.png");
    write_spliced("in.png", bytes, size, _i ? size - END_CHUNK : END_OF_HEADER, chunk,
                  sizeof chunk - 1);
    assert_reads_as(&expected);
    attempt noted = try_decoding_file("in.png", NULL);
    ck_assert_str_eq(noted.findings.notes, "its iCCP chunk has a bad checksum, and is ignored");
}
END_TEST

START_TEST(an_overlong_side_is_refused) {
    enter_temporary_folder();
    hbi_image line = flat_picture(HBI_MAX_SIDE + 1, 1, 1, 0);
    save_png("in.png", &line);
    size_t size = 0;
    const char *bytes = read_file("in.png", &size);
    ck_assert_str_eq(refusal_of(bytes, size),
                     "the picture is 1000001 x 1, and no side may be over 1000000");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_depth_is_scaled_to_eight_bits, 0, 2 * HBC_COUNT(kinds));
    tcase_add_loop_test(tests, palettes_are_looked_up, 0, 16);
    tcase_add_loop_test(tests, a_transparent_colour_becomes_alpha, 0, 2);
    tcase_add_loop_test(tests, a_transparent_grey_has_the_depth_of_the_file, 0, 3);
    tcase_add_loop_test(tests, a_truncated_png_is_reported, 0, 2);
    tcase_add_loop_test(tests, a_damaged_png_is_reported, 0, 4);
    tcase_add_loop_test(tests, a_broken_ancillary_chunk_does_not_block_the_pixels, 0, 2);
    tcase_add_test(tests, an_overlong_side_is_refused);
}
