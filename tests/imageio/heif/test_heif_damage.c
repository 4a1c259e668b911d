#include "files.h"
#include "heif_files.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The tests loop over these. */
static const char *const codings[] = {"", "-A"};

static heif_parts grid_of_four(const char *flags) {
    enter_temporary_folder();
    hbi_image photo = photo_like(120, 100, 3, 1);
    heif_parts parts = {0};
    add_grid(&parts, &photo, flags);
    return parts;
}

static void assert_refused(hbi_blob file, const hbi_options *options, const char *cause) {
    attempt result = try_heif(file, options);
    ck_assert_int_eq(result.error.status, HBC_ERROR_DATA);
    ASSERT_CONTAINS(result.error.message, cause);
}

START_TEST(a_truncated_grid_is_refused_and_salvage_gives_its_whole_tiles) {
    heif_parts parts = grid_of_four(codings[_i]);
    hbi_blob file = assembled(&parts);
    hbi_image whole = decoded_heif(file);
    for (size_t size = 30; size < file.size; size += 61)
        assert_refused((hbi_blob){file.bytes, size}, NULL, "the file is truncated");
    file.size -= parts.items[parts.count].data.size + 50;
    hbi_options options = salvaging();
    attempt result = try_heif(file, &options);
    ck_assert(result.is_done && result.findings.is_salvaged);
    hbi_image expected = rows_of(&whole, 0, 63), top = rows_of(&result.image, 0, 63);
    ck_assert_int_eq(largest_difference(&top, &expected), 0);
    ck_assert_mem_eq(pixel_at(&result.image, 100, 90), "\x80\x80\x80", 3);
}
END_TEST

/* A few changed bytes may decode to another picture that ends in the right place. */
START_TEST(corrupt_coded_data_is_found) {
    enum { TRIES = 40 };
    enter_temporary_folder();
    hbi_image photo = photo_like(256, 128, 3, 2);
    const char *flags = _i ? "-A" : "-q 50 -p x265:ctu=16 -p x265:wpp=0";
    hbi_blob file = encoded_by_libheif(&photo, flags);
    rng random = {3};
    int found = 0;
    for (int i = 0; i < TRIES; i++) {
        hbi_blob copy = JOINED(file);
        random_fill(&random, copy.bytes + copy.size - random_between(&random, 300, 1000), 16);
        found += strstr(try_heif(copy, NULL).error.message, "its data is corrupt") != NULL;
    }
    ck_assert_int_ge(found, TRIES - 2);
    memset(file.bytes + file.size - 500, 0, 500);
    assert_refused(file, NULL, "its data is corrupt");
}
END_TEST

/* The coded data is that of the top half alone, which ends properly, so libde265 sees no fault. */
START_TEST(a_slice_that_stops_early_is_found_and_salvaged_with_grey) {
    enter_temporary_folder();
    hbi_image whole = flat_picture(64, 128, 3, 30), top = flat_picture(64, 64, 3, 30);
    heif_parts parts = {0}, other = {0};
    add_coded(&parts, encoded_by_libheif(&whole, "-p x265:ctu=64 -p x265:wpp=0"));
    add_coded(&other, encoded_by_libheif(&top, "-p x265:ctu=64 -p x265:wpp=0"));
    parts.items[1].data = other.items[1].data;
    assert_refused(assembled(&parts), NULL, "its data is corrupt");
    hbi_options options = salvaging();
    attempt result = try_heif(assembled(&parts), &options);
    ASSERT_DONE(result);
    hbi_image above = rows_of(&result.image, 0, 64), below = rows_of(&result.image, 64, 64);
    hbi_image grey = flat_picture(64, 64, 3, 128);
    ck_assert_int_le(largest_difference(&above, &top), 1);
    ck_assert_int_eq(largest_difference(&below, &grey), 0);
}
END_TEST

START_TEST(sizes_are_checked_before_decoding) {
    heif_parts grid = grid_of_four(codings[_i]), parts = grid;
    hbi_options options = hbi_default_options();
    options.max_pixels = 120 * 100 - 1;
    assert_refused(assembled(&grid), &options, "--max-pixels");
    options = hbi_default_options();
    options.max_memory = 30000;
    hbi_blob file = assembled(&grid);
    ASSERT_CONTAINS(try_shrinking(file.bytes, file.size, 4, &options).error.message,
                    "--max-memory");

    parts.items[parts.primary].data = JOINED(NUMBERS(1, 0, 0, 1, 1), NUMBERS(2, 30000, 100));
    assert_refused(assembled(&parts), NULL, "its tiles do not fit");

    /* This is far larger than the boxes say, as the first tile and then as a later one. */
    hbi_image large = flat_picture(256, 256, 3, 9);
    int id = add_coded(&grid, encoded_by_libheif(&large, codings[_i]));
    hbi_blob properties = grid.items[id].properties;
    grid.items[id].properties = JOINED(boxed("ispe", WORDS(0, 64, 64)), properties);
    for (int tile = 2; tile <= 3; tile++) {
        parts = grid;
        parts.items[tile] = parts.items[id];
        assert_refused(assembled(&parts), NULL,
                       tile == 2 ? "its coded size" : "its data is corrupt");
    }
}
END_TEST

