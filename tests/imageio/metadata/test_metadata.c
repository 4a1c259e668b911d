/* Profiles, EXIF and XMP as bytes in each format, whatever they say. */
#include "attempts.h"
#include "files.h"
#include "metadata/metadata.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

#include <jpeglib.h>
#include <lcms2.h>
#include <stdlib.h>
#include <unistd.h>
#include <webp/demux.h>
#include <zlib.h>

enum { END_OF_PNG_HEADER = 33, PNG_END_SIZE = 12, MEBIBYTE = 1 << 20 };

static const char *const paths[] = {"out.jpg", "out.png", "out.webp"};

/* A TIFF header, and a directory whose one entry names the camera's maker. */
static uint8_t exif[] = "MM\0*\0\0\0\x08\0\x01\x01\x0f\0\x02\0\0\0\x04"
                        "abc\0\0\0\0";
static uint8_t xmp[] = "<x:xmpmeta xmlns:x='adobe:ns:meta/'/>";

static hbi_blob zeros(size_t size) {
    return (hbi_blob){free_after_test(calloc(1, size)), size};
}

/* A valid one, filled out to the size with bytes that differ from part to part. */
static hbi_blob profile_of_size(size_t size) {
    hbi_blob profile = zeros(size);
    for (size_t i = 0; i < size; i++)
        profile.bytes[i] = i % 251;
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    ck_assert(cmsSaveProfileToMem(srgb, profile.bytes, &(cmsUInt32Number){size}));
    cmsCloseProfile(srgb);
    png_save_uint_32(profile.bytes, size);
    return profile;
}

static hbi_metadata everything(void) {
    return (hbi_metadata){profile_of_size(150000), {exif, sizeof exif}, {xmp, sizeof xmp - 1}};
}

static char *file_with(const char *path, hbi_metadata *metadata, int channels, size_t *size) {
    enter_temporary_folder();
    hbi_image photo = photo_like(24, 16, channels, 1);
    photo.metadata = metadata;
    hbc_error error = {0};
    ck_assert_msg(hbi_encode_file(&photo, path, NULL, &error), "%s", error.message);
    return read_file(path, size);
}

static void assert_blob(hbi_blob expected, const void *bytes, size_t size) {
    ck_assert_uint_eq(size, expected.size);
    ck_assert(size == 0 || memcmp(bytes, expected.bytes, size) == 0);
}

/* Gives the notes. */
static const char *assert_file_has(const char *path, hbi_metadata expected) {
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    options.profile = HBI_PROFILE_KEEP;
    attempt result = try_decoding_file(path, &options);
    ASSERT_DONE(result);
    ASSERT_SIZE(result.image, 24, 16);
    hbi_metadata found = result.image.metadata ? *result.image.metadata : (hbi_metadata){0};
    assert_blob(expected.profile, found.profile.bytes, found.profile.size);
    assert_blob(expected.exif, found.exif.bytes, found.exif.size);
    assert_blob(expected.xmp, found.xmp.bytes, found.xmp.size);
    return text_of("%s", result.findings.notes);
}

START_TEST(libjpeg_finds_the_metadata_that_is_written) {
    hbi_metadata given = everything();
    size_t size = 0;
    const char *bytes = file_with("out.jpg", &given, 3, &size);
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, (const uint8_t *)bytes, size);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 2, UINT16_MAX);
    jpeg_read_header(&jpeg, TRUE);
    JOCTET *profile = NULL;
    unsigned profile_size = 0;
    ck_assert(jpeg_read_icc_profile(&jpeg, &profile, &profile_size));
    assert_blob(given.profile, free_after_test(profile), profile_size);
    jpeg_saved_marker_ptr first = jpeg.marker_list, second = first->next;
    ck_assert_mem_eq(first->data, "Exif\0", 6);
    assert_blob(given.exif, first->data + 6, first->data_length - 6);
    ck_assert_mem_eq(second->data, "http://ns.adobe.com/xap/1.0/", 29);
    assert_blob(given.xmp, second->data + 29, second->data_length - 29);
    jpeg_destroy_decompress(&jpeg);
}
END_TEST

START_TEST(libpng_finds_the_metadata_that_is_written) {
    hbi_metadata given = everything();
    file_with("out.png", &given, 3, NULL);
    FILE *file = fopen("out.png", "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_info(png, info);
    png_bytep bytes = NULL;
    png_uint_32 size = 0;
    ck_assert(png_get_iCCP(png, info, &(png_charp){NULL}, &(int){0}, &bytes, &size));
    assert_blob(given.profile, bytes, size);
    ck_assert(png_get_eXIf_1(png, info, &size, &bytes));
    assert_blob(given.exif, bytes, size);
    png_textp text = NULL;
    ck_assert_int_eq(png_get_text(png, info, &text, NULL), 1);
    ck_assert_str_eq(text->key, "XML:com.adobe.xmp");
    assert_blob(given.xmp, text->text, text->itxt_length);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
}
END_TEST

START_TEST(libwebp_finds_the_metadata_that_is_written) {
    hbi_metadata given = everything();
    WebPData file = {0};
    file.bytes = (uint8_t *)file_with("out.webp", &given, 4, &file.size);
    WebPDemuxer *demuxer = WebPDemux(&file);
    const char *names[] = {"ICCP", "EXIF", "XMP "};
    const hbi_blob expected[] = {given.profile, given.exif, given.xmp};
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        WebPChunkIterator found;
        ck_assert(WebPDemuxGetChunk(demuxer, names[i], 1, &found));
        assert_blob(expected[i], found.chunk.bytes, found.chunk.size);
    }
    WebPDemuxDelete(demuxer);
}
END_TEST

