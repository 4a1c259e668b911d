/* hbbench as a user runs it, at small sizes and with fake peers. No time is asserted. */
#include "bench.h"
#include "hbimage.h"
#include "suite.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define RUN_RESIZE(...) RUN_BENCH("resize", "--case=61x47:23x19", __VA_ARGS__)
/* The fake peers take the nearest pixel, which reaches 55 dB only here. */
#define SAME_SIZE "--case=23x19:23x19"

static void assert_timed(const char *name, const char *obstacle, void *user) {
    const char *report = user;
    if (strcmp(name, "blas") == 0) /* it is timed only if named */
        return;
    if (obstacle) {
        ASSERT_CONTAINS(report, text_of("%s is missing: %s", name, obstacle));
        return;
    }
    ck_assert_double_gt(stored("resize", name, "db"), 56);
    ck_assert_double_gt(stored("resize", name, "median_seconds"), 0);
}

START_TEST(every_schedule_is_timed_and_absent_peers_are_listed) {
    set_up();
    outcome result = RUN_RESIZE("--case=640x480:700x9");
    ASSERT_STATUS(result, 0);
    hbc_plugin_list(assert_timed, (void *)result.out);
    ASSERT_CONTAINS(result.out, "640x480 to 700x9");
    ASSERT_CONTAINS(result.out, "pillow-simd is missing: not installed");
    ASSERT_CONTAINS(result.out, "libvips is missing: not installed");
    ck_assert(isnan(stored("resize", "portable", "speedup")));
}

START_TEST(a_schedule_that_cannot_run_here_is_listed_unless_it_was_named) {
    set_up();
    setenv("HB_CPU_DISABLE", "avx2", 1);
    outcome listed = RUN_RESIZE("--max-photos=1"), named = RUN_RESIZE("--schedule=avx2");
    unsetenv("HB_CPU_DISABLE");
    ASSERT_STATUS(listed, 0);
    ASSERT_CONTAINS(listed.out, "avx2 is missing: ");
    ck_assert(isnan(stored("resize", "avx2", "median_seconds")));
    ASSERT_STATUS(named, 2);
}

START_TEST(a_peer_is_compared_with_its_own_quality_beside_it) {
    set_up();
    install_library("libvips", "none");
    install_peer("pillow-simd", "exit 1");
    outcome result = RUN_BENCH("resize", "--schedule=portable", SAME_SIZE);
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "libvips: fake 1.0");
    ASSERT_CONTAINS(result.out, "pillow-simd is missing: its process ended");
    ASSERT_CONTAINS(result.out, "times the fastest peer");
    ck_assert_double_gt(stored("resize", "portable", "speedup"), 0);
    ck_assert_double_gt(stored("resize", "libvips", "db"), 55);
}

START_TEST(a_coarse_peer_is_timed_but_is_not_the_one_to_beat) {
    set_up();
    install_library("libvips", "none");
    outcome result = RUN_RESIZE("--schedule=portable");
    ASSERT_STATUS(result, 0);
    ck_assert_double_gt(stored("resize", "libvips", "db"), 35);
    ck_assert_double_lt(stored("resize", "libvips", "db"), 55);
    ck_assert_double_gt(stored("resize", "libvips", "median_seconds"), 0);
    ck_assert(isnan(stored("resize", "portable", "speedup")));
}

static const struct {
    const char *fault, *message;
} faults[] = {
    {"negative", "dB from float64, below 20"},
    {"short", "wrong output: 1308 bytes, not 1311"},
    {"dies", "ended without an answer"},
};

START_TEST(a_faulty_peer_is_reported_and_the_rest_are_timed) {
    set_up();
    install_library("pillow-simd", faults[_i].fault);
    install_library("libvips", "none");
    outcome result = RUN_RESIZE("--schedule=portable", SAME_SIZE);
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, faults[_i].message);
    ASSERT_CONTAINS(result.out, "x libvips");
    ck_assert(isnan(stored("resize", "pillow-simd", "median_seconds")));
}

START_TEST(thumbnails_are_timed_on_a_folder_as_people_keep_them) {
    set_up();
    write_photo("photos/more/a.jpg", 90, 400, 1);
    write_photo("photos/-caf\xe9 [1] 100%s.JPEG", 40, 30, 3);
    write_text("photos/notes.txt", "not a photo");
    write_file("photos/cut.jpg", read_file("photos/a.jpg", NULL), 700);
    install_vipsthumbnail("256");
    outcome result = RUN_BENCH("thumbnails", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.err, "cut.jpg");
    ASSERT_CONTAINS(result.out, "3 baseline photos, 1 core");
    ASSERT_CONTAINS(result.out, "one of 500x375");
    ASSERT_CONTAINS(result.out, "vipsthumbnail: fake 8.18");
    double db = stored("thumbnails", "hbthumb portable", "db");
    ck_assert_double_gt(db, 50);
    ck_assert_double_lt(stored("thumbnails", "vipsthumbnail", "db"), db);
    ck_assert_double_gt(stored("thumbnails", "hbthumb portable", "speedup"), 0);
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
    if (hbc_cpu_count() == 1)
        skip_test("with one core there is no contender 'vipsthumbnail per core'");
    ck_assert_double_eq(stored("thumbnails", "vipsthumbnail per core", "db"),
                        stored("thumbnails", "vipsthumbnail", "db"));
}

