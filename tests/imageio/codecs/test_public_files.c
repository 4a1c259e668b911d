/* The files that expected.tsv lists in the folder HB_TEST_FILES. Without that, all is skipped. */
#include "attempts.h"
#include "files.h"
#include "program.h"
#include "reference_resize.h"
#include "suite.h"

#include <fnmatch.h>
#include <jpeglib.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name, *special;
    int width, height;
} entry;

static char *next_field(char **rest, const char *ends) {
    char *field = strsep(rest, ends);
    ck_assert_msg(field, "expected.tsv has a short line");
    return field;
}

/* `rest` starts as NULL. */
static bool next_entry(char **rest, entry *file) {
    if (!*rest) {
        *rest = text_of("%s\n", read_file(public_path("expected.tsv"), NULL));
        next_field(rest, "\n");
    }
    if (**rest == '\0' || **rest == '\n')
        return false;
    file->name = next_field(rest, "\t");
    file->width = (int)strtol(next_field(rest, "\t"), NULL, 10);
    file->height = (int)strtol(next_field(rest, "\t"), NULL, 10);
    file->special = next_field(rest, "\n");
    return true;
}

/* NULL if the file must be read. */
static const char *refusal_for(const entry *file) {
#if LIBJPEG_TURBO_VERSION_NUMBER < 3000000
    if (strstr(file->special, "lossless"))
        return "lossless JPEG cannot be read";
    if (strstr(file->special, " 12-bit"))
        return "12-bit JPEG cannot be read";
#endif
    return strstr(file->special, "DNL") ? "(DNL) cannot be read" : NULL;
}

/* Over mid grey, in which the colour of clear pixels counts for nothing. */
static hbi_image flattened(const hbi_image *image) {
    if (image->channels % 2)
        return *image;
    int colours = image->channels - 1;
    hbi_image flat = flat_picture(image->width, image->height, colours, 0);
    for (int i = 0; i < image->width * image->height; i++) {
        const uint8_t *pixel = image->pixels + i * image->channels;
        for (int c = 0; c < colours; c++)
            flat.pixels[i * colours + c] =
                (pixel[c] * pixel[colours] + 128 * (255 - pixel[colours]) + 127) / 255;
    }
    return flat;
}

/* Neither a profile nor the clamping of a filter's overshoot commutes with resizing. */
static hbi_options plain_options(bool exact) {
    hbi_options options = hbi_default_options();
    options.profile = HBI_PROFILE_IGNORE;
    options.filter = HBI_FILTER_BILINEAR;
    options.exact = exact;
    return options;
}

/* In an icon, one edge counts a lot. */
static double least_psnr_of_shortcuts(const entry *file) {
    return file->width <= 32 ? 24 : 35;
}

/* CMYK takes the shortcuts only if its colours are managed. */
static void check_managed_thumbnail(const entry *file, const char *bytes, size_t size, int side) {
    hbi_options options = hbi_default_options();
    attempt quick = try_shrinking(bytes, size, side, &options);
    options.exact = true;
    attempt exact = try_shrinking(bytes, size, side, &options);
    ck_assert_msg(exact.is_done && quick.is_done, "%s", file->name);
    double psnr = psnr_from_exact(&quick.image, &exact.image);
    ck_assert_msg(psnr >= least_psnr_of_shortcuts(file), "%s: %.1f dB", file->name, psnr);
}

static void check_thumbnails(const entry *file, const char *bytes, size_t size) {
    int longer = file->width > file->height ? file->width : file->height, side = (longer + 4) / 5;
    hbi_options exactly = plain_options(true), quickly = plain_options(false);
    attempt full = try_decoding(bytes, size, &exactly);
    attempt exact = try_shrinking(bytes, size, side, &exactly);
    attempt quick = try_shrinking(bytes, size, side, &quickly);
    ck_assert_msg(full.is_done && exact.is_done && quick.is_done, "%s", file->name);
    hbi_image original = flattened(&full.image);
    hbi_image of_exact = flattened(&exact.image), of_quick = flattened(&quick.image);
    const double *expected = free_after_test(
        reference_resize_whole(&original, of_exact.width, of_exact.height, HBI_FILTER_BILINEAR));
    double error = reference_max_error(&of_exact, expected),
           psnr = reference_psnr(&of_quick, expected);
    ck_assert_msg(error < 2, "%s is off by %.1f levels", file->name, error);
    ck_assert_msg(psnr >= least_psnr_of_shortcuts(file), "%s: %.1f dB", file->name, psnr);
    if (strstr(file->special, "YCCK"))
        check_managed_thumbnail(file, bytes, size, side);
}

