/* Folders that release 0.1.0 wrote. Their journals show the files to be ours. */
#include "batch_harness.h"

static void copy_released_folders(void) {
    const char *released = HB_SOURCE_DIR "/tests/apps/batch/released/.";
    enter_temporary_folder();
    assert_success(RUN("cp", "-r", released, "."));
    assert_success(RUN("chmod", "-R", "u+w", "."));
}

static const struct {
    const char *folder, *command;
} runs[] = {
    {"thumbs", "hbthumb photos -o thumbs -s 4 --manifest thumbs.jsonl"},
    {"thumbs", "hbthumb photos -o thumbs -s 5"},
    {"marked/thumbs", "hbthumb marked -o marked/thumbs -s 4"},
    {"files", "hbprep photos -o files --crop 5"},
    {"files", "hbprep photos -o files --crop 5 --format jpg"},
    {"shards", "hbprep photos -o shards --crop 4 --format png --to webdataset --shard-size 2"},
    {"shards", "hbprep photos -o shards --crop 5 --to webdataset --shard-size 1"},
    {"shards", "hbprep photos -o shards --crop 5 --to npy"},
    {"array", "hbprep photos -o array --crop 16 --to npy"},
    {"array", "hbprep photos/cat -o array --crop 5 --to webdataset"},
    {"stopped-shards", "hbprep photos -o stopped-shards --crop 4 --format png --to webdataset"},
    {"stopped-array", "hbprep photos -o stopped-array --crop 16 --to npy"},
};

START_TEST(released_folders_resume_and_rerun_to_what_a_fresh_run_gives) {
    const char *folder = runs[_i / 2].folder, *command = runs[_i / 2].command;
    copy_released_folders();
    for (int again = 0; again < 2; again++)
        assert_success(SCRIPT("%s %s", command, _i % 2 ? "--resume" : ""));
    assert_success(SCRIPT("mv %s upgraded && %s", folder, command));
    assert_success(SCRIPT("diff -r -x " JOURNAL " upgraded %s >&2", folder));
}
END_TEST

static const char *const edits[][2] = {
    {"array/classes.txt", "printf 'Felis\\nCanis\\n' >array/classes.txt"},
    {"array/labels.npy", "printf 7 | dd of=array/labels.npy bs=1 seek=128 conv=notrunc"},
    {"array/images.npy", "printf edit | dd of=array/images.npy bs=1 seek=999 conv=notrunc"},
    {"array/manifest.jsonl", "echo '{\"note\":1}' >>array/manifest.jsonl"},
};

START_TEST(a_released_file_that_was_edited_is_kept) {
    copy_released_folders();
    assert_success(SCRIPT("%s && cp -r array before", edits[_i][1]));
    ASSERT_CONTAINS(errors_of(SCRIPT("hbprep photos -o array --crop 5 --to npy"), 2),
                    "may be an original");
    assert_same_trees("before", "array");
}
END_TEST

START_TEST(released_work_in_place_is_not_done_twice) {
    copy_released_folders();
    assert_success(SCRIPT("cp in-place/0.png done.png && hbiir in-place/1.png -o once.png "
                          "--gaussian 2 --icc keep"));
    outcome result = SCRIPT("hbiir in-place -o in-place --gaussian 2 --overwrite --resume");
    ASSERT_CONTAINS(errors_of(result, 0), "2 done (1 by an earlier run)");
    ck_assert(same_bytes("in-place/0.png", "done.png"));
    ck_assert(same_bytes("in-place/1.png", "once.png"));
}
END_TEST

static const char *const risks_in_place[][2] = {
    {"hbiir in-place -o in-place --gaussian 2.0 --overwrite --resume", "done this to it already"},
    {"hbthumb in-place -o small -s 4 && hbthumb small -o in-place", "may be an original"},
};

START_TEST(an_original_that_the_first_release_did_in_place_is_kept) {
    copy_released_folders();
    outcome result =
        SCRIPT("rm in-place/1.png && cp in-place/0.png before && %s", risks_in_place[_i][0]);
    ASSERT_CONTAINS(errors_of(result, 1), risks_in_place[_i][1]);
    ck_assert(same_bytes("in-place/0.png", "before"));
}
END_TEST

/* That release was killed between the record of a new output and its rename. */
START_TEST(an_output_that_a_released_record_replaces_may_be_overwritten) {
    copy_released_folders();
    assert_success(SCRIPT("sed -i 's/\"content\"/&:\"0000000100000001\",\"replaces\"/' "
                          "marked/thumbs/" JOURNAL));
    assert_success(SCRIPT("hbthumb marked -o marked/thumbs -s 6"));
    assert_picture("marked/thumbs/0.png", HBI_FORMAT_PNG, 6, 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, released_folders_resume_and_rerun_to_what_a_fresh_run_gives, 0,
                        2 * HBC_COUNT(runs));
    tcase_add_loop_test(tests, a_released_file_that_was_edited_is_kept, 0, HBC_COUNT(edits));
    tcase_add_test(tests, released_work_in_place_is_not_done_twice);
    tcase_add_loop_test(tests, an_original_that_the_first_release_did_in_place_is_kept, 0,
                        HBC_COUNT(risks_in_place));
    tcase_add_test(tests, an_output_that_a_released_record_replaces_may_be_overwritten);
}
