/* EXIF orientation, and what becomes of the rest of the metadata. */
#include "attempts.h"
#include "files.h"
#include "metadata/metadata.h"
#include "program.h"
#include "random.h"
#include "suite.h"
#include "tagged_files.h"

enum { EXIF_SIZE = 52, VALUE_PLACE = 30, LINK_PLACE = 34 };

/* A directory with a maker's name and the orientation, and a link to another. */
static hbi_blob exif_with(int orientation, bool big_endian) {
    static const char little[EXIF_SIZE] = "II*\0\x08\0\0\0\x02\0"
                                          "\x0f\x01\x02\0\x0e\0\0\0\x26\0\0\0"
                                          "\x12\x01\x03\0\x01\0\0\0\0\0\0\0"
                                          "\x08\0\0\0secret place";
    static const char big[EXIF_SIZE] = "MM\0*\0\0\0\x08\0\x02"
                                       "\x01\x0f\0\x02\0\0\0\x0e\0\0\0\x26"
                                       "\x01\x12\0\x03\0\0\0\x01\0\0\0\0"
                                       "\0\0\0\x08secret place";
    uint8_t *bytes = memcpy(text_of("%*s", EXIF_SIZE, ""), big_endian ? big : little, EXIF_SIZE);
    bytes[VALUE_PLACE + big_endian] = (uint8_t)orientation;
    return (hbi_blob){bytes, EXIF_SIZE};
}

/* As the EXIF standard puts it: the sides of the upright picture where row 0 and column 0 lie. */
static hbi_image as_stored(const hbi_image *upright, int orientation) {
    static const char *const sides[] = {"", "tl", "tr", "br", "bl", "lt", "rt", "rb", "lb"};
    const char *side = sides[orientation];
    bool turned = side[0] == 'l' || side[0] == 'r';
    hbi_image stored =
        flat_picture(turned ? upright->height : upright->width,
                     turned ? upright->width : upright->height, upright->channels, 0);
    for (int y = 0; y < upright->height; y++)
        for (int x = 0; x < upright->width; x++) {
            int across = strchr(side, 'l') ? x : upright->width - 1 - x;
            int down = strchr(side, 't') ? y : upright->height - 1 - y;
            memcpy(turned ? pixel_at(&stored, down, across) : pixel_at(&stored, across, down),
                   pixel_at(upright, x, y), upright->channels);
        }
    return stored;
}

static void save_with(const char *path, hbi_image image, hbi_metadata metadata) {
    image.metadata = &metadata;
    ck_assert(hbi_encode_file(&image, path, NULL, &(hbc_error){0}));
}

/* Writes upright.png, and the same picture stored in that orientation. */
static hbi_image save_turned(const char *path, int orientation, int channels) {
    hbi_image upright = photo_like(91, 150, channels, 1);
    enter_temporary_folder();
    save_with("upright.png", upright, (hbi_metadata){0});
    save_with(path, as_stored(&upright, orientation),
              (hbi_metadata){.exif = exif_with(orientation, orientation % 2)});
    return upright;
}

START_TEST(decoding_gives_the_upright_picture) {
    hbi_image upright = save_turned("in.png", _i, 1 + _i % 4);
    attempt result = try_decoding_file("in.png", NULL);
    ASSERT_DONE(result);
    ck_assert_int_eq(largest_difference(&result.image, &upright), 0);
    ASSERT_SIZE(result.findings, 91, 150);
    ck_assert_ptr_null(result.image.metadata);
}
END_TEST

START_TEST(a_thumbnail_is_laid_out_on_the_upright_picture) {
    save_turned("in.png", _i, 4);
    /* The last only crops, and by an odd number of pixels. */
    const hbi_box boxes[] = {box_of("40x", HBI_FIT_INSIDE), box_of("50x21", HBI_FIT_PAD),
                             box_of("30x20", HBI_FIT_COVER), box_of("30x20", HBI_FIT_STRETCH),
                             box_of("91x51", HBI_FIT_COVER)};
    for (size_t i = 0; i < HBC_COUNT(boxes); i++) {
        hbi_image found = thumbnail_of("in.png", boxes[i], NULL),
                  expected = thumbnail_of("upright.png", boxes[i], NULL);
        ck_assert_int_le(largest_difference(&found, &expected), 1);
    }
}
END_TEST

