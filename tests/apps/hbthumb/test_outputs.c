/* Where outputs go, and that nothing is lost on the way. */
#include "harness.h"

#include <sys/stat.h>

static void make_photo_folders(void) {
    enter_temporary_folder();
    make_jpeg("in/a.jpeg", 40, 20);
    make_png("in/sub/b.png", 20, 40);
}

static const char *const destinations[][3] = {
    {"out/", "--format=jpg", "a.jpg sub/b.jpg "},
    {"out", "--format=.PNG", "a.png sub/b.png "},
    {"out", "--format=bmp", "a.bmp sub/b.bmp "},
    {"out/x.png/", "--format=tga", "x.png/a.tga x.png/sub/b.tga "},
    {"out/tn_%s.png", "--quiet", "tn_a.png tn_b.png "},
    {"out/%s/5%-%s.JPG", "--quiet", "a/5%-a.JPG b/5%-b.JPG "},
    {"out/%s_small", "--quiet", "a_small.jpg b_small.png "},
    {"out/%s", "--format=bmp", "a.bmp b.bmp "},
};

START_TEST(outputs_are_in_the_format_of_their_names) {
    make_photo_folders();
    assert_success(HBTHUMB("in", "-o", destinations[_i][0], destinations[_i][1]));
    ck_assert_str_eq(files_in("out"), destinations[_i][2]);
    char *names = text_of("%s", destinations[_i][2]);
    for (char *name = strsep(&names, " "); *name; name = strsep(&names, " ")) {
        hbi_format found = HBI_FORMAT_UNKNOWN, named = hbi_format_of_path(name);
        hbi_input output = {.path = text_of("out/%s", name)};
        ck_assert(hbi_format_of_input(&output, &found, &(hbc_error){0}));
        ck_assert_int_eq(found, named);
    }
}
END_TEST

START_TEST(the_output_of_one_input_may_be_named) {
    make_photo_folders();
    assert_success(HBTHUMB("in/a.jpeg", "-o", "new/folder/one.png"));
    assert_picture("new/folder/one.png", HBI_FORMAT_PNG, 40, 20);
    assert_success(HBTHUMB("in/sub", "-o", "new/folder/one.JPEG", "--format", "jpg"));
    assert_picture("new/folder/one.JPEG", HBI_FORMAT_JPEG, 20, 40);

    ck_assert_int_eq(mkdir("folder.png", 0777), 0);
    assert_success(HBTHUMB("in/a.jpeg", "-o", "folder.png"));
    ck_assert_str_eq(files_in("folder.png"), "a.jpeg ");
    assert_success(HBTHUMB("in/a.jpeg", "-o", "folder.jxl/"));
    assert_success(HBTHUMB("in/sub", "-o", "folder.jxl"));
    ck_assert_str_eq(files_in("folder.jxl"), "a.jpeg b.png ");
}
END_TEST

START_TEST(standard_output_gets_the_file_alone) {
    make_photo_folders();
    assert_success(HBTHUMB("in/a.jpeg", "-o", "file.jpg"));
    assert_success(
        SHELL("\"$0\" - -o - < in/a.jpeg > same && \"$0\" in/a.jpeg -o - --format png > other"));
    ck_assert(same_bytes("same", "file.jpg"));
    assert_picture("other", HBI_FORMAT_PNG, 40, 20);
    ck_assert_str_eq(
        errors_of(SHELL("\"$0\" in/a.jpeg -o - > /dev/full"), 1),
        "hbthumb: in/a.jpeg: cannot write to standard output: No space left on device\n");
}
END_TEST

START_TEST(a_terminal_gets_no_picture) {
    make_photo_folders();
    outcome result = SHELL("\"$0\" in/a.jpeg -o - > /dev/ptmx");
    ASSERT_CONTAINS(errors_of(result, 2), "terminal");
}
END_TEST

START_TEST(each_of_several_sizes_gets_a_folder) {
    make_photo_folders();
    assert_success(HBTHUMB("in", "-o", "out", "-s", "10", "-s", "6x30!"));
    ck_assert_str_eq(files_in("out"), "10/a.jpeg 10/sub/b.png 6x30!/a.jpeg 6x30!/sub/b.png ");
    assert_picture("out/10/sub/b.png", HBI_FORMAT_PNG, 5, 10);
    assert_picture("out/6x30!/a.jpeg", HBI_FORMAT_JPEG, 6, 30);

    assert_success(SHELL("cat in/a.jpeg | \"$0\" - -o piped/t%s.png -s 8 -s 4"));
    ck_assert_str_eq(files_in("piped"), "4/tstdin.png 8/tstdin.png ");
}
END_TEST

#define MARKER ".hbimage-outputs"

