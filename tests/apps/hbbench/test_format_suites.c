/* The suites that read and write many formats. */
#include "bench.h"
#include "picture_files.h"
#include "pictures.h"
#include "suite.h"

#include <math.h>

#define SAME_SETTING "Our bytes at the same setting, % of Pillow's"
#define SAME_DB "Our bytes at the same dB, % of Pillow's"

static void install_encoders(int quality_shift) {
    install_peer("encoders", text_of("exec python3 -B '%s' '%s' %d", HERE "/fake_encoders.py",
                                     APP_PATH("hbthumb"), quality_shift));
}

START_TEST(formats_that_a_peer_cannot_read_or_write_are_named) {
    set_up();
    install_encoders(0);
    install_vipsthumbnail("asked");
    outcome result = RUN_STORED("formats", "--photos=photos", "--rounds=1", "--size=280x60",
                                "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "1 photo of 280x60");
    ASSERT_CONTAINS(result.out, "vipsthumbnail for TGA is missing: vipsthumbnail ended with status "
                                "255: not a known file format");
    ASSERT_CONTAINS(result.out, "an encoder for GIF is missing: it has no palette");
    ck_assert_double_gt(stored("formats", "hbthumb portable", "db"), 50);
    ck_assert_double_gt(stored("formats", "hbthumb portable", "speedup"), 0);
    ck_assert(isnan(stored("formats", "hbthumb --use-preview portable", "db")));
    ASSERT_CONTAINS(result.out, "| hbthumb --use-preview portable |");
    ck_assert_double_gt(tabulated("formats", "Inputs", "TGA", "MB in all"), 0);
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
}

START_TEST(a_set_has_the_bytes_and_fidelity_of_each_part) {
    set_up();
    write_photo("photos/a.jpg", 700, 40, 3);
    install_vipsthumbnail("asked");
    outcome result = RUN_BENCH("sets", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ck_assert_double_gt(stored("sets", "hbthumb portable", "speedup"), 0);
    static const int widths[] = {320, 640, 1280, 1920};
    double kilobytes = 0;
    for (size_t i = 0; i < 2 * HBC_COUNT(widths); i++) {
        const char *row = text_of("%d wide, %s", widths[i / 2], i % 2 ? "webp" : "jpg");
        kilobytes += tabulated("sets", "1 baseline photo", row, "hbthumb portable, kB");
        ck_assert_double_gt(tabulated("sets", "1 baseline photo", row, "vipsthumbnail, dB"), 30);
    }
    ck_assert_double_eq_tol(1000 * kilobytes, stored("sets", "hbthumb portable", "output_bytes"),
                            1);
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
}

static const int quality_shifts[] = {-7, 2};

/* The peer is our own encoder on another scale, so at equal fidelity it has our size. */
START_TEST(sizes_are_compared_at_the_same_setting_and_at_the_same_fidelity) {
    set_up();
    hbi_image photo = photo_like(96, 64, 3, 1);
    save_jpeg("photos/a.jpg", &photo, (jpeg_form){.quality = 100});
    int shift = quality_shifts[_i];
    install_encoders(shift);
    ASSERT_STATUS(RUN_BENCH("sizes"), 0);
    const char *jpeg = "JPEG at 85, 1 of 256 pixels", *png = "PNG, 1 of 256 pixels";
    double percent = tabulated("sizes", SAME_SETTING, jpeg, "All files");
    ck_assert_double_gt(shift > 0 ? 100 - percent : percent - 100, 4);
    ck_assert_double_eq_tol(percent,
                            100 * stored("sizes", "hbimage", "output_bytes") /
                                stored("sizes", "pillow", "output_bytes"),
                            0.01);
    ck_assert_double_eq_tol(tabulated("sizes", SAME_DB, jpeg, "Worst file"), 100, 2);
    ck_assert_double_eq(tabulated("sizes", SAME_SETTING, png, "Worst file"), 100);
    ck_assert(isnan(tabulated("sizes", SAME_DB, png, "All files")));
}

START_TEST(a_missing_peer_is_listed_and_a_set_of_other_widths_is_wrong) {
    set_up();
    write_photo("photos/a.jpg", 48, 32, 1);
    install_vipsthumbnail("24");
    outcome result = RUN_BENCH("formats", "sets", "sizes", "--size=48x32", "--schedule=portable");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "a.jpg: it is 24x16, not 48x32");
    ASSERT_CONTAINS(result.out, "inputs' encoders is missing: not installed");
    ASSERT_CONTAINS(result.out, "pillow is missing: not installed");
    ck_assert_double_gt(stored("sets", "hbthumb portable", "output_bytes"), 0);
    ck_assert_double_gt(stored("sizes", "hbimage", "output_bytes"), 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, formats_that_a_peer_cannot_read_or_write_are_named);
    tcase_add_test(tests, a_set_has_the_bytes_and_fidelity_of_each_part);
    tcase_add_loop_test(tests, sizes_are_compared_at_the_same_setting_and_at_the_same_fidelity, 0,
                        HBC_COUNT(quality_shifts));
    tcase_add_test(tests, a_missing_peer_is_listed_and_a_set_of_other_widths_is_wrong);
}
