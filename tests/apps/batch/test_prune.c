/* --prune removes the outputs of deleted inputs, and nothing else. */
#include "batch_harness.h"

#include <signal.h>
#include <unistd.h>

#define PRUNE "hbthumb in -o out --resume --prune"
#define ALL "a.png b.png x/c.png x/y/d.png "

static void make_library(void) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/b.png", 9, 8);
    make_png("in/x/c.png", 10, 8);
    make_png("in/x/y/d.png", 11, 8);
    make_png("other/e.png", 12, 8);
    assert_success(SCRIPT("hbthumb in -o out"));
}

/* What happens after a first run, and the outputs that are then left. */
static const struct {
    const char *script, *left, *says;
    int status;
} nights[] = {
    {"rm in/b.png; " PRUNE, "a.png x/c.png x/y/d.png ", "out/b.png: pruned"},
    {"rm in/b.png; hbthumb in -o out", ALL, "3 done"},
    {"rm -r in/x; " PRUNE " && ! test -e out/x", "a.png b.png ", "2 pruned"},
    {"rm -r in/x/c.png in/x/y; " PRUNE, "a.png b.png ", "2 pruned"},
    {"mv in/b.png in/x/z.png; " PRUNE, "a.png x/c.png x/y/d.png x/z.png ", "1 pruned"},
    {"rm in/b.png; cd other; hbthumb ../in/ -o ../out --prune", "a.png x/c.png x/y/d.png ",
     "1 pruned"},
    {"rm in/b.png; ln -s in link; hbthumb link -o out --prune", "a.png x/c.png x/y/d.png ",
     "1 pruned"},
    {"mv in old; cp -r old in; rm in/b.png; " PRUNE, "a.png x/c.png x/y/d.png ", "1 pruned"},
    {"mv in new; hbthumb new -o out --resume; rm new/b.png; hbthumb new -o out --prune",
     "a.png x/c.png x/y/d.png ", "1 pruned"},

    {"mv in/x old; mkdir in/x; cp other/e.png in/x; " PRUNE, "a.png b.png x/e.png ", "2 pruned"},
    {"mv in/x disk; cp -r disk copy; rm copy/c.png; ln -s ../copy in/x; " PRUNE,
     "a.png b.png x/y/d.png ", "1 pruned"},
    {"hbthumb in -o out --format jpg; rm in/b.png; " PRUNE " --exclude '*.jpg'",
     "a.jpg a.png x/c.jpg x/c.png x/y/d.jpg x/y/d.png ", "2 pruned"},

    /* Another disk in the same place */
    {"mv in/x old; ln -s ../other in/x; " PRUNE "; " PRUNE,
     "a.png b.png x/c.png x/e.png x/y/d.png ", "in/x/: not pruned, since another folder"},
    {"mv in old; mkdir -p in/x; for name in a b x/c; do cp other/e.png in/$name.png; done; " PRUNE
     "; " PRUNE,
     ALL, "in/: not pruned, since another folder"},

    /* Disks that are not mounted */
    {"mv in old; " PRUNE, ALL, "--prune needs a folder", 2},
    {"mv in old; mkdir in; " PRUNE, ALL, "no images were found", 2},
    {"rm -r in/*; " PRUNE " other", "a.png b.png e.png x/c.png x/y/d.png ", ""},
    {"mv in old; mkdir in; cp old/a.png in; " PRUNE "; " PRUNE, ALL, "in/: not pruned"},
    {"mv in/x old; mkdir in/x; touch in/x/.keep; " PRUNE, ALL,
     "in/x/: not pruned, since it may be a disk"},
    {"mv in/x old; ln -s absent in/x; " PRUNE, ALL, "in/x/: not pruned", 1},
    {"ln -sf absent in/b.png; " PRUNE, ALL, "in/b.png: No such file", 1},

    /* Runs on some of the inputs, or on others */
    {"hbthumb in/x -o out --prune", "a.png b.png c.png x/c.png x/y/d.png y/d.png ", "2 done"},
    {"rm in/b.png; hbthumb other in/a.png -o out --prune", "a.png b.png e.png x/c.png x/y/d.png ",
     "2 done"},
    {"mv other in2; mkdir other; mv in2 other/in; cd other; hbthumb in -o ../out --prune",
     "a.png b.png e.png x/c.png x/y/d.png ", ""},
    {PRUNE " --exclude x", ALL, "1 excluded"},
    {"rm -r in/x; " PRUNE " --exclude x/", ALL, "2 done"},
    {"rm -r in/x; " PRUNE " --exclude in/x", ALL, "2 done"},
    {"hbiir in -o out --gaussian 1; rm in/b.png; " PRUNE, ALL, "3 done"},

    /* Outputs that are the user's now */
    {"rm in/b.png; echo >> out/b.png; " PRUNE, ALL,
     "out/b.png: not pruned, since it has been changed"},
    {"rm in/b.png; cp other/e.png out/b.png; " PRUNE, ALL, "it has been changed"},
    {"rm in/b.png; chmod a-w out/b.png; " PRUNE, ALL, "it is read-only"},
    {"rm in/b.png; mv out/b.png .; ln -s ../b.png out; " PRUNE
     "; test -L out/b.png && rm out/b.png",
     "a.png x/c.png x/y/d.png ", "it has been changed"},
    {"rm -r in/x; mv out/x .; ln -s ../x out; " PRUNE "; rm out/x; mv x out", ALL, "2 done"},
    {"rm in/b.png; ln -s ../out/b.png in/z.png; " PRUNE, ALL "z.png ", "it is an input"},
    {"hbthumb out -o out -s 4 --overwrite; rm in/b.png; " PRUNE, ALL, "0 done", 1},
    {"hbthumb in/b.png -o out/b.png; rm in/b.png; " PRUNE, ALL, "3 done"},
    {"rm in/b.png out/" JOURNAL "; " PRUNE " --overwrite", ALL, "3 done"},
};

