/* The suites that work on pictures in memory, and what a run records beside its times. */
#include "bench.h"
#include "picture_files.h"
#include "pictures.h"
#include "suite.h"

#include <jansson.h>
#include <math.h>

START_TEST(alpha_runs_each_way_of_weighting_colours) {
    set_up();
    install_library("pillow", "none");
    outcome result = RUN_BENCH("alpha", "--case=261x247:123x119", "--schedule=auto");
    ASSERT_STATUS(result, 0);
    ck_assert_double_gt(stored("alpha", "auto", "db"), 55);
    ck_assert_double_gt(stored("alpha", "auto fine", "db"), 55);
    ck_assert_double_ge(stored("alpha", "auto like hbthumb", "db"), stored("alpha", "auto", "db"));
    ck_assert_double_lt(stored("alpha", "auto like Pillow", "db"), stored("alpha", "auto", "db"));
    ASSERT_CONTAINS(result.out, "too coarse");
}

/* As set_up, with a progressive photo beside the baseline one. */
static void set_up_both_codings(void) {
    set_up();
    hbi_image photo = decoded("photos/a.jpg");
    save_jpeg("photos/b.jpg", &photo, (jpeg_form){.progressive = true});
}

START_TEST(decode_sets_thumbnails_beside_the_decoder_and_libraries) {
    set_up_both_codings();
    install_library("pillow", "none");
    outcome result = RUN_BENCH("decode", "--schedule=auto");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "1 baseline to 256, peers from 20 dB");
    ASSERT_CONTAINS(result.out, "1 baseline to 1024, peers from 50 dB");
    ASSERT_CONTAINS(result.out, "1 progressive to 256");
    ASSERT_CONTAINS(result.out, "2 PNG to 256");
    ASSERT_CONTAINS(result.out, "Times as fast as decoder alone");
    ck_assert_double_gt(stored("decode", "auto", "db"), 50);
    ck_assert_double_lt(stored("decode", "pillow", "db"), 20);
    ck_assert(isnan(stored("decode", "auto", "speedup")));
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
}

START_TEST(a_library_that_is_right_is_timed_on_its_fastest_good_setting) {
    set_up();
    hbi_image grey = flat_picture(300, 200, 3, 70);
    save_jpeg("photos/a.jpg", &grey, (jpeg_form){.quality = 100});
    install_library("pillow", "settings");
    outcome result = RUN_BENCH("decode", "exact-crops", "--schedule=auto");
    ASSERT_STATUS(result, 0);
    ck_assert_double_eq(stored("decode", "pillow", "median_seconds"), 2);
    ck_assert_double_gt(stored("decode", "auto", "speedup"), 1);
    ASSERT_CONTAINS(result.out, "71/2"); /* which is one level out, or 48 dB */
    ASSERT_CONTAINS(result.out, "70/3");
    ASSERT_CONTAINS(result.out, "20 at quality 96, 4:4:4");
    ASSERT_CONTAINS(result.out, "20 at quality 85, 4:2:0");
    ASSERT_CONTAINS(result.out, "the same bytes");
    ck_assert_double_gt(stored("exact-crops", "auto", "db"), 55);
    ck_assert_double_eq(stored("exact-crops", "pillow", "median_seconds"), 20);
}

static double accuracy_of(json_t *results, const char *row, const char *side) {
    double db = NAN;
    json_unpack(results, "{s{s{s{s{s{sF}}}}}}", "suites", "accuracy", "tables",
                "Quality by the side of the box, dB", row, side, &db);
    return db;
}

START_TEST(accuracy_and_full_decodes_keep_the_codings_apart) {
    set_up_both_codings();
    hbi_image noisy = photo_like(600, 40, 1, 1);
    save_jpeg("photos/c.jpg", &noisy, (jpeg_form){0});
    outcome result = RUN_BENCH("accuracy", "full-decode", "--schedule=auto");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "| 2 baseline");
    ASSERT_CONTAINS(result.out, "| 1 progressive");
    ASSERT_CONTAINS(result.out, "the same bytes");
    ck_assert_double_gt(stored("full-decode", "auto", "speedup"), 0);
    json_t *results = json_load_file("out.json", 0, NULL);
    double worst = accuracy_of(results, "baseline, worst", "128");
    ck_assert_double_gt(worst, 40);
    ck_assert_double_gt(accuracy_of(results, "baseline, mean", "128"), worst);
    ck_assert_double_eq(accuracy_of(results, "progressive, mean", "1024"),
                        accuracy_of(results, "progressive, worst", "1024"));
    json_decref(results);
    ASSERT_STATUS(RUN_APP("hbbench", "report", "out.json", "--html=page.html"), 0);
    ASSERT_CONTAINS(read_file("page.html", NULL), "c.jpg");
}

START_TEST(scaling_goes_up_to_the_size_given) {
    set_up();
    outcome result = RUN_BENCH("scaling", "--size=150x150");
    ASSERT_STATUS(result, 0);
    json_t *results = json_load_file("out.json", 0, NULL), *row = NULL;
    ck_assert_int_eq(json_unpack(results, "{s{s{s{s{so}}}}}", "suites", "scaling", "tables",
                                 "Scaling with the side, megapixels a second", "blur, sigma 8",
                                 &row),
                     0);
    ck_assert_int_eq(json_object_size(row), 2);
    ck_assert_double_gt(json_number_value(json_object_get(row, "150")), 0);
    json_decref(results);
    ASSERT_CONTAINS(result.out, "Scaling with threads");
}

START_TEST(a_run_records_ceilings_memory_and_crops) {
    set_up();
    install_library("pillow", "none");
    outcome result = RUN_BENCH("resize", "--case=300x200:150x100", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "Read, GB/s");
    ASSERT_CONTAINS(result.out, "f32, G multiply-adds/s");
    ck_assert_double_gt(stored("resize", "pillow", "peak_bytes"), 0);
    ASSERT_STATUS(RUN_APP("hbbench", "report", "out.json", "--html=page.html"), 0);
    ASSERT_CONTAINS(read_file("page.html", NULL), "data:image/png;base64,iVBOR");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, alpha_runs_each_way_of_weighting_colours);
    tcase_add_test(tests, decode_sets_thumbnails_beside_the_decoder_and_libraries);
    tcase_add_test(tests, a_library_that_is_right_is_timed_on_its_fastest_good_setting);
    tcase_add_test(tests, accuracy_and_full_decodes_keep_the_codings_apart);
    tcase_add_test(tests, scaling_goes_up_to_the_size_given);
    tcase_add_test(tests, a_run_records_ceilings_memory_and_crops);
}
