/* Where labels come from, and which tables reach a picture. */
#include "prep_harness.h"

#define ARRAY "--crop 4 --to npy"

static void make_splits(void) {
    enter_temporary_folder();
    make_png("d/test/c.png", 8, 8);
    make_png("d/train/a.png", 8, 8);
    make_png("d/train/b.png", 8, 8);
}

START_TEST(folders_are_no_classes_where_a_table_has_labels) {
    static const char *const cases[][4] = {
        {"d/metadata.csv", "file_name,label\ntrain/a.png,7\n", "-1 7 -1 ", ""},
        {"d/metadata.csv", "file_name,label\ntrain/a.png,0.5\n", "-1 -1 -1 ", ""},
        {"d/train/metadata.csv", "file_name,label\na.png,dog\nb.png,cat\n", "-1 1 0 ",
         "cat\ndog\n"},
        {"d/train/metadata.csv", "file_name,label\na.png,1\nb.png,e\n", "-1 0 1 ", "1\ne\n"},
        {"d/train/metadata.csv", "file_name,text\na.png,one\n", "0 1 1 ", "test\ntrain\n"},
    };
    make_splits();
    write_text(cases[_i][0], cases[_i][1]);
    output_of("tar --sort=name -cf d.tar d");
    for (int is_tar = 0; is_tar < 2; is_tar++) {
        assert_success(HBPREP("d%s -o out " ARRAY, is_tar ? ".tar" : ""));
        ck_assert_str_eq(labels_in("out/labels.npy"), cases[_i][2]);
        ck_assert_str_eq(output_of("cat out/classes.txt || true"), cases[_i][3]);
    }
}
END_TEST

START_TEST(a_folder_for_each_tar_is_a_class_only_if_they_hold_just_pictures) {
    make_splits();
    const char *pack = "for name in test train; do tar -cf $name.tar -C d $name; done";
    output_of(pack);
    assert_success(HBPREP("*.tar -o bare " ARRAY));
    ck_assert_str_eq(labels_in("bare/labels.npy"), "0 1 1 ");
    write_text("d/train/a.txt", "one");
    output_of(pack);
    assert_success(HBPREP("*.tar -o captioned " ARRAY));
    ck_assert_str_eq(labels_in("captioned/labels.npy"), "-1 -1 -1 ");
}
END_TEST

START_TEST(a_table_above_the_inputs_gives_their_captions) {
    static const char *const runs[] = {
        "\"$0\" d/train/a.png -o $out",
        "echo $PWD/d/train/a.png | \"$0\" --from-list - -o $out",
        "\"$0\" d/train -o $out",
        "cd d; \"$0\" train/a.png -o $out",
        "cd d/train; \"$0\" ./a.png -o $out",
        "cd d/test; \"$0\" ../train/a.png -o $out",
    };
    make_splits();
    write_text("d/metadata.csv", "file_name,text\ntrain/a.png,one\ntest/c.png,two\n");
    const char *said = errors_of(script_with_hbprep(text_of("out=$PWD/out; %s", runs[_i])), 0);
    ck_assert_msg(!strstr(said, "metadata.csv"), "%s", said);
    ck_assert_str_eq(read_file("out/a.txt", NULL), "one");
}
END_TEST

START_TEST(a_table_that_names_no_input_gets_a_warning_and_gives_no_classes) {
    make_splits();
    write_text("d/train/metadata.csv", "file_name,label\ngone.png,cat\n");
    assert_says(HBPREP("d/train/*.png -o named"), 0, "1 of its rows name no input");
    write_text("metadata.jsonl", "of something else");
    assert_says(HBPREP("d -o out " ARRAY), 0, "metadata.jsonl: passed over: line 1");
    ck_assert_str_eq(labels_in("out/labels.npy"), "0 1 1 ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, folders_are_no_classes_where_a_table_has_labels, 0, 5);
    tcase_add_test(tests, a_folder_for_each_tar_is_a_class_only_if_they_hold_just_pictures);
    tcase_add_loop_test(tests, a_table_above_the_inputs_gives_their_captions, 0, 6);
    tcase_add_test(tests, a_table_that_names_no_input_gets_a_warning_and_gives_no_classes);
}
