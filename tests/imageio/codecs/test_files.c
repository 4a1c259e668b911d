/* Telling formats apart, writing them, and the one-call thumbnail. */
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "suite.h"

#include <stb_image.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES(text) text, sizeof(text) - 1

START_TEST(formats_that_cannot_be_read_are_refused_by_name) {
    static const struct {
        const char *bytes;
        size_t size;
        const char *cause;
    } cases[] = {
        {BYTES(""), "the file is empty"},
        {BYTES("<!DOCTYPE html>"), "not an image of a known format"},
        {BYTES("BMW owners' club"), "not an image of a known format"},
        {BYTES("\xff\x0a"), "JPEG XL files"},
        {BYTES("\0\0\0\x0cJXL \r\n\x87\n"), "JPEG XL files"},
        {BYTES("\0\0\0\x0cjP  \r\n\x87\n"), "JPEG 2000 files"},
        {BYTES("8BPS\0\1"), "Photoshop files"},
        {BYTES("FUJIFILMCCD-RAW"), "camera raw files"},
        {BYTES("II*\0\x08\x0a\0\0IIIICwaR"), "camera raw files"}, /* Phase One */
        {BYTES("\0MRM\0\0\x0a\x0c"), "camera raw files"},
    };
    for (size_t i = 0; i < HBC_COUNT(cases); i++) {
        const char *message = refusal_of(cases[i].bytes, cases[i].size);
        ASSERT_CONTAINS(message, cases[i].cause);
    }
}
END_TEST

/* The header of a TGA of 2 x 2 pixels. */
#define TGA(map_and_type, bits_and_descriptor)                                                     \
    "\0" map_and_type "\0\0\0\0\0\0\0\0\0\2\0\2\0" bits_and_descriptor

START_TEST(first_bytes_name_formats) {
    static const struct {
        const char *bytes;
        size_t size;
        hbi_format format;
    } cases[] = {
        {BYTES("BM\x46\0\0\0\0\0\0\0"), HBI_FORMAT_BMP},
        {BYTES("BM\x46\0\0\0used\x36\0\0\0\x28\0\0\0"), HBI_FORMAT_BMP},
        {BYTES("BMI is weight over height squared"), HBI_FORMAT_UNKNOWN},
        {BYTES("GIF87a"), HBI_FORMAT_GIF},
        {BYTES("GIF89a"), HBI_FORMAT_GIF},
        {BYTES("II*\0"), HBI_FORMAT_TIFF},
        {BYTES("MM\0*"), HBI_FORMAT_TIFF},
        {BYTES("II+\0\x08\0\0\0"), HBI_FORMAT_TIFF},
        {BYTES("MM\0+\0\x08\0\0"), HBI_FORMAT_TIFF},
        {BYTES("\0\0\0 ftypheic"), HBI_FORMAT_HEIC},
        {BYTES("\0\0\0 ftypavif"), HBI_FORMAT_AVIF},
        {BYTES("\0\0\0\050ftypmif1\0\0\0\0mif1miafMA1Biso8msf1avif"), HBI_FORMAT_AVIF},
        {BYTES("\0\0\0\030ftypisom\0\0\0\0iso8heix"), HBI_FORMAT_HEIC},
        {BYTES("\0\0\0\024ftypisom\0\0\0\0mp41avif"), HBI_FORMAT_UNKNOWN},
        {BYTES("P6\n1 1\n255\nrgb"), HBI_FORMAT_NETPBM},
        {BYTES("P4 # by hand\r\n8\t1 x"), HBI_FORMAT_NETPBM},
        {BYTES("P1 2 1 01"), HBI_FORMAT_NETPBM},
        {BYTES("P7\nWIDTH 1\n"), HBI_FORMAT_NETPBM},
        {BYTES("P1 bugs, by owner\n"), HBI_FORMAT_UNKNOWN},
        {BYTES("P1 2 3 are done\n"), HBI_FORMAT_UNKNOWN},
        {BYTES("P5\n# Notes\nRing the plumber\n"), HBI_FORMAT_UNKNOWN},
        {BYTES("P6 10 20 metres\n"), HBI_FORMAT_UNKNOWN},
        {BYTES("P7 is the last\n"), HBI_FORMAT_UNKNOWN},
        {BYTES(TGA("\0\2", "\x18\0")), HBI_FORMAT_TGA},
        {BYTES(TGA("\0\x0b", "\x08\x20")), HBI_FORMAT_TGA},
        {BYTES(TGA("\0\1", "\x08\0")), HBI_FORMAT_UNKNOWN},
        {BYTES(TGA("\2\2", "\x18\0")), HBI_FORMAT_UNKNOWN},
        {BYTES(TGA("\0\2", "\x17\0")), HBI_FORMAT_UNKNOWN},
        {BYTES(TGA("\0\2", "\x18\x40")), HBI_FORMAT_UNKNOWN},
    };
    for (size_t i = 0; i < HBC_COUNT(cases); i++) {
        hbi_input input = {.bytes = cases[i].bytes, .size = cases[i].size};
        hbi_format format;
        ck_assert(hbi_format_of_input(&input, &format, &(hbc_error){0}));
        ck_assert_msg(format == cases[i].format, "case %zu gives format %d", i, format);
    }
}
END_TEST

