/* Reading GIF. The Python tests compare the usual kinds with Pillow. */
#include "checks.h"

#include <gif_lib.h>
#include <string.h>
#include <sys/param.h>

/* Files by hand */

#define TRAILER BYTES(";")
#define CLEAR_INDEX(index) BYTES("!\xf9\4\1\0\0" index "\0")
/* Codes of 3 bits: clear, 1, 2 and end. */
#define ONE_TWO BYTES("\2\2\x8c\x0a\0")

/* With a palette of four colours. */
static hbi_blob screen(int width, int height) {
    return JOINED(BYTES("GIF89a"), SHORTS(width, height), BYTES("\x81\3\0abcdef\x80\x80\x80jkl"));
}

static hbi_blob frame(int left, int top, int width, int height, hbi_blob data) {
    return JOINED(BYTES(","), SHORTS(left, top, width, height), BYTES("\0"), data);
}

static hbi_blob two_pixels_after(hbi_blob extensions) {
    return JOINED(screen(2, 1), extensions, frame(0, 0, 2, 1, ONE_TWO), TRAILER);
}

START_TEST(a_frame_lies_on_its_canvas) {
    hbi_blob inner = JOINED(frame(1, 1, 1, 2, ONE_TWO), TRAILER);
    hbi_blob shown = BYTES("abcabcabcdefabc\x80\x80\x80");
    check_example((example){JOINED(screen(2, 3), inner), 3, shown, .spare = 2});
    check_example((example){JOINED(screen(1, 0), inner), 3, shown, .spare = 2});
    hbi_blob clear = JOINED(screen(3, 1), CLEAR_INDEX("\2"), frame(0, 0, 2, 1, ONE_TWO), TRAILER);
    check_example((example){clear, 4, BYTES("def\xff\x80\x80\x80\0\x80\x80\x80\0"), .spare = 2});
}
END_TEST

START_TEST(a_frame_may_have_its_own_palette_or_none) {
    hbi_blob place = JOINED(BYTES(","), SHORTS(0, 0, 2, 1)), rest = JOINED(ONE_TWO, TRAILER);
    hbi_blob bare = JOINED(BYTES("GIF87a"), SHORTS(2, 1), zeros(3));
    check_example((example){JOINED(screen(2, 1), place, BYTES("\201ABCDEFGHIJKL"), rest), 3,
                            BYTES("DEFGHI"), .spare = 2});
    check_example((example){JOINED(bare, place, BYTES("\200ABCDEF"), rest), 3, BYTES("DEF\0\0\0"),
                            "not in its palette", 2});
    check_example((example){JOINED(bare, place, zeros(1), rest), 1, BYTES("\1\2"), .spare = 2});
}
END_TEST

START_TEST(oddities_are_noted) {
    hbi_blob head = screen(2, 1), one = frame(0, 0, 2, 1, ONE_TWO),
             shown = BYTES("def\x80\x80\x80");
    hbi_blob animation = JOINED(head, one, CLEAR_INDEX("\1"), one, TRAILER);
    check_pixels((example){animation, 3, shown, "animated"});
    check_pixels((example){JOINED(head, one), 3, shown, "cut short"});
    check_pixels((example){two_pixels_after(zeros(1)), 3, shown, "stray bytes"});
    /* The codes are clear, 1, 6 and 7, which make six pixels. */
    hbi_blob surplus = JOINED(head, frame(0, 0, 2, 1, BYTES("\2\2\x8c\x0f\0")), TRAILER);
    check_pixels((example){surplus, 3, BYTES("defdef"), "past its last pixel"});
    check_loss(two_pixels_after(NOTHING), NULL);
    check_loss(animation, "the frames of its animation");
    check_loss(two_pixels_after(BYTES("!\xfe\4mine\0")), "its comments");
}
END_TEST

START_TEST(faults_are_refused_with_the_cause) {
    hbi_blob head = screen(2, 1);
    check_refusal(JOINED(head, TRAILER), "holds no picture");
    check_refusal(JOINED(head, frame(0, 0, 0, 1, ONE_TWO), TRAILER), "no pixels");
    check_refusal(JOINED(head, frame(0, 0, 3, 1, ONE_TWO), TRAILER), "ends early");
    check_refusal(JOINED(head, frame(40000, 40000, 2, 1, ONE_TWO), TRAILER), "--max-pixels");
    check_refusal(JOINED(screen(9000, 9000), frame(0, 0, 2, 1, ONE_TWO), TRAILER),
                  "holds no data for over");
    /* The codes are clear, 1 and 7, of which the last does not exist yet. */
    check_refusal(JOINED(head, frame(0, 0, 2, 1, BYTES("\2\2\xcc\x0b\0")), TRAILER), "corrupt");
}
END_TEST

START_TEST(a_profile_is_applied) {
    hbi_blob profile = linear_profile(), blocks = BYTES("!\xff\13ICCRGBG1012");
    for (size_t at = 0; at < profile.size; at += UINT8_MAX) {
        uint8_t size = MIN(profile.size - at, UINT8_MAX);
        blocks = JOINED(blocks, {&size, 1}, {profile.bytes + at, size});
    }
    hbi_blob file = two_pixels_after(JOINED(blocks, zeros(1)));
    ck_assert_mem_eq(try_decoding(file.bytes, file.size, NULL).image.pixels + 3, "\xbc\xbc\xbc", 3);
    check_mutations((char *)file.bytes, file.size, 60, 1);
}
END_TEST

