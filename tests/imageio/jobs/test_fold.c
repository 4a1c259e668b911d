/* Thumbnails that are made from a JPEG's coefficients, against a full decoding and float64.
 * This source makes two suites, of which the slower takes the emulated schedules. */
#include "emulators.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "random.h"
#include "skip.h"
#include "suite.h"
#include "tagged_files.h"

#include <math.h>

static const struct {
    int channels;
    jpeg_form form;
} kinds[] = {
    {1, {0}},
    {3, {1, 1}},
    {3, {2, 1}},
    {3, {2, 2, .restarts = true}},
    {3, {1, 2}},
    {3, {4, 1}},
    {3, {3, 1}},
    {3, {1, 4}},
    {3, {.uneven = true}},
    {3, {1, 1, .untransformed = true}},
    {3, {.arithmetic = true}},
    {3, {.by_component = true}},
    {3, {.progressive = true}},
    {4, {1, 1}},
    {4, {2, 2}},
    {4, {1, 1, .untransformed = true}},
};

/* No level is near 0 or 255, where a full decoding would clip what the fold keeps. */
static hbi_image pale_photo(int width, int height, int channels, uint64_t seed) {
    hbi_image photo = photo_like(width, height, channels, seed);
    for (ptrdiff_t i = 0; i < height * photo.stride; i++)
        photo.pixels[i] = 64 + photo.pixels[i] / 2;
    return photo;
}

static hbi_size save_random_size(int kind, rng *random) {
    hbi_size size = {random_between(random, 40, 500), random_between(random, 40, 300)};
    hbi_image photo = pale_photo(size.width, size.height, kinds[kind].channels, kind);
    save_jpeg("in.jpg", &photo, kinds[kind].form);
    return size;
}

/* Both sides shrink at least twice, however the picture is turned and fitted. */
static hbi_box random_box(hbi_size size, rng *random) {
    int most = (size.width < size.height ? size.width : size.height) * 2 / 5;
    hbi_box box = {.width = random_between(random, 1, most)};
    box.height = random_between(random, 1, most);
    box.fit = random_between(random, HBI_FIT_INSIDE, HBI_FIT_STRETCH);
    return box;
}

static void turn(int orientation) {
    enum { APP1 = 0xe1, ORIENTATION = 0x112 };
    hbi_blob exif =
        exif_of(FIELDS({ORIENTATION, EXIF_SHORT, {(uint8_t[]){0, orientation}, 2}}), NULL);
    add_segment("in.jpg", APP1, JOINED(BYTES("Exif\0\0"), exif));
}

START_TEST(every_sampling_filter_fit_and_orientation_is_near_a_full_decoding) {
    enter_temporary_folder();
    rng random = {_i};
    int worst = 0;
    for (int orientation = 1; orientation <= 8; orientation++) {
        hbi_box box = random_box(save_random_size(_i, &random), &random);
        turn(orientation);
        hbi_options options = hbi_default_options();
        options.filter = (hbi_filter)((_i + orientation) % HBI_FILTER_NEAREST);
        hbi_image folded = thumbnail_of("in.jpg", box, &options);
        options.exact = true;
        hbi_image exact = thumbnail_of("in.jpg", box, &options);
        int difference = largest_difference(&folded, &exact);
        ck_assert_int_le(difference, kinds[_i].form.progressive ? 3 : 2); /* it skips scans */
        worst = difference > worst ? difference : worst;
    }
    ck_assert_int_gt(worst, 0); /* or the fold was never used */
}
END_TEST

/* Whole batches of coefficients lie above and below the crop, and several lie within it. */
START_TEST(the_middle_of_a_tall_picture_is_near_a_full_decoding) {
    enter_temporary_folder();
    hbi_image photo = pale_photo(500, 2500, 3, 1);
    save_jpeg("in.jpg", &photo, (jpeg_form){0});
    hbi_box box = {250, 400, HBI_FIT_COVER};
    hbi_options exactly = hbi_default_options();
    exactly.exact = true;
    hbi_image folded = thumbnail_of("in.jpg", box, NULL),
              exact = thumbnail_of("in.jpg", box, &exactly);
    ck_assert_int_le(largest_difference(&folded, &exact), 2);
}
END_TEST

