/* Reading BMP. The Python tests compare the usual kinds with Pillow. */
#include "checks.h"

enum { UNCOMPRESSED, RLE8, RLE4, BIT_FIELDS, JPEG, PNG, ALPHA_BIT_FIELDS };

typedef struct {
    int width, height, bits, compression;
    hbi_blob later_fields; /* of the header, after its first 40 bytes */
    hbi_blob table;        /* a palette, or masks */
} bmp_form;

static hbi_blob with_file_header(hbi_blob headers, hbi_blob rows) {
    return JOINED(BYTES("BM"), LONGS(0, 0, 14 + headers.size), headers, rows);
}

static hbi_blob bmp(bmp_form form, hbi_blob rows) {
    hbi_blob header = JOINED(LONGS(40 + form.later_fields.size, form.width, form.height),
                             SHORTS(1, form.bits), LONGS(form.compression, 0, 3937, 7874, 0, 0));
    return with_file_header(JOINED(header, form.later_fields, form.table), rows);
}

#define PALETTE BYTES("cba.fed.ihg.")

START_TEST(rows_lie_either_way_up) {
    check_example(
        (example){bmp((bmp_form){1, 2, 24}, BYTES("fed.cba.")), 3, BYTES("abcdef"), .spare = 1});
    check_example((example){bmp((bmp_form){2, -1, 32}, BYTES("cba1fed2")), 3, BYTES("abcdef")});
}
END_TEST

START_TEST(a_picture_of_several_bands_reads_back) {
    enter_temporary_folder();
    hbi_image photo = photo_like(401, 500, 3 + _i, 1);
    ck_assert(hbi_encode_file(&photo, "out.bmp", NULL, &(hbc_error){0}));
    check_pixels((example){file_blob("out.bmp"), photo.channels, pixels_of(&photo)});
}
END_TEST

START_TEST(palettes_may_be_short_or_old) {
    hbi_blob core = JOINED(LONGS(12), SHORTS(2, 1, 1, 1), BYTES("cbafed"));
    check_example(
        (example){with_file_header(core, BYTES("\x80...")), 3, BYTES("defabc"), .spare = 3});
    check_example((example){bmp((bmp_form){3, 1, 2, .table = PALETTE}, BYTES("\x90")), 3,
                            BYTES("ghidefabc")});
    check_example((example){bmp((bmp_form){2, 1, 8, .table = PALETTE}, BYTES("\1\3")), 3,
                            BYTES("def\0\0\0"), "not in its palette"});
    check_example((example){bmp((bmp_form){2, 1, 4, .table = BYTES("aaa.bbb.")}, BYTES("\x10")), 1,
                            BYTES("ba")});
}
END_TEST

START_TEST(masks_give_alpha_and_depth) {
    hbi_blob nibbles = LONGS(0xf00, 0xf0, 0xf, 0xf000), rgba = BYTES("\x22\x33\x44\x11");
    check_example(
        (example){bmp((bmp_form){1, 1, 16, BIT_FIELDS, nibbles}, SHORTS(0x1234)), 4, rgba});
    check_example((example){
        bmp((bmp_form){1, 1, 16, ALPHA_BIT_FIELDS, .table = nibbles}, SHORTS(0x1234)), 4, rgba});
    bmp_form deep = {1, 1, 32, BIT_FIELDS, .table = LONGS(0x3ff00000, 0xffc00, 0x3ff)};
    hbi_blob file = bmp(deep, LONGS(1023 << 20 | 512 << 10 | 1));
    check_example((example){file, 3, SHORTS(65535, 32800, 64)});
    ck_assert_mem_eq(try_decoding(file.bytes, file.size, NULL).image.pixels, "\xff\x80\0", 3);
    check_loss(file, "its depth");
}
END_TEST

START_TEST(an_embedded_profile_is_applied) {
    hbi_blob profile = linear_profile();
    bmp_form form = {1, 1, 24,
                     .later_fields = JOINED(zeros(16), BYTES("DEBM"), zeros(52),
                                            LONGS(124 + 4, profile.size, 0))};
    hbi_blob bare = bmp(form, BYTES("\x80\x80\x80.")), file = JOINED(bare, profile);
    check_example((example){file, 3, BYTES("\xbc\xbc\xbc"), .spare = profile.size + 1});
    check_pixels((example){bare, 3, BYTES("\x80\x80\x80"), "ICC profile is broken"});
    check_loss(file, "its ICC profile");
}
END_TEST

