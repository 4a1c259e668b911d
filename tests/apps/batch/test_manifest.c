/* --manifest, and what else a run tells. */
#include "batch_harness.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

START_TEST(each_input_gets_a_row_of_the_manifest) {
    enter_temporary_folder();
    make_png("in/a.png", 40, 20);
    write_text("in/b.jpg", "");
    write_text("in/c.txt", "a caption");
    ASSERT_STATUS(HBTHUMB("in", "in/a.png", "-o", "out", "-s", "10", "--manifest", "new/m"), 1);
    ck_assert_str_eq(
        read_file("new/m", NULL),
        "{\"input\":\"in/a.png\",\"status\":\"ok\",\"output\":\"out/a.png\",\"width\":10,"
        "\"height\":5,\"message\":\"\",\"version\":1}\n"
        "{\"input\":\"in/b.jpg\",\"status\":\"failed\",\"output\":null,\"width\":null,"
        "\"height\":null,\"message\":\"the file is empty\",\"version\":1}\n"
        "{\"input\":\"in/c.txt\",\"status\":\"skipped\",\"output\":null,\"width\":null,"
        "\"height\":null,\"message\":\"not an image\",\"version\":1}\n"
        "{\"input\":\"in/a.png\",\"status\":\"skipped\",\"output\":null,\"width\":null,"
        "\"height\":null,\"message\":\"it is given more than once\",\"version\":1}\n");
}
END_TEST

START_TEST(several_sizes_share_a_row_of_the_manifest) {
    enter_temporary_folder();
    make_png("a.png", 40, 20);
    assert_success(SHELL("\"$0\" a.png -o out -s 10 -s 4 --manifest - > m"));
    ck_assert_str_eq(column_of("m", "output"), "\"out/10/a.png\" ");
    ck_assert_str_eq(column_of("m", "outputs"),
                     "[{\"output\":\"out/10/a.png\",\"width\":10,\"height\":5},"
                     "{\"output\":\"out/4/a.png\",\"width\":4,\"height\":2}] ");
}
END_TEST

START_TEST(rows_are_in_the_order_of_the_inputs) {
    enter_temporary_folder();
    make_pictures(30);
    make_png("in/0/-slow.png", 900, 900);
    assert_success(HBTHUMB("in", "-o", "out", "-j1", "--manifest", "one"));
    assert_success(HBTHUMB("in", "-o", "out", "-j8", "--manifest", "eight"));
    ck_assert(same_bytes("one", "eight"));
}
END_TEST

START_TEST(the_manifest_keeps_odd_names_intact) {
    enter_temporary_folder();
    make_png("in/ 100%s \"\\\n\u5199\U0001f600.png", 8, 8);
    make_png("in/\u00e9\xe9\xff.png", 8, 8);
    assert_success(HBTHUMB("in", "-o", "o", "--manifest", "m"));
    ck_assert_str_eq(column_of("m", "input"), "\"in/ 100%s \\\"\\\\\\n\u5199\U0001f600.png\" "
                                              "\"in/\u00e9\ufffd\ufffd.png\" ");
    ck_assert_str_eq(column_of("m", "input_hex"), "- \"696e2fc3a9e9ff2e706e67\" ");
    ck_assert_str_eq(column_of("m", "output_hex"), "- \"6f2fc3a9e9ff2e706e67\" ");
    ck_assert(file_exists("o/\u00e9\xe9\xff.png"));
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "o", "--resume"), 0), "2 by an earlier run");
}
END_TEST

START_TEST(the_filter_apps_put_sizes_and_remarks_in_the_manifest) {
    enter_temporary_folder();
    make_png("a.png", 30, 20);
    assert_success(RUN_APP("hbiir", "a.png", "-o", "b.png", "--gaussian", "1", "--manifest", "m"));
    ck_assert_str_eq(column_of("m", "width"), "30 ");
    outcome result = RUN_APP("hbdenoise", "a.png", "-o", "b.png", "--quiet", "--manifest", "m");
    ck_assert_str_eq(errors_of(result, 0), "");
    ck_assert_str_eq(column_of("m", "height"), "20 ");
    ASSERT_CONTAINS(column_of("m", "message"), "\"estimated noise sigma ");
}
END_TEST

