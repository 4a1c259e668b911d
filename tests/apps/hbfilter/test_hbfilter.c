/* hbfilter as a user runs it. Where a kernel's own code is not the point, --general spares
 * compiling it. */
#include "app_harness.h"
#include "random.h"
#include "reference_convolution.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HBFILTER(...) RUN_APP("hbfilter", __VA_ARGS__)
#define FILTER(...) assert_success(HBFILTER("in.png", "-o", "out.png", __VA_ARGS__))
#define KERNEL(rows, columns, ...) ((hbi_weights){(float[]){__VA_ARGS__}, rows, columns})

/* Even, lopsided and signed, so that a flip or a wrong centre shows. */
#define LOPSIDED KERNEL(2, 4, 0.3F, -0.2F, 0.45F, 0.1F, 0, 0.25F, -0.05F, 0.15F)
static const char lopsided[] = "0.3 -0.2 0.45 0.1\n0 0.25 -0.05 0.15\n";

static void set_up(int channels, bool is_16_bit) {
    enter_temporary_folder();
    hbi_image in = flat_picture(37, 21, channels, 0);
    random_fill(&(rng){1}, in.pixels, in.stride * in.height);
    if (is_16_bit)
        in = deepened(&in);
    save_png("in.png", &in);
    write_text("k.txt", lopsided);
}

static hbc_array samples_in(const char *path) {
    hbi_image image = decoded_at_its_depth(path);
    return hbc_dense_array(image.pixels, image.is_16_bit ? HBC_U16 : HBC_U8, 3,
                           (int64_t[]){image.height, image.width, image.channels});
}

/* Of out.png from in.png convolved in float64, in levels. */
static double worst_error(hbi_convolution convolution) {
    hbc_array in = samples_in("in.png"), out = samples_in("out.png");
    ck_assert(out.type == in.type && out.dims[2].size == in.dims[2].size);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(out.dims[i].size, convolution.halves
                                               ? (in.dims[i].size + 1) / 2
                                               : in.dims[i].size << convolution.doubles);
    double worst = 0;
    for (int y = 0; y < out.dims[0].size; y++)
        for (int x = 0; x < out.dims[1].size; x++)
            for (int c = 0; c < out.dims[2].size; c++)
                worst = fmax(worst, fabs(reference_sample(&out, y, x, c) -
                                         reference_convolved(&in, &convolution, y, x, c)));
    return worst;
}

#define ASSERT_WITHIN_A_LEVEL(...)                                                                 \
    ck_assert_double_le(worst_error((hbi_convolution){__VA_ARGS__}), 1)

/* Presets */

static hbi_weights adding_up_to(double wanted, hbi_weights kernel) {
    double total = 0;
    for (int i = 0; i < kernel.rows * kernel.columns; i++)
        total += kernel.weights[i];
    for (int i = 0; i < kernel.rows * kernel.columns; i++)
        kernel.weights[i] = (float)(kernel.weights[i] * wanted / total);
    return kernel;
}

static hbi_weights bell(double sigma, int radius) {
    int side = 2 * radius + 1;
    float *weights = free_after_test(malloc(sizeof(float) * side * side)), *next = weights;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            *next++ = (float)exp(-(x * x + y * y) / (2 * sigma * sigma));
    return (hbi_weights){weights, side, side};
}

static hbi_weights unsharp(double sigma, int radius, double amount) {
    hbi_weights kernel = adding_up_to(-amount, bell(sigma, radius));
    kernel.weights[kernel.rows * kernel.columns / 2] += (float)(1 + amount);
    return kernel;
}