START_TEST(a_photo_is_within_52_db_of_float64_at_any_reduction) {
    static const char *const sizes[] = {"790", "333", "128", "64", "25"};
    enter_temporary_folder();
    hbi_image photo = pale_photo(1201, 875, kinds[_i].channels, _i);
    save_jpeg("in.jpg", &photo, kinds[_i].form);
    hbi_image full = load_with_libjpeg("in.jpg");
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image thumbnail = thumbnail_of("in.jpg", box_of(sizes[i], HBI_FIT_INSIDE), NULL);
        ck_assert_double_ge(psnr_from_exact(&thumbnail, &full), 52);
    }
}
END_TEST

/* Thousands of tiny weights must still sum to one. */
START_TEST(a_flat_picture_stays_flat) {
    static const int shapes[][2] = {{30001, 9}, {9, 30001}, {3, 3}, {250, 170}};
    static const int levels[] = {0, 77, 255};
    enter_temporary_folder();
    int width = shapes[_i][0], height = shapes[_i][1];
    for (size_t i = 0; i < HBC_COUNT(levels); i++) {
        hbi_image flat = flat_picture(width, height, 3, levels[i]);
        save_jpeg("in.jpg", &flat, (jpeg_form){.quality = 100});
        for (int shrink = 2; shrink < 40000; shrink *= 11) {
            hbi_box box = {(int)fmax(floor((double)width / shrink), 1),
                           (int)fmax(floor((double)height / shrink), 1), HBI_FIT_STRETCH};
            hbi_image thumbnail = thumbnail_of("in.jpg", box, NULL),
                      expected = flat_picture(box.width, box.height, 3, levels[i]);
            ck_assert_int_eq(largest_difference(&thumbnail, &expected), 0);
        }
    }
}
END_TEST

/* The stripes are from 2.1 to 2.8 pixels apart, as on a shirt. Decoding at half size gave 30 dB. */
START_TEST(fine_stripes_make_no_moire) {
    static const char *const sizes[] = {"400", "256", "128", "64"};
    enter_temporary_folder();
    hbi_image stripes = flat_picture(1024, 384, 1, 0);
    for (int y = 0; y < stripes.height; y++)
        for (int x = 0; x < stripes.width; x++)
            *pixel_at(&stripes, x, y) =
                (uint8_t)(128 + 100 * sin(2 * M_PI * x / (2.1 + 0.7 * y / stripes.height)));
    save_jpeg("in.jpg", &stripes, (jpeg_form){.progressive = _i});
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image thumbnail = thumbnail_of("in.jpg", box_of(sizes[i], HBI_FIT_INSIDE), NULL);
        ck_assert_double_ge(psnr_from_exact(&thumbnail, &stripes), 49);
    }
}
END_TEST

/* Lines of random strokes, two pixels thick, in pure colours on white. */
static hbi_image coloured_text(int width, int height) {
    enum { LINE = 18, LETTER = 11, STROKE = 2 };
    hbi_image page = flat_picture(width, height, 3, 255);
    rng random = {1};
    for (int top = 3; top + LINE < height; top += LINE)
        for (int left = 0; left + LETTER < width; left += LETTER / 2) {
            bool is_upright = random_between(&random, 0, 1);
            int place = random_between(&random, 0, LETTER - STROKE);
            for (int i = 0; i < LETTER * STROKE * 3; i++) {
                int along = i / 3 / STROKE, across = place + i / 3 % STROKE, c = i % 3;
                pixel_at(&page, left + (is_upright ? across : along),
                         top + (is_upright ? along : across))[c] = c == top / LINE % 4 ? 255 : 0;
            }
        }
    return page;
}

