/* TIFF that is damaged, or past a limit. */
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tiff_files.h"

#include <stdlib.h>

static const tiff_form forms[] = {
    {PHOTOMETRIC_RGB, 3, 8},
    {PHOTOMETRIC_RGB, 3, 8, COMPRESSION_LZW, PREDICTOR_HORIZONTAL},
    {PHOTOMETRIC_RGB, 4, 16, COMPRESSION_ADOBE_DEFLATE, .is_planar = true, .mode = "wb8",
     .extra_count = 1, .extras = {EXTRASAMPLE_ASSOCALPHA}},
    {PHOTOMETRIC_MINISWHITE, 1, 1, COMPRESSION_CCITTFAX4},
    {PHOTOMETRIC_YCBCR, 3, 8, COMPRESSION_JPEG, .tile_side = 16},
    {PHOTOMETRIC_YCBCR, 3, 8, COMPRESSION_PACKBITS, .tile_side = 16},
    {PHOTOMETRIC_PALETTE, 1, 4, COMPRESSION_PACKBITS},
    {PHOTOMETRIC_RGB, 3, 12, .tile_side = 16, .is_planar = true},
    {PHOTOMETRIC_CIELAB, 3, 8},
    {PHOTOMETRIC_MINISBLACK, 1, 32, COMPRESSION_ZSTD, PREDICTOR_FLOATINGPOINT, SAMPLEFORMAT_IEEEFP},
};

/* libtiff writes the directory last, so a second run on a small picture damages mostly that. */
START_TEST(damaged_copies_end_in_a_picture_or_a_cause) {
    enter_temporary_folder();
    tiff_form form = forms[_i / 2];
    if (_i % 2)
        form.width = form.height = 3;
    hbi_blob file = tiff_of(form, random_samples(form));
    check_mutations((char *)file.bytes, file.size, (int)file.size, _i);
}
END_TEST

START_TEST(a_damaged_strip_fails_quietly_and_the_others_can_be_salvaged) {
    enum { FIRST_STRIP_AT = 16, STRIP_ROWS = 16 };
    enter_temporary_folder();
    tiff_form form = forms[1 + _i];
    hbi_blob file = tiff_of(form, random_samples(form));
    hbi_options options = salvaging();
    attempt whole = try_decoding(file.bytes, file.size, &options);
    memcpy(file.bytes + FIRST_STRIP_AT, "\xff\xff\xff\xd9\0\0\0\0\xff\xff", 10);
    write_file("in.tif", file.bytes, file.size);
    outcome run = RUN_APP("hbthumb", "in.tif", "-o", "out.png");
    ck_assert_msg(strstr(run.err, "hbthumb: in.tif: corrupt TIFF") == run.err, "%s", run.err);
    ck_assert_str_eq(strchr(run.err, '\n'), "\n");

    attempt salvaged = try_decoding(file.bytes, file.size, &options);
    ck_assert(salvaged.findings.is_salvaged);
    hbi_image rest = rows_of(&salvaged.image, STRIP_ROWS, TIFF_HEIGHT - STRIP_ROWS);
    hbi_image expected = rows_of(&whole.image, STRIP_ROWS, TIFF_HEIGHT - STRIP_ROWS);
    ck_assert_int_eq(largest_difference(&rest, &expected), 0);
}
END_TEST

#define GREY_FIELDS(width, height, compression)                                                    \
    NUMBER(TIFFTAG_IMAGEWIDTH, width), NUMBER(TIFFTAG_IMAGELENGTH, height),                        \
        NUMBER(TIFFTAG_BITSPERSAMPLE, 8), NUMBER(TIFFTAG_COMPRESSION, compression),                \
        NUMBER(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)

START_TEST(a_strip_that_is_cut_short_gives_the_rows_before_the_cut) {
    hbi_blob strip = {flat_picture(100, 100, 1, 33).pixels, 10000};
    if (_i == 1)
        for (size_t run = 0; run < strip.size; run += 100)
            strip.bytes[run] = 98; /* PackBits: 99 bytes follow */
    hbi_blob file =
        exif_of(FIELDS(GREY_FIELDS(100 - _i, 100, _i ? COMPRESSION_PACKBITS : COMPRESSION_NONE),
                       {TIFFTAG_STRIPOFFSETS, EXIF_LONG, strip, .points_to_value = true},
                       NUMBER(TIFFTAG_STRIPBYTECOUNTS, strip.size)),
                NULL);
    size_t size = file.size - 4050;
    ck_assert_str_eq(refusal_of(file.bytes, size), "the file is truncated");
    hbi_options options = salvaging();
    attempt result = try_decoding(file.bytes, size, &options);
    ASSERT_DONE(result);
    ck_assert_int_eq(*pixel_at(&result.image, 98, 58), 33);
    ck_assert_int_eq(*pixel_at(&result.image, 98, 59), 128);
}
END_TEST