START_TEST(each_preset_is_the_kernel_that_the_manual_gives) {
    /* What a circle of radius 1.5 covers of a corner and a side; what a diagonal is from a side. */
    const float corner = 0.5454F, side = 0.9717F, near = 1 - (float)M_SQRT1_2,
                end = 2 - (float)M_SQRT2;
    const struct {
        const char *name;
        hbi_weights kernel;
    } presets[] = {
        {"sharpen", KERNEL(3, 3, 0, -1, 0, -1, 5, -1, 0, -1, 0)},
        {"sharpen:0.25", KERNEL(3, 3, 0, -0.25F, 0, -0.25F, 2, -0.25F, 0, -0.25F, 0)},
        {"unsharp", unsharp(1, 3, 1)},
        {"unsharp:1.5,0.5", unsharp(1.5, 5, 0.5)},
        {"sobel", KERNEL(3, 3, -1, 0, 1, -2, 0, 2, -1, 0, 1)},
        {"sobel-x", KERNEL(3, 3, -1, 0, 1, -2, 0, 2, -1, 0, 1)},
        {"Sobel-Y", KERNEL(3, 3, -1, -2, -1, 0, 0, 0, 1, 2, 1)},
        {"box", adding_up_to(1, bell(INFINITY, 1))},
        {"box:2", KERNEL(2, 2, 0.25F, 0.25F, 0.25F, 0.25F)},
        {"disc:1.5",
         adding_up_to(1, KERNEL(3, 3, corner, side, corner, side, 1, side, corner, side, corner))},
        {"gaussian:2", adding_up_to(1, bell(2, 6))},
        {"motion", adding_up_to(1, KERNEL(1, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1))},
        {"motion:4,90", adding_up_to(1, KERNEL(5, 1, 0.5F, 1, 1, 1, 0.5F))},
        {"motion:3,45", adding_up_to(1, KERNEL(3, 3, 0, near, end, near, 1, near, end, near, 0))},
    };
    set_up(1, false);
    for (size_t i = 0; i < HBC_COUNT(presets); i++) {
        FILTER("--preset", presets[i].name);
        double error = worst_error((hbi_convolution){presets[i].kernel});
        ck_assert_msg(error <= 1, "%s is off by %g", presets[i].name, error);
    }
}

START_TEST(the_kernel_option_takes_a_preset_even_if_a_folder_has_its_name) {
    set_up(1, false);
    for (int run = 0; run < 2; run++)
        assert_success(HBFILTER("in.png", "-o", "box", "--kernel", "box", "--general"));
    FILTER("--preset", "box", "--general");
    ck_assert(same_bytes("box/in.png", "out.png"));
}

/* Options */

START_TEST(a_kernel_has_its_own_code_at_each_scale) {
    static const char *const scales[] = {"--down=1", "--down=2", "--up=2"};
    set_up(_i ? 1 : 3, false);
    FILTER("--kernel=k.txt", scales[_i]);
    ASSERT_WITHIN_A_LEVEL(LOPSIDED, .halves = _i == 1, .doubles = _i == 2);
}

START_TEST(alpha_weights_the_colours_at_each_scale) {
    static const char *const scales[] = {"--up=1", "--down=2", "--up=2"};
    set_up(_i % 2 ? 2 : 4, false);
    FILTER("--kernel=k.txt", scales[_i / 2], "--general");
    ASSERT_WITHIN_A_LEVEL(LOPSIDED, .halves = _i / 2 == 1, .doubles = _i / 2 == 2);
}

/* A square of one grey, on clear black. */
static hbi_image saved_logo(int channels, int level) {
    hbi_image logo = flat_picture(48, 48, channels, 0);
    for (int y = 16; y < 32; y++)
        for (int x = 16; x < 32; x++) {
            memset(pixel_at(&logo, x, y), level, channels);
            pixel_at(&logo, x, y)[channels - 1] = UINT8_MAX;
        }
    save_png("in.png", &logo);
    return logo;
}

static void assert_shows_only(const hbi_image *image, int level) {
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            const uint8_t *pixel = pixel_at(image, x, y);
            ck_assert_msg(pixel[image->channels - 1] == 0 || pixel[0] == level, "%d at %d, %d",
                          pixel[0], x, y);
        }
}

START_TEST(a_blurred_logo_keeps_its_colour_and_gets_the_soft_edge_of_hbiir) {
    enter_temporary_folder();
    int channels = _i ? 2 : 4;
    saved_logo(channels, 200);
    FILTER("--preset=gaussian:3", _i ? "--general" : "--quiet");
    assert_success(RUN_APP("hbiir", "in.png", "-o", "iir.png", "--gaussian=3"));
    hbi_image out = decoded("out.png"), iir = decoded("iir.png");
    assert_shows_only(&out, 200);
    for (int x = 0; x < out.width; x++)
        ck_assert_int_le(
            abs(pixel_at(&out, x, 24)[channels - 1] - pixel_at(&iir, x, 24)[channels - 1]), 1);
}

START_TEST(a_kernel_with_negative_lobes_smooths_too) {
    enter_temporary_folder();
    saved_logo(4, 200);
    write_text("cubic.txt", "-1 9 9 -1");
    FILTER("--kernel=cubic.txt", "--normalise", "--general");
    hbi_image out = decoded("out.png");
    assert_shows_only(&out, 200);
    ck_assert_int_eq(pixel_at(&out, 16, 24)[3], 128);
}

