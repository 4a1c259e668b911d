/* The three kinds of output, and what they must never replace. */
#include "prep_harness.h"

static const hbi_preparation small = {.short_side = 10, .crop = {8, 6}};
#define SMALL "--resize 10 --crop 8x6"

START_TEST(files_keep_their_sidecars) {
    make_dataset();
    write_text("in/bee/0.old.txt", "of another stem");
    write_text("in/cat/3.txt", "");
    assert_says(HBPREP("in -o out " SMALL), 1, "4 done, 1 failed");
    ck_assert_str_eq(files_in("out"), "bee/0.json bee/0.png bee/0.txt bee/2.b.jpg bee/2.b.txt "
                                      "cat/3.png cat/3.txt cat/deep/4.png ");
    ck_assert(same_bytes("in/bee/0.txt", "out/bee/0.txt"));
    assert_picture("out/bee/2.b.jpg", HBI_FORMAT_JPEG, 8, 6);

    write_text("list", "in/bee/2.b.jpg\n");
    assert_success(HBPREP("--from-list list -o 'named/%%s_s.png'"));
    ck_assert_str_eq(files_in("named"), "2.b_s.png 2.b_s.txt ");
}
END_TEST

START_TEST(a_sidecar_replaces_only_its_earlier_copy) {
    make_dataset();
    write_text("out/3.txt", "the user's");
    write_text("in/cat/3.txt", "first");
    assert_says(HBPREP("in/cat -o out"), 1, "out/3.txt would overwrite");
    ck_assert_str_eq(files_in("out"), "3.txt deep/4.png ");
    ck_assert_str_eq(read_file("out/3.txt", NULL), "the user's");
    assert_success(HBPREP("in/cat -o out --overwrite"));
    write_text("in/cat/3.txt", "second");
    assert_says(HBPREP("in/cat -o out --resume"), 0, "2 by an earlier run");
    ck_assert_str_eq(read_file("out/3.txt", NULL), "second");
}
END_TEST

START_TEST(a_sidecar_that_cannot_go_along_fails_its_image) {
    make_dataset();
    write_text("in/cat/3.npy", "an embedding");
    assert_says(HBPREP("in/cat -o files --float --companions npy"), 1, "would both be files/3.npy");
    assert_says(HBPREP("in/cat -o shards --float --to webdataset --companions npy"), 1,
                "two fields named npy");
    output_of("ln -s nowhere in/cat/3.txt");
    assert_says(HBPREP("in/cat/3.png -o out"), 1, "cannot read in/cat/3.txt: No such file");
}
END_TEST

START_TEST(shards_have_their_documented_layout) {
    make_dataset();
    make_png("in/top.png", 9, 9);
    write_text("in/top.TXT", "in no class");
    assert_says(HBPREP("in -o out --to webdataset --shard-size 3 " SMALL), 1, "5 done, 1 failed");
    ck_assert_str_eq(files_in("out"), "00000.tar 00001.tar classes.txt manifest.jsonl ");
    ck_assert_str_eq(members_of("out/00000.tar"),
                     "000000000.cls 000000000.jpg 000000000.json "
                     "000000000.txt 000000002.cls 000000002.jpg 000000002.txt ");
    ck_assert_str_eq(members_of("out/00001.tar"), "000000003.cls 000000003.jpg 000000004.cls "
                                                  "000000004.jpg 000000005.jpg 000000005.txt ");
    ck_assert_str_eq(output_of("tar --utc -tvf out/00000.tar | head -n1 | tr -s ' '"),
                     "-r--r--r-- 0/0 1 1970-01-01 00:00 000000000.cls\n");
    ck_assert_str_eq(read_file("out/classes.txt", NULL), "ant\nbee\ncat\n");
    ck_assert_str_eq(output_of("for tar in out/*.tar; do tar -xf $tar; done; cat *.cls"), "1122");
    ck_assert(same_bytes("000000000.json", "in/bee/0.json"));
    assert_success(HBPREP("in/bee/0.png -o alone.jpg " SMALL));
    ck_assert(same_bytes("000000000.jpg", "alone.jpg"));
    ck_assert_str_eq(
        output_of("grep 3.png out/manifest.jsonl"),
        "{\"input\":\"in/cat/3.png\",\"status\":\"ok\",\"output\":\"out/00001.tar\",\"width\":8,"
        "\"height\":6,\"original_width\":21,\"original_height\":20,\"key\":\"000000003\",\"label\":"
        "2,\"message\":\"\",\"version\":1}\n");
}
END_TEST

START_TEST(a_shard_of_failures_is_empty_rather_than_missing) {
    make_dataset();
    ASSERT_STATUS(HBPREP("in/bee -o out --to webdataset --shard-size 1 --format webp"), 1);
    ck_assert_str_eq(members_of("out/00001.tar"), "");
    ck_assert_str_eq(members_of("out/00002.tar"), "000000002.txt 000000002.webp ");
}
END_TEST

