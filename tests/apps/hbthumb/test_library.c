/* Libraries as phones and cameras leave them. */
#include "batch_harness.h"

#define WRITE_BYTES(path, bytes) write_file((path), (bytes), sizeof(bytes) - 1)

static void make_gif(const char *path) {
    WRITE_BYTES(path, "GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;");
}

static void make_heic(const char *path) {
    make_png("source.png", 64, 48);
    if (SCRIPT("heif-enc -q 30 -p preset=ultrafast source.png -o made.heic").status != 0)
        skip_test("heif-enc is missing, or cannot write HEIC");
    assert_success(SCRIPT("mv made.heic '%s'", path));
}

static void make_files_that_are_no_pictures(void) {
    WRITE_BYTES("in/IMG_1.MOV", "\0\0\0\x14"
                                "ftypqt  \0\0\0\0qt  \0\0\0\x08wide");
    WRITE_BYTES("in/VID_2.mp4", "\0\0\0\x18"
                                "ftypmp42\0\0\0\0isommp42");
    write_text("in/IMG_1.AAE", "<?xml version=\"1.0\"?><plist/>");
    write_text("in/IMG_1.HEIC.xmp", "<x:xmpmeta/>");
    write_text("in/IMG_1.HEIC.json", "{}");
    WRITE_BYTES("in/._IMG_1.HEIC", "\0\5\x16\7\0\2\0\0Mac OS X");
    WRITE_BYTES("in/._DSC_3.NEF", "\0\5\x16\7\0\2\0\0Mac OS X");
    WRITE_BYTES("in/.DS_Store", "\0\0\0\1Bud1");
    write_text("in/.nomedia", "");

    WRITE_BYTES("in/IMG_1.DNG", "II*\0\x08\0\0\0\0\0");
    WRITE_BYTES("in/DSC_3.NEF", "MM\0*\0\0\0\x08\0\0");
    WRITE_BYTES("in/IMG_4.CR2", "II*\0\x10\0\0\0CR\2\0");
    WRITE_BYTES("in/IMG_5.CR3", "\0\0\0\x18"
                                "ftypcrx \0\0\0\1crx isom");
}

/* Options, and the outputs that they give of the library. */
static const char *const runs[][2] = {
    {"-o out", "IMG_1.HEIC.jpg IMG_1.JPG IMG_6.jpg VID_2.jpg a.gif.png a.png b.png sent.jpg "},
    {"-o out/%d/%s-%w.webp -s 1x",
     "IMG_1-1.webp IMG_1.HEIC-1.webp IMG_6-1.webp VID_2-1.webp a-1.webp a.gif-1.webp b-1.webp "
     "sent-1.webp "},
};

START_TEST(a_mixed_library_succeeds_and_then_needs_nothing) {
    enter_temporary_folder();
    make_files_that_are_no_pictures();
    make_heic("in/IMG_1.HEIC");
    assert_success(SCRIPT("cp in/IMG_1.HEIC in/IMG_6.heic && cp in/IMG_1.HEIC in/sent.jpg"));
    make_jpeg("in/IMG_1.JPG", 30, 20);
    make_jpeg("in/VID_2.THM", 16, 12);
    make_png("in/a.png", 8, 8);
    make_gif("in/a.gif");
    make_gif("in/b.gif");
    const char *rest = ", 0 failed, 4 passed over (camera raw), 9 passed over (not images)\n",
               *times = "find out -printf '%p %i %T@\\n' | sort";
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in %s", runs[_i][0]), 0),
                     text_of("hbthumb: 8 done%s", rest));
    ck_assert_str_eq(files_in("out"), runs[_i][1]);
    const char *before = run_script(times).out;
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in %s --resume --prune", runs[_i][0]), 0),
                     text_of("hbthumb: 8 done (8 by an earlier run)%s", rest));
    ck_assert_str_eq(run_script(times).out, before);
    if (_i == 0)
        assert_picture("out/sent.jpg", HBI_FORMAT_JPEG, 64, 48);
}
END_TEST

START_TEST(a_raw_file_that_is_named_is_refused) {
    enter_temporary_folder();
    make_files_that_are_no_pictures();
    ASSERT_CONTAINS(errors_of(HBTHUMB("in/DSC_3.NEF", "-o", "out"), 1),
                    "in/DSC_3.NEF: camera raw files cannot be read");
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out"), 2), "camera raw files cannot be read");
}
END_TEST

START_TEST(a_name_stays_put_as_namesakes_come_and_go) {
    enter_temporary_folder();
    make_gif("in/a.gif");
    make_gif("in/b.gif");
    make_png("in/b.png", 8, 8);
    assert_success(SCRIPT("hbthumb in -o out && rm in/b.png"));
    make_png("in/a.png", 8, 8);
    assert_success(SCRIPT("hbthumb in -o out --prune --manifest m.jsonl"));
    ck_assert_str_eq(column_of("m.jsonl", "output"),
                     "\"out/a.png\" \"out/a.png.png\" \"out/b.gif.png\" ");
    ck_assert_str_eq(files_in("out"), "a.png a.png.png b.gif.png ");
    assert_picture("out/a.png", HBI_FORMAT_PNG, 1, 1);
}
END_TEST

START_TEST(namesakes_keep_apart_in_separate_runs) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_gif("in/a.gif");
    assert_success(SCRIPT("hbthumb in/a.png -o out && hbthumb in/a.gif -o out"));
    ck_assert_str_eq(files_in("out"), "a.gif.png a.png ");
    assert_picture("out/a.png", HBI_FORMAT_PNG, 8, 8);
}
END_TEST

START_TEST(a_namesake_that_is_given_twice_is_done_once) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_gif("in/a.gif");
    assert_success(SCRIPT("hbthumb in/a.gif in -o out"));
    ck_assert_str_eq(files_in("out"), "a.gif.png a.png ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_mixed_library_succeeds_and_then_needs_nothing, 0, HBC_COUNT(runs));
    tcase_add_test(tests, a_raw_file_that_is_named_is_refused);
    tcase_add_test(tests, a_name_stays_put_as_namesakes_come_and_go);
    tcase_add_test(tests, namesakes_keep_apart_in_separate_runs);
    tcase_add_test(tests, a_namesake_that_is_given_twice_is_done_once);
}
