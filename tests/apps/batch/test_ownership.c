/* Which files an output may replace, and what it keeps of them. */
#include "batch_harness.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *const swapped_runs[] = {
    "hbthumb thumbs -o in",
    "hbthumb thumbs -o in --resume",
    "hbthumb thumbs/0/0.png -o in/0",
    "hbthumb thumbs/0 -o in/0/%s.png",
    "hbprep thumbs -o in",
    "hbiir thumbs -o in --gaussian 1",
    "hbdenoise thumbs -o in --sigma 5",
    "hbfilter thumbs -o in --preset box:3 --general",
};

START_TEST(swapped_folders_change_no_original) {
    enter_temporary_folder();
    make_pictures(3);
    assert_success(SCRIPT("hbthumb in -o thumbs -s 4 && cp -r in before"));
    ASSERT_CONTAINS(errors_of(SCRIPT("%s", swapped_runs[_i]), 1),
                    "in/0/0.png would overwrite a file that may be an original");
    assert_same_trees("before", "in");
    assert_success(SCRIPT("%s --overwrite", swapped_runs[_i]));
    assert_picture("in/0/0.png", HBI_FORMAT_PNG, 4, 4);
}
END_TEST

START_TEST(the_output_of_a_lone_file_can_be_made_again) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    assert_success(SCRIPT("hbthumb a.png -o out -s 6 && hbthumb a.png -o out -s 4"));
    assert_picture("out/a.png", HBI_FORMAT_PNG, 4, 4);
    ck_assert(file_exists("out/" JOURNAL));
}
END_TEST

/* What is done to the output out/a.png, and why it is then kept. */
static const char *const protections[][2] = {
    {"printf x >>out/a.png", "may be an original"},
    {"rm out/" JOURNAL, "may be an original"},
    {"ln -sf nowhere out/a.png", "may be an original"},
    {"chmod a-w out/a.png", "is read-only"},
};

START_TEST(an_output_that_the_user_has_taken_over_is_kept) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    assert_success(SCRIPT("hbthumb in -o out && %s", protections[_i][0]));
    const char *before = SCRIPT("stat -c '%%i %%s' out/a.png").out;
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out", "-s", "4"), 1), protections[_i][1]);
    ck_assert_str_eq(SCRIPT("stat -c '%%i %%s' out/a.png").out, before);
    assert_success(HBTHUMB("in", "-o", "out", "-s", "4", "--overwrite"));
    assert_picture("out/a.png", HBI_FORMAT_PNG, 4, 4);
}
END_TEST

START_TEST(a_file_that_appears_during_the_run_is_kept) {
    enter_temporary_folder();
    make_png("a.png", 200, 200);
    background_run run = START(APP_PATH("hbdenoise"), "-", "-o", "out", "--sigma", "1");
    feed_most_of(&run, "a.png");
    wait_for_files("out/.hbimage-*.tmp", 1);
    write_text("out/stdin.png", "the user's");
    ck_assert_int_eq(finish_run(&run, "a.png"), 1);
    ASSERT_CONTAINS(read_file("errors", NULL), "changed it during the run");
    ck_assert_str_eq(read_file("out/stdin.png", NULL), "the user's");
}
END_TEST

/* A file comes before its input's turn, and the input's other output must then not be written. */
static const struct {
    const char *app, *option, *other_option, *taken, *unwritten;
} latecomers[] = {
    {APP_PATH("hbprep"), "--resize=8", "--crop=4", "out/a.png", "out/a.txt"},
    {APP_PATH("hbthumb"), "-s4", "-s8", "out/8/a.png", "out/4/a.png"},
};

START_TEST(nothing_is_written_for_an_input_whose_name_was_taken_before_its_turn) {
    enter_temporary_folder();
    make_png("in/a.png", 200, 200);
    write_text("in/a.txt", "a caption");
    background_run run = START(latecomers[_i].app, "-", "in", "-o", "out", "-j1", "--manifest",
                               "rows", latecomers[_i].option, latecomers[_i].other_option);
    feed_most_of(&run, "in/a.png");
    wait_for_files("rows", 1);
    write_text(latecomers[_i].taken, "the user's");
    ck_assert_int_eq(finish_run(&run, "in/a.png"), 1);
    ASSERT_CONTAINS(read_file("errors", NULL), "may be an original");
    ck_assert_str_eq(read_file(latecomers[_i].taken, NULL), "the user's");
    ck_assert(!file_exists(latecomers[_i].unwritten));
}
END_TEST