/* A script, and the files that it leaves in "in". */
static const char *const reruns[][2] = {
    {"\"$0\" in -o in/../in/out", "a.jpeg out/" MARKER " out/a.jpeg out/sub/b.png sub/b.png "},
    {"cd in && \"$0\" . -o sub/t/t",
     "a.jpeg sub/b.png sub/t/t/" MARKER " sub/t/t/a.jpeg sub/t/t/sub/b.png "},
    {"\"$0\" in -o \"$PWD/in/t/%s.tga\"", "a.jpeg sub/b.png t/" MARKER " t/a.tga t/b.tga "},
    {"mkdir -p in/t && touch in/t/.keep && \"$0\" in -o in/t",
     "a.jpeg sub/b.png t/" MARKER " t/.keep t/a.jpeg t/sub/b.png "},
    {"\"$0\" in -o in -s 4 -s 5",
     "4/" MARKER " 4/a.jpeg 4/sub/b.png 5/" MARKER " 5/a.jpeg 5/sub/b.png a.jpeg sub/b.png "},
    {"\"$0\" in -o in/4 && \"$0\" in -o in/5",
     "4/" MARKER " 4/a.jpeg 4/sub/b.png 5/" MARKER " 5/a.jpeg 5/sub/b.png a.jpeg sub/b.png "},
};

START_TEST(a_run_into_its_input_folder_can_be_repeated) {
    make_photo_folders();
    for (int run = 0; run < 2; run++) {
        assert_success(SHELL(reruns[_i][0]));
        ck_assert_str_eq(files_in("in"), reruns[_i][1]);
    }
}
END_TEST

START_TEST(a_marked_folder_is_passed_over_aloud_unless_named) {
    make_photo_folders();
    assert_success(HBTHUMB("in", "-o", "in/t"));
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "in/t"), 0),
                     "hbthumb: in/t: passed over, as it holds earlier outputs\n"
                     "hbthumb: 2 done, 0 failed\n");
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "in/t", "--quiet"), 0), "");
    assert_success(HBTHUMB("in/t", "-o", "out"));
    ck_assert_str_eq(files_in("out"), "a.jpeg sub/b.png ");
}
END_TEST

static const char *const among_originals[][2] = {
    {"\"$0\" in -o in/12", "such as in/12/a.jpeg;"},
    {"\"$0\" in -o in/12/%s.jpeg", "such as in/12/a.jpeg;"},
    {"\"$0\" in -o in -s 12 -s 6", "such as in/12/a.jpeg;"},
    {"ln -s in/12 alias && \"$0\" in -o alias", "such as in/12/a.jpeg;"},
    {"\"$0\" in -o in/deep", "such as in/deep/sub/b.png;"},
    {"\"$0\" in -o in/later", "such as in/later/a.jpeg;"},
    {"\"$0\" in -o in/new/..", "-o goes through in/new/..: No such file"},
};

START_TEST(originals_in_an_output_folder_stop_the_run) {
    make_photo_folders();
    make_jpeg("in/12/a.jpeg", 30, 30);
    make_png("in/deep/sub/b.png", 30, 30);
    make_jpeg("in/later/a.jpeg", 30, 30);
    write_text("in/later/" MARKER, "hbimage output folder, version 10\n");
    assert_success(RUN("cp", "-r", "in", "before"));
    outcome result = SHELL(among_originals[_i][0]);
    assert_success(RUN("diff", "-r", "before", "in"));
    ASSERT_CONTAINS(errors_of(result, 2), among_originals[_i][1]);
}
END_TEST

START_TEST(an_input_is_never_overwritten) {
    static const char *const scripts[] = {
        "\"$0\" in -o in -s 4",
        "\"$0\" in/a.jpeg -o in/sub/../a.jpeg -s 4",
        "ln -s in alias && \"$0\" in/a.jpeg -o alias/%s.jpeg -s 4",
        "ln -s in/a.jpeg link.jpg && \"$0\" link.jpg -o in/a.jpeg -s 4",
        "\"$0\" - -o in/a.jpeg -s 4 < in/a.jpeg",
        "cp in/sub/b.png a.png && \"$0\" a.png in/a.jpeg -o in/%s.jpeg -s 4",
        "ln -s in 5 && \"$0\" in/a.jpeg -o . -s 4 -s 5",
    };
    make_photo_folders();
    assert_success(RUN("cp", "-r", "in", "before"));
    outcome result = SHELL(scripts[_i]);
    ASSERT_CONTAINS(errors_of(result, 1), "a.jpeg would overwrite an input");
    assert_success(RUN("diff", "-r", "before", "in"));
}
END_TEST