START_TEST(sharpening_copies_alpha_and_gives_a_logo_no_rim) {
    enter_temporary_folder();
    hbi_image logo = saved_logo(4, 100);
    FILTER("--preset=sharpen", "--general");
    hbi_image out = decoded("out.png");
    assert_shows_only(&out, 100);
    for (int i = 3; i < out.stride * out.height; i += 4)
        ck_assert_int_eq(out.pixels[i], logo.pixels[i]);
}

START_TEST(an_opaque_picture_stays_opaque_whatever_the_gain) {
    enter_temporary_folder();
    hbi_image white = flat_picture(9, 9, 4, UINT8_MAX);
    save_png("in.png", &white);
    write_text("dim.txt", "0.2 0.2");
    FILTER("--kernel=dim.txt", "--general");
    hbi_image out = decoded("out.png");
    ck_assert_mem_eq(pixel_at(&out, 4, 4), ((uint8_t[]){102, 102, 102, UINT8_MAX}), 4);
}

START_TEST(sixteen_bits_stay_and_are_within_one_of_their_levels) {
    set_up(2, true);
    FILTER("--kernel=k.txt");
    ASSERT_WITHIN_A_LEVEL(LOPSIDED);
}

START_TEST(normalising_keeps_the_brightness_and_so_do_presets_when_doubling) {
    set_up(1, false);
    write_text("tent.txt", "1 2 1\n2 4 2\n1 2 1\n");
    hbi_weights tent = KERNEL(3, 3, 1, 2, 1, 2, 4, 2, 1, 2, 1);
    FILTER("--kernel=tent.txt", "--normalise", "--general");
    ASSERT_WITHIN_A_LEVEL(adding_up_to(1, tent));
    FILTER("--kernel=tent.txt", "--normalise", "--up=2", "--general");
    ASSERT_WITHIN_A_LEVEL(adding_up_to(4, tent), .doubles = true);
    FILTER("--preset=box:2", "--up=2", "--general");
    ASSERT_WITHIN_A_LEVEL(KERNEL(2, 2, 1, 1, 1, 1), .doubles = true);
}

START_TEST(doubling_with_a_kernel_that_smooths_keeps_a_flat_picture_flat) {
    static const char *const kernels[] = {"box:3",  "gaussian:0.5", "disc:2",
                                          "motion", "box:1",        "row.txt"};
    enter_temporary_folder();
    write_text("row.txt", "1 1 1");
    for (int channels = 1; channels <= 2; channels++) {
        hbi_image in = flat_picture(9, 7, channels, 100),
                  flat = flat_picture(18, 14, channels, 100);
        save_png("in.png", &in);
        FILTER("--kernel", kernels[_i], "--up=2", _i == 5 ? "--normalise" : "--general");
        hbi_image out = decoded("out.png");
        ck_assert_int_eq(largest_difference(&out, &flat), 0);
    }
}

static const char *printed(outcome result) {
    ASSERT_STATUS(result, 0);
    return result.out;
}

static double number_after(const char *opening, const char *text) {
    ASSERT_CONTAINS(text, opening);
    return strtod(strstr(text, opening) + strlen(opening), NULL);
}

START_TEST(explaining_needs_no_input_and_keeps_out_of_a_piped_picture) {
    set_up(3, false);
    const char *plan = printed(HBFILTER("--preset=gaussian:3", "--explain", "--schedule=portable"));
    ASSERT_CONTAINS(plan, "A kernel of 19 x 19, for 8-bit samples under portable");
    ASSERT_CONTAINS(plan, "plan: separable");
    ASSERT_CONTAINS(plan, " additions, error at most ");
    ck_assert_double_eq_tol(number_after("the error bound is ", plan), 0.75, 0.251);

    outcome piped = HBFILTER("in.png", "-o", "-", "--kernel=k.txt", "--explain");
    ASSERT_CONTAINS(errors_of(piped, 0), "A kernel of 4 x 2");
    write_file("out.png", piped.out, piped.out_size);
    ASSERT_WITHIN_A_LEVEL(LOPSIDED);
}

