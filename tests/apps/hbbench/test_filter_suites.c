/* The suites biquad, blur, denoise and camera-noise. The only times asserted are those that a fake
 * makes up. */
#include "bench.h"
#include "hbcore.h"
#include "suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RUN_BIQUAD(...) RUN_WITHOUT_PHOTOS("biquad", "--samples=5001", __VA_ARGS__)
#define RUN_BLUR(...) RUN_BENCH("blur", "--size=13x9", __VA_ARGS__)
#define RUN_DENOISE(...) RUN_BENCH("denoise", "--size=96x96", __VA_ARGS__)

static const struct {
    const char *name, *missing;
    double least_db;
} suites[] = {
    {"biquad", "serial C is missing: cannot run no-such-compiler", 100},
    {"blur", "opencv is missing: not installed", 55},
    {"denoise", "dctdnoiz n=4 is missing: not installed", 30},
};

static void assert_timed(const char *name, const char *obstacle, void *index) {
    const char *suite = suites[*(int *)index].name;
    if (obstacle || strcmp(name, "blas") == 0)
        return;
    ck_assert_double_gt(stored(suite, name, "db"), suites[*(int *)index].least_db);
    ck_assert_double_gt(stored(suite, name, "median_seconds"), 0);
    ck_assert(isnan(stored(suite, name, "speedup")));
}

START_TEST(every_schedule_is_timed_and_absent_peers_are_listed) {
    set_up();
    bool is_biquad = strcmp(suites[_i].name, "biquad") == 0;
    if (is_biquad || !*SANITIZERS) /* a sanitized build does not precompile the others */
        setenv("HB_CC", "no-such-compiler", 1);
    outcome result = !is_biquad ? RUN_BENCH(suites[_i].name, "--size=61x47")
                                : RUN_WITHOUT_PHOTOS("biquad", "--samples=5001");
    unsetenv("HB_CC");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, suites[_i].missing);
    hbc_plugin_list(assert_timed, &_i);
}

START_TEST(the_serial_loop_is_compiled_on_the_spot) {
    set_up();
    outcome result = RUN_BIQUAD("--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "2 x 5001 samples");
    ASSERT_CONTAINS(result.out, "-O3 -march=native -ffp-contract=fast");
    ASSERT_CONTAINS(result.out, "| error ");
    ASSERT_CONTAINS(result.out, "x serial C");
    ck_assert_double_gt(stored("biquad", "serial C", "db"), 100);
    ck_assert_double_lt(stored("biquad", "serial C", "db"), 150);
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
}

START_TEST(a_blur_peer_runs_on_its_fastest_setting_that_is_accurate_enough) {
    set_up();
    install_library("libvips", "none");
    install_library("opencv", "coarse");
    outcome result = RUN_BLUR("--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "| 0/5 ");
    ck_assert_double_eq(stored("blur", "libvips", "median_seconds"), 5);
    ASSERT_CONTAINS(result.out, "| 2/2; too coarse |");
    ck_assert_double_eq(stored("blur", "opencv", "median_seconds"), 2);
    ASSERT_CONTAINS(result.out, "x libvips");
    ck_assert_ptr_null(strstr(result.out, "x opencv"));
}

START_TEST(a_blur_peer_that_dies_is_reported) {
    set_up();
    install_library("opencv", "dies");
    outcome result = RUN_BLUR("--schedule=portable");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "ended without an answer");
    ck_assert_double_gt(stored("blur", "portable", "median_seconds"), 0);
}

/* The real peer, with `command` for its ffmpeg. */
static void install_dctdnoiz(const char *command) {
    install_peer("ffmpeg", command);
    install_peer("dctdnoiz", "PATH=\"$PWD/peers:$PATH\" exec python3 -B '" HB_SOURCE_DIR
                             "/apps/hbbench/peers/dctdnoiz_peer.py'");
}

START_TEST(dctdnoiz_is_tuned_and_timed_by_its_own_clock) {
    set_up();
    write_photo("photos/b.jpg", 120, 120, 3);
    install_dctdnoiz("exec python3 -BS '" HERE "/fake_ffmpeg.py' \"$@\"");
    outcome result = RUN_STORED("denoise", "--photos=photos", "--size=96x96", "--schedule=portable",
                                "--rounds=1");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "dctdnoiz n=3: ffmpeg version fake\n");
    ASSERT_CONTAINS(result.out, "| sigma 26.25 |");
    ASSERT_CONTAINS(result.out, "| sigma 21.25 |");
    ASSERT_CONTAINS(result.out, "x dctdnoiz n=3");
    ck_assert_double_eq(stored("denoise", "dctdnoiz n=3", "median_seconds"), 2 * 0.375);
    ck_assert_double_eq(stored("denoise", "dctdnoiz n=4", "median_seconds"), 2 * 0.5);
}

