/* Several formats from one run, and what a thumbnail shows. */
#include "batch_harness.h"

static void make_kinds_of_picture(void) {
    enter_temporary_folder();
    hbi_image alpha = photo_like(60, 40, 4, 1), grey = photo_like(40, 60, 1, 2),
              deep = deepened(&alpha);
    save_png("in/alpha.png", &alpha);
    save_png("in/deep.png", &deep);
    save_png("in/grey.png", &grey);
    make_jpeg("in/photo.jpg", 120, 90);
    assert_success(SCRIPT("cp %s/images/flower.png in", HB_SOURCE_DIR));
}

static const char *const set_options[] = {
    "--background red",
    "--fit pad --background transparent",
    "--fit pad --background '#369' --linear --icc keep --progressive",
};

START_TEST(each_member_is_what_its_own_run_gives) {
    make_kinds_of_picture();
    const char *command = text_of("hbthumb in -s 16 -s 24 --quiet %s", set_options[_i]);
    assert_success(SCRIPT("%s -o set --format jpg,bmp,webp,png -q 70,webp=60", command));
    assert_success(SCRIPT("for format in 'jpg -q 70' bmp 'webp -q 60' png; do "
                          "%s -o alone --format $format || exit; done; diff -r -x '.*' set alone",
                          command));
    ASSERT_CONTAINS(errors_of(SCRIPT("hbthumb in -s 24 -s 16 %s -o alone --format webp,jpg "
                                     "-q jpg=70,webp=60 --resume",
                                     set_options[_i]),
                              0),
                    "5 done (5 by an earlier run)");
}
END_TEST

START_TEST(lossless_is_for_the_members_that_can_be) {
    enter_temporary_folder();
    hbi_image picture = photo_like(30, 20, 3, 1);
    save_png("a.png", &picture);
    ck_assert_str_eq(
        errors_of(SCRIPT("hbthumb a.png -o out --format jpg,webp --lossless -q 50"), 0), "");
    hbi_image copy = decoded("out/a.webp");
    ck_assert_int_eq(largest_difference(&copy, &picture), 0);
    assert_success(SCRIPT("hbthumb a.png -o a.jpg -q 50 && cmp a.jpg out/a.jpg"));
}
END_TEST

START_TEST(a_pipe_with_alpha_serves_every_member) {
    make_kinds_of_picture();
    assert_success(SCRIPT("cat in/flower.png | hbthumb - -o out -s 16 --format jpg,png && "
                          "hbthumb in/flower.png -o a.jpg -s 16 && cmp a.jpg out/stdin.jpg"));
    ASSERT_CONTAINS(
        errors_of(SCRIPT("hbthumb - -o out --format jpg,png --max-memory 1K < in/flower.png"), 1),
        "--max-memory");
}
END_TEST

START_TEST(resuming_makes_only_the_members_that_changed) {
    enter_temporary_folder();
    make_jpeg("a.jpg", 20, 20);
    assert_success(SCRIPT("hbthumb a.jpg -o out --format jpg,webp"));
    ino_t jpeg = inode_of("out/a.jpg"), webp = inode_of("out/a.webp");
    assert_success(SCRIPT("hbthumb a.jpg -o out --format jpg,webp,png -q webp=20 --resume"));
    ck_assert(inode_of("out/a.jpg") == jpeg && inode_of("out/a.webp") != webp);
    ck_assert_str_eq(files_in("out"), "a.jpg a.png a.webp ");
}
END_TEST

/* Options, and the first of the 20 columns that they keep of 100. */
static const struct {
    const char *options;
    int left;
} crops[] = {{"", 40}, {"--gravity west", 0}, {"--gravity southeast", 80}, {"--focus 0.3,0.9", 20}};

START_TEST(cover_keeps_the_part_around_the_focus) {
    enter_temporary_folder();
    hbi_image picture = photo_like(100, 20, 3, 1), part = picture;
    save_png("a.png", &picture);
    assert_success(SCRIPT("hbthumb a.png -o b.png -s 20 --fit cover %s", crops[_i].options));
    part.pixels = pixel_at(&picture, crops[_i].left, 0);
    part.width = 20;
    hbi_image crop = decoded("b.png");
    ck_assert_int_eq(largest_difference(&crop, &part), 0);
}
END_TEST

START_TEST(clear_padding_is_white_in_jpeg) {
    enter_temporary_folder();
    make_png("a.png", 64, 8);
    assert_success(
        SCRIPT("hbthumb a.png -o out -s 64 --fit pad --background transparent --format jpg,png"));
    hbi_image clear = decoded("out/a.png"), white = decoded("out/a.jpg");
    ck_assert(clear.channels == 4 && pixel_at(&clear, 0, 0)[3] == 0 &&
              pixel_at(&clear, 0, 32)[3] == 255);
    ck_assert_mem_eq(pixel_at(&white, 0, 0), "\xff\xff\xff", 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_member_is_what_its_own_run_gives, 0, HBC_COUNT(set_options));
    tcase_add_test(tests, lossless_is_for_the_members_that_can_be);
    tcase_add_test(tests, a_pipe_with_alpha_serves_every_member);
    tcase_add_test(tests, resuming_makes_only_the_members_that_changed);
    tcase_add_loop_test(tests, cover_keeps_the_part_around_the_focus, 0, HBC_COUNT(crops));
    tcase_add_test(tests, clear_padding_is_white_in_jpeg);
}
