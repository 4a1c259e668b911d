/* Which picture of a TIFF is read, what its tags say, and camera raw that looks like TIFF. */
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tiff_files.h"

#include <lcms2.h>
#include <stdlib.h>

static const tiff_form photo = {PHOTOMETRIC_RGB, 3, 8};
static const tiff_form preview = {PHOTOMETRIC_RGB, 3,           8,
                                  .width = 9,      .height = 7, .kind = FILETYPE_REDUCEDIMAGE};

static TIFF *begin_file(void) {
    enter_temporary_folder();
    return TIFFOpen("in.tif", "w");
}

static void add(TIFF *tiff, tiff_form form) {
    add_picture(tiff, form, random_samples(form));
}

static hbi_blob end_file(TIFF *tiff) {
    TIFFClose(tiff);
    return file_blob("in.tif");
}

/* The next directory but one will be below the next. */
static void announce_subdirectory(TIFF *tiff) {
    TIFFSetField(tiff, TIFFTAG_SUBIFD, 1, (toff_t[]){0});
}

START_TEST(of_several_pages_the_first_is_read_with_a_note) {
    TIFF *tiff = begin_file();
    add(tiff, photo);
    add(tiff, (tiff_form){PHOTOMETRIC_MINISBLACK, 1, 8, .width = 5, .height = 5});
    attempt result = try_tiff(end_file(tiff));
    ASSERT_SIZE(result.image, TIFF_WIDTH, TIFF_HEIGHT);
    ASSERT_CONTAINS(result.findings.notes, "several pages");
}
END_TEST

START_TEST(the_slices_of_a_volume_count_as_pages) {
    TIFF *tiff = begin_file();
    TIFFSetField(tiff, TIFFTAG_IMAGEDEPTH, 2);
    add(tiff, photo);
    attempt result = try_tiff(end_file(tiff));
    ASSERT_DONE(result);
    ASSERT_CONTAINS(result.findings.notes, "several pages");
}
END_TEST

START_TEST(the_levels_of_a_pyramid_are_not_pages) {
    TIFF *tiff = begin_file();
    tiff_form base = photo, level = preview;
    if (_i == 1) {
        base.tile_side = 16;
        level.kind = 0;
    }
    add(tiff, base);
    add(tiff, level);
    attempt result = try_tiff(end_file(tiff));
    ASSERT_SIZE(result.image, TIFF_WIDTH, TIFF_HEIGHT);
    ck_assert_str_eq(result.findings.notes, "");
}
END_TEST

/* Each level is flat, and its grey is its width. The last has another shape, as a label has. */
START_TEST(a_thumbnail_comes_from_a_level_only_on_request) {
    static const hbi_size sizes[] = {{161, 120}, {80, 60}, {40, 30}, {30, 15}};
    TIFF *tiff = begin_file();
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_image level = flat_picture(sizes[i].width, sizes[i].height, 1, sizes[i].width);
        tiff_form form = {PHOTOMETRIC_MINISBLACK,
                          1,
                          8,
                          .tile_side = 16,
                          .width = level.width,
                          .height = level.height,
                          .kind = i ? FILETYPE_REDUCEDIMAGE : 0};
        add_picture(tiff, form, samples_of(&level));
    }
    hbi_blob file = end_file(tiff);
    hbi_options options = hbi_default_options();
    ck_assert_int_eq(try_shrinking(file.bytes, file.size, 10, &options).image.pixels[0], 161);
    options.use_preview = true;
    ck_assert_int_eq(try_shrinking(file.bytes, file.size, 10, &options).image.pixels[0], 40);
    ck_assert_int_eq(try_shrinking(file.bytes, file.size, 41, &options).image.pixels[0], 80);
    ck_assert_int_eq(try_shrinking(file.bytes, file.size, 81, &options).image.pixels[0], 161);
}
END_TEST

START_TEST(a_preview_that_comes_first_is_passed_over_except_by_pillow) {
    TIFF *tiff = begin_file();
    TIFFSetField(tiff, TIFFTAG_MAKE, "a scanner");
    if (_i == 1)
        announce_subdirectory(tiff);
    add(tiff, preview);
    add(tiff, photo);
    hbi_blob file = end_file(tiff);
    attempt ours = try_tiff(file);
    attempt pillows = try_preparing_tiff(file, (hbi_preparation){HBI_LIKE_PILLOW});
    ASSERT_SIZE(ours.image, TIFF_WIDTH, TIFF_HEIGHT);
    ck_assert_str_eq(ours.findings.notes, "");
    ASSERT_SIZE(pillows.image, preview.width, preview.height);
}
END_TEST

