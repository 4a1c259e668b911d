/* Tar files as inputs. */
#include "prep_harness.h"

#include <unistd.h>

START_TEST(shards_come_through_unchanged) {
    static const char *const inputs[][2] = {
        {"true", "first"},
        {"gzip first/*.tar", "first"},
        {"gzip <first/00000.tar >unnamed", "unnamed first/00001.tar"},
    };
    make_dataset();
    output_of("rm in/bee/1.jpg");
    const char *flags = "--to webdataset --shard-size 3 --format png -j3";
    assert_success(HBPREP("in -o first %s && cp -r first expected && %s", flags, inputs[_i][0]));
    assert_says(HBPREP("%s -o again %s", inputs[_i][1], flags), 0, "4 done, 0 failed");
    ck_assert(same_bytes("expected/00000.tar", "again/00000.tar"));
    ck_assert(same_bytes("expected/00001.tar", "again/00001.tar"));
    assert_success(HBPREP("%s -o array --to npy --crop 4", inputs[_i][1]));
    ck_assert_str_eq(labels_in("array/labels.npy"), "1 1 2 2 ");
    ASSERT_CONTAINS(column_of("array/manifest.jsonl", "input"), "/000000001.png");
}
END_TEST

START_TEST(members_are_grouped_by_the_first_dot) {
    enter_temporary_folder();
    output_of(
        "mkdir -p t/d in/cat; cd t; touch a.meta.json a.txt ._a.txt d/b.1.txt d/b.cls lone.txt");
    make_png("t/a.png", 8, 8);
    make_png("t/d/b.1.png", 8, 8);
    make_png("t/d/b.2.png", 8, 8);
    output_of("tar -cf in/cat/x.tar -C t a.meta.json ./a.png ._a.txt a.txt d/b.1.png d/b.1.txt "
              "d/b.2.png d/b.cls lone.txt");
    assert_says(HBPREP("in -o shards --to webdataset"), 0, "3 done, 0 failed, 1 passed over");
    ck_assert_str_eq(members_of("shards/00000.tar"),
                     "000000000.cls 000000000.jpg 000000000.meta.json 000000000.txt "
                     "000000001.cls 000000001.jpg 000000001.txt 000000002.cls 000000002.jpg ");
    assert_success(HBPREP("in -o files"));
    ck_assert_str_eq(files_in("files"),
                     "cat/x/a.meta.json cat/x/a.png cat/x/a.txt cat/x/d/b.1.cls "
                     "cat/x/d/b.1.png cat/x/d/b.1.txt cat/x/d/b.2.cls cat/x/d/b.2.png ");
    assert_says(HBPREP("in -o files --resume"), 0, "3 by an earlier run");
}
END_TEST

START_TEST(numbered_frames_keep_their_own_captions) {
    enter_temporary_folder();
    make_png("a.png", 4, 4);
    for (int i = 100; i < 200; i++)
        write_text(text_of("t/frame.%d.txt", i), text_of("%d", i));
    size_t size = 0;
    const char *png = read_file("a.png", &size);
    for (int i = 100; i < 200; i++)
        write_file(text_of("t/frame.%d.png", i), png, size);
    assert_success(script_with_hbprep("tar --sort=name -cf t.tar t && \"$0\" t.tar -o out -j4"));
    ck_assert_str_eq(files_in("out/t"), files_in("t"));
    output_of("diff -r -x '*.png' t out/t");
}
END_TEST

/* Each sample takes four blocks: a header and data, for the picture and then its caption. */
static void make_three_samples(void) {
    enter_temporary_folder();
    for (int i = 0; i < 3; i++) {
        make_png(text_of("t/%d.png", i), 8, 8);
        write_text(text_of("t/%d.txt", i), text_of("%200d", i));
    }
    output_of("cd t && tar -cf ../whole.tar *");
}

START_TEST(a_damaged_tar_gives_its_good_samples) {
    static const char *const cases[][2] = {
        {"head -c $((512 * 9 + 100)) whole.tar", "0.png 0.txt 1.png 1.txt "},
        {"head -c $((512 * 8)) whole.tar", "0.png 0.txt 1.png 1.txt "},
        {"head -c $((512 * 7 + 100)) whole.tar", "0.png 0.txt "},
        {"head -c $((512 * 4)) whole.tar; printf x; tail -c +$((512 * 4 + 2)) whole.tar",
         "0.png 0.txt 2.png 2.txt "},
    };
    make_three_samples();
    output_of(text_of("{ %s; } >bad.tar", cases[_i][0]));
    assert_says(HBPREP("bad.tar -o out"), 1, "bad.tar: the tar is damaged");
    ck_assert_str_eq(files_in("out"), cases[_i][1]);
}
END_TEST

