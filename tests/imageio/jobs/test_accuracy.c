/* Thumbnails against float64, and streaming against resizing in one piece. */
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "random.h"
#include "reference_resize.h"
#include "suite.h"

START_TEST(png_to_png_is_within_56_db_of_float64) {
    static const char *const sizes[] = {"256", "100", "640", "1000x700!"};
    enter_temporary_folder();
    hbi_image photo = photo_like(800, 600, 1 + _i % 4, _i);
    save_png("in.png", &photo);
    hbc_error error = {0};
    ck_assert_msg(hbi_thumbnail_file("in.png", "out.png", sizes[_i / 2], NULL, &error), "%s",
                  error.message);
    hbi_image thumbnail = decoded("out.png");
    ck_assert_double_ge(psnr_from_exact(&thumbnail, &photo), 56);
}
END_TEST

static double error_of_stretch(const hbi_image *picture, int width, int height) {
    hbi_box box = {width, height, HBI_FIT_STRETCH, HBI_SCALE_BY_FIT};
    hbi_image thumbnail = thumbnail_of("in.png", box, NULL);
    ASSERT_SIZE(thumbnail, width, height);
    return reference_max_error(&thumbnail, free_after_test(reference_resize_whole(
                                               picture, width, height, HBI_FILTER_LANCZOS3)));
}

/* Thousands of tiny weights must still sum to one. The last shape is narrowed first. */
START_TEST(white_and_an_edge_survive_a_great_reduction) {
    enum { LONG = 30000, EDGE = 13001 };
    static const int shapes[][2] = {{LONG, 3}, {3, LONG}, {120, LONG}};
    enter_temporary_folder();
    bool has_edge = _i % 2, is_wide = shapes[_i / 2][0] == LONG;
    hbi_image picture = flat_picture(shapes[_i / 2][0], shapes[_i / 2][1], 3, 255);
    for (int y = 0; has_edge && y < (is_wide ? picture.height : EDGE); y++)
        memset(pixel_at(&picture, 0, y), 0, (size_t)(is_wide ? EDGE : picture.width) * 3);
    save_png("in.png", &picture);
    double allowed = has_edge ? 1 : 1e-6;
    ck_assert_double_lt(error_of_stretch(&picture, is_wide ? 64 : 2, is_wide ? 2 : 64), allowed);
    ck_assert_double_lt(error_of_stretch(&picture, 1, 1), allowed);
}
END_TEST

START_TEST(narrowing_first_is_as_accurate) {
    enter_temporary_folder();
    hbi_image photo = photo_like(2003, 1501, 3, 5);
    save_png("in.png", &photo);
    hbi_image thumbnail = thumbnail_of("in.png", box_of("300x20!", HBI_FIT_INSIDE), NULL);
    ck_assert_double_ge(psnr_from_exact(&thumbnail, &photo), 56);
}
END_TEST

static hbi_image resized_whole(hbi_resizer *resizer, const hbi_image *in, hbi_box box,
                               hbi_filter filter) {
    hbi_image out = flat_picture(box.width, box.height, in->channels, 0);
    hbc_error error = {0};
    ck_assert_msg(hbi_resize(resizer, in, &out, filter, &error), "%s", error.message);
    return out;
}

static void compare_on_a_random_picture(hbi_thumbnailer *thumbnailer, hbi_resizer *resizer,
                                        rng *random) {
    hbi_image noise = flat_picture(random_between(random, 1, 1500), random_between(random, 1, 700),
                                   random_between(random, 0, 1) ? 3 : 1, 0);
    random_fill(random, noise.pixels, noise.height * noise.stride);
    save_png("in.png", &noise);
    hbi_options options = hbi_default_options();
    options.filter = random_between(random, HBI_FILTER_LANCZOS3, HBI_FILTER_NEAREST);
    hbi_box boxes[3];
    hbi_image streamed[HBC_COUNT(boxes)];
    size_t count = random_between(random, 1, HBC_COUNT(boxes));
    for (size_t i = 0; i < count; i++) {
        boxes[i] = (hbi_box){.width = random_between(random, 1, 200), .fit = HBI_FIT_STRETCH};
        boxes[i].height = random_between(random, 1, i == 0 ? 900 : 70);
    }
    hbc_error error = {0};
    ck_assert_msg(hbi_thumbnail(thumbnailer, &(hbi_input){.path = "in.png"}, boxes, count, &options,
                                streamed, &error),
                  "%s", error.message);
    for (size_t i = 0; i < count; i++) {
        hbi_image whole = resized_whole(resizer, &noise, boxes[i], options.filter);
        ck_assert_int_eq(largest_difference(&streamed[i], &whole), 0);
        hbi_image_free(&streamed[i]);
    }
}

/* One thumbnailer serves them all, as it does in a batch. */
START_TEST(streaming_gives_the_bytes_of_a_whole_resize) {
    enter_temporary_folder();
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    ck_assert_msg(context, "%s", error.message);
    hbi_thumbnailer *thumbnailer = hbi_thumbnailer_new(context, 1 + _i, &error);
    hbi_resizer *resizer = hbi_resizer_new(context, 1, &error);
    ck_assert_msg(thumbnailer && resizer, "%s", error.message);
    rng random = {_i};
    for (int i = 0; i < 10; i++)
        compare_on_a_random_picture(thumbnailer, resizer, &random);
    hbi_resizer_free(resizer);
    hbi_thumbnailer_free(thumbnailer);
    hbi_context_close(context);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, png_to_png_is_within_56_db_of_float64, 0, 8);
    tcase_add_loop_test(tests, white_and_an_edge_survive_a_great_reduction, 0, 6);
    tcase_add_test(tests, narrowing_first_is_as_accurate);
    tcase_add_loop_test(tests, streaming_gives_the_bytes_of_a_whole_resize, 0, 2);
}