/* Its sides are no multiples of the reduction, so the last decoded pixels are only partly inside.
 */
START_TEST(a_thumbnail_of_a_reduced_jpeg_is_laid_out_on_the_upright_picture) {
    hbi_image upright = save_turned("in.jpg", _i, 3);
    hbi_image found = thumbnail_of("in.jpg", box_of("11x", HBI_FIT_INSIDE), NULL);
    ASSERT_SIZE(found, 11, 18);
    ck_assert_double_gt(psnr_from_exact(&found, &upright), 38);
}
END_TEST

START_TEST(the_filters_turn_pictures_upright) {
    hbc_error error = {0};
    hbi_image upright = save_turned("in.png", 5 + _i, 3);
    if (_i % 2)
        ck_assert(hbi_blur_file("in.png", "out.png", 0, NULL, &error));
    else
        ck_assert(hbi_denoise_file("in.png", "out.png", &(hbi_denoising){0}, NULL, &error));
    hbi_image out = decoded("out.png");
    ck_assert_int_eq(largest_difference(&out, &upright), 0);
}
END_TEST

START_TEST(denoising_takes_the_callers_orientation_even_if_it_estimates_the_noise) {
    save_turned("in.png", 1, 3);
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_worker *worker = hbi_worker_new(context, 1, &error);
    hbi_denoising denoising = {_i ? HBI_UNKNOWN_NOISE : 0, .fast = true};
    ck_assert_msg(hbi_denoise_input(worker, &(hbi_input){"in.png", .orientation = 6},
                                    &(hbi_output){"out.png"}, &denoising, NULL, &error),
                  "%s", error.message);
    hbi_image out = decoded("out.png");
    ASSERT_SIZE(out, 150, 91);
    hbi_worker_free(worker);
    hbi_context_close(context);
}
END_TEST

START_TEST(no_rotate_leaves_the_picture_as_stored) {
    save_turned("in.png", 6, 3);
    hbi_options options = hbi_default_options();
    options.no_rotate = true;
    ASSERT_SIZE(thumbnail_of("in.png", box_of("500", HBI_FIT_INSIDE), &options), 150, 91);
}
END_TEST

START_TEST(metadata_is_left_out_unless_asked_for) {
    static const char *const names[] = {"out.jpg", "out.png", "out.webp"};
    static char xmp[] = "<rdf:Description tiff:Orientation=\"6\" exif:GPSLatitude=\"1\"/>";
    hbi_options options = hbi_default_options();
    size_t size;
    enter_temporary_folder();
    save_with("in.jpg", photo_like(60, 40, 3, 1),
              (hbi_metadata){.exif = exif_with(6, false), .xmp = {(uint8_t *)xmp, strlen(xmp)}});
    ck_assert(hbi_thumbnail_file("in.jpg", names[_i], "30", &options, &(hbc_error){0}));
    const char *bytes = read_file(names[_i], &size);
    ck_assert(!memmem(bytes, size, "secret", 6) && !memmem(bytes, size, "GPS", 3));

    options.keep_metadata = true;
    ck_assert(hbi_thumbnail_file("in.jpg", names[_i], "30", &options, &(hbc_error){0}));
    options.no_rotate = true;
    attempt kept = try_decoding_file(names[_i], &options);
    ASSERT_DONE(kept);
    ASSERT_SIZE(kept.image, 20, 30);
    hbi_blob expected = exif_with(1, false), found_xmp = kept.image.metadata->xmp;
    expected.bytes[LINK_PLACE] = 0;
    ck_assert_mem_eq(kept.image.metadata->exif.bytes, expected.bytes, EXIF_SIZE);
    ck_assert(memmem(found_xmp.bytes, found_xmp.size, "Orientation=\"1\" exif:GPS", 24));
}
END_TEST

