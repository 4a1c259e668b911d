/* Runs that are killed, interrupted, or out of space. */
#include "batch_harness.h"

#include <signal.h>
#include <stdlib.h>

#define TEMPORARY "out/.hbimage-*.tmp"

/* Wherever the signal lands, even after the end, the result must be the same. */
START_TEST(a_killed_run_resumes_to_the_same_bytes) {
    enum { COUNT = 40 };
    enter_temporary_folder();
    make_pictures(COUNT);
    make_truncated_jpeg("in/1/cut.jpg");
    write_text("in/notes.txt", "notes");
    const char *script = _i % 2 ? "exec \"$0\" in -o out -s 9 -s 300! -j3 --manifest out/m $1"
                                : "exec \"$0\" in -o out -s 300! -j2 --manifest out/m $1";
    ASSERT_STATUS(SHELL(script), 1);
    ck_assert_int_eq(rename("out", "unbroken"), 0);

    background_run run = START("sh", "-c", script, APP_PATH("hbthumb"));
    wait_for_lines("out/m", 1 + 7 * _i);
    stop_run(&run, SIGKILL);
    outcome resumed = RUN("sh", "-c", script, APP_PATH("hbthumb"), "--resume");
    ASSERT_CONTAINS(errors_of(resumed, 1), "by an earlier run");
    assert_same_trees("unbroken", "out");
}
END_TEST

/* Returns once "in" is done, while standard input is stalled and has its temporary file. */
static background_run start_stalled_run(void) {
    enter_temporary_folder();
    make_pictures(3);
    make_png("piped", 200, 200);
    background_run run = START(APP_PATH("hbiir"), "in", "-", "piped", "-o", "out", "-j1",
                               "--gaussian", "1", "--manifest", "m");
    feed_most_of(&run, "piped");
    wait_for_lines("m", 3);
    wait_for_files(TEMPORARY, 1);
    return run;
}

START_TEST(only_the_temporary_files_of_dead_runs_are_removed) {
    background_run run = start_stalled_run();
    write_text("out/.hbimage-notes.tmp", "the user's");
    assert_success(RUN_APP("hbiir", "in", "-o", "out", "--gaussian", "1", "--resume"));
    ck_assert_str_eq(SHELL("ls " TEMPORARY " | wc -l").out, "2\n");

    ck_assert_int_eq(stop_run(&run, SIGKILL), SIGKILL);
    write_text("out/2/.hbimage-0123456789abcdef.tmp", "part");
    assert_success(RUN_APP("hbiir", "in", "-o", "out", "--gaussian", "1", "--resume"));
    ck_assert_str_eq(files_in("out"), ".hbimage-notes.tmp 0/0.png 1/1.jpg 2/2.png ");
}
END_TEST

START_TEST(an_interrupted_run_tidies_up) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    background_run run = start_stalled_run();
    ck_assert_int_eq(stop_run(&run, signals[_i]), signals[_i]);
    ck_assert_str_eq(read_file("errors", NULL), "hbiir: interrupted; add --resume to go on\n"
                                                "hbiir: 3 done, 0 failed, 2 left\n");
    ck_assert_str_eq(files_in("out"), "0/0.png 1/1.jpg 2/2.png ");
    ck_assert_str_eq(column_of("m", "status"), "\"ok\" \"ok\" \"ok\" ");
    outcome resumed = RUN_APP("hbiir", "in", "piped", "-o", "out", "--gaussian", "1", "--resume");
    ASSERT_CONTAINS(errors_of(resumed, 0), "4 done (3 by an earlier run)");
}
END_TEST

START_TEST(a_signal_that_the_caller_ignores_stays_ignored) {
    enter_temporary_folder();
    make_png("piped", 200, 200);
    background_run run = START("nohup", APP_PATH("hbiir"), "-", "-o", "out", "--gaussian", "1");
    feed_most_of(&run, "piped");
    wait_for_files(TEMPORARY, 1);
    const char *status = RUN("grep", "SigIgn", text_of("/proc/%d/status", run.id)).out;
    ck_assert(strtoull(status + strlen("SigIgn:"), NULL, 16) & 1U << (SIGHUP - 1));
    ck_assert_int_eq(stop_run(&run, SIGTERM), SIGTERM);
}
END_TEST

