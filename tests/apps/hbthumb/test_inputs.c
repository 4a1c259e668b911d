/* Files, folders, lists and pipes. */
#include "harness.h"

#include <sys/stat.h>
#include <unistd.h>

START_TEST(folders_are_mirrored) {
    static const char *const spellings[] = {"in", "in/", "./in//", "in/deep/.."};
    enter_temporary_folder();
    make_jpeg("in/a.JPEG", 40, 20);
    make_png("in/deep/er/b.v2.png", 20, 40);
    make_png("other/c.png", 10, 10);
    outcome result = HBTHUMB(spellings[_i], "other/c.png", "-o", "new/out", "-s", "10");
    ck_assert_str_eq(errors_of(result, 0), "hbthumb: 3 done, 0 failed\n");
    ck_assert_str_eq(files_in("new/out"), "a.JPEG c.png deep/er/b.v2.png ");
    assert_picture("new/out/a.JPEG", HBI_FORMAT_JPEG, 10, 5);
    assert_picture("new/out/deep/er/b.v2.png", HBI_FORMAT_PNG, 5, 10);
}
END_TEST

#define UNKNOWN_FORMAT                                                                             \
    "not an image of a known format (JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF, BMP, TGA or Netpbm)"

START_TEST(each_bad_file_gets_a_line_and_the_rest_are_done) {
    enter_temporary_folder();
    write_text("in/z.jpg", "<html>404</html>");
    make_png("in/good.png", 30, 30);
    write_text("in/empty.png", "");
    make_jpeg("in/d/cut.jpg", 200, 200);
    ck_assert_int_eq(truncate("in/d/cut.jpg", 2000), 0);
    write_text("in/Moving.jpg", "\xff\x0a");
    ck_assert_int_eq(symlink("nowhere", "in/link.jpg"), 0);
    write_text("notes.txt", "notes");
    make_jpeg("last.jpg", 30, 30);
    outcome result = HBTHUMB("in", "notes.txt", "two\nlines.png", "last.jpg", "-o", "out", "-j1");
    ck_assert_str_eq(errors_of(result, 1), "hbthumb: in/Moving.jpg: JPEG XL files cannot be read\n"
                                           "hbthumb: in/d/cut.jpg: the file is truncated\n"
                                           "hbthumb: in/empty.png: the file is empty\n"
                                           "hbthumb: in/link.jpg: No such file or directory\n"
                                           "hbthumb: in/z.jpg: " UNKNOWN_FORMAT "\n"
                                           "hbthumb: notes.txt: " UNKNOWN_FORMAT "\n"
                                           "hbthumb: two\\x0alines.png: No such file or directory\n"
                                           "hbthumb: 2 done, 7 failed\n");
    ck_assert_str_eq(RUN("ls", "out").out, "good.png\nlast.jpg\n");
}
END_TEST

START_TEST(a_walk_passes_over_what_is_no_image) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    write_text("in/._a.png", "metadata");
    write_text("in/a.txt", "a caption");
    write_text("in/a.npy", "\x93NUMPY");
    write_text("in/.keep", "");
    ck_assert_int_eq(mkfifo("in/pipe.png", 0600), 0);
    ck_assert_int_eq(symlink(".", "in/loop"), 0);
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "out"), 0),
                     "hbthumb: 1 done, 0 failed, 5 passed over (not images)\n");
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "out", "--quiet"), 0), "");
    ck_assert_str_eq(files_in("out"), "a.png ");

    ck_assert_int_eq(unlink("in/a.png"), 0);
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "out"), 2), "hbthumb: no images were found\n");
}
END_TEST

START_TEST(a_walk_fails_what_it_cannot_read) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    ck_assert_int_eq(symlink("../unmounted", "in/2023"), 0);
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "out"), 1),
                     "hbthumb: in/2023: No such file or directory\nhbthumb: 1 done, 1 failed\n");
}
END_TEST

START_TEST(links_are_followed) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("elsewhere/b.png", 8, 8);
    ck_assert_int_eq(symlink("../elsewhere", "in/folder"), 0);
    ck_assert_int_eq(symlink("a.png", "in/c.png"), 0);
    assert_success(HBTHUMB("in", "-o", "out"));
    ck_assert_str_eq(files_in("out"), "a.png c.png folder/b.png ");
}
END_TEST

START_TEST(the_format_comes_from_the_bytes) {
    enter_temporary_folder();
    make_png("in/a.jpg", 8, 8);
    make_jpeg("in/b", 8, 8);
    make_jpeg("in/c.mpo", 8, 8);
    make_jpeg("in/.hidden", 8, 8);
    assert_success(HBTHUMB("in", "-o", "out"));
    ck_assert_str_eq(files_in("out"), ".hidden.jpg a.png b.jpg c.jpg ");
    assert_picture("out/a.png", HBI_FORMAT_PNG, 8, 8);
}
END_TEST

START_TEST(odd_names_stay_intact) {
    enter_temporary_folder();
    const char *name = "-s 100%s \"%n\" \n\u5199\u771f.png";
    make_png(name, 8, 8);
    assert_success(HBTHUMB("-o", "out", "--", name));
    assert_success(HBTHUMB("-o", "pattern/%s.png", "--", name));
    ck_assert_str_eq(files_in("out"), text_of("%s ", name));
    ck_assert_str_eq(files_in("pattern"), text_of("%s ", name));
}
END_TEST

