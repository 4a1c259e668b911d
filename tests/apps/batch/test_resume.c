/* What --resume keeps and what it does again, and the journal behind it. */
#include "batch_harness.h"

#include <unistd.h>

/* A change after a run of 6 pictures at "-s 10 -q 80", the options of the next run, and how many
 * outputs that keeps. */
static const struct {
    const char *change, *options;
    int kept;
} changes[] = {
    {":", "-s 10 -q 80", 6},
    {":", "--quality=80 --size 10 -j3 --max-pixels 9999 --max-memory 1G --salvage", 6},
    {":", "-s 10 -q 81", 0},
    {":", "-s 11 -q 80", 0},
    {":", "-s 10 -q 80 --linear", 0},
    {":", "-s 10", 0},
    {"cp in/0/3.jpg in/1/1.jpg", "-s 10 -q 80", 5},
    {"cp -p in/1/1.jpg x; printf '\\77' | dd of=x bs=1 seek=25 conv=notrunc; "
     "touch -r in/1/1.jpg x; sleep .02; cp -p x in/1/1.jpg",
     "-s 10 -q 80", 5},
    {"rm out/1/1.jpg", "-s 10 -q 80", 5},
    {": >out/1/1.jpg", "-s 10 -q 80", 5},
    {"printf x | dd of=out/1/1.jpg bs=1 seek=99 conv=notrunc", "-s 10 -q 80 --overwrite", 5},
    {"truncate -s -9 out/" JOURNAL, "-s 10 -q 80 --overwrite", 5},
    {"chmod -R go= in", "-s 10 -q 80", 6},
    {"cp -al in backup", "-s 10 -q 80", 6},
    {"mv in old; cp -r old in", "-s 10 -q 80", 6},
    {"sed -i '3s/$/}/; 4s/,\"input/,{\"name/' out/" JOURNAL, "-s 10 -q 80 --overwrite", 4},
    {"head -c 5000 /dev/zero >> out/" JOURNAL, "-s 10 -q 80", 6},
    {"rm out/" JOURNAL, "-s 10 -q 80 --overwrite", 0},
};

START_TEST(only_what_changed_is_done_again) {
    enter_temporary_folder();
    make_pictures(6);
    assert_success(HBTHUMB("in", "-o", "out", "-s", "10", "-q", "80"));
    assert_success(SHELL(changes[_i].change));
    assert_success(RUN("ln", "out/0/0.png", "first"));
    int kept = changes[_i].kept;
    outcome result = SHELL(text_of("\"$0\" in -o out --resume %s", changes[_i].options));
    ck_assert_str_eq(errors_of(result, 0),
                     text_of("hbthumb: 6 done%s, 0 failed\n",
                             kept ? text_of(" (%d by an earlier run)", kept) : ""));
    ck_assert_int_eq(inode_of("out/0/0.png") == inode_of("first"), kept > 0);
    assert_success(SHELL(text_of("\"$0\" in -o fresh %s", changes[_i].options)));
    assert_same_trees("out", "fresh");
}
END_TEST

START_TEST(one_missing_size_is_made_again) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SHELL("\"$0\" in -o out -s 9 -s 5 --manifest first && cp -r out before"));
    ck_assert_int_eq(unlink("out/5/1/1.jpg"), 0);
    outcome result = SHELL("\"$0\" in -o out -s 9 -s 5 --manifest second --resume");
    ASSERT_CONTAINS(errors_of(result, 0), "(1 by an earlier run)");
    assert_same_trees("before", "out");
    ck_assert(same_bytes("first", "second"));
}
END_TEST

START_TEST(an_added_size_is_made_alone) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SHELL("\"$0\" in -o out -s 9 -s 5 && ln out/5/1/1.jpg first"));
    assert_success(SHELL("\"$0\" in -o out -s 7 -s 9 -s 5 --resume"));
    ck_assert_uint_eq(inode_of("out/5/1/1.jpg"), inode_of("first"));
    assert_success(SHELL("\"$0\" in -o fresh -s 7 -s 9 -s 5"));
    assert_same_trees("out", "fresh");
}
END_TEST

START_TEST(resuming_ignores_how_a_path_is_spelled) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(HBTHUMB("in", "-o", "out"));
    ASSERT_CONTAINS(errors_of(HBTHUMB("./in/", "-o", "./out/", "--resume"), 0), "(2 by an earlier");
}
END_TEST

START_TEST(resuming_always_reads_a_pipe_again) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SHELL("\"$0\" - -o out.png --resume < in/0/0.png"));
    assert_success(SHELL("\"$0\" - -o out.png --resume < in/1/1.jpg"));
    assert_picture("out.png", HBI_FORMAT_PNG, 21, 20);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in/0", "-o", "-", "--resume"), 2), "-o cannot be -");
}
END_TEST

