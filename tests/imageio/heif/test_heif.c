#include "files.h"
#include "heif_files.h"
#include "program.h"
#include "suite.h"

#include <lcms2.h>

enum { BT_709 = 1, BT_601 = 6, BT_2020 = 9, DISPLAY_P3 = 12, SRGB_CURVE = 13, PQ = 16 };
enum { ORIENTATION_TAG = 0x0112, WIDTH = 150, HEIGHT = 100 };

/* libheif repeats chroma where we interpolate it, so only full chroma gives the same pixels. */
#define FULL_CHROMA "-p chroma=444"

static heif_parts parts_of(const hbi_image *picture, const char *flags) {
    enter_temporary_folder();
    heif_parts parts = {0};
    add_coded(&parts, encoded_by_libheif(picture, flags));
    return parts;
}

static heif_parts grid_of_photo(const char *flags) {
    enter_temporary_folder();
    hbi_image photo = photo_like(WIDTH, HEIGHT, 3, 1);
    heif_parts parts = {0};
    add_grid(&parts, &photo, flags);
    return parts;
}

static hbi_image flat_colour(int width, int height, hbi_colour colour) {
    hbi_image picture = flat_picture(width, height, 3, 0);
    for (int i = 0; i < width * height; i++)
        memcpy(pixel_at(&picture, i % width, i / width), &colour, 3);
    return picture;
}

static void assert_as_libheif(const heif_parts *parts, int tolerance) {
    hbi_blob file = assembled(parts);
    hbi_image ours = decoded_heif(file), expected = decoded_by_libheif(file);
    ASSERT_SIZE(ours, expected.width, expected.height);
    ck_assert_int_le(largest_difference(&ours, &expected), tolerance);
}

static void assert_colour(const hbi_image *picture, hbi_colour colour, int tolerance) {
    hbi_image expected = flat_colour(picture->width, picture->height, colour);
    ck_assert_int_le(largest_difference(picture, &expected), tolerance);
}

static void add_exif(heif_parts *parts, int orientation) {
    hbi_blob exif = exif_of(FIELDS({ORIENTATION_TAG, EXIF_SHORT, NUMBERS(2, orientation)}), NULL);
    int id = add_item(parts, "Exif", JOINED(WORDS(6), BYTES("Exif\0\0"), exif));
    add_reference(parts, "cdsc", id, parts->primary);
}

/* Geometry */

START_TEST(a_grid_is_turned_and_mirrored_as_libheif_does_whatever_its_exif_says) {
    heif_parts grid = grid_of_photo(FULL_CHROMA);
    add_exif(&grid, 6);
    for (int turns = 0; turns < 4; turns++)
        for (int mirror = -1; mirror < 2; mirror++) {
            heif_parts parts = grid;
            add_property(&parts, parts.primary, "irot", NUMBERS(1, turns));
            if (mirror >= 0)
                add_property(&parts, parts.primary, "imir", NUMBERS(1, mirror));
            assert_as_libheif(&parts, 1);
        }
}
END_TEST

START_TEST(a_crop_applies_before_or_after_a_turn) {
    heif_parts before = grid_of_photo(FULL_CHROMA), after = before;
    hbi_blob aperture = NUMBERS(4, 60, 1, 40, 1, -7, 1, 18, 2);
    add_property(&before, before.primary, "clap", aperture);
    add_property(&before, before.primary, "irot", NUMBERS(1, 1));
    assert_as_libheif(&before, 1);
    add_property(&after, after.primary, "irot", NUMBERS(1, 1));
    add_property(&after, after.primary, "clap", aperture);
    assert_as_libheif(&after, 1);
}
END_TEST

START_TEST(an_unturned_picture_keeps_exif_that_turns_it_as_its_boxes_would) {
    heif_parts parts = grid_of_photo("");
    add_exif(&parts, 3);
    add_property(&parts, parts.primary, "irot", NUMBERS(1, 3));
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    for (int i = 0; i < 2; i++) {
        options.no_rotate = i;
        attempt result = try_heif(assembled(&parts), &options);
        ASSERT_SIZE(result.image, i ? WIDTH : HEIGHT, i ? HEIGHT : WIDTH);
        ck_assert_int_eq(exif_value(result.image.metadata->exif, ORIENTATION_TAG, EXIF_SHORT)[1],
                         i ? 6 : 1);
    }
}
END_TEST