START_TEST(xmp_is_read_without_its_ramp) {
    hbi_blob xmp = xmp_with("tiff:Orientation=\"6\"", ""), ramp = zeros(256);
    for (size_t i = 0; i < ramp.size; i++)
        ramp.bytes[i] = UINT8_MAX - i;
    hbi_blob file =
        two_pixels_after(JOINED(BYTES("!\xff\13XMP DataXMP"), xmp, BYTES("\1"), ramp, zeros(1)));
    ASSERT_SIZE(try_decoding(file.bytes, file.size, NULL).image, 1, 2);
    hbi_options options = hbi_default_options();
    options.keep_metadata = options.no_rotate = true;
    hbi_blob kept = try_decoding(file.bytes, file.size, &options).image.metadata->xmp;
    ck_assert_uint_eq(kept.size, xmp.size);
    ck_assert_mem_eq(kept.bytes, xmp.bytes, xmp.size);
    check_mutations((char *)file.bytes, file.size, 60, 1);
}
END_TEST

START_TEST(a_missing_giflib_is_named) {
    hbi_blob file = two_pixels_after(NOTHING);
    check_missing_library(file, "libgif.so.7", "reading GIF needs the package libgif7");
}
END_TEST

/* Files by giflib */

/* Its levels must be below 2^bits. */
static hbi_blob coded(const hbi_image *grey, int bits, bool is_interlaced) {
    GifColorType levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = (GifColorType){i, i, i};
    enter_temporary_folder();
    GifFileType *gif = EGifOpenFileName("out.gif", false, &(int){0});
    ck_assert(EGifPutScreenDesc(gif, grey->width, grey->height, 8, 0,
                                &(ColorMapObject){1 << bits, bits, false, levels}));
    ck_assert(EGifPutImageDesc(gif, 0, 0, grey->width, grey->height, is_interlaced, NULL));
    /* A row's pass is told by the lowest bit that is set in its number. */
    for (int lowest = 8; lowest >= 1; lowest /= 2)
        for (int y = 0; y < grey->height; y++)
            if (is_interlaced ? ((y | 8) & -(y | 8)) == lowest : lowest == 8)
                ck_assert(EGifPutLine(gif, pixel_at(grey, 0, y), grey->width));
    ck_assert(EGifCloseFile(gif, &(int){0}));
    return file_blob("out.gif");
}

static hbi_image with_bits(hbi_image grey, int bits) {
    for (size_t i = 0; i < pixels_of(&grey).size; i++)
        grey.pixels[i] >>= 8 - bits;
    return grey;
}

START_TEST(codes_of_every_width_are_decoded) {
    int bits = 1 + _i;
    hbi_image grey = with_bits(photo_like(333, 201 + _i, 1, _i), bits);
    check_pixels((example){coded(&grey, bits, _i % 2), 1, pixels_of(&grey)});
}
END_TEST

START_TEST(long_strings_span_rows) {
    hbi_image flat = flat_picture(_i ? 3 : 65535, _i ? 20000 : 3, 1, 1);
    check_pixels((example){coded(&flat, 2, false), 1, pixels_of(&flat)});
}
END_TEST

START_TEST(damage_is_found_anywhere) {
    hbi_image grey = with_bits(photo_like(40, 30, 1, 1), 5);
    check_example((example){coded(&grey, 5, _i), 1, pixels_of(&grey), .spare = 2});
}
END_TEST

START_TEST(salvage_gives_the_top_or_the_first_passes) {
    hbi_image grey = photo_like(100, 100, 1, 1);
    hbi_blob file = coded(&grey, 8, _i);
    attempt half = try_salvaging((hbi_blob){file.bytes, file.size / 2});
    ck_assert(half.findings.is_salvaged);
    ck_assert_mem_eq(half.image.pixels, grey.pixels, grey.width);
    hbi_image lost = flat_picture(100, 1, 1, 128);
    ck_assert_mem_eq(pixel_at(&half.image, 0, 99), _i ? pixel_at(&grey, 0, 96) : lost.pixels, 100);
}
END_TEST

START_TEST(only_an_interlaced_frame_is_held) {
    hbi_image flat = flat_picture(1000, 500, 1, 1);
    attempt result = try_within_memory(coded(&flat, 2, _i), 400000);
    ck_assert_int_eq(result.is_done, !_i);
    ck_assert(result.is_done || strstr(result.error.message, "--max-memory"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_frame_lies_on_its_canvas);
    tcase_add_test(tests, a_frame_may_have_its_own_palette_or_none);
    tcase_add_test(tests, oddities_are_noted);
    tcase_add_test(tests, faults_are_refused_with_the_cause);
    tcase_add_test(tests, a_profile_is_applied);
    tcase_add_test(tests, xmp_is_read_without_its_ramp);
    tcase_add_test(tests, a_missing_giflib_is_named);
    tcase_add_loop_test(tests, codes_of_every_width_are_decoded, 0, 8);
    tcase_add_loop_test(tests, long_strings_span_rows, 0, 2);
    tcase_add_loop_test(tests, damage_is_found_anywhere, 0, 2);
    tcase_add_loop_test(tests, salvage_gives_the_top_or_the_first_passes, 0, 2);
    tcase_add_loop_test(tests, only_an_interlaced_frame_is_held, 0, 2);
}
