/* The fields of a pattern, and the safety of the names that they make. */
#include "batch_harness.h"

/* Arguments, and the files that they give of in/a.jpg, 40 x 20, and in/x/y/b.PNG, 10 x 30. */
static const char *const names[][2] = {
    {"-o out/%d/%s-%w.jpg -s 20x -s 30x", "a-20.jpg a-30.jpg x/y/b-10.jpg "},
    {"-o out/%wx%h/%s -s 8 --format png,webp", "3x8/b.png 3x8/b.webp 8x4/a.png 8x4/a.webp "},
    {"-o out/%d/%s -s 8 -s 9", "8/a.jpg 8/x/y/b.png 9/a.jpg 9/x/y/b.png "},
    {"-o out/%s_t.%e", "a_t.jpg b_t.PNG "},
    {"-o out/%s.%e --format jpg,webp", "a.jpg a.jpg.webp b.PNG.jpg b.PNG.webp "},
    {"-o out/%e/%s.png", "PNG/b.png jpg/a.png "},
    {"-o out/9%%/%%w%s.png", "9%/%wa.png 9%/%wb.png "},
    /* These are as in release 0.1.0. */
    {"-o out/50%%s.png", "50%a.png 50%b.png "},
    {"-o out/50%off/%s_9%done.png", "50%off/a_9%done.png 50%off/b_9%done.png "},
    {"-o out/%d0%b0%20%s%.png", "%d0%b0%20a%.png %d0%b0%20b%.png "},
};

static void make_two_pictures(void) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 40, 20);
    make_png("in/x/y/b.PNG", 10, 30);
}

START_TEST(fields_are_filled_in_and_the_names_resume) {
    make_two_pictures();
    assert_success(SCRIPT("hbthumb in %s", names[_i][0]));
    ck_assert_str_eq(files_in("out"), names[_i][1]);
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in %s --resume", names[_i][0]), 0),
                    "2 done (2 by an earlier run)");
    assert_success(SCRIPT("hbthumb in %s --filter box", names[_i][0]));
    ck_assert_str_eq(files_in("out"), names[_i][1]);
}
END_TEST

START_TEST(the_manifest_lists_each_file_once_with_its_width) {
    make_two_pictures();
    assert_success(SCRIPT("hbthumb in -o out/%%s-%%w.png -s 20x -s 30x --manifest m.jsonl"));
    ck_assert_str_eq(column_of("m.jsonl", "outputs"),
                     "[{\"output\":\"out/a-20.png\",\"width\":20,\"height\":10},"
                     "{\"output\":\"out/a-30.png\",\"width\":30,\"height\":15}] "
                     "[{\"output\":\"out/b-10.png\",\"width\":10,\"height\":30}] ");
    assert_success(
        SCRIPT("hbthumb in -o out/%%s-%%w.png -s 20x -s 30x --manifest n.jsonl --resume"));
    ck_assert(same_bytes("m.jsonl", "n.jsonl"));
}
END_TEST

START_TEST(two_pictures_never_share_a_name) {
    make_two_pictures();
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -o out/%%s-%%w -s 8x4 -s 8x6 --fit cover"), 1),
                    "in/a.jpg: the sizes 8x4 and 8x6 would give different pictures the name "
                    "out/a-8.jpg");
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -o out/%%s-%%w -s 8 -s 8x8! --fit cover"), 1),
                    "would give different pictures");
    ck_assert(!file_exists("out"));

    /* Only the second size of one meets a name of the other. */
    make_jpeg("in/x/a.jpg", 30, 60);
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -o out/%%s-%%w -s 20 -s 30 -s 40"), 1),
                    "in/x/a.jpg: its output out/a-20.jpg is also that of in/a.jpg");
}
END_TEST

START_TEST(a_name_with_a_width_replaces_no_original) {
    make_two_pictures();
    write_text("out/a-30.jpg", "mine");
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -o out/%%s-%%w -s 20x -s 30x"), 1),
                    "out/a-30.jpg would overwrite a file that may be an original");
    ck_assert_str_eq(files_in("out"), "a-30.jpg b-10.png ");
}
END_TEST

START_TEST(no_name_leaves_the_output_folder) {
    enter_temporary_folder();
    make_png("in/...png", 8, 8);
    make_png("in/a.png", 8, 8);
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -o out/%%s/t.png"), 1),
                    "its output out/../t.png would leave the output folder");
    ck_assert(!file_exists("t.png"));
    ck_assert_str_eq(SCRIPT("hbthumb in/a.png -o %%d/%%d/%%s.png --dry-run").out, "write a.png\n");
}
END_TEST

START_TEST(sides_are_upright_and_may_come_from_a_pipe) {
    static const char turned[] =
        "\xff\xe1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    make_two_pictures();
    size_t size = 0;
    const char *bytes = read_file("in/a.jpg", &size);
    write_spliced("turned.jpg", bytes, size, 2, turned, sizeof turned - 1);
    assert_success(SCRIPT("cat turned.jpg | hbthumb - -o out/%%wx%%h.png -s 10 -s 20"));
    ck_assert_str_eq(files_in("out"), "10x20.png 5x10.png ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, fields_are_filled_in_and_the_names_resume, 0, HBC_COUNT(names));
    tcase_add_test(tests, the_manifest_lists_each_file_once_with_its_width);
    tcase_add_test(tests, two_pictures_never_share_a_name);
    tcase_add_test(tests, a_name_with_a_width_replaces_no_original);
    tcase_add_test(tests, no_name_leaves_the_output_folder);
    tcase_add_test(tests, sides_are_upright_and_may_come_from_a_pipe);
}