/* Every tile has the same place and size. */
static hbi_blob tiled_file(hbi_size picture, hbi_size tile, uint32_t place, uint32_t size) {
    size_t count =
        (size_t)((picture.width - 1) / tile.width + 1) * ((picture.height - 1) / tile.height + 1);
    uint32_t *places = free_after_test(calloc(2 * count, sizeof *places)), *sizes = places + count;
    for (size_t i = 0; i < count; i++) {
        places[i] = place;
        sizes[i] = size;
    }
    return exif_of(FIELDS(GREY_FIELDS(picture.width, picture.height, COMPRESSION_PACKBITS),
                          NUMBER(TIFFTAG_TILEWIDTH, tile.width),
                          NUMBER(TIFFTAG_TILELENGTH, tile.height),
                          {TIFFTAG_TILEOFFSETS, EXIF_LONG, words(places, count)},
                          {TIFFTAG_TILEBYTECOUNTS, EXIF_LONG, words(sizes, count)}),
                   NULL);
}

START_TEST(a_small_file_that_would_cost_much_is_refused) {
    enum { RUNS_AT = 1 << 14, RUNS_SIZE = 1 << 19 };
    hbi_blob runs = {memset(free_after_test(malloc(RUNS_SIZE)), 0x81, RUNS_SIZE), RUNS_SIZE};
    const struct {
        hbi_blob file;
        const char *cause;
    } cases[] = {
        {exif_of(FIELDS(GREY_FIELDS(900000, 900000, COMPRESSION_LZW)), NULL), "--max-pixels"},
        {tiled_file((hbi_size){1, 16000}, (hbi_size){1 << 24, 16}, 8, 9), "--max-pixels"},
        {tiled_file((hbi_size){1, 1}, (hbi_size){1 << 16, 1 << 16}, 8, 9), "--max-memory"},
        {JOINED(tiled_file((hbi_size){512, 512}, (hbi_size){16, 16}, RUNS_AT, RUNS_SIZE / 2), runs),
         "overlap"},
        {tiled_file((hbi_size){32, 32}, (hbi_size){16, 16}, 0, 0), "a strip or tile is missing"},
        {exif_of(FIELDS(GREY_FIELDS(1, 1, COMPRESSION_JP2000), NUMBER(TIFFTAG_STRIPOFFSETS, 8),
                        NUMBER(TIFFTAG_STRIPBYTECOUNTS, 1)),
                 NULL),
         "JPEG 2000 compression"},
    };
    for (size_t i = 0; i < HBC_COUNT(cases); i++)
        ASSERT_CONTAINS(refusal_of(cases[i].file.bytes, cases[i].file.size), cases[i].cause);
}
END_TEST

START_TEST(jbig_is_read_unless_it_states_a_size_of_its_own) {
    enum { WIDTH_AT = 8 + 4 };
    enter_temporary_folder();
    tiff_form form = {PHOTOMETRIC_MINISWHITE, 1, 1, COMPRESSION_JBIG, .strip_rows = TIFF_HEIGHT,
                      .reverses_bits = _i};
    hbi_blob file = tiff_of(form, random_samples(form));
    attempt whole = try_tiff(file);
    ASSERT_DONE(whole);
    memset(file.bytes + WIDTH_AT, 0x7e, 8);
    ASSERT_CONTAINS(refusal_of(file.bytes, file.size), "for another picture");
}
END_TEST

START_TEST(a_chain_of_directories_that_loops_ends) {
    enum { FIRST_AT = 4, ENTRY_SIZE = 12 };
    enter_temporary_folder();
    tiff_form form = {PHOTOMETRIC_MINISBLACK, 1, 8, .mode = "wb"};
    hbi_blob file = tiff_of(form, random_samples(form));
    uint8_t *directory = file.bytes + (file.bytes[FIRST_AT + 2] << 8 | file.bytes[FIRST_AT + 3]);
    memcpy(directory + 2 + (size_t)directory[1] * ENTRY_SIZE, file.bytes + FIRST_AT, 4);
    attempt result = try_tiff(file);
    ASSERT_DONE(result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, damaged_copies_end_in_a_picture_or_a_cause, 0, 2 * HBC_COUNT(forms));
    tcase_add_loop_test(tests, a_damaged_strip_fails_quietly_and_the_others_can_be_salvaged, 0, 4);
    tcase_add_loop_test(tests, a_strip_that_is_cut_short_gives_the_rows_before_the_cut, 0, 2);
    tcase_add_test(tests, a_small_file_that_would_cost_much_is_refused);
    tcase_add_loop_test(tests, jbig_is_read_unless_it_states_a_size_of_its_own, 0, 2);
    tcase_add_test(tests, a_chain_of_directories_that_loops_ends);
}
