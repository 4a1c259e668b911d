/* hbdenoise, and the library calls behind it. */
#include "app_harness.h"
#include "random.h"
#include "reference_image.h"

#include <math.h>
#include <stdlib.h>

#define HBDENOISE(...) RUN_APP("hbdenoise", __VA_ARGS__)
#define SHELL(script) RUN("sh", "-c", script, APP_PATH("hbdenoise"))

static hbi_image with_noise(const hbi_image *clean, double sigma) {
    hbi_image noisy = flat_picture(clean->width, clean->height, clean->channels, 0);
    rng random = {7};
    for (int i = 0; i < clean->width * clean->height * clean->channels; i++) {
        double normal = -6;
        for (int term = 0; term < 12; term++)
            normal += random_between(&random, 0, 1000) / 1000.0;
        noisy.pixels[i] = lround(fmin(fmax(clean->pixels[i] + sigma * normal, 0), UINT8_MAX));
    }
    return noisy;
}

static hbi_image noisy_photo(int width, int height, int channels, bool is_16_bit) {
    hbi_image clean = photo_like(width, height, channels, 1), noisy = with_noise(&clean, 20);
    return is_16_bit ? deepened(&noisy) : noisy;
}

/* In one piece, through the call that takes pixels. */
static hbi_image denoised_whole(const hbi_image *in, hbi_denoising denoising) {
    hbc_error error = {0};
    hbi_image out = *in;
    out.pixels = free_after_test(calloc(in->height, in->stride));
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_filterer *filterer = context ? hbi_filterer_new(context, 1, &error) : NULL;
    ck_assert_msg(filterer && hbi_denoise(filterer, in, &out, denoising, &error), "%s",
                  error.message);
    hbi_filterer_free(filterer);
    hbi_context_close(context);
    return out;
}

static double psnr_of(const char *path, const hbi_image *clean) {
    hbi_image image = decoded(path);
    return reference_psnr(&image, free_after_test(reference_samples(clean)));
}

static double estimate_in(const char *errors, const char *name) {
    const char *opening = text_of("hbdenoise: %s: estimated noise sigma ", name);
    const char *line = strstr(errors, opening);
    ck_assert_msg(line, "no estimate for %s in: %s", name, errors);
    return strtod(line + strlen(opening), NULL);
}

START_TEST(noise_is_removed_and_fast_removes_less) {
    enter_temporary_folder();
    hbi_image clean = photo_like(150, 130, _i % 2 ? 3 : 1, 1), noisy = with_noise(&clean, 20);
    if (_i / 2)
        noisy = deepened(&noisy);
    save_png("in.png", &noisy);
    ck_assert_str_eq(errors_of(HBDENOISE("in.png", "-o", "best.png", "--sigma", "20"), 0), "");
    assert_success(HBDENOISE("in.png", "-o", "fast.png", "--sigma", "20", "--fast"));
    ck_assert_double_gt(psnr_of("fast.png", &clean), psnr_of("in.png", &clean) + 6);
    ck_assert_double_gt(psnr_of("best.png", &clean), psnr_of("fast.png", &clean));
}
END_TEST

/* Strips have 512 rows. */
static const struct {
    int width, height;
} sizes[] = {{1, 1}, {1, 40}, {40, 1}, {17, 15}, {21, 512}, {21, 513}, {21, 1100}};

START_TEST(strips_join_into_the_whole_picture) {
    enter_temporary_folder();
    for (int channels = 1; channels <= 4; channels++) {
        hbi_image in = noisy_photo(sizes[_i / 2].width, sizes[_i / 2].height, channels, _i % 2);
        hbi_denoising denoising = {20, .fast = channels > 2};
        save_png("in.png", &in);
        assert_success(
            HBDENOISE("in.png", "-o", "out.png", "--sigma=20", denoising.fast ? "--fast" : NULL));
        hbi_image out = decoded_at_its_depth("out.png"), whole = denoised_whole(&in, denoising);
        ck_assert_int_eq(largest_difference(&out, &whole), 0);
    }
}
END_TEST

