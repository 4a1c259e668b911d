/* The suites alpha, decode and scaling, and what a run records beside its times. */
#include "bench.h"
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

START_TEST(decode_sets_thumbnails_beside_the_decoder_and_libraries) {
    set_up();
    install_library("pillow", "none");
    outcome result = RUN_BENCH("decode", "--schedule=auto");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "baseline JPEG, 1");
    ASSERT_CONTAINS(result.out, "PNG, 1");
    ASSERT_CONTAINS(result.out, "Times as fast as decoder alone");
    ck_assert_double_gt(stored("decode", "auto", "db"), 50);
    ck_assert_double_lt(stored("decode", "pillow", "db"), 25);
    ck_assert(isnan(stored("decode", "auto", "speedup")));
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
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
    tcase_add_test(tests, scaling_goes_up_to_the_size_given);
    tcase_add_test(tests, a_run_records_ceilings_memory_and_crops);
}