/* A Gaussian would be separable, but for the noise. */
static hbi_weights saved_noisy_bell(const char *path) {
    hbi_weights kernel = adding_up_to(1, bell(2, 4));
    rng random = {2};
    FILE *file = fopen(path, "w");
    for (int i = 0; i < kernel.rows * kernel.columns; i++) {
        kernel.weights[i] += (float)(random_between(&random, -300, 300) * 1e-6);
        fprintf(file, "%.9g%c", kernel.weights[i], (i + 1) % kernel.columns ? ' ' : '\n');
    }
    fclose(file);
    return kernel;
}

START_TEST(a_tolerance_is_spent_but_not_passed) {
    set_up(1, false);
    hbi_weights kernel = saved_noisy_bell("k.txt");
#define EXPLAINING "--kernel=k.txt", "--explain", "--schedule=portable"
    ck_assert_double_le(number_after("error bound is ", printed(HBFILTER(EXPLAINING))), 1);
    const char *plan = printed(HBFILTER(EXPLAINING, "--tolerance=6", "in.png", "-o", "out.png"));
    double bound = number_after("error bound is ", plan);
    ck_assert(bound > 1 && bound <= 6);
    ck_assert_double_le(worst_error((hbi_convolution){kernel}), bound);
}

START_TEST(a_tolerance_out_of_reach_is_refused_with_one_that_is_not) {
    const char *errors = errors_of(HBFILTER("--preset=disc", "--tolerance=0.5", "--explain"), 2);
    double offered = number_after("cannot be guaranteed for this kernel; ", errors);
    const char *option = text_of("--tolerance=%.9g", offered);
    ck_assert_str_eq(errors_of(HBFILTER("--preset=disc", option, "--explain"), 0), "");
    errors = errors_of(HBFILTER("--preset=unsharp:1,1e6", "--explain"), 0);
    ASSERT_CONTAINS(errors, "the weights are so large");
}

START_TEST(the_multiply_free_program_is_shorter_for_a_wider_tolerance) {
    const char *exact = printed(HBFILTER("--preset=sobel", "--multiply-free"));
    ASSERT_CONTAINS(exact, "# The picture starts in A");
    ASSERT_CONTAINS(exact, "error at most 0\n");
    const char *fine = printed(HBFILTER("--preset=gaussian", "--multiply-free"));
    const char *coarse =
        printed(HBFILTER("--preset=gaussian", "--multiply-free", "--tolerance=20"));
    ck_assert_double_le(number_after("error at most ", fine), 0.5);
    ck_assert_double_le(number_after("error at most ", coarse), 19.5);
    ck_assert_uint_lt(strlen(coarse), strlen(fine));
}

static const char *const mistakes[][4] = {
    {"no kernel is given"},
    {"give only one --kernel or --preset", "--preset=box", "--kernel=k.txt"},
    {"there is no preset 'emboss'; there are sharpen", "--preset=emboss"},
    {"--kernel emboss: it is no file, and there is no preset", "--kernel=emboss"},
    {"'gaussian:1,5' is not of the form gaussian:SIGMA", "--preset=gaussian:1,5"},
    {"'box:' is not of the form box:SIDE", "--preset=box:"},
    {"must be whole, and from 1 to 64", "--preset=box:2.5"},
    {"must be from 0.5 to 31", "--preset=disc:32"},
    {"--down takes 1 or 2, not '3'", "--preset=box", "--down=3"},
    {"give only one of --down 2 and --up 2", "--preset=box", "--down=2", "--up=2"},
    {"rounding alone takes 0.5", "--preset=box", "--tolerance=0.4"},
    {"weights add up to 0", "--preset=sobel", "--normalise"},
    {"takes no --explain", "--preset=box", "--general", "--explain"},
    {"takes no --tolerance", "--preset=box", "--general", "--tolerance=2"},
    {"neither --down nor --up", "--preset=box", "--multiply-free", "--up=2"},
    {"would overwrite the kernel", "--kernel=k.txt", "--manifest=./k.txt"},
};

START_TEST(a_mistake_is_named_and_nothing_is_written) {
    set_up(1, false);
    const char *const *row = mistakes[_i];
    const char *errors = errors_of(HBFILTER("in.png", "-o", "out", row[1], row[2], row[3]), 2);
    ASSERT_CONTAINS(errors, row[0]);
    ck_assert(!file_exists("out"));
    ck_assert_str_eq(read_file("k.txt", NULL), lopsided);
}

/* Batches */