START_TEST(the_resolution_is_kept) {
    hbi_blob file = bmp((bmp_form){1, 1, 24}, BYTES("bgr."));
    hbi_resolution resolution =
        try_decoding(file.bytes, file.size, NULL).image.metadata->resolution;
    ck_assert_double_eq_tol(resolution.x, 100, 0.01);
    ck_assert_double_eq_tol(resolution.y, 200, 0.01);
}
END_TEST

static hbi_blob runs(int bits, hbi_blob codes) {
    return bmp((bmp_form){3, 2, bits, bits == 8 ? RLE8 : RLE4, .table = BYTES("aaa.bbb.ccc.")},
               codes);
}

START_TEST(runs_are_decoded) {
    check_example(
        (example){runs(8, BYTES("\3\1\0\0\0\3\2\0\1.\0\1")), 1, BYTES("cabbbb"), .spare = 2});
    check_example(
        (example){runs(4, BYTES("\4\x12\0\0\0\3\x20\x10\0\1")), 1, BYTES("cabbcb"), .spare = 2});
    check_example((example){runs(8, BYTES("\1\1\0\2\1\1\1\2\0\1")), 1, BYTES("aacbaa"), "gaps"});
    check_refusal(bmp((bmp_form){30000, 30000, 8, RLE8, .table = BYTES("aaa.")}, BYTES("\0\1")),
                  "holds no data for over");
    check_refusal(runs(8, BYTES("\x40\1\0\1")), "runs do not fit");
    check_refusal(runs(8, JOINED(BYTES("\3\1"), zeros(10))), "runs do not fit");
}
END_TEST

START_TEST(salvage_gives_the_bottom_rows) {
    attempt plain = try_salvaging(bmp((bmp_form){1, 2, 24}, BYTES("cba.f")));
    ck_assert_mem_eq(plain.image.pixels, "\200\200\200abc", 6);
    ck_assert_mem_eq(try_salvaging(runs(8, BYTES("\3\1\0\0\1"))).image.pixels, "\200\200\200bbb",
                     6);
}
END_TEST

START_TEST(bad_headers_are_refused_with_the_cause) {
    hbi_blob rows = zeros(8);
    check_refusal(bmp((bmp_form){0, 1, 24}, rows), "no pixels");
    check_refusal(bmp((bmp_form){1, INT32_MIN, 24}, rows), "no side may be over");
    check_refusal(bmp((bmp_form){40000, 40000, 24}, rows), "--max-pixels");
    check_refusal(bmp((bmp_form){1, 1, 0, PNG}, rows), "wraps a PNG");
    check_refusal(bmp((bmp_form){1, 1, 64}, rows), "64 bits a pixel");
    check_refusal(bmp((bmp_form){1, 1, 24, .later_fields = zeros(4)}, rows), "no known version");
    check_refusal(bmp((bmp_form){1, 1, 16, BIT_FIELDS, LONGS(5, 2, 8)}, rows), "masks");
    check_refusal(bmp((bmp_form){1, 1, 32, BIT_FIELDS}, LONGS(1, 2, 4, 0)), "start in its header");
}
END_TEST

START_TEST(only_runs_hold_the_picture) {
    bmp_form form = {2000, 1000, 8, .table = PALETTE};
    ASSERT_DONE(try_within_memory(bmp(form, zeros(2000000)), 1 << 20));
    form.compression = RLE8;
    attempt held = try_within_memory(bmp(form, BYTES("\0\1")), 1 << 20);
    ASSERT_CONTAINS(held.error.message, "--max-memory");
}
END_TEST

START_TEST(replacing_is_refused_if_it_would_lose_something) {
    bmp_form form = {2, 1, 32};
    check_loss(bmp(form, BYTES("bgr\0bgr\0")), NULL);
    check_loss(bmp(form, BYTES("bgr\377bgr\377")), NULL);
    check_loss(bmp(form, BYTES("bgr\0bgr\377")), "the spare bits");
    check_loss(JOINED(bmp(form, zeros(8)), BYTES("\xff\xd8\xff")), "its further pictures");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, rows_lie_either_way_up);
    tcase_add_loop_test(tests, a_picture_of_several_bands_reads_back, 0, 2);
    tcase_add_test(tests, palettes_may_be_short_or_old);
    tcase_add_test(tests, masks_give_alpha_and_depth);
    tcase_add_test(tests, an_embedded_profile_is_applied);
    tcase_add_test(tests, the_resolution_is_kept);
    tcase_add_test(tests, runs_are_decoded);
    tcase_add_test(tests, salvage_gives_the_bottom_rows);
    tcase_add_test(tests, bad_headers_are_refused_with_the_cause);
    tcase_add_test(tests, only_runs_hold_the_picture);
    tcase_add_test(tests, replacing_is_refused_if_it_would_lose_something);
}
