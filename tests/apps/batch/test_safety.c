/* Originals that must survive, and trees that must not hang a run. */
#include "batch_harness.h"

#include <sys/stat.h>
#include <unistd.h>

START_TEST(overwrite_lets_an_output_replace_its_own_input) {
    enter_temporary_folder();
    make_pictures(2);
    ck_assert_int_eq(chmod("in/0/0.png", 0600), 0);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "in", "-s", "10"), 1), "--overwrite allows that");
    assert_success(HBTHUMB("in", "-o", "in", "-s", "10", "--overwrite"));
    assert_picture("in/0/0.png", HBI_FORMAT_PNG, 10, 10);
    ck_assert_str_eq(RUN("stat", "-c%a", "in/0/0.png").out, "600\n");
}
END_TEST

START_TEST(resuming_in_place_filters_nothing_twice) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SCRIPT("cp -r in once && hbiir once -o once --gaussian 2 --overwrite"));
    assert_success(RUN("mv", "in/1", "later"));
    assert_success(RUN_APP("hbiir", "in", "-o", "in", "--gaussian", "2", "--overwrite"));
    assert_success(RUN("mv", "later", "in/1"));
    assert_success(
        RUN_APP("hbiir", "in", "-o", "in", "--gaussian", "2", "--overwrite", "--resume"));
    ck_assert(same_bytes("in/0/0.png", "once/0/0.png"));
    ck_assert(same_bytes("in/1/1.jpg", "once/1/1.jpg"));
}
END_TEST

START_TEST(overwrite_spares_every_other_input) {
    static const char *const scripts[] = {
        "\"$0\" a.png in/a.jpg -o in --format jpg -s 4 --overwrite",
        "ln -s in/a.jpg link.jpg; \"$0\" in/a.jpg link.jpg -o in -s 4 --overwrite",
    };
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    make_jpeg("in/a.jpg", 9, 9);
    ASSERT_CONTAINS(errors_of(SHELL(scripts[_i]), 1), "in/a.jpg would overwrite an input\n");
    assert_picture("in/a.jpg", HBI_FORMAT_JPEG, 9, 9);
}
END_TEST

/* Each would write in/t/b.png. */
static const char *const into_marked_folder[] = {
    "cp b.png in && \"$0\" in -o in/t -s 4 $1",
    "cp b.png in && ln -sfn in/t alias && \"$0\" in -o alias -s 4 $1",
    "\"$0\" in b.png -o in/t/%s.png -s 4 $1",
};

START_TEST(an_original_in_a_marked_folder_is_kept) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("b.png", 8, 8);
    assert_success(HBTHUMB("in", "-o", "in/t"));
    make_png("in/t/b.png", 9, 9);
    ASSERT_CONTAINS(errors_of(SHELL(into_marked_folder[_i]), 1),
                    "/b.png would overwrite a file that may be an original");
    assert_picture("in/t/a.png", HBI_FORMAT_PNG, 4, 4);
    assert_picture("in/t/b.png", HBI_FORMAT_PNG, 9, 9);
    assert_success(RUN("sh", "-c", into_marked_folder[_i], APP_PATH("hbthumb"), "--overwrite"));
    assert_picture("in/t/b.png", HBI_FORMAT_PNG, 4, 4);
}
END_TEST

START_TEST(an_output_that_was_edited_is_kept) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    assert_success(HBTHUMB("in", "-o", "in/t"));
    make_png("in/t/a.png", 9, 9);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "in/t", "--resume"), 1), "may be an original");
    assert_picture("in/t/a.png", HBI_FORMAT_PNG, 9, 9);
}
END_TEST

/* As if a run was killed between its record and its rename, and another finished after it. */
START_TEST(an_output_that_was_about_to_be_replaced_is_no_original) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("b.png", 8, 8);
    assert_success(SCRIPT("hbthumb in -o out && hbthumb in -o small -s 4 && "
                          "tail -n1 small/" JOURNAL " >>out/" JOURNAL " && hbthumb b.png -o out && "
                          "hbthumb in -o out -s 4 --resume"));
    assert_picture("out/a.png", HBI_FORMAT_PNG, 4, 4);
}
END_TEST

START_TEST(a_walk_ends_in_folders_that_all_link_to_each_other) {
    enum { COUNT = 14 }; /* which gives billions of paths with no folder twice */
    enter_temporary_folder();
    for (int from = 0; from < COUNT; from++) {
        write_text(text_of("in/%d/note", from), "");
        for (int to = 0; to < COUNT; to++)
            ck_assert_int_eq(symlink(text_of("../%d", to), text_of("in/%d/to%d", from, to)), 0);
    }
    make_png("in/0/a.png", 8, 8);
    ck_assert_int_eq(symlink("self.png", "in/self.png"), 0);
    outcome result = HBTHUMB("in", "-o", "out");
    ASSERT_CONTAINS(errors_of(result, 1), "in/self.png: Too many levels of symbolic links");
    ck_assert(file_exists("out/0/a.png") && file_exists("out/13/to0/a.png"));
}
END_TEST

START_TEST(a_pipe_in_a_list_or_in_the_way_fails) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    assert_success(SHELL("mkdir out; mkfifo pipe.png out/a.png; ls *.png > list"));
    ck_assert_str_eq(errors_of(HBTHUMB("--from-list", "list", "-o", "out", "-j1", "--resume"), 1),
                     "hbthumb: a.png: cannot write out/a.png: it exists and is not a regular file\n"
                     "hbthumb: pipe.png: it is not a regular file\n"
                     "hbthumb: 0 done, 2 failed\n");
}
END_TEST

START_TEST(unreadable_formats_fail_by_their_real_names) {
    static const char *const files[][2] = {
        {"\xff\x0a......................", "JPEG XL"},
        {"8BPS\0\1..................", "Photoshop"},
    };
    enter_temporary_folder();
    write_file("in/download", files[_i][0], 24);
    ASSERT_CONTAINS(errors_of(HBTHUMB("in", "-o", "out"), 1),
                    text_of("in/download: %s files cannot be read", files[_i][1]));
}
END_TEST

START_TEST(limits_name_their_flags) {
    static const char *const limits[][3] = {
        {"--max-memory", "0.5k", "1MiB"},
        {"--max-scans", "2", "20"},
    };
    enter_temporary_folder();
    hbi_image photo = photo_like(64, 64, 3, 1);
    save_jpeg("a.jpg", &photo, (jpeg_form){.progressive = true});
    ASSERT_CONTAINS(errors_of(HBTHUMB("a.jpg", "-o", "b.png", limits[_i][0], limits[_i][1]), 1),
                    limits[_i][0]);
    assert_success(HBTHUMB("a.jpg", "-o", "b.png", limits[_i][0], limits[_i][2]));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, overwrite_lets_an_output_replace_its_own_input);
    tcase_add_test(tests, resuming_in_place_filters_nothing_twice);
    tcase_add_loop_test(tests, overwrite_spares_every_other_input, 0, 2);
    tcase_add_loop_test(tests, an_original_in_a_marked_folder_is_kept, 0,
                        HBC_COUNT(into_marked_folder));
    tcase_add_test(tests, an_output_that_was_edited_is_kept);
    tcase_add_test(tests, an_output_that_was_about_to_be_replaced_is_no_original);
    tcase_add_test(tests, a_walk_ends_in_folders_that_all_link_to_each_other);
    tcase_add_test(tests, a_pipe_in_a_list_or_in_the_way_fails);
    tcase_add_loop_test(tests, unreadable_formats_fail_by_their_real_names, 0, 2);
    tcase_add_loop_test(tests, limits_name_their_flags, 0, 2);
}
