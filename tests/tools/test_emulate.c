#include "emulated.h"
#include "emulators.h"
#include "files.h"
#include "hbcore.h"
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

START_TEST(the_command_keeps_its_arguments_streams_folder_and_status) {
    enter_temporary_folder();
    write_text("input", "from input");
    setenv("HB_BUILD_DIR", HB_BUILD_DIR, 1);
    const char *script = "cat - input; printf '|%s' \"$HB_EMULATED\" \"$@\"; echo oops >&2; exit 7";
    outcome result = run_program(
        (const char *const[]){EMULATE, "sh", "-c", script, "sh", "a b", "", "*", NULL}, "input");
    ASSERT_STATUS(result, 7);
    ck_assert_str_eq(result.out, "from inputfrom input|1|a b||*");
    ck_assert_str_eq(result.err, "oops\n");
}

START_TEST(an_app_is_found_by_its_name) {
    outcome result = RUN_EMULATED("hbc", "list");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "resize");
}

START_TEST(the_stand_in_comes_before_another_driver) {
    enter_temporary_folder();
    write_text("other/libcuda.so.1", "it must not be opened");
    setenv("LD_LIBRARY_PATH", "other", 1);
    outcome result = RUN_EMULATED(TEST_PROGRAM("which_driver"));
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "/lib/emulators/libcuda.so.1");
}

START_TEST(tile_instructions_run_even_in_a_child_in_another_folder) {
    require_features(HBC_CPU_AMX);
    enter_temporary_folder();
    write_text("a build/with a space in its path", "");
    ck_assert_int_eq(symlink(HB_BUILD_DIR "/lib", "a build/lib"), 0);
    setenv("HB_BUILD_DIR", "a build", 1);
    outcome result =
        RUN(EMULATE, EMULATE, "sh", "-c", "cd / && \"$0\"; exit", TEST_PROGRAM("amx_sample"));
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.out, "70\n");
    ck_assert_str_eq(result.err, "");
}

static const struct {
    const char *argument, *message;
} mistakes[] = {
    {NULL, "usage: tools/emulate COMMAND"},
    {"--fast", "usage: tools/emulate COMMAND"},
    {"no-such-command", "there is no command 'no-such-command'"},
};

START_TEST(a_mistake_is_status_2) {
    outcome result = RUN_EMULATED(mistakes[_i].argument);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, mistakes[_i].message);
}

START_TEST(a_path_that_the_loader_would_split_is_refused) {
    enter_temporary_folder();
    outcome result = RUN("env", "HB_BUILD_DIR=a:b", EMULATE, "true");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "no colon");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_command_keeps_its_arguments_streams_folder_and_status);
    tcase_add_test(tests, an_app_is_found_by_its_name);
    tcase_add_test(tests, the_stand_in_comes_before_another_driver);
    tcase_add_test(tests, tile_instructions_run_even_in_a_child_in_another_folder);
    tcase_add_loop_test(tests, a_mistake_is_status_2, 0, HBC_COUNT(mistakes));
    tcase_add_test(tests, a_path_that_the_loader_would_split_is_refused);
}
