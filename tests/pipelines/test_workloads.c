/* Every workload that check/ describes, under every schedule. */
#include "fixtures.h"
#include "oracle.h"
#include "suite.h"

#include <stdlib.h>

static void assert_right(const Workload *workload, Case sizes, const char *schedule,
                         double operand_error) {
    hbc_error error = {0};
    Task task;
    Job job;
    Errors errors = {0};
    task_open(&task, workload, sizes, &error);
    ASSERT_OK(error);
    Oracle *oracle = oracle_new(&task, &error);
    hbc_workspace *workspace = hbc_workspace_new(2, &error);
    if (job_open_on(&job, &task, schedule, &error) && oracle && workspace)
        oracle_check(oracle, &job, workspace, operand_error, &errors, &error);
    ck_assert_msg(error.status == HBC_OK, "%s under %s: %s", workload->name, schedule,
                  error.message);
    ck_assert_int_gt(errors.compared, 1000);
    hbc_workspace_free(workspace);
    job_close(&job);
    oracle_free(oracle);
    task_close(&task);
}

/* The hardware check's own tests run the other small cases. */
START_TEST(each_workload_is_within_its_bound_under_each_schedule) {
    const Workload *workload = workload_at(_i / SCHEDULE_COUNT);
    const char *schedule = schedule_number(_i % SCHEDULE_COUNT);
    assert_right(workload, workload->cases[1], schedule,
                 operand_error_of(schedule, (hbc_setting){0}));
}

/* On any other processor the tests of `avx512` take another path, and this is their only sign. */
START_TEST(avx512_resizes_with_vnni) {
    if (!(hbc_cpu_features() & HBC_CPU_AVX512_VNNI))
        skip_test("this processor lacks AVX-512 VNNI, so no test ran that path of avx512");
    const Workload *resize = workload_named("resize");
    assert_right(resize, resize->cases[1], "avx512", 0);
}

START_TEST(avx512_multiplies_in_bf16) {
    if (!(hbc_cpu_features() & HBC_CPU_AVX512_BF16))
        skip_test("this processor lacks AVX-512 BF16, so no test ran that path of avx512");
    Case sizes = workload_named("matmul")->cases[1];
    sizes.parameter = (hbc_setting){"terms", 1};
    assert_right(workload_named("matmul"), sizes, "avx512", BF16_ERROR);
}

START_TEST(only_an_output_within_its_bound_may_replace_the_usual_one) {
    const Workload *workload = workload_at(_i);
    hbc_error error = {0};
    Task task;
    Job job;
    task_open(&task, workload, typical_case(workload, (Size){40, 24, 48}, 0), &error);
    ASSERT_OK(error);
    ck_assert(job_open_on(&job, &task, "portable", &error) && job_run_in_strips(&job, 11, &error));
    hbc_array usual = copy_of(&task.output);
    ck_assert(may_replace(&task, &usual));
    bool must_be_the_same = !workload->exact && !workload->tolerance_at && workload->tolerance == 0;
    /* This changes the last bit of a float, or a byte by one level. */
    *(uint8_t *)(must_be_the_same ? task.output.data : usual.data) ^= 1;
    ck_assert(may_replace(&task, &usual) != must_be_the_same);
    memset(task.output.data, 0x55, bytes_of(&usual) / 2);
    ck_assert(!may_replace(&task, &usual));
    free(usual.data);
    job_close(&job);
    task_close(&task);
}

void add_tests(TCase *tests) {
    int count = (int)workload_count();
    tcase_add_loop_test(tests, each_workload_is_within_its_bound_under_each_schedule, 0,
                        count * SCHEDULE_COUNT);
    tcase_add_test(tests, avx512_resizes_with_vnni);
    tcase_add_test(tests, avx512_multiplies_in_bf16);
    tcase_add_loop_test(tests, only_an_output_within_its_bound_may_replace_the_usual_one, 0, count);
}