/* Lossless tiles have the planes of the whole picture, so chroma must be interpolated across their
 * edges. */
START_TEST(a_grid_has_no_seams) {
    const char *flags = _i ? "-A -L" : "-L";
    hbi_image photo = photo_like(192, 128, 3, 2);
    heif_parts whole = parts_of(&photo, flags), grid = {0};
    add_grid(&grid, &photo, flags);
    hbi_image expected = decoded_heif(assembled(&whole)), ours = decoded_heif(assembled(&grid));
    ck_assert_int_eq(largest_difference(&ours, &expected), 0);
}
END_TEST

START_TEST(data_may_lie_among_the_headers_or_in_several_extents) {
    heif_parts parts = grid_of_photo(FULL_CHROMA);
    parts.is_scattered = true;
    assert_as_libheif(&parts, 1);
}
END_TEST

/* Samples */

static const struct {
    int channels, depth;
    const char *flags;
    double tolerance;
} kinds[] = {
    {1, 8, "", 0.01},
    {2, 8, "", 0.01},
    {3, 8, "", 2},
    {3, 8, "-p chroma=422", 2},
    {4, 8, FULL_CHROMA, 0.3},
    {3, 8, FULL_CHROMA " --matrix_coefficients 0", 0.01},
    {3, 8, FULL_CHROMA " --matrix_coefficients 1", 0.3},
    {3, 8, FULL_CHROMA " --matrix_coefficients 9 --full_range_flag 0", 0.5},
    {3, 8, FULL_CHROMA " --matrix_coefficients 7", 0.3},
    {3, 10, "-p chroma=422", 2}, /* heif-enc 1.15 writes no other AVIF of 10 bits */
    {4, 12, FULL_CHROMA, 0.3},
};

START_TEST(each_kind_of_file_from_libheif_reads_as_it_does_there) {
    enter_temporary_folder();
    int kind = _i / 2;
    hbi_image photo = photo_like(75, 67, kinds[kind].channels, 3);
    photo = kinds[kind].depth > 8 ? deepened(&photo) : photo;
    const char *depth = kinds[kind].depth > 8 ? text_of("-b %d", kinds[kind].depth) : "";
    hbi_blob file = encoded_by_libheif(
        &photo, text_of("%s %s %s", _i % 2 ? "-A" : "", depth, kinds[kind].flags));
    hbi_image ours = decoded_heif(file), expected = decoded_by_libheif(file);
    ck_assert_int_eq(ours.channels, photo.channels);
    ck_assert_int_eq(ours.is_16_bit, photo.is_16_bit);
    ck_assert_double_le(mean_difference(&ours, &expected), kinds[kind].tolerance);
}
END_TEST

START_TEST(without_a_box_for_colour_the_coded_data_gives_the_matrix_and_range) {
    hbi_colour colour = {200, 60, 30};
    hbi_image picture = flat_colour(64, 64, colour);
    heif_parts parts = parts_of(
        &picture, text_of("%s --matrix_coefficients 1 --full_range_flag 0", _i ? "-A" : ""));
    hbi_image ours = decoded_heif(assembled(&parts));
    assert_colour(&ours, colour, 2);
}
END_TEST

/* heif-enc writes neither so wide a margin nor so little of the colour. x265 coded this flat colour
 * at 160 x 64 in the narrow range. Its sequence set was then cropped, and its range taken out. */
