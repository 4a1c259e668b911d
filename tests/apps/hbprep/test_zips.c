/* Zips as inputs. Python's zipfile makes them, so that they owe nothing to libarchive. */
#include "prep_harness.h"

#define SHARDS "--to webdataset --crop 8 -j3"

static const struct {
    const char *how;
    bool is_piped;
} kinds[] = {
    {"ZIP_STORED"}, {"ZIP_STORED", true}, {"ZIP_DEFLATED"}, {"ZIP_DEFLATED", true}, {"ZIP_BZIP2"}};

START_TEST(a_zip_gives_what_its_folder_does) {
    make_dataset();
    zip_folder("in.zip", kinds[_i].how, kinds[_i].is_piped, "in");
    assert_says(HBPREP("in -o expected " SHARDS), 1, "4 done, 1 failed");
    output_of("cp in.zip unnamed; cat /bin/sh in.zip >self-extracting.zip");
    static const char *const names[] = {"in.zip", "unnamed", "self-extracting.zip"};
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        assert_says(HBPREP("%s -o out " SHARDS, names[i]), 1, "4 done, 1 failed");
        ck_assert(same_bytes("expected/00000.tar", "out/00000.tar"));
        ck_assert_str_eq(read_file("out/classes.txt", NULL), "ant\nbee\ncat\n");
    }
    assert_says(HBPREP("in.zip -o out --resume " SHARDS), 1, "4 done (4 by an earlier run)");
}
END_TEST

START_TEST(zip64_is_read) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    make_zip(
        "a.zip", kinds[_i].how, kinds[_i].is_piped,
        "sys.modules['zipfile'].ZIP_FILECOUNT_LIMIT = 0\n"
        "for name in 'a.png', 'b.png':\n"
        "    with z.open(name, 'w', force_zip64=True) as f: f.write(open('a.png', 'rb').read())");
    assert_success(HBPREP("a.zip -o out"));
    ck_assert_str_eq(files_in("out"), "a.png b.png ");
}
END_TEST

START_TEST(names_from_windows_and_macos_are_understood) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    make_zip("a.zip", "ZIP_DEFLATED", false,
             "for name in ('cat\\\\a.png', 'd\\xf6g\\\\\\u72ac.png', 'cat/._a.png', "
             "'__MACOSX/cat/._a.png', 'cat\\\\cafX.png'):\n"
             "    z.write('a.png', name)\n"
             "z.writestr('cat\\\\a.txt', 'a cat'); z.writestr('eel\\\\', '')");
    output_of("LC_ALL=C sed -i 's/cafX/caf\\x82/g' a.zip");
    assert_success(
        script_with_hbprep("LC_ALL=C \"$0\" a.zip -o out && \"$0\" a.zip -o shards " SHARDS));
    ck_assert_str_eq(files_in("out"), "cat/a.png cat/a.txt cat/caf\x82.png dög/犬.png ");
    ck_assert_str_eq(read_file("shards/classes.txt", NULL), "cat\ndög\neel\n");
}
END_TEST

/* In Shift JIS, the second byte of these classes' first character is a backslash. */
START_TEST(half_a_character_does_not_split_a_name) {
    enter_temporary_folder();
    make_png("in/XXa/1.png", 8, 8);
    make_png("in/XXb/1.png", 8, 8);
    zip_folder("a.zip", "ZIP_STORED", false, "in");
    output_of("LC_ALL=C sed -i 's,in/XX,in/\\x95\\\\,g' a.zip");
    assert_success(HBPREP("a.zip -o out --crop 8 --to npy"));
    ck_assert_str_eq(read_file("out/classes.txt", NULL), "\\x95\\a\n\\x95\\b\n");
}
END_TEST

static const char *const choices[] = {"", "--companions none", "--companions xmp,flip.png"};

/* In a tar, the XMP would go along, and each of these pictures would be a field of another. */
START_TEST(samples_and_sidecars_are_those_of_a_folder) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 8, 8);
    make_png("in/a.png", 8, 8);
    output_of("cd in; for name in a.seg b b.flip john.doe john.roe; do cp a.png $name.png; done; "
              "echo GPS >a.xmp; echo 7 >a.cls; printf 'file_name,text\\nb.png,hi' >metadata.csv");
    zip_folder("in.zip", "ZIP_STORED", false, "in");
    assert_success(HBPREP("in -o expected " SHARDS " %s", choices[_i]));
    assert_success(HBPREP("in.zip -o out " SHARDS " %s", choices[_i]));
    ck_assert_str_eq(members_of("out/00000.tar"), members_of("expected/00000.tar"));
    ck_assert(same_bytes("expected/00000.tar", "out/00000.tar"));
}
END_TEST

