/* The limit on memory holds for scratch memory too, and time follows the pixels. */
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <stdlib.h>

enum { MEBIBYTE = 1 << 20 };

typedef enum { THUMBNAIL, SAMPLE, LIKE_PILLOW, BLUR, DENOISE, CONVOLVE, JOB_COUNT } job;

typedef struct {
    hbi_context *context;
    hbi_worker *worker;
    hbi_convolver *convolver;
} tools;

static tools open_tools(int threads) {
    static float mean[] = {0.25F, 0.5F, 0.25F};
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    ck_assert_msg(context, "%s", error.message);
    return (tools){
        context, hbi_worker_new(context, threads, &error),
        hbi_convolver_new(context, &(hbi_convolution){{mean, 1, 3}, .is_general = true}, &error)};
}

static void close_tools(tools *kit) {
    hbi_convolver_free(kit->convolver);
    hbi_worker_free(kit->worker);
    hbi_context_close(kit->context);
}

static hbi_options limited_to(int mebibytes) {
    hbi_options options = hbi_default_options();
    options.max_memory = (int64_t)mebibytes * MEBIBYTE;
    return options;
}

/* Its status is HBC_OK if the job was done. */
static hbc_error outcome_of(const tools *kit, job kind, const char *path, int mebibytes) {
    hbi_options options = limited_to(mebibytes);
    hbi_input input = {.path = path};
    hbi_output output = {.path = "out.png"};
    hbi_preparation preparation = {kind == SAMPLE ? HBI_LIKE_HBIMAGE : HBI_LIKE_PILLOW,
                                   .size = {16, 16}};
    hbi_image made = {0};
    hbc_error error = {0};
    if (kind == THUMBNAIL)
        hbi_thumbnail(kit->worker, &input, &(hbi_box){64, 64}, 1, &options, &made, &error);
    else if (kind == BLUR)
        hbi_blur_input(kit->worker, &input, &output, 20, &options, &error);
    else if (kind == DENOISE)
        hbi_denoise_input(kit->worker, &input, &output, &(hbi_denoising){10, true}, &options,
                          &error);
    else if (kind == CONVOLVE)
        hbi_convolve_input(kit->convolver, kit->worker, &input, &output, &options, NULL, &error);
    else
        hbi_prepare(kit->worker, &input, &preparation, &options, &made, &error);
    hbi_image_free(&made);
    return error;
}

static void assert_done(hbc_error error) {
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
}

static void assert_refused(hbc_error error, const char *cause) {
    ASSERT_CONTAINS(error.message, cause);
    ck_assert_int_eq(error.status, HBC_ERROR_DATA);
}

static const char *saved(const char *path, int width, int height, int channels) {
    hbi_image picture = flat_picture(width, height, channels, 100);
    save_png(path, &picture);
    return path;
}

/* Each picture fits in the limit with room to spare, even twice over. */
static const struct {
    job kind;
    int width, height, channels;
    bool is_16_bit;
} thin[] = {{THUMBNAIL, 1000000, 1, 3},   {THUMBNAIL, 1, 1000000, 3},
            {THUMBNAIL, 200000, 1, 4},    {SAMPLE, 1000000, 1, 3},
            {LIKE_PILLOW, 1000000, 1, 3}, {LIKE_PILLOW, 1, 1000000, 3},
            {BLUR, 1000000, 1, 3},        {BLUR, 1, 65535, 3},
            {DENOISE, 1000000, 2, 3},     {CONVOLVE, 1000000, 1, 3, true}};

START_TEST(a_thin_picture_is_refused_for_its_scratch_memory_and_the_next_is_done) {
    enter_temporary_folder();
    tools kit = open_tools(1 + _i % 2);
    hbi_image picture = flat_picture(thin[_i].width, thin[_i].height, thin[_i].channels, 100);
    if (thin[_i].is_16_bit)
        picture = deepened(&picture);
    save_png("thin.png", &picture);
    assert_refused(outcome_of(&kit, thin[_i].kind, "thin.png", 16), "(--max-memory)");
    ck_assert(!file_exists("out.png"));
    assert_done(outcome_of(&kit, thin[_i].kind, saved("usual.png", 60, 40, 3), 16));
    close_tools(&kit);
}

START_TEST(a_panorama_fits_in_a_small_limit) {
    enter_temporary_folder();
    tools kit = open_tools(2);
    assert_done(outcome_of(&kit, _i, saved("in.png", 6000, 200, 3), 16));
    close_tools(&kit);
}

static hbc_error denoise_within(const tools *kit, hbi_denoising denoising, int mebibytes,
                                const char *path) {
    hbi_options options = limited_to(mebibytes);
    hbc_error error = {0};
    hbi_denoise_input(kit->worker, &(hbi_input){.path = "in.png"}, &(hbi_output){.path = path},
                      &denoising, &options, &error);
    return error;
}

/* Only its left end is noisy, which keeps it quick to encode. With alpha, one column is clear. */
static void save_wide_photo(int width, int height, int channels) {
    hbi_image photo = flat_picture(width, height, channels, 100);
    rng random = {1};
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < 400; i++)
            pixel_at(&photo, 0, y)[i] = (uint8_t)random_between(&random, 80, 120);
        if (channels == 4)
            pixel_at(&photo, 50, y)[3] = 0;
    }
    save_png("in.png", &photo);
}