START_TEST(hevc_may_have_wide_margins_and_has_the_narrow_range_unless_it_says_otherwise) {
    hbi_blob sequence_set = BYTES("\x42\x01\x01\x04\x08\x00\x00\x03\x00\x9f\xa8\x00\x00\x03\x00\x00"
                                  "\x1e\xa0\x14\x20\x41\xc0\xa1\x04\x19\x6e\xa4\x93\x2b\xc0\x40\x40"
                                  "\x00\x00\x03\x00\x40\x00\x00\x06\x42");
    hbi_blob picture_set = BYTES("\x44\x01\xc1\x71\x81\x12");
    hbi_blob slice = BYTES("\x28\x01\xaf\x04\xf8\x41\xaa\x2c\xfd\xc4\x7b\xff\xfe\xb5\x23\xb2"
                           "\xfc\x2e\xee\xa3\x4d\xf3\xa4\xc9\x4e\x4b\x8b\x4e\xe3\xf0\x60");
    heif_parts parts = {.primary = 1};
    add_item(&parts, "hvc1",
             JOINED(WORDS(sequence_set.size), sequence_set, WORDS(picture_set.size), picture_set,
                    WORDS(slice.size), slice));
    add_property(&parts, 1, "hvcC", JOINED(WORDS(0, 0, 0, 0, 0), NUMBERS(1, 0, 3, 0)));
    hbi_image ours = decoded_heif(assembled(&parts));
    ASSERT_SIZE(ours, 2, 2);
    assert_colour(&ours, (hbi_colour){200, 60, 30}, 3);
}
END_TEST

/* As from Sony's cameras. */
START_TEST(hevc_of_the_full_range_overrules_a_box_that_denies_it) {
    hbi_colour colour = {200, 60, 30};
    hbi_image picture = flat_colour(64, 64, colour);
    heif_parts parts = parts_of(&picture, "");
    add_colour_codes(&parts, parts.primary, BT_709, SRGB_CURVE, BT_601, false);
    hbi_image ours = decoded_heif(assembled(&parts));
    assert_colour(&ours, colour, 2);
}
END_TEST

START_TEST(each_tile_may_have_an_alpha_of_its_own) {
    const char *flags = _i ? "-A" : "";
    heif_parts parts = grid_of_photo(flags);
    int tiles = parts.count - 1;
    for (int i = tiles - 1; i >= 0; i--) {
        hbi_image alpha = flat_picture(64, 64, 1, 40 * i);
        make_alpha(&parts, add_coded(&parts, encoded_by_libheif(&alpha, flags)), 2 + i);
    }
    hbi_image ours = decoded_heif(assembled(&parts));
    ck_assert_int_eq(ours.channels, 4);
    for (int i = 0; i < tiles; i++) {
        int alpha = pixel_at(&ours, i % 3 * 64, i / 3 * 64)[3];
        ck_assert_double_eq_tol(alpha, 40 * i, 2);
    }
}
END_TEST

START_TEST(a_grid_takes_its_alpha_from_another_grid) {
    heif_parts parts = grid_of_photo(FULL_CHROMA);
    hbi_image alpha = photo_like(WIDTH, HEIGHT, 1, 4);
    make_alpha(&parts, add_grid(&parts, &alpha, "-L"), parts.primary);
    hbi_image ours = decoded_heif(assembled(&parts));
    ck_assert_int_eq(ours.channels, 4);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        ck_assert(ours.pixels[4 * i + 3] == alpha.pixels[i]);
}
END_TEST

START_TEST(premultiplied_colours_are_divided_by_an_alpha_of_another_size) {
    hbi_image picture = flat_colour(128, 128, (hbi_colour){100, 50, 20});
    hbi_image alpha = flat_picture(64, 64, 1, 128);
    heif_parts parts = parts_of(&picture, "-L");
    int id = add_coded(&parts, encoded_by_libheif(&alpha, "-L"));
    make_alpha(&parts, id, parts.primary);
    add_reference(&parts, "prem", parts.primary, id);
    hbi_image ours = decoded_heif(assembled(&parts));
    for (int c = 0; c < 4; c++)
        ck_assert_double_eq_tol(pixel_at(&ours, 127, 127)[c], ((double[]){199, 100, 40, 128})[c],
                                3);
}
END_TEST

/* Colour spaces */