START_TEST(what_is_no_tar_is_named) {
    make_three_samples();
    write_text("in/text.tar", "notes");
    write_text("in/empty.tar", "");
    output_of("gzip <whole.tar | head -c 200 >in/cut.tgz");
    outcome result = HBPREP("in - -o out <whole.tar");
    assert_says(result, 1, "in/text.tar: it cannot be read as a tar");
    assert_says(result, 1, "in/empty.tar: the file is empty");
    assert_says(result, 1, "in/cut.tgz: ");
    assert_says(result, 1, "an archive cannot come from a pipe");
}
END_TEST

START_TEST(a_member_too_large_to_hold_fails_alone) {
    make_three_samples();
    output_of("truncate -s 2M t/1.txt; tar --sort=name -czf large.tgz t");
    assert_says(HBPREP("large.tgz -o out --max-memory 1M"), 1,
                "cannot read t/1.txt: it is too large");
    ck_assert_str_eq(files_in("out"), "t/0.png t/0.txt t/2.png t/2.txt ");
}
END_TEST

START_TEST(no_member_lands_outside_the_output_folder) {
    make_three_samples();
    output_of(
        "mkdir -p safe/elsewhere; cd t; ln -s ../elsewhere door; ln -s 0.png soft.png; "
        "ln 0.png hard.png; mkfifo pipe.png; "
        "tar -cf ../bad.tar 0.png hard.png soft.png pipe.png door; "
        "for name in ../up.png d/../../up.png $PWD/../safe/root.png $(cd ..; pwd)/safe/root.png "
        "...png .hbimage-x.png door/in.png; do "
        "tar -rPf ../bad.tar --transform \"s|.*|$name|\" 1.png; done");
    outcome result = HBPREP("bad.tar -o safe/out");
    assert_says(result, 1, "3 done, 8 failed, 1 passed over");
    assert_says(result, 1, "bad.tar/../up.png: its name leads outside the archive");
    assert_says(result, 1, "bad.tar/soft.png: it is a link or a device");
    ck_assert_str_eq(files_in("safe"), "out/0.png out/door/in.png out/hard.png ");
    ASSERT_STATUS(HBPREP("bad.tar -o 'named/out/%%s/x.png'"), 1);
    ck_assert_str_eq(files_in("named"), "out/0/x.png out/hard/x.png out/in/x.png ");
}
END_TEST

START_TEST(members_of_one_name_clash) {
    make_three_samples();
    output_of("tar -rf whole.tar --transform s/1/0/ -C t 1.png");
    assert_says(HBPREP("whole.tar -o out"), 1, "its output out/0.png is also that of");
    assert_says(HBPREP("whole.tar -o shards --to webdataset"), 0, "4 done");
}
END_TEST

START_TEST(members_are_paired_wherever_they_lie) {
    static const char *const orders[] = {
        "*.png *.cls *.xmp *.txt", "2.txt 0.cls 1.xmp 0.png 1.txt 1.png 0.txt 2.png 1.cls 2.cls"};
    enter_temporary_folder();
    for (int i = 0; i < 3; i++)
        make_png(text_of("t/%d.png", i), 8, 8);
    output_of(text_of("cd t; for i in 0 1 2; do printf 1$i >$i.cls; printf text$i >$i.txt; done; "
                      "printf own >1.xmp; tar -czf ../t.tgz %s",
                      orders[_i]));
    assert_says(HBPREP("t.tgz -o out --to webdataset -j3"), 0, "3 with captions, 3 with labels");
    ck_assert_str_eq(texts_of("out/00000.tar", "txt"), "0.txt=text0 1.txt=text1 2.txt=text2 ");
    ck_assert_str_eq(texts_of("out/00000.tar", "cls"), "0.cls=10 1.cls=11 2.cls=12 ");
    ck_assert_str_eq(texts_of("out/00000.tar", "xmp"), "1.xmp=own ");
    assert_says(HBPREP("t.tgz -o part --part 1/3 --companions txt"), 0, "all their fields stay");
    ck_assert_str_eq(output_of("cat part/*.txt part/*.xmp"), "text1own");
}
END_TEST

/* The 100 captions hold 100 MB, and come before all the pictures. */
START_TEST(far_sidecars_do_not_wait_in_memory) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    const char *script =
        "mkdir -p t; for i in $(seq %d); do truncate -s 1M t/$i.txt; cp a.png t/$i.png; "
        "done; tar -Scf t.tar t/*.txt t/*.png; \"$0\" t.tar -o out%d --to webdataset -j1";
    long few = peak_memory_after(text_of(script, 2, 2), APP_PATH("hbprep"));
    long many = peak_memory_after(text_of(script, 100, 100), APP_PATH("hbprep"));
    ck_assert_str_eq(output_of("tar -tf out100/00000.tar | grep -c txt"), "100\n");
    ck_assert_int_lt(many - few, 50000);
}
END_TEST

static const char *const class_tars[] = {
    "tar -cf 0.tar -C data/in dog cat ant",
    "tar -cf 0.tar -C data/in .",
    "tar -cf 0.tar data/in __MACOSX",
    "tar -cf 0.tar -C data/in dog; tar -cf 1.tar -C data/in ant cat",
};

