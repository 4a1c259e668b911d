/* Reading Netpbm. The Python tests compare the usual kinds with Pillow. */
#include "checks.h"

START_TEST(bits_are_black_when_set) {
    check_example((example){BYTES("P4\n3 2\n\xa0\x5f"), 1, BYTES("\0\xff\0\xff\0\xff")});
    check_example((example){BYTES("P1 # a\r3 2\n101#b\n0 1\t0"), 1, BYTES("\0\xff\0\xff\0\xff")});
}
END_TEST

START_TEST(samples_are_scaled_to_the_full_range) {
    check_example((example){BYTES("P6 1 1 255\n\n #"), 3, BYTES("\n #")});
    check_example((example){BYTES("P5 3 1 15\n\0\1\17"), 1, BYTES("\0\x11\xff")});
    check_example((example){BYTES("P5 2 1 65535\n\1\2\3\4"), 1, SHORTS(0x102, 0x304)});
    check_example((example){BYTES("P6 1 1 1023\n\0\1\2\0\3\xff"), 3, SHORTS(64, 32800, 65535)});
    check_example((example){BYTES("P5 2 1 15\n\1\x20"), 1, BYTES("\x11\xff"), "over its maxval"});
}
END_TEST

START_TEST(plain_samples_are_parsed) {
    check_example(
        (example){BYTES("P2 3 1 15\n15 #c\n 001\r\n0\n"), 1, BYTES("\xff\x11\0"), .spare = 1});
    check_example(
        (example){BYTES("P3 1 1 65535 258 65535 7\n"), 3, SHORTS(258, 65535, 7), .spare = 1});
    check_pixels((example){BYTES("P2 1 1 255 25"), 1, BYTES("\x19"), "may be cut short"});
}
END_TEST

START_TEST(a_plain_picture_may_have_several_bands) {
    hbi_image photo = photo_like(300, 301, 3, 1);
    hbi_blob pixels = pixels_of(&photo), text = zeros(4 * pixels.size);
    text.size = 0;
    for (size_t i = 0; i < pixels.size; i++)
        text.size += sprintf((char *)text.bytes + text.size, "%d ", pixels.bytes[i]);
    check_pixels((example){JOINED(BYTES("P3 300 301 255 "), text), 3, pixels});
}
END_TEST

static hbi_blob pam(int depth, int maxval, const char *type, hbi_blob rows) {
    return JOINED(string_blob(text_of(
                      "P7\nWIDTH 1\nHEIGHT 1\n# a\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s\nENDHDR\n",
                      depth, maxval, type)),
                  rows);
}

START_TEST(pam_may_have_alpha) {
    check_example((example){pam(4, 255, "RGB_ALPHA", BYTES("rgba")), 4, BYTES("rgba")});
    check_example(
        (example){pam(2, 65535, "GRAYSCALE_ALPHA", BYTES("\1\2\3\4")), 2, SHORTS(0x102, 0x304)});
    check_example((example){pam(1, 1, "BLACKANDWHITE", BYTES("\1")), 1, BYTES("\xff")});
    check_refusal(pam(4, 255, "CMYK", BYTES("cmyk")), "grey or RGB");
    check_refusal(pam(5, 255, "RGB", BYTES("12345")), "5 channels");
}
END_TEST

START_TEST(of_several_pictures_the_first_is_read) {
    hbi_blob one = BYTES("P5 1 1 255 a"), two = JOINED(one, BYTES("P5 1 1 255 b"));
    check_pixels((example){two, 1, BYTES("a"), "several pictures"});
    check_loss(one, NULL);
    check_loss(two, "its further pictures");
    check_loss(BYTES("P5 #mine\n1 1 255 a"), "its comments");
}
END_TEST

START_TEST(faults_are_refused_with_the_cause) {
    check_refusal(BYTES("P5 0 1 255 a"), "no pixels");
    check_refusal(BYTES("P5 1 1 0 a"), "maxval is outside");
    check_refusal(BYTES("P5 1 1 65536 ab"), "maxval is outside");
    check_refusal(BYTES("P6 99999999999999999999 1 255 a"), "no side may be over");
    check_refusal(BYTES("P6 40000 40000 255 a"), "--max-pixels");
    check_refusal(BYTES("P2 2 1 9 1 10 "), "over its maxval");
    check_refusal(BYTES("P2 2 1 9 1 2x "), "malformed");
    check_refusal(BYTES("P1 2 1 1 2"), "not 0 or 1");
}
END_TEST

START_TEST(salvage_gives_the_top_rows) {
    ck_assert_mem_eq(try_salvaging(BYTES("P5 2 2 255 abc")).image.pixels, "ab\x80\x80", 4);
    ck_assert_mem_eq(try_salvaging(BYTES("P2 2 2 255 97 98 x")).image.pixels, "ab\x80\x80", 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, bits_are_black_when_set);
    tcase_add_test(tests, samples_are_scaled_to_the_full_range);
    tcase_add_test(tests, plain_samples_are_parsed);
    tcase_add_test(tests, a_plain_picture_may_have_several_bands);
    tcase_add_test(tests, pam_may_have_alpha);
    tcase_add_test(tests, of_several_pictures_the_first_is_read);
    tcase_add_test(tests, faults_are_refused_with_the_cause);
    tcase_add_test(tests, salvage_gives_the_top_rows);
}