static hbi_blob display_p3_profile(void) {
    cmsToneCurve *curve = cmsBuildParametricToneCurve(
        NULL, 4, (double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1},
                            &(cmsCIExyYTRIPLE){{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}},
                            (cmsToneCurve *[]){curve, curve, curve});
    ck_assert(cmsSaveProfileToFile(profile, "p3.icc"));
    cmsCloseProfile(profile);
    cmsFreeToneCurve(curve);
    return file_blob("p3.icc");
}

START_TEST(display_p3_becomes_srgb_from_a_profile_or_from_codes) {
    hbi_image picture = flat_colour(64, 64, (hbi_colour){200, 100, 50});
    heif_parts parts = parts_of(&picture, "-L");
    /* Codes beside a profile give only the matrix. */
    add_colour_codes(&parts, parts.primary, _i ? BT_709 : DISPLAY_P3, SRGB_CURVE, BT_601, true);
    if (_i)
        add_property(&parts, parts.primary, "colr", JOINED(BYTES("prof"), display_p3_profile()));
    hbi_image ours = decoded_heif(assembled(&parts));
    assert_colour(&ours, (hbi_colour){215, 93, 31}, 2);
}
END_TEST

START_TEST(an_unknown_colour_space_is_noted_and_taken_for_srgb) {
    hbi_colour colour = {200, 100, 50};
    hbi_image picture = flat_colour(64, 64, colour);
    heif_parts parts = parts_of(&picture, "");
    add_colour_codes(&parts, parts.primary, 99, SRGB_CURVE, BT_601, true);
    attempt result = try_heif(assembled(&parts), NULL);
    ck_assert_str_eq(result.findings.notes, "its colour space is not known, and is ignored");
    assert_colour(&result.image, colour, 2);
}
END_TEST

START_TEST(pq_is_tone_mapped_to_the_stated_peak) {
    enum { LEVEL_OF_203_CANDELAS = 148 };
    hbi_image picture = flat_picture(64, 64, 3, LEVEL_OF_203_CANDELAS);
    picture = deepened(&picture);
    heif_parts parts = parts_of(&picture, "");
    add_colour_codes(&parts, parts.primary, BT_2020, PQ, BT_2020, true);
    hbi_image usual = try_heif(assembled(&parts), NULL).image;
    assert_colour(&usual, (hbi_colour){229, 229, 229}, 2);
    add_property(&parts, parts.primary, "clli", NUMBERS(2, 203, 100));
    hbi_image dim = try_heif(assembled(&parts), NULL).image;
    assert_colour(&dim, (hbi_colour){255, 255, 255}, 3);
}
END_TEST

/* What else a file holds */

static void assert_loses(const heif_parts *parts, const char *note, const char *loss) {
    hbi_blob file = assembled(parts);
    attempt result = try_heif(file, NULL);
    ASSERT_DONE(result);
    ck_assert_int_eq(result.image.channels, 3);
    ck_assert_str_eq(result.findings.notes, note);
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    result = try_heif(file, &options);
    ck_assert_int_eq(result.is_done, !*loss);
    ASSERT_CONTAINS(result.error.message, loss);
}

START_TEST(gain_maps_and_further_pictures_are_left_behind_and_bar_replacing) {
    hbi_image photo = photo_like(64, 64, 3, 5);
    heif_parts plain = parts_of(&photo, "");
    hbi_blob other = encoded_by_libheif(&photo, "");
    add_reference(&plain, "thmb", add_coded(&plain, other), plain.primary);
    add_reference(&plain, "cdsc", add_item(&plain, "mime", xmp_with("", "")), plain.primary);
    assert_loses(&plain, "", "");

    /* As from iOS 18, the map serves both the picture and an item that combines the two. */
    heif_parts mapped = plain;
    int map = add_coded(&mapped, other), combined = add_item(&mapped, "tmap", WORDS(0));
    add_property(&mapped, map, "auxC", BYTES("\0\0\0\0urn:com:apple:photo:2020:aux:hdrgainmap\0"));
    mapped.references = JOINED(mapped.references, boxed("auxl", NUMBERS(2, map, 2, combined, 1)),
                               boxed("dimg", NUMBERS(2, combined, 2, 1, map)));
    assert_loses(&mapped, "", "gain map");

    add_coded(&plain, other);
    assert_loses(&plain, "it holds several pictures, and only the main one is used",
                 "other pictures");
}
END_TEST

