/* The JPEG that we write, beside the one that libjpeg alone would write. */
#include "picture_files.h"
#include "random.h"
#include "written.h"

#include <jpeglib.h>

typedef enum { USUAL_TABLES, FITTED_TABLES, PROGRESSIVE } entropy_coding;

/* libjpeg's own coding of the same blocks, as jpegtran would give it. */
static hbi_blob recoded(hbi_blob file, entropy_coding coding) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct from = {.err = jpeg_std_error(&errors)};
    struct jpeg_compress_struct to = {.err = &errors};
    jpeg_create_decompress(&from);
    jpeg_create_compress(&to);
    jpeg_mem_src(&from, file.bytes, file.size);
    jpeg_read_header(&from, TRUE);
    jvirt_barray_ptr *blocks = jpeg_read_coefficients(&from);
    hbi_blob result = {0};
    jpeg_mem_dest(&to, &result.bytes, &result.size);
    jpeg_copy_critical_parameters(&from, &to);
    to.optimize_coding = coding == FITTED_TABLES;
    if (coding == PROGRESSIVE)
        jpeg_simple_progression(&to);
    jpeg_write_coefficients(&to, blocks);
    jpeg_finish_compress(&to);
    jpeg_destroy_compress(&to);
    jpeg_destroy_decompress(&from);
    ck_assert_int_eq(errors.num_warnings, 0);
    free_after_test(result.bytes);
    return result;
}

static void assert_as_libjpeg(const hbi_image *image, hbi_options options, entropy_coding coding) {
    int step = options.quality >= 90 ? 1 : 2;
    save_jpeg("libjpeg.jpg", image, (jpeg_form){step, step, options.quality});
    hbi_blob ours = encoded(image, options), expected = recoded(file_blob("libjpeg.jpg"), coding);
    ASSERT_SAME_BYTES(ours, expected);
}

START_TEST(tables_are_those_that_libjpeg_fits_at_every_size) {
    static const int qualities[] = {1, 50, 85, 100};
    enter_temporary_folder();
    hbi_options options = options_for(HBI_FORMAT_JPEG, qualities[_i / 2]);
    for (int width = 1; width < 50; width += 3) {
        hbi_image photo = photo_like(width, 1 + width * 7 % 41, _i % 2 ? 3 : 1, width);
        assert_as_libjpeg(&photo, options, FITTED_TABLES);
    }
}
END_TEST

/* These give a table of one symbol, the largest coefficients, long runs of zeros, and codes that
 * have to be shortened to 16 bits. */
START_TEST(tables_are_those_that_libjpeg_fits_to_extreme_pictures) {
    enter_temporary_folder();
    hbi_image image = _i < 3 ? flat_picture(200, 120, 3, 128) : photo_like(1000, 700, 3, 1);
    rng random = {1};
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            if (_i == 1)
                memset(pixel_at(&image, x, y), (x < 100 ? x + y : x / 8) % 2 ? 255 : 0, 3);
            if (_i == 2 || (_i == 3 && x < 8 && y < 64))
                random_fill(&random, pixel_at(&image, x, y), 3);
        }
    assert_as_libjpeg(&image, options_for(HBI_FORMAT_JPEG, 100), FITTED_TABLES);
    assert_as_libjpeg(&image, options_for(HBI_FORMAT_JPEG, 30), FITTED_TABLES);
}
END_TEST

/* The limit is met in the first row of blocks, or well down the picture. */
START_TEST(a_picture_too_large_to_hold_streams_with_the_usual_tables) {
    enter_temporary_folder();
    hbi_image photo = photo_like(333, 255, _i % 2 ? 3 : 1, 1);
    hbi_options options = options_for(HBI_FORMAT_JPEG, 85);
    options.max_memory = _i / 2 ? 10000 : 1;
    assert_as_libjpeg(&photo, options, USUAL_TABLES);
}
END_TEST