START_TEST(a_preview_does_not_stand_in_for_a_picture_that_is_cut_off) {
    TIFF *tiff = begin_file();
    add(tiff, preview);
    add(tiff, photo);
    hbi_blob file = end_file(tiff);
    ASSERT_CONTAINS(refusal_of(file.bytes, file.size / 2), "truncated");
}
END_TEST

#define SIZE NUMBER(TIFFTAG_IMAGEWIDTH, 160), NUMBER(TIFFTAG_IMAGELENGTH, 120)
#define REDUCED NUMBER(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE)
#define MAKE                                                                                       \
    { TIFFTAG_MAKE, EXIF_TEXT, BYTES("a camera\0") }
#define BELOW(...)                                                                                 \
    { TIFFTAG_SUBIFD, EXIF_LONG, .directory = FIELDS(__VA_ARGS__) }

START_TEST(camera_raw_is_refused_by_its_contents) {
    enum { LINEAR_RAW = 34892, PENTAX = 65535, SONY_RAW_FILE_TYPE = 0x7000, PADDING = 3 << 20 };
    const hbi_blob files[] = {
        /* NEF and most DNG */
        exif_of(FIELDS(REDUCED, SIZE, BELOW(SIZE, NUMBER(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA))),
                NULL),
        /* ProRAW, whose first picture is a JPEG of full size */
        exif_of(FIELDS(SIZE, BELOW(SIZE, NUMBER(TIFFTAG_PHOTOMETRIC, LINEAR_RAW))), NULL),
        /* a DNG that has lost its sensor data */
        exif_of(FIELDS(REDUCED, SIZE, NUMBER(TIFFTAG_DNGVERSION, 0x01040000)), NULL),
        /* PEF */
        exif_of(FIELDS(SIZE, NUMBER(TIFFTAG_COMPRESSION, PENTAX)), NULL),
        /* ARW and SRW, whose first directory states no size */
        exif_of(FIELDS(MAKE, BELOW(SIZE)), NULL),
        exif_of(FIELDS(REDUCED, SIZE, BELOW(SIZE, NUMBER(SONY_RAW_FILE_TYPE, 4))), NULL),
        /* sensor data that only the maker's note leads to */
        JOINED(exif_of(FIELDS(REDUCED, SIZE, MAKE), NULL),
               {free_after_test(calloc(PADDING, 1)), PADDING}),
    };
    for (size_t i = 0; i < HBC_COUNT(files); i++)
        ck_assert_str_eq(refusal_of(files[i].bytes, files[i].size),
                         "camera raw files cannot be read");
}
END_TEST

START_TEST(an_export_that_keeps_the_tags_of_its_raw_file_is_read) {
    TIFF *tiff = begin_file();
    TIFFSetField(tiff, TIFFTAG_MAKE, "NIKON CORPORATION");
    TIFFSetField(tiff, TIFFTAG_MODEL, "NIKON D750");
    TIFFSetField(tiff, TIFFTAG_DNGVERSION, "\1\4\0\0");
    add(tiff, photo);
    attempt result = try_tiff(end_file(tiff));
    ASSERT_DONE(result);
}
END_TEST

START_TEST(every_orientation_is_applied_once_and_by_pillow_too) {
    /* The first two pixels of the upright picture, where the stored rows are 1 2 3 and 4 5 6. */
    static const char *const starts[] = {"",     "\1\2", "\3\2", "\6\5", "\4\5",
                                         "\1\4", "\4\1", "\6\3", "\3\6"};
    enter_temporary_folder();
    tiff_form form = {PHOTOMETRIC_MINISBLACK, 1, 8, .width = 3, .height = 2, .orientation = _i};
    hbi_blob file = tiff_of(form, (double[]){1, 2, 3, 4, 5, 6});
    attempt ours = try_tiff(file);
    ck_assert_int_eq(ours.image.width, _i < 5 ? 3 : 2);
    ck_assert_mem_eq(ours.image.pixels, starts[_i], 2);
    attempt pillows = try_preparing_tiff(file, (hbi_preparation){HBI_LIKE_PILLOW});
    ck_assert_int_eq(pillows.image.pixels[0], starts[_i][0]);
    ck_assert_int_eq(pillows.image.pixels[3], starts[_i][1]);
    hbi_options options = hbi_default_options();
    options.no_rotate = true;
    ck_assert_mem_eq(try_decoding(file.bytes, file.size, &options).image.pixels, "\1\2", 2);
}
END_TEST