/* A limit on the size of files fails a write midway, as a full disk does. */
START_TEST(a_full_disk_leaves_no_part_of_any_output) {
    static const char *const commands[][2] = {
        {APP_PATH("hbthumb"), "-s 2 -s 200"},
        {APP_PATH("hbiir"), "--gaussian 1"},
        {APP_PATH("hbdenoise"), "--sigma 1"},
    };
    enter_temporary_folder();
    make_png("a.png", 100, 100);
    const char *script = text_of("ulimit -f 4; \"$0\" a.png -o out %s", commands[_i][1]);
    ASSERT_CONTAINS(errors_of(RUN("sh", "-c", script, commands[_i][0]), 1),
                    "a.png: File too large");
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

START_TEST(a_full_disk_leaves_whole_rows_and_a_usable_journal) {
    enter_temporary_folder();
    make_pictures(30);
    /* The limit would cut the messages short too, if they went straight to a file. */
    const char *script = "set -o pipefail; (ulimit -f 1; \"$0\" in -o out -s 2 --format png "
                         "--manifest m) 2>&1 | cat >&2";
    outcome result = RUN("bash", "-c", script, APP_PATH("hbthumb"));
    ASSERT_CONTAINS(errors_of(result, 1), "cannot write the manifest m: File too large");
    ASSERT_CONTAINS(result.err, "cannot write out/" JOURNAL ": File too large");
    ASSERT_CONTAINS(column_of("m", "status"), "\"ok\" \"ok\" ");

    result = SHELL("\"$0\" in -o out -s 2 --format png --resume");
    ASSERT_CONTAINS(errors_of(result, 0), "by an earlier run");
    assert_success(SHELL("\"$0\" in -o fresh -s 2 --format png"));
    assert_same_trees("out", "fresh");
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out", "--manifest", "/dev/full"), 1),
                    "cannot write the manifest /dev/full: No space left on device");
}
END_TEST

START_TEST(a_run_that_fills_a_real_disk_resumes_on_a_larger_one) {
    const char *script = "mkdir disk && mount -t tmpfs -o size=40k none disk && "
                         "{ \"$0\" in -o disk -s 150!; status=$?; cp -r disk out; exit $status; }";
    enter_temporary_folder();
    if (RUN("sh", "-c", "unshare --map-root-user --mount mount -t tmpfs none .").status != 0)
        skip_test("a process may not have mounts of its own here");
    make_pictures(12);
    outcome full =
        RUN("unshare", "--map-root-user", "--mount", "sh", "-c", script, APP_PATH("hbthumb"));
    ASSERT_CONTAINS(errors_of(full, 1), ": No space left on device\n");
    assert_success(HBTHUMB("in", "-o", "fresh", "-s", "150!"));
    ck_assert_str_eq(SHELL("diff -r -x " JOURNAL " out fresh | grep -v '^Only in fresh'").out, "");
    assert_success(HBTHUMB("in", "-o", "out", "-s", "150!", "--resume"));
    assert_same_trees("out", "fresh");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_killed_run_resumes_to_the_same_bytes, 0, 4);
    tcase_add_test(tests, only_the_temporary_files_of_dead_runs_are_removed);
    tcase_add_loop_test(tests, an_interrupted_run_tidies_up, 0, 3);
    tcase_add_test(tests, a_signal_that_the_caller_ignores_stays_ignored);
    tcase_add_loop_test(tests, a_full_disk_leaves_no_part_of_any_output, 0, 3);
    tcase_add_test(tests, a_full_disk_leaves_whole_rows_and_a_usable_journal);
    tcase_add_test(tests, a_run_that_fills_a_real_disk_resumes_on_a_larger_one);
}