START_TEST(a_thumbnailer_that_does_another_job_is_not_timed) {
    set_up();
    install_vipsthumbnail("100");
    outcome result = RUN_BENCH("thumbnails", "-j1");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "a.jpg: it is 100x67, not 256x171");

    install_peer("vipsthumbnail", "echo nothing done");
    result = RUN_BENCH("thumbnails", "-j1");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "a.jpg: No such file");
    ck_assert(isnan(stored("thumbnails", "vipsthumbnail", "median_seconds")));
}

START_TEST(a_stored_run_has_its_version_and_hardware) {
    set_up();
    ASSERT_STATUS(RUN_RESIZE("--schedule=portable"), 0);
    json_t *results = json_load_file("out.json", 0, NULL);
    int version = 0, cores = 0;
    ck_assert_int_eq(json_unpack(results, "{s:i, s:{s:i}}", "format_version", &version, "machine",
                                 "cores", &cores),
                     0);
    json_decref(results);
    ck_assert_int_eq(version, 1);
    ck_assert_int_eq(cores, hbc_cpu_count());
    outcome result = RUN_APP("hbbench", "report", "out.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "| 61x47 to 23x19 | portable ");
}

/* That file must never be changed: it stands for the results that users have kept. */
START_TEST(results_of_format_1_still_open) {
    outcome result = RUN_APP("hbbench", "report", HERE "/format-1.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "Made-up processor");
    ASSERT_CONTAINS(result.out, "2.00 |       1.00 to 4.00 |  58.0 | 3.00 x pillow-simd");
    ASSERT_CONTAINS(result.out, "libvips is missing: not installed");
    ASSERT_CONTAINS(result.out, "wrong output");
    ASSERT_CONTAINS(result.out, "avx2: 3.00 times the fastest peer");
}

static const struct {
    const char *text, *message;
} unreadable[] = {
    {"{\"format\": \"hbbench results\", \"format_version\": 2, \"suites\": {}}", "a later hbbench"},
    {"{\"format\": \"something else\"}", "not a results file"},
    {"{\n\"format\": ", "out.json:2: not JSON"},
};

START_TEST(other_files_are_not_taken_for_results) {
    set_up();
    write_text("out.json", unreadable[_i].text);
    outcome result = RUN_APP("hbbench", "report", "out.json");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, unreadable[_i].message);
}

static const struct {
    const char *argument, *message, *second_argument;
} mistakes[] = {
    {"sharpen", "no suite 'sharpen'"},
    {"--samples=0", "--samples takes a whole number"},
    {"--size=64x", "a width and a height"},
    {"--rounds=0", "--rounds takes a whole number"},
    {"--case=64x48", "two sizes"},
    {"--case=64x48:32x", "a width and a height"},
    {"--schedule=nonesuch", "nonesuch"},
    {"--photos=nowhere", "nowhere: No such file"},
    {"--photos=scratch", "no JPEG file in scratch"},
    {"--json=other.json", "--json is given twice"},
    {"--photos=photos", "--photos is given twice", "--photos=scratch"},
    {"--samples=5", "--samples does not apply to 'run' with these suites"},
    {"--size=9x9", "--size does not apply"},
    {"-j1", "--jobs does not apply"},
    {"--pairs=photos", "--pairs does not apply"},
    {"--budget=5", "--budget does not apply"},
    {"--show", "--show does not apply"},
    {"--photos=\033[2J", "\\x1b[2J: No such file"},
    {"--fast", "--help"},
};

START_TEST(a_mistake_stops_the_run_before_it_starts) {
    set_up();
    write_text("out.json", "an earlier run");
    outcome result = RUN_STORED("resize", "--case=61x47:23x19", mistakes[_i].argument,
                                mistakes[_i].second_argument);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, mistakes[_i].message);
    ck_assert_str_eq(result.out, "");
    ck_assert_str_eq(read_file("out.json", NULL), "an earlier run");
}

static const char *const bad_paths[][2] = {
    {"--json=nowhere/out.json", "cannot write nowhere/out.json"},
    {"--json=photos/a.jpg", "would overwrite one of the photos"},
};

