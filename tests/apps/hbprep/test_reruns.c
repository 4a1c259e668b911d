/* Runs into a folder that holds a dataset already. */
#include "prep_harness.h"

#define ARRAY "--crop 8 --to npy"
#define SHARDS "--crop 8 --to webdataset --shard-size 2"

static const char *const packings[] = {ARRAY, SHARDS};

static const char *const dataset_files[][2] = {
    {SHARDS, "00000.tar"}, {SHARDS, "00001.tar"}, {SHARDS, "classes.txt"},
    {ARRAY, "images.npy"}, {ARRAY, "labels.npy"}, {ARRAY, "manifest.jsonl"},
};

START_TEST(a_foreign_or_edited_file_stops_the_run_before_it_starts) {
    const char *options = dataset_files[_i / 2][0], *name = dataset_files[_i / 2][1];
    enter_temporary_folder();
    make_pictures(4);
    if (_i % 2)
        assert_success(HBPREP("in -o out %s", options));
    output_of(text_of("mkdir -p out && echo mine >>out/%s && cp -r out before", name));
    assert_says(HBPREP("in -o out %s --resize 9", options), 2,
                text_of("out/%s would overwrite a file that may be an original", name));
    assert_same_trees("before", "out");
    assert_success(HBPREP("in -o out %s --overwrite", options));
    ck_assert(!same_bytes(text_of("before/%s", name), text_of("out/%s", name)));
}
END_TEST

START_TEST(a_run_that_makes_no_sample_leaves_the_old_dataset) {
    enter_temporary_folder();
    make_pictures(4);
    output_of(text_of("\"$0\" in -o out %s && cp -r out before", packings[_i % 2]));
    assert_says(HBPREP("in -o out %s --max-pixels 70", packings[_i / 2]), 1, "left as it was");
    assert_same_trees("before", "out");
}
END_TEST

START_TEST(failures_before_the_first_sample_still_leave_their_shards_empty) {
    enter_temporary_folder();
    make_pictures(4);
    assert_success(HBPREP("in -o out " SHARDS));
    output_of("echo broken | tee in/0/0.png >in/0/3.jpg");
    ASSERT_STATUS(HBPREP("in -o out " SHARDS), 1);
    ck_assert_str_eq(members_of("out/00000.tar"), "");
    ASSERT_CONTAINS(members_of("out/00001.tar"), "000000002.jpg");
}
END_TEST

static const char *const replacements[][3] = {
    {ARRAY, "in/0 " ARRAY, "images.npy labels.npy manifest.jsonl "},
    {ARRAY, "in " SHARDS, "00000.tar 00001.tar classes.txt manifest.jsonl "},
    {SHARDS, "in " ARRAY, "classes.txt images.npy labels.npy manifest.jsonl "},
};

START_TEST(a_new_dataset_leaves_no_stale_part_of_the_old) {
    enter_temporary_folder();
    make_pictures(4);
    assert_success(HBPREP("in -o out %s", replacements[_i][0]));
    assert_success(HBPREP("-o out %s", replacements[_i][1]));
    ck_assert_str_eq(files_in("out"), replacements[_i][2]);
}
END_TEST

START_TEST(inputs_and_foreign_files_are_never_stale) {
    enter_temporary_folder();
    make_pictures(4);
    write_text("out/images.npy", "mine");
    assert_success(HBPREP("in -o out " SHARDS));
    ck_assert_str_eq(read_file("out/images.npy", NULL), "mine");
    assert_success(HBPREP("out/*.tar -o out --overwrite " ARRAY));
    ck_assert_str_eq(files_in("out"),
                     "00000.tar 00001.tar classes.txt images.npy labels.npy manifest.jsonl ");
}
END_TEST

START_TEST(a_rerun_that_was_cut_short_goes_on_over_the_old_dataset) {
    enter_temporary_folder();
    make_pictures(4);
    assert_success(HBPREP("in -o out --crop 30 --to npy"));
    const char *rerun = "\"$0\" in -o out --crop 31 --to npy";
    assert_says(script_with_hbprep(text_of("ulimit -f 12; %s", rerun)), 1, "File too large");
    assert_says(script_with_hbprep(text_of("%s --resume", rerun)), 0, "by an earlier run");
    output_of(text_of("mv out resumed; %s", rerun));
    assert_same_trees("resumed", "out");
}
END_TEST