/* A chunk that states orientation 6, other than eXIf. */
static hbi_blob turning_chunk(int form, const char **name) {
    static const char *const names[] = {"tEXt", "zTXt", "tEXt", "iTXt", "tEXt"};
    enum { KEYWORD_SIZE = sizeof "Raw profile type exif" };
    hbi_blob exif = JOINED(BYTES("Exif\0\0"), exif_with(6, true)), raw = raw_profile("exif", exif);
    hbi_blob text = {raw.bytes + KEYWORD_SIZE, raw.size - KEYWORD_SIZE};
    const hbi_blob bodies[] = {
        raw,
        JOINED(BYTES("Raw profile type exif\0\0"), deflated(text)),
        JOINED(BYTES("exif\0"), exif),
        JOINED(BYTES("XML:com.adobe.xmp\0\0\0\0\0"), xmp_with(" tiff:Orientation='6'", "")),
        raw_profile("xmp", xmp_with("", "<tiff:Orientation>6</tiff:Orientation>")),
    };
    *name = names[form];
    return bodies[form];
}

/* It is turned once, and a copy with the metadata is not turned again. */
static void assert_turned_once(const char *path) {
    hbi_options options = hbi_default_options();
    ASSERT_SIZE(try_decoding_file(path, NULL).findings, 16, 24);
    options.keep_metadata = true;
    ck_assert(hbi_thumbnail_file(path, "out.png", "99", &options, &(hbc_error){0}));
    ASSERT_SIZE(decoded("out.png"), 16, 24);
    hbi_blob out = file_blob("out.png");
    ck_assert(holds(out, BYTES("secret place")) || holds(out, BYTES("A lake")));
}

START_TEST(orientation_in_a_png_text_chunk_is_applied) {
    const char *name = NULL;
    hbi_blob body = turning_chunk(_i / 2, &name);
    enter_temporary_folder();
    save_tagged("in.png", photo_like(24, 16, 3, 1), NOTHING, NOTHING);
    add_chunk("in.png", name, body, _i % 2);
    assert_turned_once("in.png");

    add_chunk("in.png", "eXIf", exif_with(1, true), true);
    ASSERT_SIZE(decoded("in.png"), 24, 16);
}
END_TEST

START_TEST(orientation_in_xmp_alone_is_applied) {
    const char *path = _i % 2 ? "in.jpg" : "in.webp";
    hbi_blob silent = exif_of(FIELDS({0x10f, EXIF_TEXT, BYTES("abc\0")}), NULL);
    enter_temporary_folder();
    save_tagged(path, photo_like(24, 16, 3, 1), _i / 2 ? silent : NOTHING,
                xmp_with(" tiff:Orientation=\"8\"", ""));
    assert_turned_once(path);
}
END_TEST

START_TEST(broken_exif_never_blocks_the_pixels) {
    rng random = {1};
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    enter_temporary_folder();
    for (int round = 0; round < 300; round++) {
        hbi_blob exif = exif_with(6, round % 2);
        exif.bytes[random_between(&random, 0, LINK_PLACE)] = (uint8_t)random_bits(&random);
        exif.size = random_between(&random, 1, EXIF_SIZE);
        save_with("in.jpg", flat_picture(3, 2, 1, 9), (hbi_metadata){.exif = exif});
        attempt result = try_decoding_file("in.jpg", &options);
        ASSERT_DONE(result);
        ck_assert_int_eq(result.image.width * result.image.height, 6);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, decoding_gives_the_upright_picture, 1, 9);
    tcase_add_loop_test(tests, a_thumbnail_is_laid_out_on_the_upright_picture, 1, 9);
    tcase_add_loop_test(tests, a_thumbnail_of_a_reduced_jpeg_is_laid_out_on_the_upright_picture, 1,
                        9);
    tcase_add_loop_test(tests, the_filters_turn_pictures_upright, 0, 4);
    tcase_add_loop_test(
        tests, denoising_takes_the_callers_orientation_even_if_it_estimates_the_noise, 0, 2);
    tcase_add_test(tests, no_rotate_leaves_the_picture_as_stored);
    tcase_add_loop_test(tests, metadata_is_left_out_unless_asked_for, 0, 3);
    tcase_add_loop_test(tests, orientation_in_a_png_text_chunk_is_applied, 0, 10);
    tcase_add_loop_test(tests, orientation_in_xmp_alone_is_applied, 0, 4);
    tcase_add_test(tests, broken_exif_never_blocks_the_pixels);
}
