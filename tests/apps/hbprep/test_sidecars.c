/* What goes along with a picture, and what does not. */
#include "prep_harness.h"

static void make_one_picture(void) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
}

START_TEST(only_captions_and_labels_go_along_by_default) {
    static const char *const inputs[] = {"in", "in/a.png"};
    make_one_picture();
    output_of("cd in; for field in txt json cls caption xmp CR2 mov meta.json png.xmp; do "
              "echo 1 >a.$field; done");
    assert_success(HBPREP("%s -o usual", inputs[_i]));
    ck_assert_str_eq(files_in("usual"), "a.caption a.cls a.json a.png a.txt ");
    assert_success(HBPREP("%s -o named --companions txt,.cr2 --companions meta.json", inputs[_i]));
    ck_assert_str_eq(files_in("named"), "a.CR2 a.meta.json a.png a.txt ");
    assert_success(HBPREP("%s -o none --companions none", inputs[_i]));
    ck_assert_str_eq(files_in("none"), "a.png ");
}
END_TEST

START_TEST(a_caption_may_follow_the_whole_name) {
    make_one_picture();
    make_jpeg("in/a.jpg", 8, 8);
    make_jpeg("in/b.jpg", 8, 8);
    output_of("cd in; for name in a.jpg a.png b.jpg b; do printf $name >$name.txt; done");
    assert_success(HBPREP("in -o files"));
    ck_assert_str_eq(files_in("files"), files_in("in"));
    assert_success(HBPREP("in -o shards --to webdataset"));
    assert_success(script_with_hbprep("rm in/a.png.txt; \"$0\" in -o files"));
    ck_assert_str_eq(files_in("files"), files_in("in"));
    ck_assert_str_eq(texts_of("shards/00000.tar", "txt"),
                     "0.txt=a.jpg 1.txt=a.png 2.jpg.txt=b.jpg 2.txt=b ");
}
END_TEST

START_TEST(the_summary_counts_captions_and_labels) {
    make_dataset();
    output_of("rm in/bee/1.jpg; echo lost >in/bee/lone.txt; echo 1 >in/cat/3.caption");
    make_png("in/top.png", 8, 8);
    ck_assert_str_eq(errors_of(HBPREP("in -o out --manifest m"), 0),
                     "hbprep: 5 done, 0 failed, 1 passed over (not images); 3 with captions, 4 "
                     "with labels\n");
    ck_assert_str_eq(output_of("grep skipped m | cut -d, -f1"), "{\"input\":\"in/bee/lone.txt\"\n");
    assert_says(HBPREP("in/bee/[02]* -o named"), 0, "2 done, 0 failed; 2 with captions");
}
END_TEST

static const char *const tables[][2] = {
    {"jsonl", "{\"file_name\": \"a.png\", \"text\": \"one, \\\"two\\\"\", \"label\": 7}\n\n"
              "{\"file_name\":\"./sub/b.png\",\"caption\":\"three\\nfour\",\"label\":null}"},
    {"csv", "file_name,text,label\na.png,\"one, \"\"two\"\"\",7\nsub/b.png,\"three\nfour\",\n"},
    {"csv", "\xef\xbb\xbfsep=;\r\n;Label;File_Name;Text\r\n0;7.0;a.png;one, \"two\"\r\n;;;\r\n"
            "1;;sub\\b.png;\"three\r\nfour\""},
};

START_TEST(a_metadata_table_gives_captions_and_labels) {
    make_one_picture();
    make_png("in/sub/b.png", 8, 8);
    write_text(text_of("in/metadata.%s", tables[_i][0]), tables[_i][1]);
    output_of("tar --sort=name -czf in.tgz in");
    for (int is_tar = 0; is_tar < 2; is_tar++) {
        assert_says(HBPREP("in%s -o out%d --to webdataset", is_tar ? ".tgz" : "", is_tar), 0,
                    "2 done, 0 failed; 2 with captions");
        const char *shard = text_of("out%d/00000.tar", is_tar);
        ck_assert_str_eq(texts_of(shard, "txt"), "0.txt=one, \"two\" 1.txt=three\nfour ");
        ASSERT_CONTAINS(texts_of(shard, "cls"), "0.cls=7 ");
        ASSERT_CONTAINS(texts_of(shard, "json"), "\"three\\nfour\"");
    }
    assert_success(HBPREP("in/a.png -o named"));
    ck_assert_str_eq(read_file("named/a.txt", NULL), "one, \"two\"");
}
END_TEST