START_TEST(a_sequence_without_a_still_picture_gives_its_first_frame) {
    hbi_image photo = photo_like(64, 64, 3, 6);
    heif_parts parts = parts_of(&photo, _i ? "-A" : "");
    attempt result = try_heif(assembled_as_sequence(&parts), NULL);
    ASSERT_DONE(result);
    hbi_image still = decoded_heif(assembled(&parts));
    ck_assert_int_eq(largest_difference(&result.image, &still), 0);
    ASSERT_CONTAINS(result.findings.notes, "first frame");
}
END_TEST

START_TEST(a_pipe_gives_what_a_file_does) {
    heif_parts parts = grid_of_photo("");
    hbi_blob file = assembled(&parts);
    FILE *stream = fmemopen(file.bytes, file.size, "rb");
    hbi_image piped, expected = decoded_heif(file);
    ck_assert(hbi_decode(&(hbi_input){.stream = stream}, NULL, &piped, &(hbc_error){0}));
    fclose(stream);
    released_after_test(piped);
    ck_assert_int_eq(largest_difference(&piped, &expected), 0);
}
END_TEST

/* Thumbnails */

START_TEST(a_small_thumbnail_skips_the_filters_unless_it_is_exact) {
    hbi_image photo = photo_like(512, 384, 3, 7);
    heif_parts parts = parts_of(&photo, "-q 35");
    hbi_blob file = assembled(&parts);
    hbi_options exact = hbi_default_options();
    exact.exact = true;
    hbi_image whole = decoded_heif(file);
    hbi_image quick = try_shrinking(file.bytes, file.size, 128, NULL).image;
    hbi_image slow = try_shrinking(file.bytes, file.size, 128, &exact).image;
    ck_assert_double_ge(psnr_from_exact(&quick, &whole), 45);
    ck_assert_double_gt(psnr_from_exact(&slow, &whole), psnr_from_exact(&quick, &whole));

    hbi_options nearest = hbi_default_options();
    nearest.filter = exact.filter = HBI_FILTER_NEAREST;
    quick = try_shrinking(file.bytes, file.size, 128, &nearest).image;
    slow = try_shrinking(file.bytes, file.size, 128, &exact).image;
    ck_assert_int_eq(largest_difference(&quick, &slow), 0);
}
END_TEST

/* The picture is dark and its preview is light. */
static heif_parts with_preview(int width, int height) {
    hbi_image picture = flat_picture(256, 192, 3, 40),
              preview = flat_picture(width, height, 3, 200);
    heif_parts parts = parts_of(&picture, "");
    add_reference(&parts, "thmb", add_coded(&parts, encoded_by_libheif(&preview, "")), 1);
    add_property(&parts, 1, "irot", NUMBERS(1, 1));
    add_property(&parts, 2, "irot", NUMBERS(1, 1));
    return parts;
}

static bool uses_preview(const heif_parts *parts, const char *size, hbi_fit fit) {
    hbi_blob file = assembled(parts);
    write_file("in.heic", file.bytes, file.size);
    hbi_options options = hbi_default_options();
    hbi_image usual = thumbnail_of("in.heic", box_of(size, fit), &options);
    ck_assert_int_lt(usual.pixels[0], 128);
    options.use_preview = true;
    hbi_image allowed = thumbnail_of("in.heic", box_of(size, fit), &options);
    ASSERT_SIZE(allowed, usual.width, usual.height);
    return allowed.pixels[0] > 128;
}