START_TEST(sigma_0_gives_back_even_an_interlaced_input) {
    enter_temporary_folder();
    hbi_image in = noisy_photo(19, 600, 3, _i);
    save_png_as("in.png", &in, (png_form){PNG_COLOR_TYPE_RGB, _i ? 16 : 8, .interlaced = true});
    assert_success(HBDENOISE("in.png", "-o", "out.png", "--sigma", "0"));
    hbi_image out = decoded_at_its_depth("out.png");
    ck_assert_int_eq(largest_difference(&out, &in), 0);
}
END_TEST

START_TEST(alpha_is_kept) {
    enter_temporary_folder();
    int channels = _i % 2 ? 4 : 2;
    hbi_image in = noisy_photo(33, 29, channels, _i / 2);
    save_png("in.png", &in);
    assert_success(HBDENOISE("in.png", "-o", "out.png"));
    hbi_image out = decoded_at_its_depth("out.png");
    ck_assert_int_gt(largest_difference(&out, &in), 0);
    const double *before = free_after_test(reference_samples(&in));
    const double *after = free_after_test(reference_samples(&out));
    for (int i = channels - 1; i < in.width * in.height * channels; i += channels)
        ck_assert_double_eq(after[i], before[i]);
}
END_TEST

/* A flat disc across the end of a strip, with `hidden` as the colour of all that is clear. */
static hbi_image disc_on_clear(int channels, int level, int hidden) {
    hbi_image picture = flat_picture(90, 560, channels, hidden);
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++) {
            uint8_t *pixel = picture.pixels + y * picture.stride + x * channels;
            bool is_inside = hypot(x - 45, y - 510) < 25;
            if (is_inside)
                memset(pixel, level, channels);
            pixel[channels - 1] = is_inside ? UINT8_MAX : 0;
        }
    return picture;
}

START_TEST(the_colours_of_clear_pixels_reach_no_others) {
    enter_temporary_folder();
    int channels = _i % 2 ? 4 : 2, level = _i / 2 ? 40 : 230;
    hbi_denoising denoising = {25, _i / 2};
    hbi_image on_black = disc_on_clear(channels, level, 0),
              on_pale = disc_on_clear(channels, level, 200);
    save_png("in.png", &on_black);
    assert_success(
        HBDENOISE("in.png", "-o", "out.png", "--sigma=25", _i / 2 ? "--fast" : "--quiet"));
    hbi_image out = decoded("out.png"), other = denoised_whole(&on_pale, denoising);
    ck_assert_int_eq(largest_difference(&out, &other), 0);
    for (int i = 0; i < out.width * out.height * channels; i += channels)
        if (on_black.pixels[i + channels - 1] > 0)
            ck_assert_int_le(abs(out.pixels[i] - level), 1);
}
END_TEST

START_TEST(every_format_is_written_as_from_the_whole_picture) {
    static const char *const formats[] = {"jpg", "bmp", "tga"};
    enter_temporary_folder();
    hbi_image in = noisy_photo(20, 530, 4, true), whole = denoised_whole(&in, (hbi_denoising){9});
    save_png("in.png", &in);
    const char *expected = text_of("expected.%s", formats[_i]);
    ck_assert(hbi_encode_file(&whole, expected, NULL, &(hbc_error){0}));
    assert_success(HBDENOISE("in.png", "-o", "out", "--format", formats[_i], "--sigma", "9"));
    ck_assert(same_bytes(text_of("out/in.%s", formats[_i]), expected));
}
END_TEST

START_TEST(each_input_gets_its_own_estimate) {
    enter_temporary_folder();
    hbi_image clean = photo_like(200, 150, 3, 1), dot = flat_picture(1, 1, 1, 9);
    hbi_image mild = with_noise(&clean, 15), harsh = with_noise(&clean, 25);
    hbi_image deep = deepened(&harsh);
    save_png("in/mild.png", &mild);
    save_png("in/more/deep.png", &deep);
    save_jpeg("in/dot.jpg", &dot, (jpeg_form){0});
    const char *errors = errors_of(HBDENOISE("in", "-o", "out"), 0);
    ck_assert_double_eq_tol(estimate_in(errors, "in/mild.png"), 15, 1.5);
    ck_assert_double_eq_tol(estimate_in(errors, "in/more/deep.png"), 25, 2.5);
    ck_assert_double_eq(estimate_in(errors, "in/dot.jpg"), 0);
    ck_assert_double_gt(psnr_of("out/more/deep.png", &clean),
                        psnr_of("in/more/deep.png", &clean) + 6);
    assert_picture("out/dot.jpg", HBI_FORMAT_JPEG, 1, 1);
    ck_assert_str_eq(errors_of(HBDENOISE("in", "-o", "out", "--quiet"), 0), "");
}
END_TEST