START_TEST(a_replaced_file_of_any_sampling_gets_fitted_tables) {
    static const jpeg_form forms[] = {
        {2, 1}, {1, 2}, {4, 1}, {.uneven = true}, {.untransformed = true}};
    enter_temporary_folder();
    hbi_image photo = photo_like(70, 37, 3, 1);
    save_jpeg("in.jpg", &photo, forms[_i]);
    hbi_options options = options_for(HBI_FORMAT_JPEG, HBI_UNSET_QUALITY);
    options.replaces_input = true;
    photo.metadata = try_decoding_file("in.jpg", &options).image.metadata;
    hbi_blob ours = encoded(&photo, options);
    hbi_blob expected = recoded(file_blob("in.jpg"), FITTED_TABLES);
    ASSERT_SAME_BYTES(ours, expected);
}
END_TEST

/* Replaces a grey JPEG whose steps are all 1, but for the last. */
static int error_in_replacing(hbi_image grey, int sampling, uint16_t last_step) {
    hbi_metadata metadata = {
        .coding = {HBI_FORMAT_JPEG, .component_count = 1, {{sampling, sampling}}}};
    for (int k = 0; k < DCTSIZE2; k++)
        metadata.coding.components[0].steps[k] = k < DCTSIZE2 - 1 ? 1 : last_step;
    grey.metadata = &metadata;
    hbi_options options = options_for(HBI_FORMAT_JPEG, HBI_UNSET_QUALITY);
    options.replaces_input = true;
    hbi_image result = read_back(encoded(&grey, options));
    return largest_difference(&result, &grey);
}

START_TEST(grey_with_sampling_factors_keeps_its_blocks_in_order) {
    ck_assert_int_le(error_in_replacing(photo_like(70, 37, 1, 1), 2, 1), 2);
}
END_TEST

START_TEST(any_vast_step_only_drops_its_frequency) {
    static const uint16_t steps[] = {8191, 8192, 8193, 16384, UINT16_MAX};
    hbi_image photo = photo_like(70, 37, 1, 1);
    ck_assert_int_eq(error_in_replacing(photo, 1, steps[_i]), error_in_replacing(photo, 1, 4000));
}
END_TEST

START_TEST(progressive_is_written_on_request_and_counts_its_memory) {
    enter_temporary_folder();
    hbi_image photo = photo_like(99, 66, _i ? 3 : 1, 1);
    hbi_options options = options_for(HBI_FORMAT_JPEG, 85);
    options.progressive = true;
    options.max_memory = _i ? 112 * 80 * 3 : 104 * 72 * 2; /* in whole MCUs */
    assert_as_libjpeg(&photo, options, PROGRESSIVE);
    options.max_memory--;
    encoding refused = try_encoding(&photo, options);
    ASSERT_CONTAINS(refused.error.message, "writing progressive JPEG needs");
}
END_TEST

START_TEST(a_full_disk_is_an_error) {
    hbi_image photo = photo_like(333, 255, 3, 1);
    hbi_options options = options_for(HBI_FORMAT_JPEG, 85);
    options.max_memory = _i ? 1 : options.max_memory;
    hbc_error error = {0};
    FILE *full = fopen("/dev/full", "wb");
    ck_assert(!hbi_encode_stream(&photo, full, &options, &error));
    fclose(full);
    ASSERT_CONTAINS(error.message, "No space left");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tables_are_those_that_libjpeg_fits_at_every_size, 0, 8);
    tcase_add_loop_test(tests, tables_are_those_that_libjpeg_fits_to_extreme_pictures, 0, 4);
    tcase_add_loop_test(tests, a_picture_too_large_to_hold_streams_with_the_usual_tables, 0, 4);
    tcase_add_loop_test(tests, a_replaced_file_of_any_sampling_gets_fitted_tables, 0, 5);
    tcase_add_test(tests, grey_with_sampling_factors_keeps_its_blocks_in_order);
    tcase_add_loop_test(tests, any_vast_step_only_drops_its_frequency, 0, 5);
    tcase_add_loop_test(tests, progressive_is_written_on_request_and_counts_its_memory, 0, 2);
    tcase_add_loop_test(tests, a_full_disk_is_an_error, 0, 2);
}
