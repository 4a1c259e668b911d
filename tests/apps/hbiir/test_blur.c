/* hbiir --gaussian, and the library calls behind it. */
#include "reference_gaussian.h"
#include "signals.h"

static double error_in_8_bit_levels(const char *path, const hbi_image *in, double sigma) {
    hbi_image out = decoded_at_its_depth(path);
    ASSERT_SIZE(out, in->width, in->height);
    ck_assert_int_eq(out.channels, in->channels);
    ck_assert_int_eq(out.is_16_bit, in->is_16_bit);
    double error = reference_max_error(&out, free_after_test(reference_gaussian(in, sigma)));
    return in->is_16_bit ? error * UINT8_MAX / UINT16_MAX : error;
}

START_TEST(every_kind_of_picture_is_blurred_at_its_depth) {
    static const double sigmas[] = {0.3, 2.5, 1000};
    enter_temporary_folder();
    hbi_image in = photo_like(45, 38, _i % 4 + 1, _i);
    if (_i / 4)
        in = deepened(&in);
    save_png("in.png", &in);
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++) {
        assert_success(shell(text_of("hbiir in.png -o out.png --gaussian %g", sigmas[i])));
        ck_assert_double_le(error_in_8_bit_levels("out.png", &in, sigmas[i]),
                            in.is_16_bit ? 0.4 : 1);
    }
}
END_TEST

START_TEST(a_blur_of_sigma_0_copies_the_picture) {
    enter_temporary_folder();
    make_jpeg("in.jpg", _i, _i);
    assert_success(shell("hbiir in.jpg -o out.png --gaussian 0"));
    hbi_image in = decoded("in.jpg"), out = decoded("out.png");
    ck_assert_int_eq(largest_difference(&out, &in), 0);
}
END_TEST

START_TEST(pipes_and_the_library_give_what_files_give) {
    enter_temporary_folder();
    make_jpeg("in.jpg", 50, 40);
    assert_success(shell("hbiir in.jpg -o out --gaussian 3"));
    assert_picture("out/in.jpg", HBI_FORMAT_JPEG, 50, 40);
    assert_success(shell("cat in.jpg | hbiir - -o - --gaussian 3 > piped"));
    ck_assert(same_bytes("piped", "out/in.jpg"));
    hbc_error error = {0};
    ck_assert_msg(hbi_blur_file("in.jpg", "called", 3, NULL, &error), "%s", error.message);
    ck_assert(same_bytes("called", "out/in.jpg"));
}
END_TEST

START_TEST(a_truncated_picture_leaves_no_file) {
    enter_temporary_folder();
    make_png("in.png", 50, 40);
    ck_assert_str_eq(errors_of(shell("head -c 999 in.png | hbiir - -o out --gaussian 3"), 1),
                     "hbiir: standard input: the file is truncated\n");
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_kind_of_picture_is_blurred_at_its_depth, 0, 8);
    tcase_add_loop_test(tests, a_blur_of_sigma_0_copies_the_picture, 1, 3);
    tcase_add_test(tests, pipes_and_the_library_give_what_files_give);
    tcase_add_test(tests, a_truncated_picture_leaves_no_file);
}