START_TEST(only_the_outputs_of_deleted_inputs_go) {
    make_library();
    ASSERT_CONTAINS(errors_of(SCRIPT("%s", nights[_i].script), nights[_i].status), nights[_i].says);
    ck_assert_str_eq(files_in("out"), nights[_i].left);
}
END_TEST

START_TEST(a_folder_that_cannot_be_read_keeps_its_outputs) {
    const char *as_user =
        geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search" : "";
    if (SCRIPT("%s true", as_user).status != 0)
        skip_test("root cannot give up its right to read every folder");
    make_library();
    outcome result = SCRIPT("chmod 0 in/x; %s " PRUNE "; chmod 700 in/x", as_user);
    ASSERT_CONTAINS(result.err, "in/x: Permission denied");
    ck_assert_str_eq(files_in("out"), ALL);
}
END_TEST

START_TEST(every_size_and_format_goes_with_its_record) {
    enter_temporary_folder();
    make_png("in/a.png", 20, 20);
    make_png("in/\xff\"%41\n.png", 20, 20);
    const char *runs = "hbthumb in -o out -s 4 -s 8 --format png,jpg --prune && "
                       "hbthumb in -o out/%d/%s-%w -s 4 -s 8 --format png,jpg --prune";
    assert_success(SCRIPT("%s && %s", runs, runs));
    ck_assert_str_eq(SCRIPT("find out -name '*41*' -printf x").out, "xxxxxxxx");
    assert_success(SCRIPT("rm in/*41* && %s", runs));
    ck_assert_str_eq(files_in("out"),
                     "4/a.jpg 4/a.png 8/a.jpg 8/a.png a-4.jpg a-4.png a-8.jpg a-8.png ");
    ck_assert_str_eq(SCRIPT("wc -l < out/" JOURNAL).out, "5\n");
}
END_TEST

START_TEST(a_name_that_passes_to_another_input_stays) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    assert_success(SCRIPT("hbthumb in -o out --format webp && mv in/a.png in/a.jpg"));
    ck_assert_str_eq(SCRIPT(PRUNE " --format webp --dry-run").out, "keep out/a.webp\n");
    assert_success(SCRIPT(PRUNE " --format webp"));
    ck_assert_str_eq(files_in("out"), "a.webp ");
}
END_TEST

START_TEST(an_edit_that_changes_the_sides_takes_the_former_output_along) {
    enter_temporary_folder();
    make_png("in/a.png", 40, 20);
    make_png("in/b.png", 40, 20);
    const char *command = "hbthumb in --resume --prune -o out/%s-%w";
    assert_success(SCRIPT("%s -s 6 && %s -s 16 && %sw -s 16", command, command, command));
    make_png("in/a.png", 10, 20);
    assert_success(SCRIPT("touch in/b.png && %s -s 16", command));
    ck_assert_str_eq(files_in("out"), "a-6.png a-8.png b-16.png b-16w.png b-6.png ");
}
END_TEST

START_TEST(the_journal_shows_no_name_that_a_pattern_leaves_out) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/secret/b.png", 8, 8);
    make_png("in/secret/c.secret", 8, 8);
    make_png("in/J.secret/d.png", 8, 8);
    const char *command = "hbthumb in -o out/%s.png --prune";
    assert_success(run_script(command));
    ck_assert_ptr_null(strstr(read_file("out/" JOURNAL, NULL), "secret"));
    assert_success(SCRIPT("rm in/secret/b.png && %s --exclude secret", command));
    ck_assert_str_eq(files_in("out"), "a.png b.png c.png d.png ");
    assert_success(SCRIPT("rm -r in/J.secret && %s", command));
    ck_assert_str_eq(files_in("out"), "a.png c.png ");
}
END_TEST

START_TEST(a_stopped_run_prunes_nothing) {
    make_library();
    make_jpeg("slow.jpg", 200, 200);
    ck_assert_int_eq(unlink("in/b.png"), 0);
    background_run run = START(APP_PATH("hbthumb"), "in", "-", "-o", "out", "--prune", "-j1",
                               "--manifest", "m.jsonl");
    feed_most_of(&run, "slow.jpg");
    wait_for_lines("m.jsonl", 3);
    ck_assert_int_eq(stop_run(&run, SIGTERM), SIGTERM);
    ck_assert_str_eq(files_in("out"), ALL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_the_outputs_of_deleted_inputs_go, 0, HBC_COUNT(nights));
    tcase_add_test(tests, a_folder_that_cannot_be_read_keeps_its_outputs);
    tcase_add_test(tests, every_size_and_format_goes_with_its_record);
    tcase_add_test(tests, a_name_that_passes_to_another_input_stays);
    tcase_add_test(tests, an_edit_that_changes_the_sides_takes_the_former_output_along);
    tcase_add_test(tests, the_journal_shows_no_name_that_a_pattern_leaves_out);
    tcase_add_test(tests, a_stopped_run_prunes_nothing);
}