/* One tile is decoded 8192 times, and 4 of its pixels show each time. */
START_TEST(a_small_picture_cannot_hide_a_great_deal_of_decoding) {
    enum { COLUMNS = 128, ROWS = 64 };
    heif_parts parts = grid_of_four(codings[_i]);
    parts.items[1].data =
        JOINED(NUMBERS(1, 0, 0, ROWS - 1, COLUMNS - 1), NUMBERS(2, 2 * COLUMNS, 2 * ROWS));
    parts.items[2].properties = JOINED(boxed("ispe", WORDS(0, 2, 2)), parts.items[2].properties);
    hbi_blob ids = NUMBERS(2, 2);
    while (ids.size / 2 < COLUMNS * ROWS)
        ids = JOINED(ids, ids);
    parts.references = boxed("dimg", JOINED(NUMBERS(2, 1, COLUMNS * ROWS), ids));
    assert_refused(assembled(&parts), NULL, "its tiles do not fit");
}
END_TEST

START_TEST(an_unknown_property_is_refused_by_name_only_if_it_is_essential) {
    heif_parts parts = grid_of_four("");
    add_property(&parts, 1 + _i, "iscl", NUMBERS(2, 0, 0, 1, 2, 1, 1));
    add_property(&parts, 1 + _i, "pixi", NUMBERS(1, 0, 0, 0, 0, 3, 8, 8, 8));
    parts.essential = "pixi";
    decoded_heif(assembled(&parts));
    parts.essential = "iscl";
    assert_refused(assembled(&parts), NULL, "needs the property 'iscl'");
}
END_TEST

START_TEST(other_codings_are_refused_by_name) {
    heif_parts parts = {.primary = 1};
    add_item(&parts, "vvc1", WORDS(0));
    assert_refused(assembled(&parts), NULL, "'vvc1'");
}
END_TEST

static hbi_blob file_with_everything(const char *flags) {
    heif_parts parts = grid_of_four(text_of("%s -q 20", flags));
    hbi_image alpha = photo_like(64, 64, 1, 4);
    int id = add_coded(&parts, encoded_by_libheif(&alpha, text_of("%s -q 20", flags)));
    make_alpha(&parts, id, parts.primary);
    add_colour_codes(&parts, parts.primary, 1, 13, 6, true);
    add_property(&parts, parts.primary, "clap", WORDS(100, 1, 90, 1, 0, 1, 0, 1));
    add_property(&parts, parts.primary, "irot", NUMBERS(1, 1));
    add_reference(&parts, "cdsc", add_item(&parts, "Exif", BYTES("\0\0\0\0MM\0*")), parts.primary);
    return assembled(&parts);
}

static hbi_blob file_to_damage(int kind, const char *flags) {
    if (kind == 0)
        return file_with_everything(flags);
    enter_temporary_folder();
    hbi_image photo = photo_like(96, 72, 3, 5), deep = deepened(&photo);
    heif_parts parts = {0};
    add_coded(&parts,
              encoded_by_libheif(kind == 1 ? &photo : &deep, text_of("%s -q 30 -b 12", flags)));
    return kind == 1 ? assembled(&parts) : assembled_as_sequence(&parts);
}

START_TEST(damaged_copies_do_no_harm_and_print_nothing) {
    hbi_blob file = file_to_damage(_i / 2, codings[_i % 2]);
    int kept = dup(STDERR_FILENO), printed = creat("printed", 0600);
    dup2(printed, STDERR_FILENO);
    check_mutations((char *)file.bytes, file.size,
                    (int)place_of((char *)file.bytes, file.size, "mdat") + 40, _i);
    dup2(kept, STDERR_FILENO);
    close(kept);
    close(printed);
    ck_assert_str_eq(read_file("printed", NULL), "");
}
END_TEST

START_TEST(a_missing_library_is_named_by_its_package) {
    heif_parts parts = grid_of_four(codings[_i]);
    check_missing_library(assembled(&parts), _i ? "libaom.so.3" : "libde265.so.0",
                          _i ? "needs the package libaom3" : "needs the package libde265-0");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_truncated_grid_is_refused_and_salvage_gives_its_whole_tiles, 0, 2);
    tcase_add_loop_test(tests, corrupt_coded_data_is_found, 0, 2);
    tcase_add_test(tests, a_slice_that_stops_early_is_found_and_salvaged_with_grey);
    tcase_add_loop_test(tests, sizes_are_checked_before_decoding, 0, 2);
    tcase_add_loop_test(tests, a_small_picture_cannot_hide_a_great_deal_of_decoding, 0, 2);
    tcase_add_loop_test(tests, an_unknown_property_is_refused_by_name_only_if_it_is_essential, 0,
                        2);
    tcase_add_test(tests, other_codings_are_refused_by_name);
    tcase_add_loop_test(tests, damaged_copies_do_no_harm_and_print_nothing, 0, 6);
    tcase_add_loop_test(tests, a_missing_library_is_named_by_its_package, 0, 2);
}
