/* The sizes of samples and of originals: --fit, the filters, and pictures that stay as they are. */
#include "prep_harness.h"

#define MANIFEST "out/manifest.jsonl"

static void make_shapes(void) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 40, 20);
    make_png("in/b.png", 1, 1);
    write_text("in/b.txt", "a tracking pixel");
    make_mask("in/b.seg.png", 1, 1);
    make_png("in/c.png", 10, 31);
    make_png("in/d.png", 10, 30);
}

static const char *const fits[][3] = {
    {"--resize 20 --fit inside", "20 20 6 7 ", "10 20 20 20 "},
    {"--resize '20>' --fit inside", "20 1 6 7 ", "10 1 20 20 "},
    {"--resize 20x10 --fit inside", "20 10 3 3 ", "10 10 10 10 "},
    {"--resize '20x10>' --fit pad", "20 20 20 20 ", "10 10 10 10 "},
    {"--resize '15>'", "30 1 10 10 ", "15 1 31 30 "},
    {"--resize '15x25>'", "15 1 10 10 ", "20 1 25 25 "},
};

START_TEST(fits_give_their_sizes) {
    make_shapes();
    assert_success(HBPREP("in -o out --to webdataset %s", fits[_i][0]));
    ck_assert_str_eq(column_of(MANIFEST, "width"), fits[_i][1]);
    ck_assert_str_eq(column_of(MANIFEST, "height"), fits[_i][2]);
}
END_TEST

START_TEST(letterboxes_make_an_array) {
    make_shapes();
    assert_success(HBPREP("in -o out --to npy --resize 16 --fit pad --like transformers"));
    stored_array array = array_in("out/images.npy");
    ck_assert_str_eq(array.description, "u1 4 16 16 3");
    hbi_image expected = prepared(
        "in/a.jpg", (hbi_preparation){HBI_LIKE_TRANSFORMERS, .inside = {16, 16}, .crop = {16, 16}},
        NULL);
    assert_row(array, 0, &expected);
}
END_TEST

START_TEST(another_fit_is_not_taken_for_done) {
    make_shapes();
    for (size_t i = 0; i < HBC_COUNT(fits); i++)
        assert_says(HBPREP("in -o out --resume %s", fits[i][0]), 0, "4 done, ");
}
END_TEST

static const char *const sources[][2] = {
    {"true", "in"},
    {"tar --sort=name -czf in.tgz in", "in.tgz"},
    {"python3 -m zipfile -c in.zip in", "in.zip"},
};

START_TEST(what_is_filtered_out_is_skipped_and_takes_no_key) {
    make_shapes();
    write_text("in/e.png", "\x89PNG\r\n\x1a\n and then no header");
    output_of(sources[_i][0]);
    const char *run = text_of(
        "%s -o out --to webdataset --shard-size 2 --min-size 10 --max-aspect 3", sources[_i][1]);
    for (int again = 0; again < 2; again++) {
        assert_says(HBPREP("%s --resume", run), 1, "1 failed, 2 filtered out;");
        ck_assert_str_eq(members_of("out/00000.tar"), "000000000.jpg 000000001.jpg ");
        ck_assert_str_eq(column_of(MANIFEST, "status"),
                         "\"ok\" \"skipped\" \"skipped\" \"ok\" \"failed\" ");
        ck_assert_str_eq(column_of(MANIFEST, "original_height"), "20 1 31 30 null ");
        ASSERT_CONTAINS(
            column_of(MANIFEST, "message"),
            "\"it is 1 x 1, under --min-size 10\" \"it is 10 x 31, over --max-aspect 3\"");
    }
    script_with_hbprep(
        text_of("mv out whole; for part in 0 1; do \"$0\" %s --part $part/2; done", run));
    output_of("cat out/manifest-*.jsonl | cmp - whole/manifest.jsonl");
}
END_TEST

START_TEST(a_new_filter_removes_only_the_earlier_outputs_of_what_it_drops) {
    make_shapes();
    output_of(sources[_i][0]);
    assert_success(HBPREP("%s -o out --resize 8", sources[_i][1]));
    output_of("echo edited >>$(find out -name c.png)");
    assert_success(HBPREP("%s -o out --resize 8 --min-size 10 --max-aspect 3", sources[_i][1]));
    ck_assert_str_eq(files_in(_i == 0 ? "out" : "out/in"), "a.jpg c.png d.png ");
}
END_TEST