START_TEST(a_rerun_makes_no_outputs_of_the_outputs_beside_its_inputs) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 8, 8);
    assert_success(HBTHUMB("in", "-o", "in/%s_t.jpg"));
    make_jpeg("in/b.jpg", 8, 8);
    ck_assert_str_eq(errors_of(HBTHUMB("in", "-o", "in/%s_t.jpg", "-j1"), 1),
                     "hbthumb: in/a.jpg: its output in/a_t.jpg would overwrite an input\n"
                     "hbthumb: in/a_t.jpg: it may be an earlier output of in/a.jpg; give -o a "
                     "folder of its own\n"
                     "hbthumb: 1 done, 2 failed\n");
    ck_assert_str_eq(files_in("in"), "a.jpg a_t.jpg b.jpg b_t.jpg ");

    make_jpeg("in/a_t_t.jpg", 9, 9);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "in/%s_t.jpg"), 1), "0 done, 5 failed");
    assert_picture("in/a_t_t.jpg", HBI_FORMAT_JPEG, 9, 9);
}
END_TEST

START_TEST(an_input_that_failed_is_not_overwritten) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    write_text("in/a.jpg", "damaged");
    outcome result = HBTHUMB("in", "-o", "in", "--format", "jpg");
    ASSERT_CONTAINS(errors_of(result, 1), "in/a.png: its output in/a.jpg would overwrite an input");
    ck_assert_str_eq(read_file("in/a.jpg", NULL), "damaged");
}
END_TEST

START_TEST(of_inputs_with_one_output_the_first_is_done) {
    enter_temporary_folder();
    make_png("z/a.png", 7, 7);
    make_jpeg("in/a.jpg", 8, 8);
    make_png("in/b.png", 9, 9);
    outcome result = HBTHUMB("z", "in", "z/a.png", "-o", "out", "--format", "png", "-j", "4");
    ck_assert_str_eq(errors_of(result, 1),
                     "hbthumb: in/a.jpg: its output out/a.png is also that of z/a.png\n"
                     "hbthumb: 2 done, 1 failed\n");
    assert_picture("out/a.png", HBI_FORMAT_PNG, 7, 7);
}
END_TEST

START_TEST(a_write_that_fails_midway_leaves_the_old_output) {
    static const char *const formats[] = {"jpg", "png", "bmp", "tga"};
    enter_temporary_folder();
    make_png("big.png", 250, 250);
    make_png("small.png", 2, 2);
    const char *format = formats[_i], *old = text_of("out/big.%s", format);
    write_text(old, "old");
    outcome result =
        SHELL(text_of("ulimit -f 4; \"$0\" *.png -o out --overwrite --format %s", format));
    ck_assert_str_eq(errors_of(result, 1),
                     text_of("hbthumb: big.png: cannot write %s: File too large\n"
                             "hbthumb: 1 done, 1 failed\n",
                             old));
    ck_assert_str_eq(read_file(old, NULL), "old");
    ck_assert_str_eq(files_in("out"), text_of("big.%s small.%s ", format, format));
}
END_TEST

START_TEST(a_blocked_output_fails_its_input_only) {
    make_photo_folders();
    write_text("out/sub", "in the way");
    outcome result = HBTHUMB("in", "-o", "out", "--quiet");
    ck_assert_str_eq(errors_of(result, 1),
                     "hbthumb: in/sub/b.png: cannot write out/sub/b.png: Not a directory\n");
    assert_picture("out/a.jpeg", HBI_FORMAT_JPEG, 40, 20);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, outputs_are_in_the_format_of_their_names, 0,
                        HBC_COUNT(destinations));
    tcase_add_test(tests, the_output_of_one_input_may_be_named);
    tcase_add_test(tests, standard_output_gets_the_file_alone);
    tcase_add_test(tests, a_terminal_gets_no_picture);
    tcase_add_test(tests, each_of_several_sizes_gets_a_folder);
    tcase_add_loop_test(tests, a_run_into_its_input_folder_can_be_repeated, 0, HBC_COUNT(reruns));
    tcase_add_test(tests, a_marked_folder_is_passed_over_aloud_unless_named);
    tcase_add_loop_test(tests, originals_in_an_output_folder_stop_the_run, 0,
                        HBC_COUNT(among_originals));
    tcase_add_loop_test(tests, an_input_is_never_overwritten, 0, 7);
    tcase_add_test(tests, a_rerun_makes_no_outputs_of_the_outputs_beside_its_inputs);
    tcase_add_test(tests, an_input_that_failed_is_not_overwritten);
    tcase_add_test(tests, of_inputs_with_one_output_the_first_is_done);
    tcase_add_loop_test(tests, a_write_that_fails_midway_leaves_the_old_output, 0, 4);
    tcase_add_test(tests, a_blocked_output_fails_its_input_only);
}