START_TEST(an_array_has_no_row_for_a_failure) {
    static const char *const sources[] = {"in/bee/0.png", "in/bee/2.b.jpg", "in/cat/3.png",
                                          "in/cat/deep/4.png"};
    make_dataset();
    write_text("in/cat/3.cls", "17\n");
    write_text("in/cat/deep/4.cls", "tabby");
    assert_says(HBPREP("in -o out --to npy --manifest m " SMALL), 1,
                "4.png: its cls holds no class number");
    stored_array images = array_in("out/images.npy");
    ck_assert_str_eq(images.description, "u1 4 6 8 3");
    for (size_t row = 0; row < HBC_COUNT(sources); row++) {
        hbi_image expected = prepared(sources[row], small, NULL);
        assert_row(images, row, &expected);
        ASSERT_CONTAINS(output_of(text_of("grep '\"row\":%zu' m", row)), sources[row]);
    }
    ck_assert_str_eq(labels_in("out/labels.npy"), "1 1 17 -1 ");
    ASSERT_CONTAINS(column_of("m", "companions"), "{\"txt\":\"another\"}");
    ck_assert(same_bytes("m", "out/manifest.jsonl"));
}
END_TEST

static const char *const packings[] = {"--to webdataset --shard-size 7", "--to npy"};

START_TEST(packs_are_the_same_at_any_thread_count) {
    enter_temporary_folder();
    make_pictures(60);
    make_png("in/0/0.png", 900, 900);
    output_of(text_of("\"$0\" in -o out -j1 " SMALL " %s && mv out first", packings[_i]));
    assert_success(HBPREP("in -o out -j7 " SMALL " %s", packings[_i]));
    assert_same_trees("first", "out");
}
END_TEST

/* The first input stalls, and the others make 240 MB. */
START_TEST(little_waits_in_memory_for_a_slow_input) {
    enter_temporary_folder();
    make_png("a.png", 60, 60);
    const char *script = "yes a.png | head -n %d >list; "
                         "{ head -c 100 a.png; sleep %s; tail -c +101 a.png; } | "
                         "\"$0\" - --from-list list -o out --crop 1000 --like pillow --to npy -j2";
    long few = peak_memory_after(text_of(script, 2, "0"), APP_PATH("hbprep"));
    long many = peak_memory_after(text_of(script, 80, "0.7"), APP_PATH("hbprep"));
    ck_assert_int_lt(many - few, 90000);
}
END_TEST

START_TEST(stale_shards_stop_the_run) {
    make_dataset();
    assert_success(HBPREP("in/cat -o out --to webdataset --shard-size 1 && cp -r out before"));
    assert_says(HBPREP("in/cat -o out --to webdataset"), 2, "out/00001.tar is left from a run");
    assert_same_trees("before", "out");
    assert_success(HBPREP("in/cat -o array --to npy --crop 4 --part 1/2"));
    assert_says(HBPREP("in/cat -o array --to npy --crop 4 --part 0/3"), 2,
                "array/images-00001-of-00002.npy is left from a run");
}
END_TEST

START_TEST(no_pack_replaces_an_input) {
    make_dataset();
    assert_success(HBPREP("in/cat -o out --to webdataset && cp -r out before"));
    assert_says(HBPREP("out/00000.tar -o out --to webdataset --overwrite"), 2,
                "out/00000.tar would overwrite an input");
    assert_same_trees("before", "out");
    write_text("in/classes.txt", "the user's");
    assert_says(HBPREP("in -o in --to npy --crop 4"), 2, "in/classes.txt would overwrite an input");
}
END_TEST

START_TEST(an_output_folder_is_no_class) {
    make_dataset();
    for (int run = 0; run < 2; run++) {
        assert_says(HBPREP("in -o in/all --to webdataset"), 1, "4 done, 1 failed");
        ck_assert_str_eq(read_file("in/all/classes.txt", NULL), "ant\nbee\ncat\n");
    }
}
END_TEST

START_TEST(a_folder_that_only_leads_to_outputs_is_no_class) {
    make_dataset();
    /* The first part makes in/all, and the last run finds outputs in a true class. */
    static const char *const runs[][2] = {
        {"in/all/shards", "--part 0/2 --manifest in/all/0.jsonl"},
        {"in/all/shards", "--part 1/2"},
        {"in/cat/shards", ""},
        {"out", ""},
    };
    for (size_t i = 0; i < HBC_COUNT(runs); i++) {
        HBPREP("in --to webdataset --shard-size 3 -o %s %s", runs[i][0], runs[i][1]);
        ck_assert_str_eq(read_file(text_of("%s/classes.txt", runs[i][0]), NULL), "ant\nbee\ncat\n");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, files_keep_their_sidecars);
    tcase_add_test(tests, a_sidecar_replaces_only_its_earlier_copy);
    tcase_add_test(tests, a_sidecar_that_cannot_go_along_fails_its_image);
    tcase_add_test(tests, shards_have_their_documented_layout);
    tcase_add_test(tests, a_shard_of_failures_is_empty_rather_than_missing);
    tcase_add_test(tests, an_array_has_no_row_for_a_failure);
    tcase_add_loop_test(tests, packs_are_the_same_at_any_thread_count, 0, HBC_COUNT(packings));
    tcase_add_test(tests, little_waits_in_memory_for_a_slow_input);
    tcase_add_test(tests, stale_shards_stop_the_run);
    tcase_add_test(tests, no_pack_replaces_an_input);
    tcase_add_test(tests, an_output_folder_is_no_class);
    tcase_add_test(tests, a_folder_that_only_leads_to_outputs_is_no_class);
}