START_TEST(a_salvaged_file_is_ok_with_a_warning) {
    enter_temporary_folder();
    make_truncated_jpeg("in/a.jpg");
    make_png("in/b.png", 8, 8);
    ASSERT_STATUS(HBTHUMB("in", "-o", "out", "--manifest", "m"), 1);
    ck_assert_str_eq(column_of("m", "status"), "\"failed\" \"ok\" ");

    outcome result = HBTHUMB("in", "-o", "out", "--manifest", "m", "--salvage", "--quiet");
    ASSERT_CONTAINS(errors_of(result, 0), "hbthumb: in/a.jpg: salvaged: ");
    ck_assert_str_eq(column_of("m", "status"), "\"ok\" \"ok\" ");
    ASSERT_CONTAINS(column_of("m", "message"), "truncated");

    result = HBTHUMB("in", "-o", "out", "--manifest", "again", "--salvage", "--resume");
    ASSERT_CONTAINS(errors_of(result, 0), "hbthumb: in/a.jpg: salvaged: ");
    ASSERT_CONTAINS(result.err, "2 done (2 by an earlier run) (1 salvaged), 0 failed");
    ck_assert(same_bytes("m", "again"));
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out", "--resume"), 1),
                    "1 done (1 by an earlier run), 1 failed");
}
END_TEST

START_TEST(a_manifest_in_an_input_folder_is_no_input) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    for (int run = 0; run < 2; run++) {
        assert_success(HBTHUMB("in", "-o", "out", "--manifest", "in/m"));
        ck_assert_str_eq(column_of("in/m", "input"), "\"in/a.png\" ");
    }
}
END_TEST

static const char *const refusals[][2] = {
    {"\"$0\" in -o out --manifest in/photo", "would overwrite an input"},
    {"\"$0\" --from-list in/list -o out --manifest in/list", "would overwrite an input"},
    {"\"$0\" --manifest in/a.png in/photo -o out", "takes a name such as manifest.jsonl"},
    {"\"$0\" in/photo -o - --manifest -", "cannot both be -"},
    {"\"$0\" in -o out --manifest in", "cannot write the manifest in: Is a directory"},
};

START_TEST(a_manifest_replaces_no_input) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/photo", 8, 8);
    write_text("in/list", "in/a.png\n");
    assert_success(RUN("cp", "-r", "in", "before"));
    ASSERT_CONTAINS(errors_of(SHELL(refusals[_i][0]), 2), refusals[_i][1]);
    assert_same_trees("before", "in");
    ck_assert(!file_exists("out/photo.png"));
}
END_TEST

/* Returns what the script wrote to standard error, which is a terminal. */
static const char *shown_on_terminal(const char *script) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && unlockpt(terminal) == 0);
    SHELL(text_of("%s 2> %s", script, ptsname(terminal)));
    const char *shown = "";
    char block[256];
    for (ssize_t count = 0; (count = read(terminal, block, sizeof block)) > 0;)
        shown = text_of("%s%.*s", shown, (int)count, block);
    close(terminal);
    return shown;
}

START_TEST(a_terminal_shows_progress) {
    enter_temporary_folder();
    make_pictures(3);
    write_text("in/1/bad.png", "");
    const char *shown = shown_on_terminal("\"$0\" in -o out -j1");
    ASSERT_CONTAINS(shown, "\r\033[K1 of 4, ");
    ASSERT_CONTAINS(shown, " a second, 0:");
    ASSERT_CONTAINS(shown, " left\r\033[Khbthumb: in/1/bad.png: the file is empty\r\n");
    ASSERT_CONTAINS(shown, " left\r\033[Khbthumb: 3 done, 1 failed\r\n");
    ck_assert_str_eq(shown_on_terminal("\"$0\" in -o out --quiet"),
                     "hbthumb: in/1/bad.png: the file is empty\r\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_input_gets_a_row_of_the_manifest);
    tcase_add_test(tests, several_sizes_share_a_row_of_the_manifest);
    tcase_add_test(tests, rows_are_in_the_order_of_the_inputs);
    tcase_add_test(tests, the_manifest_keeps_odd_names_intact);
    tcase_add_test(tests, the_filter_apps_put_sizes_and_remarks_in_the_manifest);
    tcase_add_test(tests, a_salvaged_file_is_ok_with_a_warning);
    tcase_add_test(tests, a_manifest_in_an_input_folder_is_no_input);
    tcase_add_loop_test(tests, a_manifest_replaces_no_input, 0, HBC_COUNT(refusals));
    tcase_add_test(tests, a_terminal_shows_progress);
}
