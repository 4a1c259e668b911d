/* --exclude and --dry-run. */
#include "batch_harness.h"

static const char *const exclusions[][2] = {
    {"in --exclude '*.jpg'", "a.png raw/b.png x/raw/c.png "},
    {"in --exclude raw", "a.png x/d.jpg "},
    {"in --exclude raw/ --exclude a.png/", "a.png x/d.jpg "},
    {"in --exclude /raw", "a.png x/d.jpg x/raw/c.png "},
    {"in --exclude ./raw/", "a.png x/d.jpg x/raw/c.png "},
    {"./in/ --exclude in/raw", "a.png x/d.jpg x/raw/c.png "},
    {"in --exclude x/raw", "a.png raw/b.png x/d.jpg "},
    {"in --exclude '/*/*.png'", "a.png x/d.jpg x/raw/c.png "},
    {"in --exclude '**/raw/**'", "a.png x/d.jpg "},
    {"in --exclude 'x/**/*.[jp]*'", "a.png raw/b.png "},
    {"in/ --exclude in --exclude '.*' --exclude A.png", "a.png raw/b.png x/d.jpg x/raw/c.png "},
    {"in/* --exclude raw", "a.png d.jpg "},
    {"$(find ./in -type f) --exclude raw/ --exclude '.*'", "a.png d.jpg "},
};

START_TEST(globs_exclude_as_in_rsync) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/raw/b.png", 8, 8);
    make_png("in/x/raw/c.png", 8, 8);
    make_jpeg("in/x/d.jpg", 8, 8);
    assert_success(SCRIPT("hbthumb %s -o out", exclusions[_i][0]));
    ck_assert_str_eq(files_in("out"), exclusions[_i][1]);
}
END_TEST

START_TEST(what_is_excluded_is_counted_and_cannot_fail) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    write_text("in/bad.png", "no picture");
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in -o out --exclude 'bad.*'"), 0),
                     "hbthumb: 1 done, 0 failed, 1 excluded\n");
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in -o out --exclude '*'"), 2),
                     "hbthumb: no images were found that --exclude lets through\n");
}
END_TEST

/* Every name, with all that a change to it would show in. */
static const char *state_of_disk(void) {
    return SCRIPT("find in out -printf '%%p %%i %%s %%T@ %%C@\\n' | sort").out;
}

static const char *const commands[] = {"hbthumb", "hbprep --crop 8", "hbiir --gaussian 1",
                                       "hbfilter --preset box:3", "hbdenoise"};

START_TEST(a_first_dry_run_makes_nothing) {
    enter_temporary_folder();
    make_pictures(2);
    const char *before = state_of_disk();
    outcome result = SCRIPT("%s in -o in/t/u --manifest out/m.jsonl --dry-run", commands[_i]);
    ASSERT_CONTAINS(errors_of(result, 0), "dry run: 2 done, 0 failed");
    ck_assert_str_eq(result.out, "write in/t/u/0/0.png\nwrite in/t/u/1/1.jpg\n");
    ck_assert_str_eq(state_of_disk(), before);
}
END_TEST

START_TEST(a_dry_run_foretells_the_real_one) {
    enter_temporary_folder();
    make_pictures(5);
    assert_success(SCRIPT("hbthumb in -o out --keep mtime --manifest out/m.jsonl && "
                          "touch -d @9 in/0/0.png && rm in/0/3.jpg && echo >> out/1/4.png && "
                          "touch out/.hbimage-0123456789abcdef.tmp"));
    make_jpeg("in/1/1.jpg", 9, 9);
    make_png("in/new.png", 9, 9);
    const char *before = state_of_disk(),
               *command = "hbthumb in -o out --keep mtime --manifest out/m.jsonl --resume --prune",
               *summary = "4 done (2 by an earlier run), 1 failed, 1 pruned\n";
    outcome result = SCRIPT("%s --dry-run", command);
    ck_assert_str_eq(result.out, "keep out/0/0.png\nreplace out/1/1.jpg\nkeep out/2/2.png\n"
                                 "write out/new.png\nprune out/0/3.jpg\n");
    ASSERT_CONTAINS(errors_of(result, 1), "out/1/4.png would overwrite a file that may be");
    ASSERT_CONTAINS(result.err, summary);
    ck_assert_str_eq(state_of_disk(), before);
    ASSERT_CONTAINS(errors_of(SCRIPT("%s", command), 1), summary);
}
END_TEST

static const struct {
    const char *arguments, *cause;
    int status;
} obstacles[] = {
    {"-o out", "Not a directory", 1},
    {"-o new/%s$(printf %0255d 0).png", "File name too long", 1},
    {"-o out/0/new", "Not a directory", 2},
    {"-o dangling", "No such file", 2},
    {"-o new --manifest out/0/m.jsonl", "Not a directory", 2},
    {"-o new --manifest out", "Is a directory", 2},
};

START_TEST(a_dry_run_meets_the_obstacles_of_the_real_one) {
    enter_temporary_folder();
    make_pictures(2);
    assert_success(SCRIPT("mkdir out && touch out/0 && ln -s absent dangling"));
    for (int is_real = 0; is_real < 2; is_real++) {
        outcome result =
            SCRIPT("hbthumb in %s %s", obstacles[_i].arguments, is_real ? "" : "--dry-run");
        ASSERT_CONTAINS(errors_of(result, obstacles[_i].status), obstacles[_i].cause);
    }
}
END_TEST

START_TEST(a_dry_run_leaves_originals_and_standard_output_alone) {
    enter_temporary_folder();
    make_pictures(1);
    const char *before = state_of_disk();
    ck_assert_str_eq(SCRIPT("hbthumb in -o in --overwrite --dry-run").out, "replace in/0/0.png\n");
    ck_assert_str_eq(SCRIPT("hbthumb in -o - --dry-run").out, "write -\n");
    ck_assert_str_eq(state_of_disk(), before);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, globs_exclude_as_in_rsync, 0, HBC_COUNT(exclusions));
    tcase_add_test(tests, what_is_excluded_is_counted_and_cannot_fail);
    tcase_add_loop_test(tests, a_first_dry_run_makes_nothing, 0, HBC_COUNT(commands));
    tcase_add_test(tests, a_dry_run_foretells_the_real_one);
    tcase_add_loop_test(tests, a_dry_run_meets_the_obstacles_of_the_real_one, 0,
                        HBC_COUNT(obstacles));
    tcase_add_test(tests, a_dry_run_leaves_originals_and_standard_output_alone);
}