START_TEST(another_app_does_not_resume_from_these_outputs) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(HBTHUMB("in", "-o", "out"));
    const char *summary = errors_of(RUN_APP("hbdenoise", "in", "-o", "out", "--resume"), 0);
    ASSERT_CONTAINS(summary, "2 done, 0 failed");
    summary = errors_of(RUN_APP("hbdenoise", "in", "-o", "out", "--resume"), 0);
    ck_assert_str_eq(summary, "hbdenoise: 2 done (2 by an earlier run), 0 failed\n");
}
END_TEST

START_TEST(runs_may_share_an_output_folder) {
    enter_temporary_folder();
    make_pictures(30);
    assert_success(SHELL("for part in 0 1 2; do \"$0\" in/$part -o out & done; wait"));
    ASSERT_CONTAINS(errors_of(HBTHUMB("in/0", "in/1", "in/2", "-o", "out", "--resume"), 0),
                    "30 done (30 by an earlier run)");
}
END_TEST

START_TEST(reruns_do_not_make_the_journal_grow) {
    enter_temporary_folder();
    make_pictures(4);
    assert_success(SHELL("\"$0\" in -o out -j4 && cp out/" JOURNAL " first && \"$0\" in -o out"));
    ck_assert(same_bytes("out/" JOURNAL, "first"));
}
END_TEST

START_TEST(a_field_of_a_later_release_is_stepped_over) {
    enter_temporary_folder();
    make_pictures(1);
    assert_success(HBTHUMB("in", "-o", "out"));
    const char *journal = "out/" JOURNAL;
    assert_success(
        RUN("sed", "-i", "2s/}$/,\"later\":[{\"options\":\"1\"}],\"next\":7}/", journal));
    ck_assert_str_eq(HBTHUMB("in", "-o", "out", "--resume", "--dry-run").out, "keep out/0/0.png\n");
}
END_TEST

START_TEST(a_typed_name_gets_no_journal) {
    enter_temporary_folder();
    make_pictures(1);
    assert_success(HBTHUMB("in", "-o", "out/a.png"));
    ck_assert_str_eq(RUN("ls", "-A", "out").out, "a.png\n");
}
END_TEST

/* It vouches for the output "a.png", which holds "earlier". */
#define VERSION_1                                                                                  \
    "{\"hbimage_journal\":1}\n"                                                                    \
    "{\"name\":\"e6772c45ef0ca29b\",\"source\":\"8d5b3c0a11f2e967\","                              \
    "\"options\":\"5b0c7a4e9d213f68\",\"content\":\"00000007942fe48a\",\"width\":8,\"height\":8}"  \
    "\n"

START_TEST(a_journal_of_version_1_is_read) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/b.png", 8, 8);
    write_text("in/t/.hbimage-outputs", "hbimage output folder, version 1\n");
    write_text("in/t/" JOURNAL, VERSION_1);
    write_text("in/t/a.png", "earlier");
    write_text("in/t/b.png", "earlier");
    ASSERT_STATUS(HBTHUMB("in", "-o", "in/t", "--resume", "--manifest", "m"), 1);
    ck_assert_str_eq(column_of("m", "status"), "\"ok\" \"failed\" ");
}
END_TEST

static const char *const strangers[][2] = {
    {"{\"hbimage_journal\":2}\n", "out/" JOURNAL " has version 2, and this program knows only 1"},
    {"notes\n", "out/" JOURNAL " is damaged or is not a journal; delete it"},
};

START_TEST(an_unknown_journal_stops_the_run) {
    enter_temporary_folder();
    make_pictures(2);
    write_text("out/" JOURNAL, strangers[_i][0]);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out", "--resume"), 2), strangers[_i][1]);
    ck_assert_str_eq(RUN("ls", "-A", "out").out, JOURNAL "\n");
    ck_assert_str_eq(read_file("out/" JOURNAL, NULL), strangers[_i][0]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_what_changed_is_done_again, 0, HBC_COUNT(changes));
    tcase_add_test(tests, one_missing_size_is_made_again);
    tcase_add_test(tests, an_added_size_is_made_alone);
    tcase_add_test(tests, resuming_ignores_how_a_path_is_spelled);
    tcase_add_test(tests, resuming_always_reads_a_pipe_again);
    tcase_add_test(tests, another_app_does_not_resume_from_these_outputs);
    tcase_add_test(tests, runs_may_share_an_output_folder);
    tcase_add_test(tests, reruns_do_not_make_the_journal_grow);
    tcase_add_test(tests, a_field_of_a_later_release_is_stepped_over);
    tcase_add_test(tests, a_typed_name_gets_no_journal);
    tcase_add_test(tests, a_journal_of_version_1_is_read);
    tcase_add_loop_test(tests, an_unknown_journal_stops_the_run, 0, HBC_COUNT(strangers));
}