START_TEST(a_weak_signature_needs_the_files_name_too) {
    ck_assert_int_eq(hbi_format_of_file("a.TGA", BYTES(TGA("\0\2", "\x18\0"))), HBI_FORMAT_TGA);
    ck_assert_int_eq(hbi_format_of_file("a.db", BYTES(TGA("\0\2", "\x18\0"))), HBI_FORMAT_UNKNOWN);
    ck_assert_int_eq(hbi_format_of_file("a.pgm", BYTES("P2 1 1 9 5\n")), HBI_FORMAT_NETPBM);
    ck_assert_int_eq(hbi_format_of_file("a.txt", BYTES("P2 1 1 9 5\n")), HBI_FORMAT_UNKNOWN);
    ck_assert_int_eq(hbi_format_of_file("a", BYTES("P5 1 1 9 \5")), HBI_FORMAT_NETPBM);
    ck_assert_int_eq(hbi_format_of_file("a.nef", BYTES("MM\0*")), HBI_FORMAT_CAMERA_RAW);
}
END_TEST

START_TEST(extensions_name_formats) {
    ck_assert_int_eq(hbi_format_of_path("a.b/Photo.JPEG"), HBI_FORMAT_JPEG);
    ck_assert_int_eq(hbi_format_of_path("a.jpg.tga"), HBI_FORMAT_TGA);
    ck_assert_int_eq(hbi_format_of_path("a.png/photo"), HBI_FORMAT_UNKNOWN);
    ck_assert_int_eq(hbi_format_of_path("png"), HBI_FORMAT_UNKNOWN);
    ck_assert_int_eq(hbi_format_of_path("photo."), HBI_FORMAT_UNKNOWN);
}
END_TEST

START_TEST(a_stream_reads_as_its_file_does) {
    enter_temporary_folder();
    hbi_image photo = photo_like(300, 200, 3, 1), image;
    save_png("in.png", &photo);
    uint8_t signature[HBI_SIGNATURE_SIZE];
    hbi_input input = {.stream = fopen("in.png", "rb")};
    if (_i) {
        input.bytes = signature;
        input.size = fread(signature, 1, sizeof signature, input.stream);
    }
    hbc_error error = {0};
    ck_assert_msg(hbi_decode(&input, NULL, &image, &error), "%s", error.message);
    ck_assert_int_eq(largest_difference(&image, &photo), 0);
    ck_assert_int_eq(fclose(input.stream), 0);
    hbi_image_free(&image);
}
END_TEST

/* With a decoder that shares nothing with the product. */
static hbi_image load_with_stb(const char *path, int channels) {
    hbi_image image = {.channels = channels};
    image.pixels = free_after_test(stbi_load(path, &image.width, &image.height, NULL, channels));
    image.stride = (ptrdiff_t)image.width * channels;
    return image;
}

static void encode(const hbi_image *image, const char *path, const hbi_options *options) {
    hbc_error error = {0};
    ck_assert_msg(hbi_encode_file(image, path, options, &error), "%s", error.message);
}

START_TEST(lossless_formats_keep_every_sample) {
    static const char *const paths[] = {"out.png", "out.bmp", "out.tga"};
    enter_temporary_folder();
    hbi_image photo = photo_like(31, 17, 1 + _i % 4, _i);
    photo.width -= _i % 3 == 0 ? 2 : 0; /* leaves gaps between the rows */
    encode(&photo, paths[_i / 4], NULL);
    hbi_image loaded = load_with_stb(paths[_i / 4], photo.channels);
    ck_assert_int_eq(largest_difference(&loaded, &photo), 0);
    hbi_image ours = decoded(paths[_i / 4]), theirs = load_with_stb(paths[_i / 4], ours.channels);
    ck_assert_int_ge(ours.channels, photo.channels);
    ck_assert_int_eq(ours.channels % 2, photo.channels % 2);
    ck_assert_int_eq(largest_difference(&ours, &theirs), 0);
}
END_TEST

START_TEST(jpeg_quality_sets_the_error) {
    enter_temporary_folder();
    hbi_image photo = photo_like(64, 48, _i ? 3 : 1, 4);
    hbi_options options = hbi_default_options();
    options.quality = 100;
    encode(&photo, "fine.jpg", &options);
    options.quality = 20;
    encode(&photo, "coarse.jpg", &options);
    hbi_image fine = load_with_libjpeg("fine.jpg"), coarse = load_with_libjpeg("coarse.jpg");
    ck_assert_int_le(largest_difference(&fine, &photo), 4);
    ck_assert_int_gt(largest_difference(&coarse, &photo), 8);
}
END_TEST