START_TEST(a_denoiser_that_changes_nothing_is_wrong) {
    set_up();
    install_dctdnoiz("[ $1 = -version ] && exec echo 1; echo ' t:1 avg:' >&2; exec cat");
    outcome result = RUN_DENOISE("--schedule=portable");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "wrong output");
    ck_assert(isnan(stored("denoise", "dctdnoiz n=3", "median_seconds")));
}

START_TEST(a_broken_ffmpeg_is_missing) {
    set_up();
    install_dctdnoiz("echo out of order >&2; exit 1");
    outcome result = RUN_DENOISE("--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "dctdnoiz n=3 is missing");
    ASSERT_CONTAINS(result.err, "out of order");
}

START_TEST(each_photo_has_its_quality_and_its_estimate_stored) {
    set_up();
    write_photo("photos/more/a.jpg", 90, 100, 1);
    write_photo("photos/caf\xe9.jpg", 20, 10, 3);
    outcome result = RUN_DENOISE("--schedule=portable");
    ASSERT_STATUS(result, 0);
    const char *const photos[] = {"1. a.jpg", "2. a.jpg", "3. caf?.jpg"};
    double mean = 0;
    for (size_t i = 0; i < HBC_COUNT(photos); i++)
        mean += tabulated("denoise", "noise 15", "portable fast, dB", photos[i]) / 3;
    ck_assert_double_eq_tol(stored("denoise", "portable fast", "db"), mean, 1e-3);
    ck_assert_double_gt(stored("denoise", "portable", "db"), mean);
    ck_assert_double_eq_tol(tabulated("denoise", "noise 15", "input, dB", photos[0]), 24.6, 0.2);
    ck_assert_double_eq_tol(tabulated("denoise", "noise 25", "estimated noise", photos[0]), 25,
                            2.5);
    ck_assert_double_eq_tol(tabulated("denoise", "noise 15", "true sigma fast, dB", "mean"), mean,
                            2);

    outcome again = RUN_APP("hbbench", "report", "out.json");
    ASSERT_CONTAINS(again.out, "| 1. a.jpg | 2. a.jpg | 3. caf?.jpg |  mean |\n");
    ASSERT_CONTAINS(again.out, "| estimated noise ");
}

START_TEST(the_peers_for_quality_are_timed_on_the_run_that_is_scored) {
    set_up();
    install_library("opencv", "none");
    install_library("bm3d", "none");
    outcome result = RUN_BENCH("denoise", "--size=48x48", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "| h 9 ");
    ASSERT_CONTAINS(result.out, "| sigma 25 ");
    ck_assert_double_eq(stored("denoise", "bm3d", "median_seconds"), 1);
}

START_TEST(camera_noise_is_simulated_and_clean_photos_are_scored) {
    set_up();
    install_library("bm3d", "none");
    outcome result = RUN_BENCH("camera-noise", "--size=64x64", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.err, "leaving out the case of real noise: name a folder with --pairs");
    double input = tabulated("camera-noise", "ISO 6400", "1. a.jpg", "input, dB");
    ck_assert_double_gt(tabulated("camera-noise", "ISO 500", "mean", "input, dB"), input + 6);
    ck_assert_double_gt(tabulated("camera-noise", "ISO 6400", "mean", "portable fast, dB"),
                        input - 1);
    ASSERT_CONTAINS(result.out, "| --sigma ");

    /* The photo is so small that its middle is all of it. */
    ck_assert_double_eq(tabulated("camera-noise", "ISO 6400, middles", "mean", "no options, dB"),
                        tabulated("camera-noise", "ISO 6400", "mean", "portable, dB"));
    ck_assert_double_gt(tabulated("camera-noise", "ISO 6400, middles", "mean", "bm3d, dB"), input);
    ck_assert_double_gt(tabulated("camera-noise", "clean", "worst", "portable, dB"), 30);
}

START_TEST(pairs_are_matched_in_each_common_layout) {
    static const char *const pairs[][3] = {
        {"a_real.JPG", "a_mean.jpg", "1. a"},
        {"noisy/b.png", "gt/b.png", "2. b"},
        {"c/NOISY_SRGB_1.PNG", "c/GT_SRGB_1.PNG", "3. c_SRGB_1"},
        {"real-d-noisy.jpg", "real-d-clean.jpg", "4. d"},
    };
    set_up();
    for (int i = 0; i < (int)HBC_COUNT(pairs); i++) {
        write_photo(text_of("pairs/%s", pairs[i][0]), 30 + 20 * i, 40, i == 0 ? 1 : 3);
        write_photo(text_of("pairs/%s", pairs[i][1]), 30 + 20 * i, 40, 3);
    }
    write_text("pairs/LICENSE.txt", "This is no picture.");
    outcome result =
        RUN_BENCH("camera-noise", "--size=48x48", "--schedule=portable", "--pairs=pairs");
    ASSERT_STATUS(result, 0);
    ck_assert_double_lt(tabulated("camera-noise", "pairs", pairs[0][2], "input, dB"), 30);
    for (size_t i = 1; i < HBC_COUNT(pairs); i++)
        ck_assert_double_eq(tabulated("camera-noise", "pairs", pairs[i][2], "input, dB"), 60);
}

static const struct {
    const char *files[3], *message;
} bad_pairs[] = {
    {{NULL}, "there is no picture in pairs"},
    {{"a_real.jpg"}, "a_real.jpg has no clean picture to go with it"},
    {{"a_real.jpg", "a_mean.jpg", "gt/b.jpg"}, "gt/b.jpg has no noisy picture to go with it"},
    {{"a_real.jpg", "a_mean.jpg", "a.jpg"}, "a.jpg: its name or folder must say real or noisy"},
    {{"a_real.jpg", "a_mean.jpg", "a_gt.jpg"}, "are both the clean picture of one pair"},
    {{"a_real.jpg", "a_mean.jpg"}, "a_real.jpg is 20x10, but "},
};

START_TEST(a_folder_of_bad_pairs_is_refused) {
    set_up();
    write_text("pairs/LICENSE.txt", "This is no picture.");
    for (int i = 0; i < 3 && bad_pairs[_i].files[i]; i++)
        write_photo(text_of("pairs/%s", bad_pairs[_i].files[i]), 20 + i, 10, 3);
    outcome result = RUN_BENCH("camera-noise", "--pairs=pairs");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, bad_pairs[_i].message);
}

