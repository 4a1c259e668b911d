/* The pixels that our entropy decoder and our reconstruction make, against libjpeg's own. */
#include "fast_paths.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "suite.h"

#include <glob.h>
#include <stdlib.h>

static const struct {
    int channels;
    jpeg_form form;
} codings[] = {
    {1},
    {3, {1, 1}},
    {3, {2, 1}},
    {3, {2, 2}},
    {3, {2, 2, .restarts = true}},
    {1, {.progressive = true}},
    {3, {2, 1, .progressive = true}},
    {3, {2, 2, .arithmetic = true}},
    {3, {1, 1, .by_component = true}},
};

enum { SEQUENTIAL_HUFFMAN_CODINGS = 5 };

/* On other processors the pixels are left to libjpeg. */
static hbi_worker *reconstructing_worker(void) {
    require_processor(HBC_CPU_AVX2);
    return new_worker();
}

/* The rows are read in batches of any height. */
static hbi_image read_part(hbi_worker *worker, const char *path, hbi_rectangle part, rng *random) {
    hbi_options options = hbi_default_options();
    hbc_error error = {0};
    hbi_picture_reader reader;
    hbi_image image = {0};
    bool flowing = hbi_picture_open(&reader, worker, &(hbi_input){path}, &options,
                                    HBI_READ_COLOUR_MANAGED, &error);
    hbi_picture_crop(&reader, part);
    flowing = flowing && hbi_picture_new_upright(&reader, 1, &image);
    while (flowing && reader.rows_left > 0) {
        hbi_image rows = hbi_rows(&image, image.height - reader.rows_left,
                                  random_between(random, 1, reader.rows_left));
        flowing = hbi_picture_read(&reader, &rows);
    }
    hbi_picture_close(&reader);
    ck_assert_msg(flowing, "%s", error.message);
    return released_after_test(image);
}

static void check_part(hbi_worker *worker, const hbi_image *whole, hbi_rectangle part,
                       rng *random) {
    hbi_image expected = hbi_rows(whole, (int)part.rows.first, (int)part.rows.count);
    expected.pixels += part.columns.first * whole->channels;
    expected.width = (int)part.columns.count;
    hbi_image made = read_part(worker, "in", part, random);
    if (!have_same_pixels(&made, &expected))
        ck_abort_msg("%d x %d at %d, %d differs in %d x %d", made.width, made.height,
                     (int)part.columns.first, (int)part.rows.first, whole->width, whole->height);
}

/* Checks the file "in" whole, and a part of it. */
static void check_file(hbi_worker *worker, rng *random) {
    hbi_image whole = load_with_libjpeg("in");
    check_part(worker, &whole, (hbi_rectangle){{0, whole.height}, {0, whole.width}}, random);
    check_part(worker, &whole, random_part(random, (hbi_size){whole.width, whole.height}), random);
}

static hbi_image random_picture(int width, int height, int channels, rng *random) {
    hbi_image picture = photo_like(width, height, channels, random_bits(random));
    if (random_between(random, 0, 1))
        random_fill(random, picture.pixels, hbi_row_size(&picture) * height);
    return picture;
}

/* Every width and every height up to a few MCUs comes up. With 1600 seeds, every pair does. */
START_TEST(pictures_of_every_size_have_the_pixels_of_libjpeg) {
    enum { SMALL = 40, LARGE_PICTURES = 2, WIDEST_LEFT_TO_LIBJPEG = 4 };
    enter_temporary_folder();
    hbi_worker *worker = reconstructing_worker();
    rng random = {_i};
    int count = seed_count(3 * SMALL) + LARGE_PICTURES, reconstructed = 0;
    for (int i = 0; i < count; i++) {
        int width = 1 + i % SMALL, height = 1 + (7 * i + i / SMALL) % SMALL;
        if (i >= count - LARGE_PICTURES) {
            width = random_between(&random, 300, 900);
            height = random_between(&random, 100, 300);
        }
        hbi_image picture = random_picture(width, height, codings[_i].channels, &random);
        jpeg_form form = codings[_i].form;
        form.quality = random_between(&random, 20, 100);
        save_jpeg("in", &picture, form);
        check_file(worker, &random);
        if (form.across < 2 || width > WIDEST_LEFT_TO_LIBJPEG)
            reconstructed += 2;
    }
    ck_assert_int_eq(fast_path_counts.reconstructions, reconstructed);
    ck_assert_int_eq(fast_path_counts.scans, _i < SEQUENTIAL_HUFFMAN_CODINGS ? reconstructed : 0);
}
END_TEST