START_TEST(coloured_text_is_as_near_to_the_original_as_with_exact) {
    static const char *const sizes[] = {"440", "256", "100", "50"};
    enter_temporary_folder();
    hbi_image page = coloured_text(900, 400);
    save_jpeg("in.jpg", &page, kinds[_i].form);
    hbi_options exactly = hbi_default_options();
    exactly.exact = true;
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_box box = box_of(sizes[i], HBI_FIT_INSIDE);
        hbi_image folded = thumbnail_of("in.jpg", box, NULL),
                  exact = thumbnail_of("in.jpg", box, &exactly);
        ck_assert_double_ge(psnr_from_exact(&folded, &page), psnr_from_exact(&exact, &page));
    }
}
END_TEST

static const struct {
    const char *name;
    hbc_features needs;
    const char *multiply_adds; /* the emulator's count of those on the matrix unit */
} schedules[] = {
    {"portable"},
    {"avx2", HBC_CPU_AVX2},
    {"avx512", HBC_CPU_AVX512},
    {"amx", HBC_CPU_AMX, "amx.multiply_adds"},
    {"cuda", HBC_GPU_CUDA},
    {"tensorcore", HBC_GPU_CUDA, "cuda.multiply_adds"},
};

/* The worker makes all the sizes in one pass, and each is compared with one that is made alone. */
static void compare_sizes(hbi_worker *worker, int kind, rng *random) {
    hbi_size size = save_random_size(kind, random);
    hbi_box boxes[3];
    hbi_image together[HBC_COUNT(boxes)];
    size_t count = random_between(random, 1, HBC_COUNT(boxes));
    for (size_t i = 0; i < count; i++)
        boxes[i] = random_box(size, random);
    hbc_error error = {0};
    hbi_thumbnail(worker, &(hbi_input){.path = "in.jpg"}, boxes, count, NULL, together, &error);
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
    for (size_t i = 0; i < count; i++) {
        hbi_image alone = thumbnail_of("in.jpg", boxes[i], NULL);
        ck_assert_int_eq(largest_difference(&together[i], &alone), 0);
        hbi_image_free(&together[i]);
    }
}

START_TEST(the_bytes_depend_on_neither_schedule_nor_threads_nor_other_sizes) {
    if (IS_EMULATED_SUITE)
        use_emulators();
    require_features(schedules[_i].needs);
    enter_temporary_folder();
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(schedules[_i].name, &error);
    hbi_worker *worker = context ? hbi_worker_new(context, 1 + _i % 3, &error) : NULL;
    ck_assert_msg(worker, "%s", error.message);
    rng random = {_i};
    for (int kind = 0; kind < (int)HBC_COUNT(kinds); kind += IS_EMULATED_SUITE ? 3 : 1)
        if (!kinds[kind].form.progressive) /* the largest size decides which scans are read */
            compare_sizes(worker, kind, &random);
    if (schedules[_i].multiply_adds)
        ck_assert_uint_gt(emulated_count(schedules[_i].multiply_adds), 0);
    hbi_worker_free(worker);
    hbi_context_close(context);
}
END_TEST

void add_tests(TCase *tests) {
    enum { GREY_AND_USUAL_KINDS = 4, NATIVE_SCHEDULES = 3 };
    tcase_add_loop_test(tests, the_bytes_depend_on_neither_schedule_nor_threads_nor_other_sizes,
                        IS_EMULATED_SUITE ? NATIVE_SCHEDULES : 0,
                        IS_EMULATED_SUITE ? HBC_COUNT(schedules) : NATIVE_SCHEDULES);
    if (IS_EMULATED_SUITE)
        return;
    tcase_add_loop_test(tests, every_sampling_filter_fit_and_orientation_is_near_a_full_decoding, 0,
                        HBC_COUNT(kinds));
    tcase_add_test(tests, the_middle_of_a_tall_picture_is_near_a_full_decoding);
    tcase_add_loop_test(tests, a_photo_is_within_52_db_of_float64_at_any_reduction, 0,
                        GREY_AND_USUAL_KINDS);
    tcase_add_loop_test(tests, a_flat_picture_stays_flat, 0, 4);
    tcase_add_loop_test(tests, fine_stripes_make_no_moire, 0, 2);
    tcase_add_loop_test(tests, coloured_text_is_as_near_to_the_original_as_with_exact, 1,
                        GREY_AND_USUAL_KINDS);
}