START_TEST(pipes_read_as_files_do) {
    enter_temporary_folder();
    (_i ? make_png : make_jpeg)("in", 600, 400);
    assert_success(HBTHUMB("in", "-o", "file.png"));
    assert_success(SHELL("cat in | \"$0\" - -o dash.png"));
    assert_success(SHELL("cat in | \"$0\" /dev/stdin -o named.png"));
    assert_success(SHELL("\"$0\" - -o out < in"));
    ck_assert(same_bytes("dash.png", "file.png"));
    ck_assert(same_bytes("named.png", "file.png"));
    ck_assert_str_eq(files_in("out"), _i ? "stdin.png " : "stdin.jpg ");
    ck_assert_str_eq(errors_of(HBTHUMB("-", "-o", "out"), 1),
                     "hbthumb: standard input: the file is empty\n");
}
END_TEST

static const char *const lists[] = {
    "a b.png\nfolder\n",
    "a b.png\nfolder",
    "a b.png\r\nfolder\r\n",
    "a b.png\rfolder\r",
    "\ufeffa b.png\n\ufefffolder\n",
    "\n\na b.png\n \t\n\r\nfolder/\n\n",
    "  a b.png \t\n\"folder\"\n",
    "'a b.png'\nfolder\n./a b.png\n",
};

START_TEST(lists_are_read_as_people_save_them) {
    enter_temporary_folder();
    make_png("a b.png", 8, 8);
    make_png("folder/sub/c.png", 8, 8);
    write_text("list.txt", lists[_i]);
    const char *summary = "hbthumb: 2 done, 0 failed\n";
    ck_assert_str_eq(errors_of(HBTHUMB("--from-list", "list.txt", "-o", "out"), 0), summary);
    ck_assert_str_eq(errors_of(SHELL("\"$0\" --from-list - -o piped < list.txt"), 0), summary);
    ck_assert_str_eq(files_in("out"), "a b.png sub/c.png ");
}
END_TEST

START_TEST(a_line_that_names_a_file_stands_as_it_is) {
    enter_temporary_folder();
    make_png(" a.png", 8, 8);
    make_png("a.png", 9, 9);
    make_png("-", 10, 10);
    write_text("list.txt", " a.png\n-\n");
    assert_success(HBTHUMB("--from-list", "list.txt", "-o", "out"));
    ck_assert_str_eq(files_in("out"), " a.png -.png ");
}
END_TEST

START_TEST(a_list_in_utf16_is_refused) {
    static const char list[] = "\xff\xfe"
                               "a\0.\0p\0n\0g\0\n";
    enter_temporary_folder();
    write_file("list.txt", list, sizeof list);
    outcome result = HBTHUMB("--from-list", "list.txt", "-o", "out");
    ASSERT_CONTAINS(errors_of(result, 2), "save it as UTF-8");
}
END_TEST

/* In the last of these, libjpeg supplies the coefficients. */
typedef enum { JPEG_PIXELS, PNG_PIXELS, ARITHMETIC_COEFFICIENTS, STREAMS } stream;

/* In kilobytes: the most that any run of this test has taken. */
static long peak_memory_at(stream kind, int height) {
    hbi_image tall = photo_like(2000, 1, 1, 1);
    tall.height = height;
    tall.stride = 0;
    if (kind == PNG_PIXELS)
        save_png("in", &tall);
    else
        save_jpeg("in", &tall, (jpeg_form){.quality = 20, .arithmetic = kind != JPEG_PIXELS});
    const char *exact = kind == ARITHMETIC_COEFFICIENTS ? "" : "--exact";
    return peak_memory_after(text_of("\"$0\" - -o out.png -s 16! %s < in", exact),
                             APP_PATH("hbthumb"));
}

/* The taller picture has 50 MB of pixels, all of which 16 rows of output depend on. */
START_TEST(memory_does_not_grow_with_the_height) {
    enter_temporary_folder();
    long before = peak_memory_at(_i, 5000);
    ck_assert_int_lt(peak_memory_at(_i, 25000) - before, 10000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, folders_are_mirrored, 0, 4);
    tcase_add_test(tests, each_bad_file_gets_a_line_and_the_rest_are_done);
    tcase_add_test(tests, a_walk_passes_over_what_is_no_image);
    tcase_add_test(tests, a_walk_fails_what_it_cannot_read);
    tcase_add_test(tests, links_are_followed);
    tcase_add_test(tests, the_format_comes_from_the_bytes);
    tcase_add_test(tests, odd_names_stay_intact);
    tcase_add_loop_test(tests, pipes_read_as_files_do, 0, 2);
    tcase_add_loop_test(tests, lists_are_read_as_people_save_them, 0, HBC_COUNT(lists));
    tcase_add_test(tests, a_line_that_names_a_file_stands_as_it_is);
    tcase_add_test(tests, a_list_in_utf16_is_refused);
    tcase_add_loop_test(tests, memory_does_not_grow_with_the_height, 0, STREAMS);
}
