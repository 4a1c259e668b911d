/* The AVIF that we write, as we read it back. The Python tests read it with Pillow. */
#include "random.h"
#include "written.h"

static hbi_options avif(int quality) {
    return options_for(HBI_FORMAT_AVIF, quality);
}

static hbi_options lossless_avif(void) {
    hbi_options options = avif(HBI_UNSET_QUALITY);
    options.lossless = true;
    return options;
}

START_TEST(lossless_gives_back_every_sample) {
    static const int sizes[][2] = {{1, 1}, {2, 7}, {33, 18}};
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image noise = flat_picture(sizes[i][0], sizes[i][1], _i, 0);
        random_fill(&(rng){i}, noise.pixels, (size_t)noise.width * noise.height * _i);
        hbi_image result = read_back(encoded(&noise, lossless_avif()));
        ck_assert_int_eq(largest_difference(&result, &noise), 0);
    }
}
END_TEST

START_TEST(quality_sets_the_error_and_the_bytes_repeat) {
    hbi_image photo = photo_like(63, 47, _i, 4);
    hbi_blob fine = encoded(&photo, avif(100)), usual = encoded(&photo, avif(HBI_UNSET_QUALITY));
    hbi_blob coarse = encoded(&photo, avif(1));
    hbi_blob again = encoded(&photo, avif(hbi_usual_quality(HBI_FORMAT_AVIF)));
    ck_assert(coarse.size < usual.size && usual.size < fine.size);
    ASSERT_SAME_BYTES(usual, again);
    hbi_image result = read_back(fine);
    ck_assert_double_gt(psnr_from_exact(&result, &photo), 40);
}
END_TEST

/* A wrong matrix or range would shift these, and a last row or column without chroma would too. */
START_TEST(flat_colours_keep_their_levels_at_odd_sizes) {
    hbi_image flat = flat_picture(5, 3, 3, 0);
    for (int i = 0; i < flat.width * flat.height * 3; i++)
        flat.pixels[i] = _i >> i % 3 & 1 ? 255 : 0;
    hbi_image result = read_back(encoded(&flat, avif(100)));
    ck_assert_int_le(largest_difference(&result, &flat), 1);
}
END_TEST

START_TEST(hidden_colours_do_not_reach_a_lossy_file) {
    hbi_image images[2];
    for (int i = 0; i < 2; i++) {
        images[i] = photo_like(40, 30, _i ? 4 : 2, 1);
        for (int y = 0; y < 30; y++)
            for (int x = 0; x < y; x++) {
                uint8_t *pixel = memset(pixel_at(&images[i], x, y), 255 * i, images[i].channels);
                pixel[images[i].channels - 1] = 0;
            }
    }
    hbi_blob on_black = encoded(&images[0], avif(70)), on_white = encoded(&images[1], avif(70));
    ASSERT_SAME_BYTES(on_black, on_white);
}
END_TEST

START_TEST(alpha_that_is_all_opaque_is_left_out) {
    hbi_image opaque = flat_picture(9, 9, 4, 255);
    ck_assert_int_eq(read_back(encoded(&opaque, avif(70))).channels, 3);
}
END_TEST

START_TEST(depth_is_kept_only_where_nothing_is_to_be_lost) {
    hbi_image photo = photo_like(21, 14, _i, 1), deep = deepened(&photo);
    ck_assert(!read_back(encoded(&deep, avif(70))).is_16_bit);
    hbi_options replacing = avif(70);
    replacing.replaces_input = true;
    ck_assert(read_back(encoded(&deep, replacing)).is_16_bit);
    hbi_image result = read_back(encoded(&deep, lossless_avif()));
    ck_assert_int_le(largest_difference(&result, &deep), 9); /* half a step of 12 bits */
}
END_TEST

START_TEST(an_avif_is_replaced_only_at_a_stated_quality_or_without_loss) {
    hbi_image photo = photo_like(21, 14, 3, 1);
    hbi_options options = avif(HBI_UNSET_QUALITY);
    options.replaces_input = true;
    hbi_blob lossy = encoded(&photo, avif(70)), exact = encoded(&photo, lossless_avif());

    hbi_image image = try_decoding(lossy.bytes, lossy.size, &options).image;
    encoding refused = try_encoding(&image, options);
    ASSERT_CONTAINS(refused.error.message, "replacing an AVIF could lose quality");

    image = try_decoding(exact.bytes, exact.size, &options).image;
    hbi_image result = read_back(encoded(&image, options));
    ck_assert_int_eq(largest_difference(&result, &photo), 0);
}
END_TEST

START_TEST(what_is_past_a_limit_is_refused_before_any_work) {
    static const struct {
        int width, height, quality;
        const char *message;
    } cases[] = {{16385, 1, 70, "no side may be over 16384"},
                 {1, 8705, 70, "a height of 8704"},
                 {8000, 6000, 70, "35651584 pixels"},
                 {8000, 4000, 100, "--max-memory"},
                 {1, 1, 101, "outside 1 to 100"}};
    hbi_image image = flat_picture(cases[_i].width, 1, 3, 0);
    image.height = cases[_i].height;
    image.stride = 0;
    encoding result = try_encoding(&image, avif(cases[_i].quality));
    ASSERT_CONTAINS(result.error.message, cases[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, lossless_gives_back_every_sample, 1, 5);
    tcase_add_loop_test(tests, quality_sets_the_error_and_the_bytes_repeat, 1, 5);
    tcase_add_loop_test(tests, flat_colours_keep_their_levels_at_odd_sizes, 0, 8);
    tcase_add_loop_test(tests, hidden_colours_do_not_reach_a_lossy_file, 0, 2);
    tcase_add_test(tests, alpha_that_is_all_opaque_is_left_out);
    tcase_add_loop_test(tests, depth_is_kept_only_where_nothing_is_to_be_lost, 1, 5);
    tcase_add_test(tests, an_avif_is_replaced_only_at_a_stated_quality_or_without_loss);
    tcase_add_loop_test(tests, what_is_past_a_limit_is_refused_before_any_work, 0, 5);
}