START_TEST(metadata_that_is_written_is_read_back) {
    hbi_metadata given = everything();
    file_with(paths[_i], &given, 3, NULL);
    ck_assert_str_eq(assert_file_has(paths[_i], given), "");
}
END_TEST

START_TEST(a_profile_for_other_channels_is_left_out) {
    hbi_metadata given = {.profile = profile_of_size(1000)};
    memcpy(given.profile.bytes + 16, (char[]){'C', 'M', 'Y', 'K'}, 4);
    size_t with = 0, without = 0;
    file_with(paths[_i], &given, 3, &with);
    hbi_image photo = photo_like(24, 16, 3, 1);
    ck_assert(hbi_encode_file(&photo, paths[_i], NULL, &(hbc_error){0}));
    read_file(paths[_i], &without);
    ck_assert_uint_eq(with, without);
}
END_TEST

START_TEST(jpeg_refuses_metadata_that_does_not_fit) {
    hbi_metadata given[] = {
        {.profile = profile_of_size(16 * MEBIBYTE)}, {.exif = zeros(65528)}, {.xmp = zeros(65505)}};
    static const char *const causes[] = {"its ICC profile has 16777216 bytes, and JPEG holds",
                                         "its EXIF has 65528 bytes, and JPEG holds 65527",
                                         "its XMP has 65505 bytes, and JPEG holds 65504"};
    hbi_image photo = photo_like(24, 16, 3, 1);
    enter_temporary_folder();
    for (size_t i = 0; i < HBC_COUNT(given); i++) {
        hbc_error error = {0};
        photo.metadata = &given[i];
        ck_assert(!hbi_encode_file(&photo, "out.jpg", NULL, &error));
        ASSERT_CONTAINS(error.message, causes[i]);
        ck_assert_int_ne(access("out.jpg", F_OK), 0);
    }
}
END_TEST

START_TEST(a_huge_profile_is_noted) {
    hbi_metadata given = {.profile = profile_of_size(16 * MEBIBYTE + 4)};
    file_with(paths[_i], &given, 3, NULL);
    const char *notes = assert_file_has(paths[_i], (hbi_metadata){0});
    ck_assert_str_eq(notes, "its ICC profile is over 16 MiB, and is ignored");
}
END_TEST

START_TEST(a_jpeg_profile_with_misnumbered_parts_is_noted) {
    static const uint8_t numbers[][2] = {{0, 3}, {2, 3}, {4, 3}, {1, 4}};
    hbi_metadata given = everything();
    size_t size = 0;
    char *bytes = file_with("out.jpg", &given, 3, &size);
    memcpy(bytes + place_of(bytes, size, "ICC_PROFILE") + sizeof "ICC_PROFILE", numbers[_i], 2);
    write_file("out.jpg", bytes, size);
    given.profile = (hbi_blob){0};
    const char *notes = assert_file_has("out.jpg", given);
    ck_assert_str_eq(notes, "its ICC profile is broken, and is ignored");
}
END_TEST

START_TEST(webp_exif_may_have_the_prefix_of_jpeg) {
    hbi_metadata given = {.exif = zeros(6 + sizeof exif)};
    memcpy(mempcpy(given.exif.bytes, "Exif\0", 6), exif, sizeof exif);
    file_with("out.webp", &given, 3, NULL);
    assert_file_has("out.webp", (hbi_metadata){.exif = {exif, sizeof exif}});
}
END_TEST

/* `chunk` is its name and body. */
static void make_png_with(const void *chunk, size_t chunk_size, bool after_pixels) {
    file_with("out.png", NULL, 3, NULL);
    add_chunk("out.png", text_of("%.4s", (const char *)chunk),
              (hbi_blob){(uint8_t *)chunk + 4, chunk_size - 4}, after_pixels);
}

#define CHUNK(text) text, sizeof(text) - 1

START_TEST(odd_png_chunks_are_noted) {
    static const struct {
        const char *chunk;
        size_t size;
        bool after_pixels;
        const char *note;
    } cases[] = {
        {CHUNK("iCCPname\0\0not deflated"), false, "its ICC profile is broken, and is ignored"},
        {CHUNK("iCCPendless name"), false, "its ICC profile is broken, and is ignored"},
        {CHUNK("iTXtXML:com.adobe.xmp\0\1"), false, "its XMP is broken, and is ignored"},
        {CHUNK("iTXtTitle\0\0\0\0\0A lake"), false, ""},
        {CHUNK("iCCPname\0\0not deflated"), true, ""},
        {CHUNK("acTL\0\0\0\2\0\0\0\0"), false,
         "it is animated, and only its still picture is used"},
    };
    make_png_with(cases[_i].chunk, cases[_i].size, cases[_i].after_pixels);
    ck_assert_str_eq(assert_file_has("out.png", (hbi_metadata){0}), cases[_i].note);
}
END_TEST