START_TEST(the_folders_own_manifest_may_be_named) {
    enter_temporary_folder();
    make_pictures(2);
    for (int again = 0; again < 2; again++)
        assert_success(HBPREP("in -o out --manifest ./out/manifest.jsonl " ARRAY));
    ck_assert_str_eq(column_of("out/manifest.jsonl", "row"), "0 1 ");
}
END_TEST

START_TEST(a_caption_that_is_gone_leaves_no_copy) {
    const char *options = _i ? "--resume" : "";
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/b.png", 8, 8);
    output_of("for name in a.txt a.json b.txt; do echo 1 >in/$name; done");
    assert_success(HBPREP("in -o out"));
    output_of("rm in/*.txt && echo edited >>out/b.txt");
    assert_success(HBPREP("in -o out %s", options));
    ck_assert_str_eq(files_in("out"), "a.json a.png b.png b.txt ");
}
END_TEST

START_TEST(a_sample_in_another_format_is_not_left_as_a_double) {
    enter_temporary_folder();
    make_jpeg("in/a.jpeg", 8, 8);
    make_jpeg("in/edited.jpg", 9, 8);
    output_of("\"$0\" in -o out && echo >>out/edited.jpg && \"$0\" in -o out --like pillow");
    ck_assert_str_eq(files_in("out"), "a.png edited.jpg edited.png ");
    output_of("rm out/edited.jpg && cp in/a.jpeg in/a.jpg && \"$0\" in -o out && \"$0\" in -o out");
    ck_assert_str_eq(files_in("out"), "a.jpeg a.jpg edited.jpg ");
}
END_TEST

START_TEST(a_caption_that_was_edited_in_the_output_is_kept) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    write_text("in/a.txt", "first");
    assert_success(HBPREP("in -o out"));
    write_text("out/a.txt", "corrected");
    assert_says(HBPREP("in -o out"), 1, "out/a.txt would overwrite a file that may be an original");
    ck_assert_str_eq(read_file("out/a.txt", NULL), "corrected");
}
END_TEST

START_TEST(two_captions_never_share_a_name) {
    enter_temporary_folder();
    make_png("x/a.png", 8, 8);
    make_jpeg("y/a.jpg", 8, 8);
    write_text("x/a.txt", "of x");
    write_text("y/a.txt", "of y");
    for (int again = 0; again < 2; again++) {
        assert_says(HBPREP("x y -o out -j1 --overwrite"), 1, "those of another input");
        ck_assert_str_eq(files_in("out"), "a.png a.txt ");
        ck_assert_str_eq(read_file("out/a.txt", NULL), "of x");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_foreign_or_edited_file_stops_the_run_before_it_starts, 0,
                        2 * HBC_COUNT(dataset_files));
    tcase_add_loop_test(tests, a_run_that_makes_no_sample_leaves_the_old_dataset, 0, 4);
    tcase_add_test(tests, failures_before_the_first_sample_still_leave_their_shards_empty);
    tcase_add_loop_test(tests, a_new_dataset_leaves_no_stale_part_of_the_old, 0,
                        HBC_COUNT(replacements));
    tcase_add_test(tests, inputs_and_foreign_files_are_never_stale);
    tcase_add_test(tests, a_rerun_that_was_cut_short_goes_on_over_the_old_dataset);
    tcase_add_test(tests, the_folders_own_manifest_may_be_named);
    tcase_add_loop_test(tests, a_caption_that_is_gone_leaves_no_copy, 0, 2);
    tcase_add_test(tests, a_sample_in_another_format_is_not_left_as_a_double);
    tcase_add_test(tests, a_caption_that_was_edited_in_the_output_is_kept);
    tcase_add_test(tests, two_captions_never_share_a_name);
}