START_TEST(a_filter_removes_nothing_in_place) {
    make_shapes();
    assert_success(HBPREP("in/c.png in/d.png -o in --overwrite --resize 8"));
    assert_success(HBPREP("in -o in --overwrite --resize 8 --min-size 11"));
    ck_assert_str_eq(files_in("in"), "a.jpg b.png b.seg.png b.txt c.png d.png ");
}
END_TEST

START_TEST(a_filter_that_leaves_nothing_is_refused) {
    make_shapes();
    assert_says(HBPREP("in -o out --min-size 99"), 2,
                "every image is filtered out, such as in/a.jpg");
    ck_assert(!file_exists("out"));
    assert_says(HBPREP("- -o out --min-size 2 <in/a.jpg"), 1, "cannot come from a pipe");
}
END_TEST

START_TEST(the_original_size_outlasts_work_in_place_and_an_older_journal) {
    enter_temporary_folder();
    make_png("in/a.png", 40, 20);
    assert_success(
        HBPREP("in -o out --resize 10 && sed -i 's/,\"original_[^,}]*//g' out/" JOURNAL));
    static const char *const runs[] = {"out --resume", "in --overwrite", "in --overwrite"};
    for (size_t i = 0; i < HBC_COUNT(runs); i++) {
        assert_success(HBPREP("in --resize 10 --manifest m -o %s", runs[i]));
        ck_assert_str_eq(column_of("m", "original_width"), "40 ");
    }
}
END_TEST

START_TEST(a_picture_that_does_not_change_is_copied) {
    enter_temporary_folder();
    make_jpeg("a.jpg", 40, 20);
    assert_success(HBPREP("a.jpg -o in/s.jpg -q 97 && cp in/s.jpg in/s.right.jpg"));
    const char *run = "in --resume --resize '64>' --companions right.jpg";
    assert_success(HBPREP(
        "%s -o out && \"$0\" %s -o shards --to webdataset && tar -xf shards/00000.tar", run, run));
    static const char *const copies[] = {"out/s.jpg", "out/s.right.jpg", "000000000.jpg",
                                         "000000000.right.jpg"};
    for (size_t i = 0; i < HBC_COUNT(copies); i++)
        ck_assert_msg(same_bytes("in/s.jpg", copies[i]), "%s", copies[i]);
    assert_success(HBPREP("%s -o out -q 85", run));
    ck_assert(!same_bytes("in/s.jpg", "out/s.jpg"));
}
END_TEST

static const char *const misuses[][2] = {
    {"--fit pad", "--fit needs --resize"},
    {"--resize 8 --fit pad --crop 4", "give no other --crop"},
    {"--resize '8x8>' --to npy", "--to npy needs one size"},
    {"--resize '8<'", "--resize takes"},
    {"--max-aspect 0.5", "--max-aspect takes"},
    {"--shuffle -1", "--shuffle takes"},
};

START_TEST(bad_usage_is_named) {
    make_shapes();
    assert_says(HBPREP("in -o out %s", misuses[_i][0]), 2, misuses[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, fits_give_their_sizes, 0, HBC_COUNT(fits));
    tcase_add_test(tests, letterboxes_make_an_array);
    tcase_add_test(tests, another_fit_is_not_taken_for_done);
    tcase_add_loop_test(tests, what_is_filtered_out_is_skipped_and_takes_no_key, 0,
                        HBC_COUNT(sources));
    tcase_add_loop_test(tests, a_new_filter_removes_only_the_earlier_outputs_of_what_it_drops, 0,
                        HBC_COUNT(sources));
    tcase_add_test(tests, a_filter_removes_nothing_in_place);
    tcase_add_test(tests, a_filter_that_leaves_nothing_is_refused);
    tcase_add_test(tests, the_original_size_outlasts_work_in_place_and_an_older_journal);
    tcase_add_test(tests, a_picture_that_does_not_change_is_copied);
    tcase_add_loop_test(tests, bad_usage_is_named, 0, HBC_COUNT(misuses));
}
