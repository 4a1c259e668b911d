/* The runner under ThreadSanitizer, whose report would change the status or the messages. */
#include "batch_harness.h"

#include <signal.h>

/* ThreadSanitizer cannot start under the wide address randomisation of some kernels. */
#define WATCHED "setarch", "-R", HBTHUMB_TSAN

static void make_mixed_album(void) {
    enter_temporary_folder();
    make_pictures(120);
    for (int i = 0; i < 12; i++) {
        make_truncated_jpeg(text_of("in/%d/%d-cut.jpg", i % 3, 10 * i));
        write_text(text_of("in/%d/%d.txt", i % 3, 10 * i), "a caption");
    }
}

START_TEST(threads_share_a_run_and_its_resumption) {
    make_mixed_album();
    outcome first = RUN(WATCHED, "in", "-o", "in/t", "-s", "8", "-s", "5", "-j6", "--manifest=m");
    ASSERT_CONTAINS(errors_of(first, 1), "120 done, 12 failed");
    assert_success(RUN("rm", "-r", "in/t/5/1"));
    outcome second = RUN(WATCHED, "in", "-o", "in/t", "-s", "8", "-s", "5", "-j6", "--manifest=m",
                         "--resume", "--salvage");
    ASSERT_CONTAINS(errors_of(second, 0), "132 done (80 by an earlier run)");
}
END_TEST

START_TEST(threads_share_a_set_named_by_width) {
    make_mixed_album();
    const char *script = "setarch -R \"$0\" in -o out/%d/%s-%w -s 8 -s 500 -s 600 --format jpg,png "
                         "-j6 --manifest=m --resume --prune";
    ASSERT_CONTAINS(errors_of(RUN("sh", "-c", script, HBTHUMB_TSAN), 1), "120 done, 12 failed");
    assert_success(RUN("rm", "in/0/0.png"));
    ASSERT_CONTAINS(errors_of(RUN("sh", "-c", script, HBTHUMB_TSAN), 1), "12 failed, 4 pruned");
}
END_TEST

START_TEST(threads_share_a_terminal) {
    make_mixed_album();
    outcome result = RUN("script", "-qec", ("setarch -R '" HBTHUMB_TSAN "' in -o out -j6"), "log");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, " of 144");
}
END_TEST

START_TEST(threads_are_interrupted) {
    make_mixed_album();
    make_png("piped", 200, 200);
    background_run run = START(WATCHED, "in", "-", "-o", "out", "-s400!", "-j6", "--manifest=m");
    feed_most_of(&run, "piped");
    wait_for_lines("m", 20);
    ck_assert_int_eq(stop_run(&run, SIGTERM), SIGTERM);
    const char *errors = read_file("errors", NULL);
    ASSERT_CONTAINS(errors, "interrupted");
    ck_assert_msg(!strstr(errors, "ThreadSanitizer"), "%.1500s", strstr(errors, "ThreadSanitizer"));
    ck_assert_ptr_null(strstr(files_in("out"), ".tmp"));
}
END_TEST

START_TEST(threads_share_archives_and_packs) {
    static const char *const kinds[] = {"files", "webdataset", "npy --shuffle 1"};
    make_mixed_album();
    assert_success(RUN("tar", "--sort=name", "-czf", "in/1/more.tgz", "in/0"));
    const char *script = "setarch -R \"$0\" in -o out --crop 8 -j6 --to $1 $2";
    outcome first = RUN("sh", "-c", script, HBPREP_TSAN, kinds[_i]);
    ASSERT_CONTAINS(errors_of(first, 1), "160 done, 16 failed");
    outcome second = RUN("sh", "-c", script, HBPREP_TSAN, kinds[_i], "--resume --salvage");
    ASSERT_CONTAINS(errors_of(second, 0), "176 done (160 by an earlier run)");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_share_archives_and_packs, 0, 3);
    tcase_add_test(tests, threads_share_a_run_and_its_resumption);
    tcase_add_test(tests, threads_share_a_set_named_by_width);
    tcase_add_test(tests, threads_share_a_terminal);
    tcase_add_test(tests, threads_are_interrupted);
}
