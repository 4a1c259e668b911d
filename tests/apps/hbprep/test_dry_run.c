/* --dry-run, for files, shards and arrays. */
#include "prep_harness.h"

#define STATE "find . -printf '%p %s %T@\\n' | grep -v '^\\. \\|^./plan' | sort"

static void make_samples(void) {
    enter_temporary_folder();
    make_jpeg("in/ant/a.jpg", 40, 20);
    make_mask("in/ant/a.seg.png", 40, 20);
    write_text("in/ant/a.txt", "one");
    make_jpeg("in/bee/b.jpg", 20, 20);
    make_jpeg("in/bee/c.jpg", 40, 30);
    output_of("tar -czf in.tar.gz in");
}

/* Returns the lines that the run prints, sorted and joined by commas. */
static const char *plan_of(const char *arguments) {
    const char *before = output_of(STATE);
    assert_success(HBPREP("%s --dry-run >plan", arguments));
    ck_assert_str_eq(output_of(STATE), before);
    return output_of("LC_ALL=C sort plan | paste -sd, | tr -d '\\n'");
}

START_TEST(a_dry_run_lists_files_with_their_sidecars) {
    make_samples();
    ck_assert_str_eq(plan_of("in -o out"),
                     "write out/ant/a.jpg,write out/ant/a.seg.png,write out/ant/a.txt,"
                     "write out/bee/b.jpg,write out/bee/c.jpg");
    assert_success(HBPREP("in -o out && rm in/ant/a.txt"));
    ck_assert_str_eq(plan_of("in -o out --resume --min-size 21 --exclude ant"),
                     "keep out/bee/c.jpg,prune out/bee/b.jpg");
    ck_assert_str_eq(plan_of("in -o out --resume --exclude bee"),
                     "keep out/ant/a.jpg,keep out/ant/a.seg.png,prune out/ant/a.txt");
    ck_assert_str_eq(plan_of("in -o out --format png --exclude ant --exclude c.jpg"),
                     "prune out/bee/b.jpg,write out/bee/b.png");
}
END_TEST

START_TEST(a_dry_run_lists_shards_and_arrays) {
    make_samples();
    const char *shards = "in.tar.gz -o out --to webdataset --shard-size 2 --shuffle 1";
    ck_assert_str_eq(plan_of(shards), "write out/00000.tar,write out/00001.tar,"
                                      "write out/classes.txt,write out/manifest.jsonl");
    assert_success(HBPREP("%s", shards));
    ck_assert_str_eq(plan_of("in -o out --to npy --crop 8 --manifest rows.jsonl"),
                     "prune out/00000.tar,prune out/00001.tar,replace out/classes.txt,"
                     "replace out/manifest.jsonl,write out/images.npy,write out/labels.npy");
}
END_TEST

START_TEST(a_dry_run_refuses_what_the_real_one_would) {
    make_samples();
    write_text("out/00000.tar", "the user's own");
    assert_says(HBPREP("in -o out --to webdataset --dry-run"), 2, "--overwrite");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_dry_run_lists_files_with_their_sidecars);
    tcase_add_test(tests, a_dry_run_lists_shards_and_arrays);
    tcase_add_test(tests, a_dry_run_refuses_what_the_real_one_would);
}
