/* Every app on every pixel format, on a machine that has no C compiler and no home folder. */
#include "files.h"
#include "hbimage.h"
#include "hbimage_filters.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <stdlib.h>

enum { WIDTH = 45, HEIGHT = 31, FORMAT_COUNT = 8 };

static void enter_bare_machine(void) {
    enter_temporary_folder();
    setenv("HB_CC", "no-such-compiler", 1);
    unsetenv("HOME");
    unsetenv("XDG_CACHE_HOME");
}

static void write_each_format(void) {
    uint8_t *pixels = free_after_test(malloc(WIDTH * HEIGHT * 4 * sizeof(uint16_t)));
    rng random = {12};
    for (size_t i = 0; i < WIDTH * HEIGHT * 4 * sizeof(uint16_t); i++)
        pixels[i] = (uint8_t)random_between(&random, 100, 140);
    for (int format = 0; format < FORMAT_COUNT; format++) {
        int channels = 1 + format / 2, bytes = 1 + format % 2;
        hbi_image image = {pixels,
                           WIDTH,
                           HEIGHT,
                           channels,
                           (ptrdiff_t)WIDTH * channels * bytes,
                           .is_16_bit = bytes == 2};
        const char *path = text_of("in/%d.png", format);
        write_text(path, "");
        ck_assert(hbi_encode_file(&image, path, NULL, &(hbc_error){0}));
    }
}

static void assert_within_a_level(const char *first_path, const char *second_path) {
    hbi_image first, second;
    ck_assert(hbi_decode(&(hbi_input){.path = first_path}, NULL, &first, &(hbc_error){0}));
    ck_assert(hbi_decode(&(hbi_input){.path = second_path}, NULL, &second, &(hbc_error){0}));
    ck_assert(first.height == second.height && first.stride == second.stride && !first.is_16_bit);
    int worst = 0;
    for (ptrdiff_t i = 0; i < first.height * first.stride; i++) {
        int difference = abs(((uint8_t *)first.pixels)[i] - ((uint8_t *)second.pixels)[i]);
        worst = difference > worst ? difference : worst;
    }
    ck_assert_int_le(worst, 1);
    hbi_image_free(&first);
    hbi_image_free(&second);
}

static const char *const commands[] = {
    "hbthumb -s 20",
    "hbthumb -s 20 --linear",
    "hbprep --resize 20 --crop 16 --format png",
    "hbprep --resize 20 --crop 16 --format png --like torchvision",
    "hbiir --gaussian 1.5",
    "hbiir --gaussian 30",
    "hbdenoise --sigma 1",
    "hbdenoise --sigma 1 --fast",
    "hbfilter --preset gaussian:1",
    "hbfilter --preset sobel-x",
    "hbfilter --preset box:2 --down 2",
    "hbfilter --preset box:2 --up 2",
};

/* The suites of the pipelines hold `portable` to their references. */
START_TEST(each_app_takes_every_pixel_format) {
    enter_bare_machine();
    write_each_format();
    const char *command = text_of("'" HB_BUILD_DIR "'/bin/%s in", commands[_i]);
    outcome result = RUN("sh", "-c", text_of("%s -o out", command));
    ASSERT_STATUS(result, 0);
    result = RUN("sh", "-c", text_of("%s -o expected --schedule portable", command));
    ASSERT_STATUS(result, 0);
    for (int format = 0; format < FORMAT_COUNT; format++)
        assert_within_a_level(text_of("out/%d.png", format), text_of("expected/%d.png", format));
}

START_TEST(floats_are_convolved_with_any_channels) {
    enter_bare_machine();
    int channels = 1 + _i / 2;
    hbi_convolution doubling = {{(float[]){2}, 1, 1}, .keeps_alpha = _i % 2};
    hbc_error error = {0};
    hbi_context *context = hbi_context_open("auto", &error);
    hbi_convolver *convolver = hbi_convolver_new(context, &doubling, &error);
    hbi_filterer *filterer = hbi_filterer_new(context, 1, &error);
    float samples[] = {1.5F, 2.5F, 3.5F, 4.5F}, results[4] = {0};
    hbc_array in = hbc_dense_array(samples, HBC_F32, 3, (int64_t[]){1, 1, channels}), out = in;
    out.data = results;
    ck_assert_msg(hbi_convolve(convolver, filterer, &in, &out, &error), "%s", error.message);
    for (int c = 0; c < channels; c++) {
        bool is_kept = doubling.keeps_alpha && channels % 2 == 0 && c == channels - 1;
        ck_assert_float_eq(results[c], samples[c] * (is_kept ? 1 : 2));
    }
    hbi_filterer_free(filterer);
    hbi_convolver_free(convolver);
    hbi_context_close(context);
}

static void require_a_kernel_to_be_missing(void) {
    require_processor(HBC_CPU_AVX2);
    if (HAS_ALL_KERNELS)
        skip_test("this build has every kernel for every schedule");
}

START_TEST(an_app_says_when_the_portable_kernel_stands_in) {
    require_a_kernel_to_be_missing();
    enter_bare_machine();
    write_each_format();
    outcome result = RUN_APP("hbiir", "in/0.png", "--gaussian=2", "-oout.png");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.err, "hbiir: gaussian runs the slower portable kernel");
    ASSERT_CONTAINS(result.err, "the C compiler 'no-such-compiler' cannot be run");
}

START_TEST(a_schedule_that_was_named_is_not_swapped_for_another) {
    require_a_kernel_to_be_missing();
    enter_bare_machine();
    write_each_format();
    outcome result = RUN_APP("hbiir", "in/0.png", "--gaussian=2", "-oout.png", "--schedule=avx2");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "the C compiler 'no-such-compiler' cannot be run");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_app_takes_every_pixel_format, 0, HBC_COUNT(commands));
    tcase_add_loop_test(tests, floats_are_convolved_with_any_channels, 0, 8);
    tcase_add_test(tests, an_app_says_when_the_portable_kernel_stands_in);
    tcase_add_test(tests, a_schedule_that_was_named_is_not_swapped_for_another);
}
