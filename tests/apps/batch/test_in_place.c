/* Outputs that replace their own inputs, and so become the only copies. */
#include "batch_harness.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLUR_ALL "hbiir in -o in --overwrite --gaussian 2"
#define BLUR_ONE "hbiir in/1/1.jpg -o in/1/1.jpg --overwrite --gaussian 2"

/* The second command must leave in/1/1.jpg as the first did. */
static const char *const repeats[][2] = {
    {BLUR_ALL, "hbiir in -o in --overwrite --resume --gaussian 2.0"},
    {BLUR_ALL, BLUR_ALL " --resume -q 85"},
    {BLUR_ALL, BLUR_ALL " --resume --schedule portable"},
    {BLUR_ALL, BLUR_ALL},
    {BLUR_ALL, BLUR_ONE},
    {BLUR_ONE, BLUR_ALL " --resume"},
    {BLUR_ONE, "hbiir . -o . --overwrite --gaussian 2"},
    {"mv in/1 disk && ln -s ../disk in/1 && " BLUR_ALL, BLUR_ALL " --resume"},
    {"mv in/1/1.jpg in/old.jpg && " BLUR_ALL " && mv in/old.jpg in/1/1.jpg", BLUR_ALL " --resume"},
    {BLUR_ALL " && hbthumb in -o in --overwrite -s 15", BLUR_ALL " --resume"},
    {"hbfilter in -o in --overwrite --general --preset box:3",
     "hbfilter in -o in --overwrite --general --kernel box:3 --down 1"},
};

START_TEST(an_original_never_has_the_same_work_twice) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SCRIPT("cp in/1/1.jpg original && %s && cp in/1/1.jpg once", repeats[_i][0]));
    ck_assert(!same_bytes("once", "original"));
    assert_success(SCRIPT("mv once .hbimage-once && %s", repeats[_i][1]));
    ck_assert(same_bytes("in/1/1.jpg", ".hbimage-once"));
}
END_TEST

START_TEST(in_place_new_work_and_a_restored_original_are_not_skipped) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SCRIPT("cp in/1/1.jpg original && " BLUR_ALL " && cp in/1/1.jpg once"));
    assert_success(SCRIPT("hbiir in -o in --overwrite --resume --gaussian 3"));
    ck_assert(!same_bytes("in/1/1.jpg", "once"));
    assert_success(SCRIPT("cp original in/1/1.jpg && " BLUR_ALL " --resume"));
    ck_assert(same_bytes("in/1/1.jpg", "once"));
}
END_TEST

START_TEST(a_file_that_was_done_in_place_is_still_an_original) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SCRIPT(BLUR_ALL " && hbthumb in -o thumbs -s 4 && cp -r in before"));
    ASSERT_CONTAINS(errors_of(HBTHUMB("thumbs", "-o", "in"), 1), "may be an original");
    assert_same_trees("before", "in");
}
END_TEST

static const char *const works[] = {
    "hbthumb -s 16",
    "hbprep --crop 16",
    "hbiir --gaussian 1",
    "hbdenoise --sigma 3",
    "hbfilter --general --preset box:3",
};

static const char *first_table_in(const char *path) {
    size_t size = 0;
    const char *bytes = read_file(path, &size), *table = memmem(bytes, size, "\xff\xdb\0\x43", 4);
    ck_assert_ptr_nonnull(table);
    return table + 4;
}

START_TEST(every_app_keeps_the_metadata_and_the_quality) {
    static const char comment[] = "\xff\xfe\0\x0b(c) Owner";
    enter_temporary_folder();
    hbi_image photo = photo_like(32, 32, 3, 1);
    save_jpeg("plain.jpg", &photo, (jpeg_form){.quality = 97});
    size_t size = 0;
    const char *plain = read_file("plain.jpg", &size);
    write_spliced("in/a.jpg", plain, size, 2, comment, sizeof comment - 1);
    assert_success(SCRIPT(
        "printf '\\0\\1taken at noon' >>in/a.jpg && cp in/a.jpg before && %s in -o in --overwrite",
        works[_i]));
    ck_assert_str_eq(RUN("tail", "-c14", "in/a.jpg").out, "\1taken at noon");
    ck_assert(!same_bytes("in/a.jpg", "before"));
    assert_success(RUN("grep", "-aq", "(c) Owner", "in/a.jpg"));
    ck_assert_mem_eq(first_table_in("in/a.jpg"), first_table_in("plain.jpg"), 65);
}
END_TEST