START_TEST(a_preview_is_used_only_on_request_and_if_it_is_large_enough) {
    heif_parts parts = with_preview(96, 72);
    ck_assert(uses_preview(&parts, "96", HBI_FIT_INSIDE));
    ck_assert(!uses_preview(&parts, "97", HBI_FIT_INSIDE));
    ck_assert(uses_preview(&parts, "72", HBI_FIT_COVER));
    ck_assert(!uses_preview(&parts, "73", HBI_FIT_COVER));
    heif_parts rounded = with_preview(98, 72); /* from 73.5 */
    ck_assert(uses_preview(&rounded, "64", HBI_FIT_INSIDE));
}
END_TEST

START_TEST(a_preview_of_another_shape_orientation_or_colour_is_not_used) {
    heif_parts square = with_preview(96, 96), turned = with_preview(96, 72), tagged = turned;
    add_property(&turned, 2, "imir", NUMBERS(1, 0));
    add_colour_codes(&tagged, 2, DISPLAY_P3, SRGB_CURVE, BT_601, true);
    ck_assert(!uses_preview(&square, "32", HBI_FIT_INSIDE));
    ck_assert(!uses_preview(&turned, "32", HBI_FIT_INSIDE));
    ck_assert(!uses_preview(&tagged, "32", HBI_FIT_INSIDE));
}
END_TEST

START_TEST(a_whole_preview_does_not_hide_a_truncated_picture) {
    hbi_image preview = flat_picture(64, 64, 3, 200), photo = photo_like(128, 128, 3, 8);
    heif_parts parts = parts_of(&preview, "");
    parts.primary = add_coded(&parts, encoded_by_libheif(&photo, ""));
    add_reference(&parts, "thmb", 1, parts.primary);
    hbi_blob file = assembled(&parts);
    hbi_options options = hbi_default_options();
    options.use_preview = true;
    attempt result = try_shrinking(file.bytes, file.size - 10, 32, &options);
    ck_assert_str_eq(result.error.message, "the file is truncated");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_grid_is_turned_and_mirrored_as_libheif_does_whatever_its_exif_says);
    tcase_add_test(tests, a_crop_applies_before_or_after_a_turn);
    tcase_add_test(tests, an_unturned_picture_keeps_exif_that_turns_it_as_its_boxes_would);
    tcase_add_loop_test(tests, a_grid_has_no_seams, 0, 2);
    tcase_add_test(tests, data_may_lie_among_the_headers_or_in_several_extents);
    tcase_add_loop_test(tests, each_kind_of_file_from_libheif_reads_as_it_does_there, 0,
                        2 * HBC_COUNT(kinds));
    tcase_add_loop_test(tests, without_a_box_for_colour_the_coded_data_gives_the_matrix_and_range,
                        0, 2);
    tcase_add_test(tests,
                   hevc_may_have_wide_margins_and_has_the_narrow_range_unless_it_says_otherwise);
    tcase_add_test(tests, hevc_of_the_full_range_overrules_a_box_that_denies_it);
    tcase_add_loop_test(tests, each_tile_may_have_an_alpha_of_its_own, 0, 2);
    tcase_add_test(tests, a_grid_takes_its_alpha_from_another_grid);
    tcase_add_test(tests, premultiplied_colours_are_divided_by_an_alpha_of_another_size);
    tcase_add_loop_test(tests, display_p3_becomes_srgb_from_a_profile_or_from_codes, 0, 2);
    tcase_add_test(tests, an_unknown_colour_space_is_noted_and_taken_for_srgb);
    tcase_add_test(tests, pq_is_tone_mapped_to_the_stated_peak);
    tcase_add_test(tests, gain_maps_and_further_pictures_are_left_behind_and_bar_replacing);
    tcase_add_loop_test(tests, a_sequence_without_a_still_picture_gives_its_first_frame, 0, 2);
    tcase_add_test(tests, a_pipe_gives_what_a_file_does);
    tcase_add_test(tests, a_small_thumbnail_skips_the_filters_unless_it_is_exact);
    tcase_add_test(tests, a_preview_is_used_only_on_request_and_if_it_is_large_enough);
    tcase_add_test(tests, a_preview_of_another_shape_orientation_or_colour_is_not_used);
    tcase_add_test(tests, a_whole_preview_does_not_hide_a_truncated_picture);
}
