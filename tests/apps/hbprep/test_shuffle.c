/* --shuffle, from every kind of input. */
#include "prep_harness.h"

#include <signal.h>

#define SHARDS "--crop 8 --to webdataset --shard-size 4"

/* Thirty samples in three classes, each with its number as its caption. */
static void make_captioned_pictures(void) {
    enter_temporary_folder();
    for (int i = 0; i < 30; i++) {
        make_png(text_of("in/%d/%02d.png", i / 10, i), 10 + i, 12);
        write_text(text_of("in/%d/%02d.txt", i / 10, i), text_of("%d", i));
    }
}

/* The expected order comes from the same algorithm in Python. */
START_TEST(a_seed_gives_one_order_for_good) {
    make_captioned_pictures();
    write_text("in/0/notes.md", "It is no sample, so it moves none.");
    assert_success(HBPREP("in -o out --shuffle 7 " SHARDS));
    ck_assert_str_eq(
        output_of("for tar in out/*.tar; do for name in $(tar -tf $tar | grep txt); do tar -xOf "
                  "$tar $name; printf ' '; done; done"),
        "25 1 4 7 20 18 9 11 2 19 15 21 17 28 0 6 8 12 16 3 29 13 23 22 5 10 24 14 26 27 ");
    assert_success(HBPREP("in -o array --shuffle 7 --crop 8 --to npy"));
    ck_assert_str_eq(labels_in("array/labels.npy"),
                     "2 0 0 0 2 1 0 1 0 1 1 2 1 2 0 0 0 1 1 0 2 1 2 2 0 1 2 1 2 2 ");
}
END_TEST

static const char *const sources[][2] = {
    {"true", "in"},
    {"tar --sort=name -cf in.tar in", "in.tar"},
    {"find in -name '*.txt' | sort -r >list; find in -name '*.png' | sort >>list; tar -czf in.tgz "
     "-T list",
     "in.tgz"},
    {"tar --sort=name -cf 0.tar in/0 in/1; tar --sort=name -cJf 1.txz in/2", "0.tar 1.txz"},
    {"python3 -m zipfile -c in.zip in", "in.zip"},
};

START_TEST(every_source_and_its_parts_give_the_same_shards) {
    make_captioned_pictures();
    assert_success(HBPREP("in -o expected --shuffle 7 -j1 " SHARDS));
    output_of(sources[_i][0]);
    const char *run = text_of("\"$0\" %s -o out --shuffle 7 -j3 " SHARDS, sources[_i][1]);
    output_of(text_of("%s && mv out whole && for part in 0 1 2; do %s --part $part/3 & done; wait",
                      run, run));
    output_of("for folder in whole out; do diff -r -x " JOURNAL
              " -x 'manifest*' expected $folder || exit; done");
    output_of("cat out/manifest-*.jsonl | cmp - whole/manifest.jsonl");
}
END_TEST

START_TEST(a_list_is_shuffled_as_its_folder_is) {
    make_captioned_pictures();
    output_of("find in -name '*.png' | sort >list");
    assert_success(HBPREP("--from-list list -o listed --shuffle 7 " SHARDS));
    assert_success(HBPREP("in -o walked --shuffle 7 " SHARDS));
    ck_assert_str_eq(column_of("listed/manifest.jsonl", "input"),
                     column_of("walked/manifest.jsonl", "input"));
}
END_TEST

/* Seed 7 puts standard input, which stalls, after this many samples. */
enum { BEFORE_THE_PIPE = 14 };

START_TEST(a_killed_run_resumes_to_the_same_bytes_under_any_seed) {
    make_captioned_pictures();
    make_png("piped", 60, 60);
    output_of(sources[_i / 2][0]);
    const char *run =
                   text_of("exec \"$0\" %s - -o out -j2 --manifest m " SHARDS, sources[_i / 2][1]),
               *last_run = text_of("%s --shuffle %d <piped", run, 7 + _i % 2);
    output_of(text_of("(%s) && mv out unbroken && rm m", last_run));
    background_run stalled = START("sh", "-c", text_of("%s --shuffle 7", run), APP_PATH("hbprep"));
    feed_most_of(&stalled, "piped");
    wait_for_lines("m", BEFORE_THE_PIPE);
    ck_assert_int_eq(stop_run(&stalled, SIGKILL), SIGKILL);
    assert_says(script_with_hbprep(text_of("%s --resume", last_run)), 0,
                _i % 2 ? "31 done, " : text_of("31 done (%d by an earlier run)", BEFORE_THE_PIPE));
    output_of("diff -r -x " JOURNAL " unbroken out");
}
END_TEST

