/* Pictures of 16 bits. */
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "reference_image.h"
#include "suite.h"

#include <math.h>

static hbi_image deep_photo(int channels) {
    hbi_image photo = photo_like(37, 41, channels, 1);
    return deepened(&photo);
}

static void encode(const hbi_image *image, const char *path) {
    hbc_error error = {0};
    ck_assert_msg(hbi_encode_file(image, path, NULL, &error), "%s", error.message);
}

START_TEST(samples_of_16_bits_come_in_the_byte_order_of_the_machine) {
    enter_temporary_folder();
    hbi_image bytes = {(uint8_t[]){0x12, 0x34, 0xab, 0xcd}, 2, 1, 2, 4};
    save_png_as(
        "in.png", &bytes,
        (png_form){PNG_COLOR_TYPE_GRAY, 16, .transparent = &(png_color_16){.gray = 0xabcd}});
    hbi_image expected = {
        (uint8_t *)(uint16_t[]){0x1234, 0xffff, 0xabcd, 0}, 2, 1, 2, 8, .is_16_bit = true};
    hbi_image image = decoded_at_its_depth("in.png");
    ck_assert_int_eq(largest_difference(&image, &expected), 0);
}
END_TEST

START_TEST(png_keeps_every_bit) {
    enter_temporary_folder();
    hbi_image deep = deep_photo(_i);
    deep.width--; /* leaves gaps between the rows */
    encode(&deep, "out.png");
    hbi_image again = decoded_at_its_depth("out.png");
    ck_assert_int_eq(largest_difference(&again, &deep), 0);
}
END_TEST

START_TEST(only_a_caller_who_asks_gets_16_bits) {
    enter_temporary_folder();
    hbi_image deep = deep_photo(3), shallow = photo_like(5, 5, 3, 1);
    save_png("deep.png", &deep);
    save_png("shallow.png", &shallow);
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    hbi_image plain = decoded("deep.png");
    hbi_image thumbnail = thumbnail_of("deep.png", box_of("256", HBI_FIT_INSIDE), NULL);
    ck_assert(thumbnail_of("deep.png", box_of("9", HBI_FIT_INSIDE), &options).is_16_bit);
    ck_assert(!plain.is_16_bit);
    ck_assert_int_eq(largest_difference(&thumbnail, &plain), 0);
    ck_assert(!decoded_at_its_depth("shallow.png").is_16_bit);
}
END_TEST

START_TEST(formats_of_8_bits_get_the_nearest_levels) {
    static const char *const names[] = {"out.jpg", "out.bmp", "out.tga"};
    enter_temporary_folder();
    int channels = _i / 3 + 1;
    if (_i % 3 == 0 && channels % 2 == 0)
        channels--; /* JPEG's alpha is flattened before it is rounded */
    hbi_image deep = deep_photo(channels),
              rounded = flat_picture(deep.width, deep.height, channels, 0);
    const double *samples = free_after_test(reference_samples(&deep));
    for (int i = 0; i < deep.width * deep.height * channels; i++)
        rounded.pixels[i] = lround(samples[i] * UINT8_MAX / UINT16_MAX);
    size_t size = 0, expected_size = 0;
    encode(&rounded, names[_i % 3]);
    const char *expected = read_file(names[_i % 3], &expected_size);
    encode(&deep, names[_i % 3]);
    const char *bytes = read_file(names[_i % 3], &size);
    ck_assert_uint_eq(size, expected_size);
    ck_assert_mem_eq(bytes, expected, size);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, samples_of_16_bits_come_in_the_byte_order_of_the_machine);
    tcase_add_loop_test(tests, png_keeps_every_bit, 1, 5);
    tcase_add_test(tests, only_a_caller_who_asks_gets_16_bits);
    tcase_add_loop_test(tests, formats_of_8_bits_get_the_nearest_levels, 0, 12);
}