START_TEST(unsafe_members_fail) {
    static const char *const cases[][2] = {
        {"z.writestr('../b.png', png)", "leads outside the archive"},
        {"z.writestr('..\\\\b.png', png)", "leads outside the archive"},
        {"z.writestr('/b.png', png)", "leads outside the archive"},
        {"i = ZipInfo('b.png'); i.external_attr = 0o120777 << 16; z.writestr(i, 'a.png')",
         "it is a link"},
        {"z.writestr('b.png', png + bytes(1 << 21))", "too large to hold (--max-memory)"},
    };
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    make_zip("a.zip", "ZIP_DEFLATED", false,
             text_of("png = open('a.png', 'rb').read(); %s; z.write('a.png')", cases[_i][0]));
    assert_says(HBPREP("a.zip -o deep/out --max-memory 2M"), 1, cases[_i][1]);
    ck_assert_str_eq(files_in("deep"), "out/a.png ");
}
END_TEST

/* Returns the zip's bytes, and in `second` those from the local header of 1.png on. */
static char *zip_three_pictures(int kind, size_t *size, char **second) {
    enter_temporary_folder();
    for (int i = 0; i < 3; i++)
        make_png(text_of("t/%d.png", i), 30 + i, 30);
    zip_folder("a.zip", kinds[kind].how, kinds[kind].is_piped, "t");
    char *bytes = read_file("a.zip", size);
    *second = (char *)memmem(bytes, *size, "t/1.png", 7) - 30;
    return bytes;
}

enum { FLAGS_AT = 6, DATA_AT = 37 };

START_TEST(damage_costs_only_its_own_member) {
    size_t size = 0;
    char *second = NULL, *bytes = zip_three_pictures(_i < 4 ? _i : 2, &size, &second);
    if (_i < 4)
        second[DATA_AT + 100] ^= 6;
    else /* a kind of deflate block that does not exist */
        second[DATA_AT] |= 6;
    write_file("a.zip", bytes, size);
    assert_says(HBPREP("a.zip -o out"), 1, "a.zip/t/1.png: it cannot be unpacked");
    ck_assert_str_eq(files_in("out"), "t/0.png t/2.png ");
}
END_TEST

START_TEST(a_zip_that_is_cut_short_gives_its_first_samples) {
    size_t size = 0;
    char *second = NULL, *bytes = zip_three_pictures(_i / 2, &size, &second);
    write_file("a.zip", bytes, second - bytes + (_i % 2 ? DATA_AT + 100 : 20));
    assert_says(HBPREP("a.zip -o out"), 1, "a.zip: the zip is damaged: it is cut short");
    ck_assert_str_eq(files_in("out"), "t/0.png ");
}
END_TEST

START_TEST(encryption_and_other_files_are_named) {
    size_t size = 0;
    char *second = NULL, *bytes = zip_three_pictures(0, &size, &second);
    second[FLAGS_AT] |= 1;
    write_file("a.zip", bytes, size);
    assert_says(HBPREP("a.zip -o out"), 1, "a.zip/t/1.png: it is encrypted");
    write_text("b.zip", "<html>Sign in to download</html>");
    assert_says(HBPREP("b.zip -o out"), 1, "b.zip: it cannot be read as a zip");
    write_file("c.zip", (char[22]){"PK\5\6"}, 22);
    assert_says(HBPREP("c.zip -o out"), 2, "no images were found");
}
END_TEST

START_TEST(a_zip_in_a_folder_is_pointed_out_and_not_read) {
    make_dataset();
    zip_folder("archive.zip", "ZIP_STORED", false, "in");
    outcome result = script_with_hbprep("mv archive.zip in && \"$0\" in -o out");
    assert_says(result, 1, "in/archive.zip: passed over, as a zip is read only if it is named");
    ASSERT_CONTAINS(result.err, "4 done, 1 failed, 1 passed over");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_zip_gives_what_its_folder_does, 0, HBC_COUNT(kinds));
    tcase_add_loop_test(tests, zip64_is_read, 0, 4);
    tcase_add_test(tests, names_from_windows_and_macos_are_understood);
    tcase_add_test(tests, half_a_character_does_not_split_a_name);
    tcase_add_loop_test(tests, samples_and_sidecars_are_those_of_a_folder, 0, HBC_COUNT(choices));
    tcase_add_loop_test(tests, unsafe_members_fail, 0, 5);
    tcase_add_loop_test(tests, damage_costs_only_its_own_member, 0, 5);
    tcase_add_loop_test(tests, a_zip_that_is_cut_short_gives_its_first_samples, 0, 8);
    tcase_add_test(tests, encryption_and_other_files_are_named);
    tcase_add_test(tests, a_zip_in_a_folder_is_pointed_out_and_not_read);
}