START_TEST(the_results_never_replace_half_of_a_pair) {
    set_up();
    write_photo("pairs/a_real.jpg", 20, 10, 3);
    write_photo("pairs/a_mean.jpg", 20, 10, 3);
    outcome result = RUN_APP("hbbench", "run", "camera-noise", "--photos=photos", "--pairs=pairs",
                             "--json=pairs/a_mean.jpg");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "would overwrite one of the photos");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_schedule_is_timed_and_absent_peers_are_listed, 0,
                        HBC_COUNT(suites));
    tcase_add_test(tests, the_serial_loop_is_compiled_on_the_spot);
    tcase_add_test(tests, a_blur_peer_runs_on_its_fastest_setting_that_is_accurate_enough);
    tcase_add_test(tests, a_blur_peer_that_dies_is_reported);
    tcase_add_test(tests, dctdnoiz_is_tuned_and_timed_by_its_own_clock);
    tcase_add_test(tests, a_denoiser_that_changes_nothing_is_wrong);
    tcase_add_test(tests, a_broken_ffmpeg_is_missing);
    tcase_add_test(tests, each_photo_has_its_quality_and_its_estimate_stored);
    tcase_add_test(tests, the_peers_for_quality_are_timed_on_the_run_that_is_scored);
    tcase_add_test(tests, camera_noise_is_simulated_and_clean_photos_are_scored);
    tcase_add_test(tests, pairs_are_matched_in_each_common_layout);
    tcase_add_loop_test(tests, a_folder_of_bad_pairs_is_refused, 0, HBC_COUNT(bad_pairs));
    tcase_add_test(tests, the_results_never_replace_half_of_a_pair);
}