#define EXIF_WITH(orientation)                                                                     \
    "eXIfMM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0" orientation "\0\0\0\0\0\0"

/* Gives the findings, and closes the stream. */
static hbi_findings decode_stream(FILE *stream, const hbi_options *options) {
    hbi_findings findings = {0};
    hbi_image image;
    ck_assert(hbi_decode(&(hbi_input){.stream = stream, .findings = &findings}, options, &image,
                         &(hbc_error){0}));
    hbi_image_free(&image);
    fclose(stream);
    return findings;
}

static FILE *pipe_holding(const char *path) {
    size_t size = 0;
    const char *bytes = read_file(path, &size);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, size), size);
    close(ends[1]);
    return fdopen(ends[0], "rb");
}

START_TEST(png_metadata_may_follow_the_pixels) {
    make_png_with(CHUNK(EXIF_WITH("\6")), true);
    const hbi_findings found[] = {try_decoding_file("out.png", NULL).findings,
                                  decode_stream(fopen("out.png", "rb"), NULL),
                                  decode_stream(pipe_holding("out.png"), NULL)};
    for (size_t i = 0; i < HBC_COUNT(found); i++) {
        ASSERT_SIZE(found[i], 16, 24);
        ck_assert_str_eq(found[i].notes, "");
    }
    make_png_with(CHUNK("iTXtXML:com.adobe.xmp\0\0\0\0\0<x/>"), true);
    ck_assert_str_eq(assert_file_has("out.png", (hbi_metadata){.xmp = {(uint8_t *)"<x/>", 4}}), "");
}
END_TEST

enum { PIPE_LIMIT = 4000 };

/* With late EXIF, and too long for a copy in memory of PIPE_LIMIT bytes. */
static FILE *long_pipe(void) {
    make_png_with(CHUNK(EXIF_WITH("\6")), true);
    add_chunk("out.png", "fiLl", zeros(3 * (size_t)PIPE_LIMIT), false);
    return pipe_holding("out.png");
}

START_TEST(png_metadata_may_follow_the_pixels_in_a_pipe_that_outgrows_memory) {
    hbi_options options = hbi_default_options();
    options.max_memory = PIPE_LIMIT;
    hbi_findings found = decode_stream(long_pipe(), &options);
    ASSERT_SIZE(found, 16, 24);
    ck_assert_str_eq(found.notes, "");
}
END_TEST

START_TEST(only_a_pipe_that_outgrows_memory_needs_a_temporary_folder) {
    FILE *first = long_pipe(), *second = pipe_holding("out.png");
    setenv("TMPDIR", "missing", true);
    hbi_findings found = decode_stream(first, NULL);
    ASSERT_SIZE(found, 16, 24);

    hbi_options options = salvaging();
    options.max_memory = PIPE_LIMIT;
    hbc_error error = {0};
    ck_assert(!hbi_decode(&(hbi_input){.stream = second}, &options, &(hbi_image){0}, &error));
    ASSERT_CONTAINS(error.message, "cannot use a temporary file in missing (TMPDIR)");
    fclose(second);
    unsetenv("TMPDIR");
}
END_TEST

START_TEST(png_xmp_may_be_deflated) {
    static const char start[] = "iTXtXML:com.adobe.xmp\0\1\0en\0";
    uint8_t chunk[200];
    uLongf size = sizeof chunk - sizeof start;
    ck_assert_int_eq(compress(mempcpy(chunk, start, sizeof start), &size, xmp, sizeof xmp), Z_OK);
    make_png_with(chunk, sizeof start + size, false);
    assert_file_has("out.png", (hbi_metadata){.xmp = {xmp, sizeof xmp}});
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, libjpeg_finds_the_metadata_that_is_written);
    tcase_add_test(tests, libpng_finds_the_metadata_that_is_written);
    tcase_add_test(tests, libwebp_finds_the_metadata_that_is_written);
    tcase_add_loop_test(tests, metadata_that_is_written_is_read_back, 0, 3);
    tcase_add_loop_test(tests, a_profile_for_other_channels_is_left_out, 0, 3);
    tcase_add_test(tests, jpeg_refuses_metadata_that_does_not_fit);
    tcase_add_loop_test(tests, a_huge_profile_is_noted, 1, 3);
    tcase_add_loop_test(tests, a_jpeg_profile_with_misnumbered_parts_is_noted, 0, 4);
    tcase_add_test(tests, webp_exif_may_have_the_prefix_of_jpeg);
    tcase_add_loop_test(tests, odd_png_chunks_are_noted, 0, 6);
    tcase_add_test(tests, png_metadata_may_follow_the_pixels);
    tcase_add_test(tests, png_metadata_may_follow_the_pixels_in_a_pipe_that_outgrows_memory);
    tcase_add_test(tests, only_a_pipe_that_outgrows_memory_needs_a_temporary_folder);
    tcase_add_test(tests, png_xmp_may_be_deflated);
}
