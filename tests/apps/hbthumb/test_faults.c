/* Faults that arrive in the middle of a run, and the status that they give. */
#include "harness.h"

/* Each picture is small enough to take one call of the kernel. */
static outcome run_failing(int call, hbc_status status) {
    enter_temporary_folder();
    make_png("in/a.png", 8, 8);
    make_png("in/b.png", 8, 8);
    write_text("in/c.png", "");
    make_jpeg("in/d.jpg", 8, 8);
    return RUN("env", text_of("FAILING_RUN=%d %d", call, status), FAILING_HBTHUMB, "in", "-o",
               "out", "-j1");
}

START_TEST(a_fault_in_the_set_up_is_reported_once) {
    ck_assert_str_eq(errors_of(run_failing(1, HBC_ERROR_COMPILER), 2),
                     "hbthumb: a planted fault\n");
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

START_TEST(a_fault_after_a_file_is_written_fails_the_remaining_inputs) {
    ck_assert_str_eq(errors_of(run_failing(2, HBC_ERROR_COMPILER), 1),
                     "hbthumb: a planted fault\n"
                     "hbthumb: in/b.png: not done, since the run stopped\n"
                     "hbthumb: in/c.png: the file is empty\n"
                     "hbthumb: in/d.jpg: not done, since the run stopped\n"
                     "hbthumb: 1 done, 3 failed\n");
    ck_assert_str_eq(files_in("out"), "a.png ");
}
END_TEST

START_TEST(a_failing_device_costs_one_input) {
    ck_assert_str_eq(errors_of(run_failing(2, HBC_ERROR_SYSTEM), 1),
                     "hbthumb: in/b.png: a planted fault\n"
                     "hbthumb: in/c.png: the file is empty\n"
                     "hbthumb: 2 done, 2 failed\n");
    ck_assert_str_eq(files_in("out"), "a.png d.jpg ");
    assert_success(HBTHUMB("in/d.jpg", "-o", "expected.jpg"));
    ck_assert(same_bytes("out/d.jpg", "expected.jpg"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_fault_in_the_set_up_is_reported_once);
    tcase_add_test(tests, a_fault_after_a_file_is_written_fails_the_remaining_inputs);
    tcase_add_test(tests, a_failing_device_costs_one_input);
}