START_TEST(libjpeg_makes_the_parts_of_other_frames) {
    static const jpeg_form forms[] = {{4, 1}, {1, 2}, {.uneven = true}, {.untransformed = true}};
    enter_temporary_folder();
    rng random = {_i};
    hbi_image picture = random_picture(75, 51, 3, &random);
    save_jpeg("in", &picture, forms[_i]);
    check_file(reconstructing_worker(), &random);
    ck_assert_int_eq(fast_path_counts.reconstructions, 0);
}
END_TEST

/* The flat top of the picture has only zeros, so the overflow comes after rows have been given. */
START_TEST(libjpeg_takes_over_where_a_block_would_overflow) {
    enum { WIDTH = 50, HEIGHT = 400, FLAT_ROWS = 300, FIRST_STEP = 5 };
    enter_temporary_folder();
    rng random = {_i};
    hbi_image picture = flat_picture(WIDTH, HEIGHT, codings[_i].channels, 128);
    random_fill(&random, hbi_row(&picture, FLAT_ROWS),
                hbi_row_size(&picture) * (HEIGHT - FLAT_ROWS));
    jpeg_form form = codings[_i].form;
    form.quality = 100;
    save_jpeg("in", &picture, form);
    size_t size = 0;
    char *bytes = read_file("in", &size), *table = memmem(bytes, size, "\xff\xdb", 2);
    memset(table + FIRST_STEP, UINT8_MAX, HBI_BLOCK_SIZE);
    write_file("in", bytes, size);
    hbi_worker *worker = reconstructing_worker();
    hbi_image whole = load_with_libjpeg("in");
    for (int i = 0; i < 4; i++)
        check_part(worker, &whole, (hbi_rectangle){{i, HEIGHT - i}, {i, WIDTH - i}}, &random);
    ck_assert_int_eq(fast_path_counts.reconstructions, 0);
}
END_TEST

static hbi_image sample_of(hbi_worker *worker, hbi_input input, hbi_preparation preparation,
                           const hbi_options *options) {
    hbc_error error = {0};
    hbi_image sample;
    ck_assert_msg(hbi_prepare(worker, &input, &preparation, options, &sample, &error), "%s",
                  error.message);
    return released_after_test(sample);
}

/* The sample that the whole upright picture gives, without any cropping in the reader. */
static hbi_image sample_from_whole(hbi_worker *worker, hbi_input input, hbi_preparation preparation,
                                   const hbi_options *options) {
    hbc_error error = {0};
    hbi_image whole;
    ck_assert(hbi_decode(&input, options, &whole, &error));
    hbi_size size = preparation.size, crop = preparation.crop;
    hbi_image sample = flat_picture(crop.width, crop.height, 3, 0);
    hbi_exact_plan plan = {{{whole.width, size.width, 0, whole.width},
                            {whole.height, size.height, 0, whole.height},
                            3,
                            options->filter},
                           (size.width - crop.width) / 2,
                           (size.height - crop.height) / 2};
    ck_assert(hbi_exact_resize_part(worker, &plan, &whole, &sample, &error));
    hbi_image_free(&whole);
    return sample;
}