START_TEST(rows_and_files_of_one_picture_are_all_kept) {
    make_one_picture();
    write_text("in/a.json", "{}");
    write_text("in/metadata.csv", "file_name,text\na.png,one\ngone.png,lost\na.png,two\n");
    assert_says(HBPREP("in -o out"), 0, "1 of its rows name no input, such as in/gone.png");
    ck_assert_str_eq(output_of("cat out/a.txt out/a.json out/a.metadata.json"),
                     "one\ntwo{}[{\"file_name\":\"a.png\",\"text\":\"one\"},"
                     "{\"file_name\":\"a.png\",\"text\":\"two\"}]");
}
END_TEST

START_TEST(a_bad_table_fails_and_names_its_line) {
    static const char *const cases[][3] = {
        {"csv", "file_name,text\na.png,one, two\n", "line 2: it has more fields"},
        {"csv", "file_name,text\n\na.png,\"one\n", "line 3: a quote is never closed"},
        {"csv", "file_name,text\na.png,caf\xe9\n", "line 2: it is not UTF-8"},
        {"jsonl", "{\"file_name\":\"a.png\"}\n{\"text\":\"one\"}\n", "line 2: it has no file_name"},
        {"jsonl", "{\"file_name\":\"a.png\"\n", "metadata.jsonl: line 1: "},
    };
    make_one_picture();
    write_text(text_of("in/metadata.%s", cases[_i][0]), cases[_i][1]);
    assert_says(HBPREP("in -o out"), 1, cases[_i][2]);
}
END_TEST

START_TEST(an_arrays_manifest_holds_every_sidecar) {
    make_one_picture();
    write_text("in/a.caption", "one");
    write_file("in/a.bin", "\0\xff", 2);
    assert_success(HBPREP("in -o out --crop 4 --to npy --companions caption,bin"));
    ck_assert_str_eq(column_of("out/manifest.jsonl", "companions"), "{\"caption\":\"one\"} ");
    ck_assert_str_eq(column_of("out/manifest.jsonl", "companions_hex"), "{\"bin\":\"00ff\"} ");
}
END_TEST

static void make_hidden_folders(void) {
    enter_temporary_folder();
    make_png("in/cat/a.png", 8, 8);
    make_png("in/dog/a.png", 8, 8);
    output_of("cd in; for folder in .ipynb_checkpoints __MACOSX cat/.thumbnails dog/@eaDir/a.png "
              "'$Recycle.Bin'; do mkdir -p $folder; cp cat/a.png $folder; done");
}

START_TEST(hidden_folders_are_neither_classes_nor_samples) {
    make_hidden_folders();
    output_of("tar --sort=name -cf in.tar in");
    const char *input = _i == 0 ? "in" : "in.tar";
    assert_says(HBPREP("%s -o out --crop 4 --to npy", input), 0,
                "2 done, 0 failed, 5 hidden folders passed over");
    ck_assert_str_eq(labels_in("out/labels.npy"), "0 1 ");
    assert_says(HBPREP("%s -o all --crop 4 --to npy --hidden", input), 0, "7 done, 0 failed;");
    ck_assert_str_eq(labels_in("all/labels.npy"), "0 1 2 3 3 4 4 ");
}
END_TEST

START_TEST(hbthumb_enters_a_hidden_folder_only_if_it_is_named) {
    make_hidden_folders();
    assert_says(RUN(APP_PATH("hbthumb"), "in/cat", "-o", "out"), 0, "1 hidden folder passed over");
    ck_assert_str_eq(files_in("out"), "a.png ");
    assert_success(RUN(APP_PATH("hbthumb"), "in/cat/.thumbnails", "-o", "named"));
    ck_assert_str_eq(files_in("named"), "a.png ");
}
END_TEST

START_TEST(classes_pass_no_escape_sequence_on) {
    enter_temporary_folder();
    make_png("in/a\x1b[2J\nb/a.png", 8, 8);
    assert_success(HBPREP("in -o out --to webdataset"));
    ck_assert_str_eq(read_file("out/classes.txt", NULL), "a\\x1b[2J\\x0ab\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_captions_and_labels_go_along_by_default, 0, 2);
    tcase_add_test(tests, a_caption_may_follow_the_whole_name);
    tcase_add_test(tests, the_summary_counts_captions_and_labels);
    tcase_add_loop_test(tests, a_metadata_table_gives_captions_and_labels, 0, HBC_COUNT(tables));
    tcase_add_test(tests, rows_and_files_of_one_picture_are_all_kept);
    tcase_add_loop_test(tests, a_bad_table_fails_and_names_its_line, 0, 5);
    tcase_add_test(tests, an_arrays_manifest_holds_every_sidecar);
    tcase_add_loop_test(tests, hidden_folders_are_neither_classes_nor_samples, 0, 2);
    tcase_add_test(tests, hbthumb_enters_a_hidden_folder_only_if_it_is_named);
    tcase_add_test(tests, classes_pass_no_escape_sequence_on);
}