static void check_size(const entry *file, attempt result) {
    ck_assert_msg(result.is_done, "%s: %s", file->name, result.error.message);
    ck_assert_msg(result.image.width == file->width && result.image.height == file->height &&
                      result.findings.width == file->width &&
                      result.findings.height == file->height,
                  "%s is %d x %d", file->name, result.image.width, result.image.height);
}

static void check_file(const entry *file) {
    size_t size = 0;
    const char *bytes = read_file(public_path(file->name), &size), *refusal = refusal_for(file);
    if (refusal) {
        const char *message = refusal_of(bytes, size);
        ck_assert_msg(strstr(message, refusal), "%s: %s", file->name, message);
        return;
    }
    check_size(file, try_decoding(bytes, size, NULL));
    check_size(file, try_shrinking(bytes, size, HBI_MAX_SIDE, NULL));
    /* The float64 resize of these is slow, and they are compared with the first below. */
    if (fnmatch("exif/Landscape_[2-8].jpg", file->name, 0) != 0)
        check_thumbnails(file, bytes, size);
}

START_TEST(every_file_has_its_size_and_a_true_thumbnail) {
    int count = 0;
    entry file;
    for (char *rest = NULL; next_entry(&rest, &file); count++)
        check_file(&file);
    ck_assert_int_gt(count, 0);
}
END_TEST

START_TEST(interlaced_files_match_their_plain_twins) {
    int count = 0;
    entry file;
    for (char *rest = NULL; next_entry(&rest, &file);) {
        if (fnmatch("png/basi*", file.name, 0) != 0 && fnmatch("png/s??i*", file.name, 0) != 0)
            continue;
        char *twin = text_of("%s", file.name);
        twin[strlen("png/bas")] = 'n';
        hbi_image interlaced = decoded_at_its_depth(public_path(file.name));
        hbi_image plain = decoded_at_its_depth(public_path(twin));
        ck_assert_msg(largest_difference(&interlaced, &plain) == 0, "%s", file.name);
        count++;
    }
    ck_assert_int_gt(count, 0);
}
END_TEST

/* Files that hold one scene, and the PSNR between their thumbnails that the codings allow. */
static const struct {
    const char *first, *others;
    double psnr;
} scenes[] = {
    {"exif/Landscape_1.jpg", "exif/Landscape_*", 30},
    {"jpeg/gamut-rgb-to-gbr-test.jpg", "png/gamut-rgb-to-gbr-test.png", 35},
    {"jpeg/peacock.s1x1-444.jpeg", "jpeg/peacock.[dps]*", 35},
    {"jpeg/turbo-testorig.jpg", "jpeg/turbo-testimgari.jpg", 50},
    {"jpeg/suite-baseline-32x32x8_grayscale.jpg", "jpeg/suite-*-32x32x*_@(gray|restarts|comments)*",
     55},
    {"jpeg/suite-baseline-32x32x8_rgb.jpg", "jpeg/suite-*_@(rgb|ycbcr)?(_interleaved).jpg", 50},
    {"jpeg/suite-baseline-32x32x8_cmyk.jpg", "jpeg/suite-*_cmyk*", INFINITY},
    {"png/basn0g16.png", "png/oi?n0g16.png", INFINITY},
    {"png/basn2c16.png", "png/@(oi|ps|pp)?n2c16.png", INFINITY},
    {"png/basn6a08.png", "png/bg?n6a08.png", INFINITY},
    {"png/z00n2c08.png", "png/z*", INFINITY},
    {"png/tp1n3p08.png", "png/tb?n3p08.png", INFINITY},
};

static hbi_image glimpse_of(const char *name) {
    size_t size = 0;
    const char *bytes = read_file(public_path(name), &size);
    attempt result = try_shrinking(bytes, size, 32, NULL);
    ASSERT_DONE(result);
    return flattened(&result.image);
}

START_TEST(files_of_one_scene_agree) {
    hbi_image first = glimpse_of(scenes[_i].first);
    const double *expected = free_after_test(reference_samples(&first));
    int count = 0;
    entry file;
    for (char *rest = NULL; next_entry(&rest, &file);) {
        if (fnmatch(scenes[_i].others, file.name, FNM_EXTMATCH) != 0 || refusal_for(&file) ||
            strcmp(file.name, scenes[_i].first) == 0)
            continue;
        hbi_image other = glimpse_of(file.name);
        ASSERT_SIZE(other, first.width, first.height);
        ck_assert_int_eq(other.channels, first.channels);
        double psnr = reference_psnr(&other, expected);
        ck_assert_msg(psnr >= scenes[_i].psnr, "%s: %.1f dB", file.name, psnr);
        count++;
    }
    ck_assert_int_gt(count, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_file_has_its_size_and_a_true_thumbnail);
    tcase_add_test(tests, interlaced_files_match_their_plain_twins);
    tcase_add_loop_test(tests, files_of_one_scene_agree, 0, HBC_COUNT(scenes));
}