START_TEST(results_that_cannot_be_stored_stop_the_run_before_it_starts) {
    set_up();
    outcome result = RUN_APP("hbbench", "run", "resize", "--photos=photos", "--case=9x9:5x5",
                             "--schedule=portable", bad_paths[_i][0]);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, bad_paths[_i][1]);
    ck_assert_str_eq(result.out, "");
}

/* The second suite cannot make its scratch folder. */
START_TEST(a_run_that_stops_part_way_keeps_its_part_but_replaces_no_earlier_run) {
    set_up();
    setenv("TMPDIR", "nowhere", 1);
    outcome result = RUN_RESIZE("decode", "--schedule=portable");
    ASSERT_STATUS(result, 2);
    ck_assert_double_gt(stored("resize", "portable", "db"), 40);
    write_text("out.json", "an earlier run");
    result = RUN_RESIZE("decode", "--schedule=portable");
    ASSERT_STATUS(result, 2);
    ck_assert_str_eq(read_file("out.json", NULL), "an earlier run");
}

START_TEST(a_photo_that_is_left_out_is_named_as_text) {
    set_up();
    write_text("photos/\033[2J.jpg", text_of("\xff\xd8\xff%99000s", ""));
    outcome result = RUN_RESIZE("--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.err, "photos/\\x1b[2J.jpg: ");
}

START_TEST(nothing_is_timed_under_emulation) {
    set_up();
    setenv("HB_EMULATED", "1", 1);
    outcome run = RUN_RESIZE("--schedule=portable");
    outcome report = RUN_APP("hbbench", "report", HERE "/format-1.json");
    unsetenv("HB_EMULATED");
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, "nothing is timed under emulation");
    ck_assert_str_eq(run.out, "");
    ck_assert(!file_exists("out.json"));
    ASSERT_STATUS(report, 0);
}

START_TEST(the_exact_resize_is_set_against_each_peer) {
    set_up();
    install_library("pillow", "none");
    install_library("pillow-simd", "none");
    outcome same = RUN_BENCH("exact", "--case=23x19:23x19"),
            other = RUN_BENCH("exact", "--case=61x47:23x19");
    ASSERT_CONTAINS(same.out, "the same bytes");
    ASSERT_STATUS(other, 0);
    ASSERT_CONTAINS(other.out, "other bytes");
    ASSERT_CONTAINS(other.out, "| Times as fast as pillow ");
    ASSERT_CONTAINS(other.out, "| Times as fast as pillow-simd ");
    ck_assert_double_gt(stored("exact", "portable", "db"), 55);
}

START_TEST(crops_are_checked_before_they_are_timed) {
    set_up();
    install_library("pillow", "none");
    outcome result = RUN_BENCH("crops", "--schedule=portable");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "wrong output: 500x375");
    ASSERT_CONTAINS(result.out, "vipsthumbnail is missing");
    ck_assert_double_gt(stored("crops", "hbprep portable", "db"), 55);
    ck_assert_double_gt(stored("crops", "hbprep portable", "median_seconds"), 0);
    ck_assert_double_gt(stored("crops", "hbprep portable", "peak_bytes"), 0);
    ck_assert(isnan(stored("crops", "pillow", "median_seconds")));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_exact_resize_is_set_against_each_peer);
    tcase_add_test(tests, crops_are_checked_before_they_are_timed);
    tcase_add_test(tests, every_schedule_is_timed_and_absent_peers_are_listed);
    tcase_add_test(tests, a_schedule_that_cannot_run_here_is_listed_unless_it_was_named);
    tcase_add_test(tests, a_peer_is_compared_with_its_own_quality_beside_it);
    tcase_add_test(tests, a_coarse_peer_is_timed_but_is_not_the_one_to_beat);
    tcase_add_loop_test(tests, a_faulty_peer_is_reported_and_the_rest_are_timed, 0,
                        HBC_COUNT(faults));
    tcase_add_test(tests, thumbnails_are_timed_on_a_folder_as_people_keep_them);
    tcase_add_test(tests, a_thumbnailer_that_does_another_job_is_not_timed);
    tcase_add_test(tests, a_stored_run_has_its_version_and_hardware);
    tcase_add_test(tests, results_of_format_1_still_open);
    tcase_add_loop_test(tests, other_files_are_not_taken_for_results, 0, HBC_COUNT(unreadable));
    tcase_add_loop_test(tests, a_mistake_stops_the_run_before_it_starts, 0, HBC_COUNT(mistakes));
    tcase_add_loop_test(tests, results_that_cannot_be_stored_stop_the_run_before_it_starts, 0,
                        HBC_COUNT(bad_paths));
    tcase_add_test(tests, a_run_that_stops_part_way_keeps_its_part_but_replaces_no_earlier_run);
    tcase_add_test(tests, a_photo_that_is_left_out_is_named_as_text);
    tcase_add_test(tests, nothing_is_timed_under_emulation);
}