static hbi_noise some_noise(void) {
    hbi_noise noise = {.sigma = 10, .blotch_limit = {50, 50, 50}};
    for (int i = 0; i < HBI_NOISE_TONES; i++)
        noise.by_brightness[i] = noise.variance[0][i][i] = 2;
    return noise;
}

static const struct { int width, channels; } wide[] = {{11648, 3}, {6000, 4}};

START_TEST(a_wide_photo_is_denoised_to_the_same_pixels_in_a_small_limit) {
    enter_temporary_folder();
    tools kit = open_tools(1);
    save_wide_photo(wide[_i].width, 260, wide[_i].channels);
    hbi_noise noise = some_noise();
    hbi_denoising denoising = {.fast = true, .noise = &noise};
    assert_done(denoise_within(&kit, denoising, 16, "tight.png"));
    assert_done(denoise_within(&kit, denoising, 2048, "roomy.png"));
    hbi_image tight = decoded("tight.png"), roomy = decoded("roomy.png");
    ck_assert_int_eq(largest_difference(&tight, &roomy), 0);
    close_tools(&kit);
}

/* The rows of these fit. The kernels are refused, and their callers then free what they held. */
START_TEST(a_refusal_names_the_limit_though_memory_was_freed_since) {
    enter_temporary_folder();
    tools kit = open_tools(1);
    save_wide_photo(_i ? 62000 : 110000, 16, 3 + _i);
    hbi_noise noise = some_noise();
    assert_refused(
        denoise_within(&kit, (hbi_denoising){.fast = true, .noise = &noise}, 16, "out.png"),
        "(--max-memory)");
    close_tools(&kit);
}

START_TEST(memory_that_an_earlier_picture_left_allocated_counts_against_the_limit) {
    enter_temporary_folder();
    tools kit = open_tools(1);
    const char *path = saved("in.png", 50000, 1, 3);
    assert_done(outcome_of(&kit, BLUR, path, 2048));
    assert_refused(outcome_of(&kit, BLUR, path, 16), "(--max-memory)");
    close_tools(&kit);
}

START_TEST(several_thumbnails_share_the_limit) {
    enter_temporary_folder();
    hbi_input input = {.path = saved("in.png", 8, 8, 3)};
    hbi_box box = {500, 500, HBI_FIT_STRETCH}, boxes[] = {box, box, box};
    hbi_options options = limited_to(2);
    hbi_image made[HBC_COUNT(boxes)];
    hbc_error error = {0};
    ck_assert(try_thumbnails(&input, boxes, 1, &options, made, &error));
    ck_assert(!try_thumbnails(&input, boxes, HBC_COUNT(boxes), &options, made, &error));
    assert_refused(error, "(--max-memory)");
}

START_TEST(the_filters_refuse_a_tall_thin_picture) {
    enter_temporary_folder();
    tools kit = open_tools(1);
    assert_refused(outcome_of(&kit, _i, saved("in.png", 15, 65536, 1), 2048),
                   "the limit is 65535 rows for one that is under 16 wide");
    close_tools(&kit);
}

START_TEST(a_stretch_that_would_widen_far_too_many_rows_is_refused) {
    enter_temporary_folder();
    hbi_input input = {.path = saved("in.png", 1, 100000, 4)};
    hbi_image made;
    hbc_error error = {0};
    ck_assert(
        !try_thumbnails(&input, &(hbi_box){1000, 1000, HBI_FIT_STRETCH}, 1, NULL, &made, &error));
    assert_refused(error, "past the limit for stretching");
}

/* The other order would take far longer, and would clip the overshoot of the white dots. */
START_TEST(a_wide_strip_is_stretched_tall_by_narrowing_it_first) {
    enter_temporary_folder();
    hbi_image strip = flat_picture(20000, 2, 1, 0);
    for (int x = 0; x < strip.width; x += 4)
        *pixel_at(&strip, x, 0) = UINT8_MAX;
    save_png("in.png", &strip);
    hbi_image narrow = thumbnail_of("in.png", (hbi_box){8, 2, HBI_FIT_STRETCH}, NULL);
    save_png("narrow.png", &narrow);
    hbi_box tall = {8, 4000, HBI_FIT_STRETCH};
    hbi_image made = thumbnail_of("in.png", tall, NULL),
              expected = thumbnail_of("narrow.png", tall, NULL);
    ck_assert_int_eq(largest_difference(&made, &expected), 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests,
                        a_thin_picture_is_refused_for_its_scratch_memory_and_the_next_is_done, 0,
                        HBC_COUNT(thin));
    tcase_add_loop_test(tests, a_panorama_fits_in_a_small_limit, 0, JOB_COUNT);
    tcase_add_loop_test(tests, a_wide_photo_is_denoised_to_the_same_pixels_in_a_small_limit, 0,
                        HBC_COUNT(wide));
    tcase_add_loop_test(tests, a_refusal_names_the_limit_though_memory_was_freed_since, 0, 2);
    tcase_add_test(tests, memory_that_an_earlier_picture_left_allocated_counts_against_the_limit);
    tcase_add_test(tests, several_thumbnails_share_the_limit);
    tcase_add_loop_test(tests, the_filters_refuse_a_tall_thin_picture, BLUR, JOB_COUNT);
    tcase_add_test(tests, a_stretch_that_would_widen_far_too_many_rows_is_refused);
    tcase_add_test(tests, a_wide_strip_is_stretched_tall_by_narrowing_it_first);
}