START_TEST(a_typed_name_is_replaced_as_by_cp) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    write_text("target", "anything");
    assert_success(SCRIPT("ln -s target b.png && hbthumb a.png -o b.png -s 4 && test -L b.png"));
    assert_picture("target", HBI_FORMAT_PNG, 4, 4);
    ASSERT_CONTAINS(errors_of(SCRIPT("chmod a-w target && hbthumb a.png -o b.png"), 1),
                    "cannot write b.png: it is read-only");
    hbc_error error = {0};
    ck_assert(!hbi_thumbnail_file("a.png", "b.png", "6", NULL, &error));
    ASSERT_CONTAINS(error.message, "read-only");
    assert_picture("target", HBI_FORMAT_PNG, 4, 4);
}
END_TEST

/* A run, and the option that makes its second time differ. */
static const char *const reruns[][2] = {
    {"hbthumb in -o out", "-s 4"},
    {"hbthumb in/0/0.png -o out/a.png", "-s 4"},
    {"hbprep in -o out", "--crop 4"},
    {"hbprep in -o out --to webdataset --manifest out/rows", "--crop 4"},
    {"hbprep in -o out --to npy --crop 4", "--resize 5"},
};

START_TEST(a_rerun_keeps_permissions) {
    enter_temporary_folder();
    make_pictures(2);
    write_text("in/0/0.txt", "a caption");
    assert_success(SCRIPT("%s && find out -type f -exec chmod 600 {} +", reruns[_i][0]));
    write_text("in/0/0.txt", "another");
    assert_success(SCRIPT("umask 022 && %s %s", reruns[_i][0], reruns[_i][1]));
    ck_assert_str_eq(SCRIPT("find out -type f ! -perm 600").out, "");
}
END_TEST

START_TEST(an_output_that_comes_out_the_same_only_gets_a_new_time) {
    enter_temporary_folder();
    make_pictures(3);
    assert_success(SCRIPT("hbthumb in -o out && cp -r out first && ln out/1/1.jpg backup && "
                          "truncate -s 0 out/2/* && touch -t 200001010000 out/*/* then"));
    ino_t before = inode_of("out/0/0.png");
    assert_success(HBTHUMB("in", "-o", "out"));
    ck_assert_uint_eq(inode_of("out/0/0.png"), before);
    assert_same_trees("first", "out");
    ck_assert_str_eq(SCRIPT("find out backup -type f ! -newer then").out, "backup\n");
}
END_TEST

START_TEST(a_replaced_file_keeps_its_extended_attributes) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    write_text("b.png", "old");
    if (setxattr("b.png", "user.tag", "red", 3, 0) != 0)
        skip_test("this file system has no extended attributes: %s", strerror(errno));
    ck_assert(hbi_thumbnail_file("a.png", "b.png", "4", NULL, &(hbc_error){0}));
    char tag[4] = "";
    ck_assert_int_eq(getxattr("b.png", "user.tag", tag, 3), 3);
    ck_assert_str_eq(tag, "red");
}
END_TEST

static const char *const not_manifests[] = {"in/0/0.json", "notes.jsonl", "rows.jsonl"};

START_TEST(the_manifest_replaces_only_a_manifest) {
    enter_temporary_folder();
    make_pictures(1);
    write_text("in/0/0.json", "{\"caption\": \"a lake\"}\n");
    write_text("notes.jsonl", "{\"input\": \"a question\", \"output\": \"an answer\"}\n");
    write_text("rows.jsonl", "");
    for (int again = 0; again < 2; again++)
        assert_success(SCRIPT("hbprep in -o out --manifest rows.jsonl"));
    const char *path = not_manifests[_i], *before = read_file(path, NULL);
    ck_assert_int_eq(chmod("rows.jsonl", 0444), 0);
    ASSERT_CONTAINS(errors_of(SCRIPT("hbprep in -o o --overwrite --manifest %s", path), 2),
                    text_of("the manifest %s would overwrite", path));
    ck_assert_str_eq(read_file(path, NULL), before);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, swapped_folders_change_no_original, 0, HBC_COUNT(swapped_runs));
    tcase_add_test(tests, the_output_of_a_lone_file_can_be_made_again);
    tcase_add_loop_test(tests, an_output_that_the_user_has_taken_over_is_kept, 0,
                        HBC_COUNT(protections));
    tcase_add_test(tests, a_file_that_appears_during_the_run_is_kept);
    tcase_add_loop_test(tests, nothing_is_written_for_an_input_whose_name_was_taken_before_its_turn,
                        0, HBC_COUNT(latecomers));
    tcase_add_test(tests, a_typed_name_is_replaced_as_by_cp);
    tcase_add_loop_test(tests, a_rerun_keeps_permissions, 0, HBC_COUNT(reruns));
    tcase_add_test(tests, an_output_that_comes_out_the_same_only_gets_a_new_time);
    tcase_add_test(tests, a_replaced_file_keeps_its_extended_attributes);
    tcase_add_loop_test(tests, the_manifest_replaces_only_a_manifest, 0, HBC_COUNT(not_manifests));
}