START_TEST(a_bad_file_fails_alone_and_the_manifest_has_the_new_size) {
    set_up(3, false);
    write_text("bad.png", "no picture");
    outcome result = HBFILTER("bad.png", "in.png", "-o", "out", "--preset=box", "--down=2",
                              "--general", "--format=jpg", "--manifest=-");
    ASSERT_CONTAINS(errors_of(result, 1), "hbfilter: bad.png: ");
    ASSERT_CONTAINS(result.out, "\"output\":\"out/in.jpg\",\"width\":19,\"height\":11");
    assert_picture("out/in.jpg", HBI_FORMAT_JPEG, 19, 11);
}

START_TEST(the_limit_on_pixels_holds_for_the_result_too) {
    set_up(1, false);
    outcome result =
        HBFILTER("in.png", "-o", "out.png", "--preset=box", "--up=2", "--max-pixels=1000");
    ASSERT_CONTAINS(errors_of(result, 1), "the result");
    ck_assert(!file_exists("out.png"));
}

/* A file is replaced by renaming another onto it. */
static bool is_redone_with(const char *kernel_text) {
    write_text("k.txt", kernel_text);
    unlink("before.png");
    ck_assert_int_eq(link("out/in.png", "before.png"), 0);
    assert_success(HBFILTER("in.png", "-o", "out", "--kernel=k.txt", "--general", "--resume"));
    return RUN("test", "before.png", "-ef", "out/in.png").status != 0;
}

START_TEST(resuming_redoes_a_file_only_if_the_weights_have_changed) {
    set_up(1, false);
    write_text("k.txt", "0.5 0.5");
    assert_success(HBFILTER("in.png", "-o", "out", "--kernel=k.txt", "--general", "--resume"));
    ck_assert(!is_redone_with("# the same\n1/2, 1/2\n"));
    ck_assert(is_redone_with("0.5\n0.5"));
    ck_assert(is_redone_with("0.25\n0.75"));
    ck_assert_int_eq(rename("out/in.png", "out.png"), 0);
    ASSERT_WITHIN_A_LEVEL(KERNEL(2, 1, 0.25F, 0.75F));
}

/* Compiling */

/* "$0" is hbfilter, with an empty cache to start with. */
static outcome run_with_compiler(const char *compiler, const char *arguments) {
    const char *script =
        text_of("XDG_CACHE_HOME=\"$PWD/cache\" HB_CC=%s \"$0\" %s", compiler, arguments);
    return RUN("sh", "-c", script, APP_PATH("hbfilter"));
}

#define COMPILING "hbfilter: compiling code for this kernel"

static const char *errors_with_noting_compiler(const char *arguments) {
    if (!file_exists("noting-cc")) {
        write_text("noting-cc", "#!/bin/sh\necho ran >> log\nexec cc \"$@\"\n");
        ck_assert_int_eq(chmod("noting-cc", S_IRWXU), 0);
    }
    return errors_of(run_with_compiler("./noting-cc", arguments), 0);
}

START_TEST(a_kernel_is_compiled_once_for_all_files_threads_and_runs) {
    set_up(1, false);
    assert_success(RUN("sh", "-c", "for n in a b c; do cp in.png $n.png; done"));
    const char *errors = errors_with_noting_compiler("?.png -o out -j2 --kernel k.txt");
    ASSERT_CONTAINS(errors, COMPILING);
    ck_assert_str_eq(read_file("log", NULL), "ran\n");
    ck_assert_str_eq(errors_with_noting_compiler("in.png -o out.png --kernel k.txt"), "");
    ck_assert(same_bytes("out.png", "out/a.png"));
    ck_assert_str_eq(read_file("log", NULL), "ran\n");
    ASSERT_WITHIN_A_LEVEL(LOPSIDED);
}

/* Whether this format is precompiled depends on the build and the machine. */
START_TEST(compiling_the_general_code_is_not_called_compiling_for_the_kernel) {
    set_up(1, true);
    const char *errors = errors_with_noting_compiler("in.png -o out.png --preset box:4 --general");
    if (file_exists("log"))
        ASSERT_CONTAINS(errors, "hbfilter: compiling the general code");
    else
        ck_assert_str_eq(errors, "");
}