START_TEST(jpeg_shows_the_background_through_alpha) {
    enter_temporary_folder();
    hbi_image faint = flat_picture(8, 8, _i ? 4 : 2, 51);
    hbi_options options = hbi_default_options();
    options.quality = 100;
    options.background = (hbi_colour){250, 100, 0};
    encode(&faint, "out.jpg", &options);
    hbi_image loaded = load_with_libjpeg("out.jpg");
    hbi_image expected = {(uint8_t[]){210, 90, 10}, 1, 1, 3, 3};
    loaded.width = loaded.height = 1;
    ck_assert_int_le(largest_difference(&loaded, &expected), 1);
}
END_TEST

static void assert_not_encoded(const hbi_image *image, const char *path, const hbi_options *options,
                               const char *cause) {
    hbc_error error = {0};
    ck_assert(!hbi_encode_file(image, path, options, &error));
    ASSERT_CONTAINS(error.message, path);
    ASSERT_CONTAINS(error.message, cause);
}

START_TEST(a_failed_write_leaves_the_folder_as_it_was) {
    enter_temporary_folder();
    hbi_image dot = flat_picture(1, 1, 3, 0), line = flat_picture(70000, 1, 1, 0);
    hbi_options bad_quality = hbi_default_options();
    bad_quality.quality = -1;
    write_text("old.jpg", "old");
    ck_assert_int_eq(mkfifo("pipe.png", 0600), 0);
    assert_not_encoded(&line, "old.jpg", NULL, "JPEG cannot hold 70000 x 1");
    assert_not_encoded(&line, "new.tga", NULL, "TGA cannot hold 70000 x 1");
    assert_not_encoded(&dot, "old.jpg", &bad_quality, "outside 1 to 100");
    assert_not_encoded(&dot, "new.gif", NULL, "GIF files cannot be written");
    assert_not_encoded(&dot, "new", NULL, "no output format");
    assert_not_encoded(&dot, "missing/new.png", NULL, "No such file");
    assert_not_encoded(&dot, "pipe.png", NULL, "not a regular file");
    assert_not_encoded(&(hbi_image){0}, "new.png", NULL, "an image needs pixels");
    ck_assert_str_eq(read_file("old.jpg", NULL), "old");
    ck_assert_str_eq(RUN("ls", "-A").out, "old.jpg\npipe.png\n");
}
END_TEST

START_TEST(a_full_stream_is_an_error) {
    hbi_image photo = photo_like(100, 100, 3, 1);
    hbi_options options = hbi_default_options();
    options.format = _i;
    FILE *full = fopen("/dev/full", "wb");
    ck_assert_ptr_nonnull(full);
    hbc_error error = {0};
    ck_assert(!hbi_encode_stream(&photo, full, &options, &error));
    ASSERT_CONTAINS(error.message, "No space left");
    fclose(full);
}
END_TEST

START_TEST(outputs_follow_the_umask) {
    enter_temporary_folder();
    hbi_image dot = flat_picture(1, 1, 3, 0);
    umask(027);
    encode(&dot, "out.png", NULL);
    struct stat status;
    ck_assert_int_eq(stat("out.png", &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0640);
}
END_TEST

START_TEST(one_call_does_the_whole_job) {
    enter_temporary_folder();
    hbi_image photo = photo_like(80, 40, 3, 1);
    save_jpeg("in.png", &photo, (jpeg_form){0});
    hbc_error error = {0};
    ck_assert_msg(hbi_thumbnail_file("in.png", "bare", "20", NULL, &error), "%s", error.message);
    hbi_image thumbnail = load_with_libjpeg("bare");
    ASSERT_SIZE(thumbnail, 20, 10);

    ck_assert_int_eq(symlink("in.png", "link.png"), 0);
    ck_assert(!hbi_thumbnail_file("link.png", "./in.png", "20", NULL, &error));
    ck_assert_str_eq(error.message, "the output would overwrite the input");
    ck_assert_int_eq(decoded("in.png").width, 80);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, formats_that_cannot_be_read_are_refused_by_name);
    tcase_add_test(tests, first_bytes_name_formats);
    tcase_add_test(tests, a_weak_signature_needs_the_files_name_too);
    tcase_add_test(tests, extensions_name_formats);
    tcase_add_loop_test(tests, a_stream_reads_as_its_file_does, 0, 2);
    tcase_add_loop_test(tests, lossless_formats_keep_every_sample, 0, 12);
    tcase_add_loop_test(tests, jpeg_quality_sets_the_error, 0, 2);
    tcase_add_loop_test(tests, jpeg_shows_the_background_through_alpha, 0, 2);
    tcase_add_test(tests, a_failed_write_leaves_the_folder_as_it_was);
    tcase_add_loop_test(tests, a_full_stream_is_an_error, HBI_FORMAT_JPEG, HBI_FORMAT_WEBP + 1);
    tcase_add_test(tests, outputs_follow_the_umask);
    tcase_add_test(tests, one_call_does_the_whole_job);
}