START_TEST(every_app_refuses_to_drop_a_second_picture) {
    enter_temporary_folder();
    make_jpeg("a.jpg", 32, 32);
    assert_success(SCRIPT("mkdir in && cat a.jpg a.jpg | tee before >in/a.jpg"));
    ASSERT_CONTAINS(errors_of(SCRIPT("%s in -o in --overwrite", works[_i]), 1), "would lose");
    ck_assert(same_bytes("in/a.jpg", "before"));
}
END_TEST

START_TEST(hbprep_refuses_to_drop_alpha_or_depth) {
    enter_temporary_folder();
    hbi_image picture = photo_like(16, 16, 1 + _i % 4, 1), deep = deepened(&picture);
    save_png("in/a.png", _i % 2 ? &picture : &deep);
    outcome result = SCRIPT("cp in/a.png before && hbprep in -o in --overwrite --crop 8 %s",
                            _i < 4 ? "" : "--like pillow");
    ASSERT_CONTAINS(errors_of(result, 1), _i % 2 ? "lose its alpha" : "lose its depth");
    ck_assert(same_bytes("in/a.png", "before"));
}
END_TEST

START_TEST(a_file_that_is_replaced_in_place_keeps_its_owner) {
    enter_temporary_folder();
    make_pictures(2);
    if (chown("in/1/1.jpg", 1234, 5678) != 0)
        skip_test("only root can give a file to another user");
    assert_success(SCRIPT("chmod 640 in/1/1.jpg && " BLUR_ALL));
    ck_assert_str_eq(RUN("stat", "-c%u %g %a", "in/1/1.jpg").out, "1234 5678 640\n");
}
END_TEST

/* Standard error is a full pipe, so the run stalls at its note, just before the rename. */
START_TEST(a_file_that_is_saved_during_the_run_is_kept) {
    enter_temporary_folder();
    make_png("a.png", 40, 40);
    ck_assert_int_eq(mkfifo("errors", 0600), 0);
    int errors = open("errors", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    char block[4096] = "";
    while (write(errors, block, sizeof block) > 0) {
    }
    background_run run = START(APP_PATH("hbdenoise"), "a.png", "-o", "a.png", "--overwrite");
    wait_for_files(".hbimage-*.tmp", 1);
    assert_success(SCRIPT("hbiir a.png -o saved.png --gaussian 1 && cp saved.png new.png && "
                          "mv new.png a.png"));
    ck_assert_int_eq(read(errors, block, sizeof block), sizeof block);
    ck_assert_int_eq(finish_run(&run, NULL), 1);
    ck_assert(same_bytes("a.png", "saved.png"));
    close(errors);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_original_never_has_the_same_work_twice, 0, HBC_COUNT(repeats));
    tcase_add_test(tests, in_place_new_work_and_a_restored_original_are_not_skipped);
    tcase_add_test(tests, a_file_that_was_done_in_place_is_still_an_original);
    tcase_add_loop_test(tests, every_app_keeps_the_metadata_and_the_quality, 0, HBC_COUNT(works));
    tcase_add_loop_test(tests, every_app_refuses_to_drop_a_second_picture, 0, HBC_COUNT(works));
    tcase_add_loop_test(tests, hbprep_refuses_to_drop_alpha_or_depth, 0, 8);
    tcase_add_test(tests, a_file_that_is_replaced_in_place_keeps_its_owner);
    tcase_add_test(tests, a_file_that_is_saved_during_the_run_is_kept);
}