START_TEST(pipes_and_the_library_give_what_files_give) {
    enter_temporary_folder();
    hbi_image in = noisy_photo(90, 70, 3, false);
    save_png("in.png", &in);
    assert_success(HBDENOISE("in.png", "-o", "expected.png"));
    const char *errors = errors_of(SHELL("cat in.png | \"$0\" - -o - > piped.png"), 0);
    ck_assert(same_bytes("piped.png", "expected.png"));

    hbc_error error = {0};
    hbi_denoising denoising = {HBI_UNKNOWN_NOISE};
    ck_assert_msg(hbi_denoise_file("in.png", "called", &denoising, NULL, &error), "%s",
                  error.message);
    ck_assert(same_bytes("called", "expected.png"));
    ck_assert_double_eq_tol(denoising.sigma, estimate_in(errors, "standard input"), 0.01);
}
END_TEST

START_TEST(a_failure_in_a_late_strip_leaves_no_file) {
    enter_temporary_folder();
    make_png("in.png", 30, 1100);
    size_t size = 0;
    const char *bytes = read_file("in.png", &size);
    write_file("cut.png", bytes, size - (_i ? 40 : size / 8));
    ck_assert_str_eq(errors_of(HBDENOISE("cut.png", "-o", "out", "--sigma", "5"), 1),
                     "hbdenoise: cut.png: the file is truncated\n");
    ck_assert_str_eq(errors_of(HBDENOISE("cut.png", "-o", "out"), 1),
                     "hbdenoise: cut.png: the file is truncated\n");
    ck_assert_str_eq(errors_of(SHELL("ulimit -f 40; \"$0\" in.png -o out --sigma 0"), 1),
                     "hbdenoise: in.png: cannot write out/in.png: File too large\n");
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

START_TEST(a_bad_sigma_is_bad_usage) {
    static const char *const sigmas[] = {"-1", "256", "nan", "2,5", ""};
    const char *errors = errors_of(HBDENOISE("in.png", "-o", "-", "--sigma", sigmas[_i]), 2);
    ASSERT_CONTAINS(errors,
                    *sigmas[_i] ? "--sigma takes a number from 0 to 255" : "--sigma needs a value");
}
END_TEST

static long peak_memory_at(int height, const char *format) {
    hbi_image tall = photo_like(500, 1, 3, 1);
    tall.height = height;
    tall.stride = 0;
    save_png("in.png", &tall);
    return peak_memory_after(text_of("cat in.png | \"$0\" - -o out.%s --fast", format),
                             APP_PATH("hbdenoise"));
}

/* The taller picture has 12 MB more of pixels. */
START_TEST(memory_does_not_grow_with_the_height) {
    enter_temporary_folder();
    const char *format = _i ? "png" : "jpg";
    long before = peak_memory_at(2000, format);
    ck_assert_int_lt(peak_memory_at(10000, format) - before, 5000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, noise_is_removed_and_fast_removes_less, 0, 4);
    tcase_add_loop_test(tests, strips_join_into_the_whole_picture, 0, 2 * HBC_COUNT(sizes));
    tcase_add_loop_test(tests, sigma_0_gives_back_even_an_interlaced_input, 0, 2);
    tcase_add_loop_test(tests, alpha_is_kept, 0, 4);
    tcase_add_loop_test(tests, the_colours_of_clear_pixels_reach_no_others, 0, 4);
    tcase_add_loop_test(tests, every_format_is_written_as_from_the_whole_picture, 0, 3);
    tcase_add_test(tests, each_input_gets_its_own_estimate);
    tcase_add_test(tests, pipes_and_the_library_give_what_files_give);
    tcase_add_loop_test(tests, a_failure_in_a_late_strip_leaves_no_file, 0, 2);
    tcase_add_loop_test(tests, a_bad_sigma_is_bad_usage, 0, 5);
    tcase_add_loop_test(tests, memory_does_not_grow_with_the_height, 0, 2);
}