START_TEST(a_crop_is_unchanged_by_reading_only_what_it_needs) {
    enter_temporary_folder();
    hbi_worker *worker = reconstructing_worker();
    rng random = {_i};
    hbi_image picture = random_picture(131, 94, 3, &random);
    save_jpeg("in.jpg", &picture, (jpeg_form){0});
    save_png("in.png", &picture);
    hbi_options options = hbi_options_like(HBI_LIKE_PILLOW);
    options.no_rotate = false;
    int count = 2 * seed_count(10);
    for (int i = 0; i < count; i++) {
        hbi_input input = {i % 2 ? "in.png" : "in.jpg", .orientation = _i};
        hbi_image upright = hbi_upright_shape(picture, _i); /* either side may keep its size */
        hbi_size size = {i % 3 ? random_between(&random, 1, 200) : upright.width,
                         i % 5 ? random_between(&random, 1, 200) : upright.height};
        hbi_size crop = {random_between(&random, 1, size.width),
                         random_between(&random, 1, size.height)};
        hbi_preparation preparation = {HBI_LIKE_PILLOW, .size = size, .crop = crop};
        options.filter = random_between(&random, 0, HBI_FILTER_NEAREST);
        hbi_image made = sample_of(worker, input, preparation, &options);
        hbi_image expected = sample_from_whole(worker, input, preparation, &options);
        ck_assert(have_same_pixels(&made, &expected));
    }
    ck_assert_int_eq(fast_path_counts.reconstructions, count / 2);
}
END_TEST

START_TEST(decoding_opens_a_worker_only_for_a_large_picture) {
    require_processor(HBC_CPU_AVX2);
    enter_temporary_folder();
    hbi_image picture = flat_picture(_i ? 2000 : 200, _i ? 1100 : 110, 1, 77);
    save_jpeg("in", &picture, (jpeg_form){0});
    hbi_image made = decoded("in"), expected = load_with_libjpeg("in");
    ck_assert(have_same_pixels(&made, &expected));
    ck_assert_int_eq(fast_path_counts.reconstructions, _i);
}
END_TEST

static bool read_whole(hbi_worker *worker, const char *path, hbi_image *image) {
    hbi_options options = hbi_options_like(HBI_LIKE_PILLOW);
    hbi_picture_reader reader;
    hbc_error error = {0};
    bool done = hbi_picture_open_full_size(&reader, worker, &(hbi_input){path}, &options, &error) &&
                hbi_picture_read_upright(&reader, 1, image);
    hbi_picture_close(&reader);
    return done;
}

START_TEST(the_public_files_have_the_pixels_of_libjpeg) {
    glob_t found;
    ck_assert_int_eq(glob(public_path("*/*.jp*g"), 0, NULL, &found), 0);
    hbi_worker *worker = reconstructing_worker();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        hbi_image made = {0}, expected = {0};
        bool is_read = read_whole(NULL, path, &expected);
        ck_assert_msg(read_whole(worker, path, &made) == is_read, "%s", path);
        ck_assert_msg(!is_read || have_same_pixels(&made, &expected), "%s", path);
        hbi_image_free(&made);
        hbi_image_free(&expected);
    }
    ck_assert_int_gt(fast_path_counts.reconstructions, found.gl_pathc / 3);
    ck_assert_int_gt(fast_path_counts.scans, found.gl_pathc / 8);
    globfree(&found);
}
END_TEST

void add_tests(TCase *tests) {
    int count = HBC_COUNT(codings);
    tcase_add_loop_test(tests, pictures_of_every_size_have_the_pixels_of_libjpeg, 0, count);
    tcase_add_loop_test(tests, libjpeg_makes_the_parts_of_other_frames, 0, 4);
    tcase_add_loop_test(tests, libjpeg_takes_over_where_a_block_would_overflow, 0, count);
    tcase_add_loop_test(tests, a_crop_is_unchanged_by_reading_only_what_it_needs, HBI_UPRIGHT,
                        HBI_LAST_ORIENTATION + 1);
    tcase_add_loop_test(tests, decoding_opens_a_worker_only_for_a_large_picture, 0, 2);
    tcase_add_test(tests, the_public_files_have_the_pixels_of_libjpeg);
}