START_TEST(the_profile_is_applied) {
    TIFF *tiff = begin_file();
    cmsToneCurve *straight = cmsBuildGamma(NULL, 1);
    cmsHPROFILE linear = cmsCreateGrayProfile(cmsD50_xyY(), straight);
    uint8_t profile[2048];
    cmsUInt32Number size = sizeof profile;
    ck_assert(cmsSaveProfileToMem(linear, profile, &size));
    cmsCloseProfile(linear);
    cmsFreeToneCurve(straight);
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, size, profile);
    add_picture(tiff, (tiff_form){PHOTOMETRIC_MINISBLACK, 1, 16, .width = 1, .height = 1},
                (double[]){32768});
    TIFFClose(tiff);
    ck_assert_int_eq(decoded("in.tif").pixels[0], 188);
}
END_TEST

START_TEST(resolution_exif_and_xmp_are_kept_on_request) {
    TIFF *tiff = begin_file();
    hbi_blob xmp = xmp_with("xmp:Rating='5'", "");
    TIFFSetField(tiff, TIFFTAG_XMLPACKET, (uint32_t)xmp.size, xmp.bytes);
    TIFFSetField(tiff, TIFFTAG_ARTIST, "A. Painter");
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 100.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 50.0);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    add(tiff, photo);
    hbi_blob file = end_file(tiff);
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    const hbi_metadata *kept = try_decoding(file.bytes, file.size, &options).image.metadata;
    ck_assert_double_eq_tol(kept->resolution.x, 254, 0.01);
    ck_assert_double_eq_tol(kept->resolution.y, 127, 0.01);
    ck_assert(holds(kept->exif, BYTES("A. Painter")));
    ck_assert(holds(kept->xmp, BYTES("xmp:Rating")));
    ck_assert_uint_eq(try_tiff(file).image.metadata->exif.size, 0);
}
END_TEST

START_TEST(a_tiff_is_never_replaced_in_place) {
    enter_temporary_folder();
    hbi_blob file = tiff_of(photo, random_samples(photo));
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    attempt result = try_decoding(file.bytes, file.size, &options);
    ASSERT_CONTAINS(result.error.message, "replacing it would lose");
}
END_TEST

START_TEST(a_path_and_a_pipe_give_what_bytes_give) {
    enter_temporary_folder();
    attempt of_bytes = try_tiff(tiff_of(photo, random_samples(photo)));
    hbi_image of_path = decoded("in.tif");
    ck_assert_int_eq(largest_difference(&of_path, &of_bytes.image), 0);
    outcome piped = RUN("sh", "-c", "cat in.tif | \"$0\" - -o out.png", APP_PATH("hbthumb"));
    ASSERT_STATUS(piped, 0);
    hbi_image of_pipe = decoded("out.png");
    ck_assert_int_eq(largest_difference(&of_pipe, &of_bytes.image), 0);
}
END_TEST

START_TEST(a_missing_libtiff_is_named) {
    enter_temporary_folder();
    hbi_blob file = tiff_of(photo, random_samples(photo));
    check_missing_library(file, "libtiff.so.6", "reading TIFF needs the package libtiff6");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, of_several_pages_the_first_is_read_with_a_note);
    tcase_add_test(tests, the_slices_of_a_volume_count_as_pages);
    tcase_add_loop_test(tests, the_levels_of_a_pyramid_are_not_pages, 0, 2);
    tcase_add_test(tests, a_thumbnail_comes_from_a_level_only_on_request);
    tcase_add_loop_test(tests, a_preview_that_comes_first_is_passed_over_except_by_pillow, 0, 2);
    tcase_add_test(tests, a_preview_does_not_stand_in_for_a_picture_that_is_cut_off);
    tcase_add_test(tests, camera_raw_is_refused_by_its_contents);
    tcase_add_test(tests, an_export_that_keeps_the_tags_of_its_raw_file_is_read);
    tcase_add_loop_test(tests, every_orientation_is_applied_once_and_by_pillow_too, 1, 9);
    tcase_add_test(tests, the_profile_is_applied);
    tcase_add_test(tests, resolution_exif_and_xmp_are_kept_on_request);
    tcase_add_test(tests, a_tiff_is_never_replaced_in_place);
    tcase_add_test(tests, a_path_and_a_pipe_give_what_bytes_give);
    tcase_add_test(tests, a_missing_libtiff_is_named);
}