START_TEST(class_folders_in_a_tar_give_labels_as_when_unpacked) {
    enter_temporary_folder();
    make_png("data/in/cat/a.png", 8, 8);
    make_jpeg("data/in/cat/a.jpg", 8, 8);
    make_png("data/in/dog/deep/b.png", 9, 9);
    make_png("__MACOSX/in/b.png", 8, 8);
    output_of("cd data/in; mkdir ant; cp cat/a.png dog/a.png");
    output_of(class_tars[_i]);
    assert_says(HBPREP("*.tar -o out --crop 4 --to npy"), 0, "4 done, 0 failed");
    ck_assert_str_eq(read_file("out/classes.txt", NULL), "ant\ncat\ndog\n");
    ck_assert_str_eq(output_of("grep -c 'cat/.*\"label\":1' out/manifest.jsonl; "
                               "grep -c 'dog/.*\"label\":2' out/manifest.jsonl"),
                     "2\n2\n");
}
END_TEST

START_TEST(a_hard_link_has_the_bytes_of_its_target) {
    make_three_samples();
    output_of("cd t; ln 0.png 3.png; ln 1.txt 3.txt; tar -czf ../links.tgz *");
    assert_says(HBPREP("links.tgz -o out"), 0, "4 done, 0 failed; 4 with captions");
    output_of("cmp out/0.png out/3.png && cmp t/1.txt out/3.txt");
}
END_TEST

START_TEST(joined_tars_give_all_their_members) {
    static const char *const joins[] = {"cat a.tar b.tar", "gzip <a.tar; gzip <b.tar",
                                        "cat a.tar b.tar | xz", "tar -Af a.tar b.tar; cat a.tar"};
    make_three_samples();
    output_of(
        text_of("cd t; printf first >0.txt; tar -b1 -cf ../a.tar 0.txt 0.png 1.png; "
                "printf second >0.txt; printf third >1.txt; tar -cf ../b.tar 0.txt 0.png 1.*; "
                "cd ..; { %s; } >both.tar",
                joins[_i]));
    assert_says(HBPREP("both.tar -o out --to webdataset"), 0, "4 done, 0 failed");
    ck_assert_str_eq(texts_of("out/00000.tar", "txt"), "0.txt=first 2.txt=second 3.txt=third ");
}
END_TEST

START_TEST(data_after_the_end_of_a_tar_is_reported) {
    make_three_samples();
    assert_says(script_with_hbprep("cat whole.tar t/0.png >bad.tar; \"$0\" bad.tar -o out"), 1,
                "other data follows its end");
}
END_TEST

/* The padding puts the checksum far beyond the tar's end mark. */
START_TEST(a_wrong_checksum_fails_every_member) {
    static const struct {
        const char *program;
        size_t from_end; /* of a byte in the checksum */
    } cases[] = {{"gzip", 8}, {"bzip2", 2}, {"xz", 10}, {"zstd", 2}, {"lz4", 2}};
    make_three_samples();
    output_of(text_of("truncate -s 1000K whole.tar; %s <whole.tar >packed", cases[_i].program));
    assert_says(HBPREP("packed -o good"), 0, "3 done, 0 failed");
    size_t size = 0;
    char *bytes = read_file("packed", &size);
    write_file("cut.tar", bytes, size - 3);
    assert_says(HBPREP("cut.tar -o cut"), 1, "it is cut short");
    bytes[size - cases[_i].from_end] ^= 1;
    write_file("bad.tar", bytes, size);
    outcome result = HBPREP("bad.tar -o out");
    assert_says(result, 1, "bad.tar: ");
    ck_assert_msg(access("out/0.png", F_OK) != 0, "%s", result.err);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, members_are_paired_wherever_they_lie, 0, 2);
    tcase_add_test(tests, far_sidecars_do_not_wait_in_memory);
    tcase_add_loop_test(tests, class_folders_in_a_tar_give_labels_as_when_unpacked, 0,
                        HBC_COUNT(class_tars));
    tcase_add_test(tests, a_hard_link_has_the_bytes_of_its_target);
    tcase_add_loop_test(tests, joined_tars_give_all_their_members, 0, 4);
    tcase_add_test(tests, data_after_the_end_of_a_tar_is_reported);
    tcase_add_loop_test(tests, a_wrong_checksum_fails_every_member, 0, 5);
    tcase_add_loop_test(tests, shards_come_through_unchanged, 0, 3);
    tcase_add_test(tests, members_are_grouped_by_the_first_dot);
    tcase_add_test(tests, numbered_frames_keep_their_own_captions);
    tcase_add_loop_test(tests, a_damaged_tar_gives_its_good_samples, 0, 4);
    tcase_add_test(tests, what_is_no_tar_is_named);
    tcase_add_test(tests, a_member_too_large_to_hold_fails_alone);
    tcase_add_test(tests, no_member_lands_outside_the_output_folder);
    tcase_add_test(tests, members_of_one_name_clash);
}