/* The schedule is named, since with VNNI the row does gain, from weights of 8 bits. */
START_TEST(a_long_row_that_would_gain_nothing_is_not_compiled) {
    set_up(1, false);
    hbi_weights row = {free_after_test(calloc(256, sizeof(float))), 1, 256};
    rng random = {3};
    const char *text = "";
    for (int i = 0; i < row.columns; i++) {
        row.weights[i] = (float)random_between(&random, 1, 99999);
        text = text_of("%s %g", text, row.weights[i]);
    }
    write_text("k.txt", text);
    const char *errors = errors_with_noting_compiler(
        "in.png -o out.png --kernel k.txt --normalise --schedule portable --explain >plan");
    ck_assert_str_eq(
        errors, "hbfilter: using the general code, since this kernel's own would be no faster\n");
    ck_assert(!file_exists("log"));
    const char *plan = read_file("plan", NULL);
    ASSERT_CONTAINS(plan, "The general code runs instead");
    ASSERT_WITHIN_A_LEVEL(adding_up_to(1, row));
}

/* Each picture decides alone, so its bytes do not depend on what else a run has left to do. */
START_TEST(a_slow_compile_is_only_for_a_picture_large_enough_to_repay_it) {
    set_up(1, false);
#define LONG_PLAN "--preset unsharp:10 "
    const char *plan = run_with_compiler("false", LONG_PLAN "--explain").out;
    int side = (int)sqrt(number_after("On fewer than ", plan)) + 1;
    hbi_image large = flat_picture(side, side, 1, 0);
    save_png("large.png", &large);
    outcome small = run_with_compiler("false", LONG_PLAN "in.png -o out.png");
    ASSERT_CONTAINS(errors_of(small, 0), "hbfilter: using the general code on fewer than ");
    ck_assert_ptr_null(strstr(small.err, COMPILING));
    const char *errors = errors_of(run_with_compiler("false", LONG_PLAN "*[ne].png -o both"), 0);
    ASSERT_CONTAINS(errors, COMPILING);
    ck_assert(same_bytes("both/in.png", "out.png"));
}

START_TEST(with_no_compiler_the_general_code_runs) {
    set_up(3, false);
    outcome result = run_with_compiler("no-such-compiler", "in.png -o out.png --kernel k.txt");
    const char *errors = errors_of(result, 0);
    ASSERT_CONTAINS(errors, "using the general code instead");
    ASSERT_WITHIN_A_LEVEL(LOPSIDED);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_preset_is_the_kernel_that_the_manual_gives);
    tcase_add_test(tests, the_kernel_option_takes_a_preset_even_if_a_folder_has_its_name);
    tcase_add_loop_test(tests, a_kernel_has_its_own_code_at_each_scale, 0, 3);
    tcase_add_loop_test(tests, alpha_weights_the_colours_at_each_scale, 0, 6);
    tcase_add_loop_test(tests, a_blurred_logo_keeps_its_colour_and_gets_the_soft_edge_of_hbiir, 0,
                        2);
    tcase_add_test(tests, a_kernel_with_negative_lobes_smooths_too);
    tcase_add_test(tests, sharpening_copies_alpha_and_gives_a_logo_no_rim);
    tcase_add_test(tests, an_opaque_picture_stays_opaque_whatever_the_gain);
    tcase_add_test(tests, sixteen_bits_stay_and_are_within_one_of_their_levels);
    tcase_add_test(tests, normalising_keeps_the_brightness_and_so_do_presets_when_doubling);
    tcase_add_loop_test(tests, doubling_with_a_kernel_that_smooths_keeps_a_flat_picture_flat, 0, 6);
    tcase_add_test(tests, explaining_needs_no_input_and_keeps_out_of_a_piped_picture);
    tcase_add_test(tests, a_tolerance_is_spent_but_not_passed);
    tcase_add_test(tests, a_tolerance_out_of_reach_is_refused_with_one_that_is_not);
    tcase_add_test(tests, the_multiply_free_program_is_shorter_for_a_wider_tolerance);
    tcase_add_loop_test(tests, a_mistake_is_named_and_nothing_is_written, 0, HBC_COUNT(mistakes));
    tcase_add_test(tests, a_bad_file_fails_alone_and_the_manifest_has_the_new_size);
    tcase_add_test(tests, the_limit_on_pixels_holds_for_the_result_too);
    tcase_add_test(tests, resuming_redoes_a_file_only_if_the_weights_have_changed);
    tcase_add_test(tests, a_kernel_is_compiled_once_for_all_files_threads_and_runs);
    tcase_add_test(tests, compiling_the_general_code_is_not_called_compiling_for_the_kernel);
    tcase_add_test(tests, a_long_row_that_would_gain_nothing_is_not_compiled);
    tcase_add_test(tests, a_slow_compile_is_only_for_a_picture_large_enough_to_repay_it);
    tcase_add_test(tests, with_no_compiler_the_general_code_runs);
}
