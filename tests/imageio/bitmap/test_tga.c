/* Reading TGA. The Python tests compare the usual kinds with Pillow. */
#include "checks.h"

enum { COLOUR_MAPPED = 1, TRUE_COLOUR, GREY, RUN_LENGTH = 8 };
enum { RIGHT_TO_LEFT = 0x10, TOP_DOWN = 0x20 };

typedef struct {
    int type, width, height, bits, descriptor;
    int map_first, map_bits;
    hbi_blob map, id;
} tga_form;

static hbi_blob tga(tga_form form, hbi_blob rows) {
    size_t count = form.map_bits ? form.map.size * 8 / form.map_bits : 0;
    uint8_t start[] = {form.id.size, count > 0, form.type}, map_bits = form.map_bits;
    return JOINED({start, sizeof start}, SHORTS(form.map_first, count), {&map_bits, 1},
                  SHORTS(0, 0, form.width, form.height, form.descriptor << 8 | form.bits), form.id,
                  form.map, rows);
}

static hbi_blob with_alpha_type(hbi_blob file, uint8_t type) {
    return JOINED(file, SHORTS(495), zeros(492), {&type, 1}, LONGS(file.size, 0),
                  BYTES("TRUEVISION-XFILE.\0"));
}

START_TEST(the_origin_may_be_at_any_corner) {
    static const char *const shown[] = {"defabc", "fedcba", "abcdef", "cbafed"};
    hbi_blob file = tga((tga_form){GREY, 3, 2, 8, _i * RIGHT_TO_LEFT}, BYTES("abcdef"));
    check_example((example){file, 1, string_blob(shown[_i])});
}
END_TEST

START_TEST(packets_may_cross_rows) {
    tga_form form = {TRUE_COLOUR | RUN_LENGTH, 2, 3, 24, TOP_DOWN | RIGHT_TO_LEFT,
                     .id = BYTES("id")};
    check_example(
        (example){tga(form, BYTES("\202cba\2fedihglkj")), 3, BYTES("abcabcdefabcjklghi")});
    check_example(
        (example){tga(form, BYTES("\207cba")), 3, BYTES("abcabcabcabcabcabc"), "past the end"});
    attempt salvaged = try_salvaging(tga(form, BYTES("\202cba\2f")));
    ck_assert_mem_eq(salvaged.image.pixels, "abcabc\x80", 7);
}
END_TEST

START_TEST(a_large_picture_reads_back) {
    enter_temporary_folder();
    hbi_image photo = photo_like(301, 300, 3 + _i, 1);
    ck_assert(hbi_encode_file(&photo, "out.tga", NULL, &(hbc_error){0}));
    hbi_blob file = file_blob("out.tga");
    check_pixels((example){file, photo.channels, pixels_of(&photo)});
    attempt held = try_within_memory(file, 100000);
    ASSERT_CONTAINS(held.error.message, "--max-memory");
}
END_TEST

START_TEST(palettes_have_any_depth_and_start) {
    tga_form form = {COLOUR_MAPPED, 2, 1, 8, .map_first = 5, 24, BYTES("cbafed")};
    check_example((example){tga(form, BYTES("\6\5")), 3, BYTES("defabc")});
    form.map_bits = 16, form.map = SHORTS(0x7c00, 0x8001);
    check_example((example){tga(form, BYTES("\6\5")), 3, BYTES("\0\0\x08\xff\0\0")});
    form.map_bits = 32, form.map = BYTES("cba\0fed1");
    check_example((example){tga(form, BYTES("\6\5")), 4, BYTES("def1abc\0")});
    form.map = BYTES("cba\0fed\0");
    check_example((example){tga(form, BYTES("\6\5")), 3, BYTES("defabc")});
}
END_TEST

START_TEST(unstated_alpha_counts_unless_it_is_blank) {
    tga_form form = {TRUE_COLOUR, 2, 1, 32};
    check_example((example){tga(form, BYTES("cba\0fed1")), 4, BYTES("abc\0def1")});
    check_example((example){tga(form, BYTES("cba\0fed\0")), 4, BYTES("abc\377def\377")});
    form.descriptor = 8;
    check_example((example){tga(form, BYTES("cba\0fed\0")), 4, BYTES("abc\0def\0")});
}
END_TEST

START_TEST(a_sixteenth_bit_is_alpha_only_if_stated) {
    tga_form form = {TRUE_COLOUR, 2, 1, 16};
    check_example((example){tga(form, SHORTS(0xfc00, 0x1f)), 3, BYTES("\xff\0\0\0\0\xff")});
    form.descriptor = 1;
    check_example((example){tga(form, SHORTS(0xfc00, 0x1f)), 4, BYTES("\xff\0\0\xff\0\0\xff\0")});
    check_example((example){tga(form, SHORTS(0x7c00, 0x1f)), 4, BYTES("\xff\0\0\xff\0\0\xff\xff")});
}
END_TEST

START_TEST(the_extension_area_tells_the_kind_of_alpha) {
    hbi_blob file = tga((tga_form){TRUE_COLOUR, 1, 1, 32, 8}, BYTES("\3\2\1\x33"));
    check_pixels((example){with_alpha_type(file, 0), 3, BYTES("\1\2\3")});
    check_pixels((example){with_alpha_type(file, 3), 4, BYTES("\1\2\3\x33")});
    check_example((example){with_alpha_type(file, 4), 4, BYTES("\x05\x0a\x0f\x33"), .spare = 521});
    check_loss(file, NULL);
    check_loss(with_alpha_type(file, 3), "its extension");
    check_loss(tga((tga_form){GREY, 1, 1, 8, .id = BYTES("mine")}, BYTES("a")), "its image ID");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_origin_may_be_at_any_corner, 0, 4);
    tcase_add_test(tests, packets_may_cross_rows);
    tcase_add_loop_test(tests, a_large_picture_reads_back, 0, 2);
    tcase_add_test(tests, palettes_have_any_depth_and_start);
    tcase_add_test(tests, unstated_alpha_counts_unless_it_is_blank);
    tcase_add_test(tests, a_sixteenth_bit_is_alpha_only_if_stated);
    tcase_add_test(tests, the_extension_area_tells_the_kind_of_alpha);
}
