/* Packs that are cut short, or out of date. */
#include "prep_harness.h"

#include <signal.h>

static const char *const packings[] = {"--to webdataset --shard-size 4", "--to npy"};

/* Returns once "in" is done, while the last input is stalled. */
static background_run start_stalled_run(const char *script) {
    background_run run = START("sh", "-c", script, APP_PATH("hbprep"));
    feed_most_of(&run, "piped");
    wait_for_lines("m", 10);
    return run;
}

START_TEST(a_stopped_run_resumes_to_the_same_bytes) {
    int signal = _i < 2 ? SIGKILL : SIGINT;
    enter_temporary_folder();
    make_pictures(10);
    make_png("piped", 60, 60);
    const char *script =
        text_of("exec \"$0\" in - -o out --crop 8 -j2 --manifest m %s", packings[_i % 2]);
    output_of(text_of("(%s <piped) && mv out unbroken && rm m", script));

    background_run run = start_stalled_run(script);
    assert_says(HBPREP("in - -o out --crop 8 %s <piped", packings[_i % 2]), 2,
                "another run is writing out/manifest.jsonl");
    ck_assert_int_eq(stop_run(&run, signal), signal);
    ck_assert_str_eq(output_of("ls out"), _i % 2 ? "" : "00000.tar\n00001.tar\n");
    assert_says(script_with_hbprep(text_of("%s --resume <piped", script)), 0,
                "11 done (10 by an earlier run)");
    assert_same_trees("unbroken", "out");
}
END_TEST

static const char *const changes[][2] = {
    {"true", "4 done (4 by"},
    {"echo more >>in/bee/0.txt", "4 done (3 by"},
    {"cp in/bee/0.png in/cat/3.png", "4 done (3 by"},
    {"cp in/bee/2.b.jpg in/bee/1.jpg", "5 done (4 by"},
    {"echo broken >in/bee/2.b.jpg", "3 done (3 by"},
    {"rmdir in/ant", "4 done, "},
    {"printf '!' | dd of=$(ls out/*0.tar out/images.npy) bs=1 seek=130 conv=notrunc",
     "4 done (3 by"},
    {"printf '!' >>$(ls out/*0.tar out/images.npy)", "4 done (4 by"},
};

START_TEST(only_what_changed_is_done_again) {
    const char *run = text_of("\"$0\" in -o out --crop 8 %s", packings[_i % 2]);
    make_dataset();
    outcome resumed = script_with_hbprep(
        text_of("%s --quiet; %s; %s --resume --overwrite", run, changes[_i / 2][0], run));
    ASSERT_CONTAINS(resumed.err, changes[_i / 2][1]);
    script_with_hbprep(text_of("mv out resumed; %s", run));
    output_of("diff -r -x " JOURNAL " resumed out");
}
END_TEST

START_TEST(a_shard_that_is_up_to_date_is_left_alone) {
    make_dataset();
    ASSERT_STATUS(HBPREP("in -o out %s", packings[0]), 1);
    ino_t before = inode_of("out/00000.tar");
    output_of("ln out/00000.tar kept; rm out/00001.tar");
    assert_says(HBPREP("in -o out %s --resume", packings[0]), 1, "4 done (3 by an earlier run)");
    ck_assert_uint_eq(inode_of("out/00000.tar"), before);
    assert_says(HBPREP("in -o out %s --resume -q 50", packings[0]), 1, "4 done, 1 failed");
    ck_assert(!same_bytes("kept", "out/00000.tar"));
}
END_TEST

START_TEST(a_full_disk_leaves_no_part_of_a_pack) {
    enter_temporary_folder();
    make_pictures(4);
    const char *run = text_of("\"$0\" in -o out --crop 30 -j2 %s", packings[_i]);
    assert_says(script_with_hbprep(text_of("ulimit -f 12; %s", run)), 1, ": File too large");
    ck_assert_str_eq(output_of("ls out"), "");
    assert_says(script_with_hbprep(text_of("%s --resume", run)), 0, "by an earlier run");
    output_of(text_of("mv out resumed; %s", run));
    assert_same_trees("resumed", "out");
}
END_TEST

/* The two digests that are left open depend on the input's times and on the release. */
#define VERSION_1                                                                                  \
    "{\"hbimage_journal\":1}\n"                                                                    \
    "{\"name\":\"72f19a76a33f4cf0\",%s,\"content\":\"00000003b793dab2\",\"width\":1,\"height\":1," \
    "\"offset\":131}\n"

START_TEST(the_state_of_version_1_is_read) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    const char *digests = output_of("\"$0\" a.png -o first --crop 1 --to npy && "
                                    "tail -n1 first/" JOURNAL " | cut -d, -f2,3 | tr -d '\\n'");
    write_text("out/" JOURNAL, text_of(VERSION_1, digests));
    write_text("out/.hbimage-images.npy.partial", text_of("%131sRGB and a torn row", ""));
    assert_success(HBPREP("a.png -o out --crop 1 --to npy --resume"));
    ck_assert_str_eq(array_in("out/images.npy").elements, "RGB");
    ck_assert_str_eq(files_in("out"), "images.npy labels.npy manifest.jsonl ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stopped_run_resumes_to_the_same_bytes, 0, 4);
    tcase_add_loop_test(tests, only_what_changed_is_done_again, 0, 2 * HBC_COUNT(changes));
    tcase_add_test(tests, a_shard_that_is_up_to_date_is_left_alone);
    tcase_add_loop_test(tests, a_full_disk_leaves_no_part_of_a_pack, 0, HBC_COUNT(packings));
    tcase_add_test(tests, the_state_of_version_1_is_read);
}