START_TEST(parts_with_two_seeds_do_not_pass_for_a_dataset) {
    make_captioned_pictures();
    const char *run = "in -o out --resume " SHARDS;
    assert_success(HBPREP("%s --shuffle 7 --part 0/2", run));
    assert_success(HBPREP("%s --shuffle 7 --part 1/2", run));
    assert_says(HBPREP("%s --shuffle 8 --part 0/2", run), 0,
                "1 of the other parts ran with another --shuffle");
    ck_assert_str_eq(output_of("ls out/manifest*"), "out/manifest-00000-of-00002.jsonl\n");
    assert_success(
        HBPREP("%s --shuffle 8 --part 1/2 && \"$0\" in -o whole --shuffle 8 " SHARDS, run));
    output_of("diff -r -x " JOURNAL
              " -x 'manifest*' whole out && ls out/manifest-00000* out/manifest-00001*");
}
END_TEST

START_TEST(links_holes_and_joints_are_fetched_from_a_plain_tar) {
    make_captioned_pictures();
    output_of(
        "ln in/0/00.png in/0/link.png; truncate -s 100000 in/1/10.json; echo end >>in/1/10.json; "
        "for i in 0 1 2; do tar --sort=name --sparse -c in/$i; done >in.tar");
    assert_success(HBPREP("in -o expected --shuffle 1 " SHARDS));
    assert_success(HBPREP("in.tar -o out --shuffle 1 " SHARDS));
    output_of("diff -r -x " JOURNAL " -x 'manifest*' expected out");
}
END_TEST

START_TEST(a_full_disk_for_the_spool_stops_the_run) {
    make_captioned_pictures();
    assert_says(script_with_hbprep(
                    "tar -czf in.tgz in; ulimit -f 2; \"$0\" in.tgz -o out --shuffle 1 " SHARDS),
                2, "cannot in out/: File too large");
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

START_TEST(files_have_no_order) {
    make_captioned_pictures();
    assert_says(HBPREP("in -o out --shuffle 7 --part 0/30"), 0, "--shuffle does not apply");
    ck_assert_str_eq(files_in("out"), "0/00.png 0/00.txt ");
}
END_TEST

START_TEST(an_interrupted_run_counts_only_samples_as_left) {
    make_captioned_pictures();
    make_png("piped", 60, 60);
    background_run run =
        START("sh", "-c", ("exec \"$0\" in - -o out -j1 --manifest m --shuffle 7 " SHARDS),
              APP_PATH("hbprep"));
    feed_most_of(&run, "piped");
    wait_for_lines("m", BEFORE_THE_PIPE);
    ck_assert_int_eq(stop_run(&run, SIGTERM), SIGTERM);
    ASSERT_CONTAINS(read_file("errors", NULL), text_of("0 failed, %d left", 31 - BEFORE_THE_PIPE));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_seed_gives_one_order_for_good);
    tcase_add_loop_test(tests, every_source_and_its_parts_give_the_same_shards, 0,
                        HBC_COUNT(sources));
    tcase_add_test(tests, a_list_is_shuffled_as_its_folder_is);
    tcase_add_loop_test(tests, a_killed_run_resumes_to_the_same_bytes_under_any_seed, 0,
                        2 * HBC_COUNT(sources));
    tcase_add_test(tests, parts_with_two_seeds_do_not_pass_for_a_dataset);
    tcase_add_test(tests, links_holes_and_joints_are_fetched_from_a_plain_tar);
    tcase_add_test(tests, a_full_disk_for_the_spool_stops_the_run);
    tcase_add_test(tests, files_have_no_order);
    tcase_add_test(tests, an_interrupted_run_counts_only_samples_as_left);
}
