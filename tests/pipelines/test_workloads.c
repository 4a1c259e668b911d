/* Every workload that check/ describes, under every schedule. */
#include "fixtures.h"
#include "oracle.h"
#include "suite.h"

#include <stdlib.h>

static Task opened_task(const Workload *workload, Case sizes) {
    hbc_error error = {0};
    Task task;
    task_open(&task, workload, sizes, &error);
    ASSERT_OK(error);
    return task;
}

static void run_under(const Task *task, const char *schedule) {
    hbc_error error = {0};
    Job job;
    hbc_workspace *workspace = hbc_workspace_new(2, &error);
    if (job_open_on(&job, task, schedule, &error) && workspace)
        job_run(&job, workspace, &error);
    ASSERT_OK(error);
    job_close(&job);
    hbc_workspace_free(workspace);
}

/* The interpreter takes longer than the kernels, so the schedules share its answer. */
static void assert_right(const Workload *workload, Case sizes, const string_list *schedules) {
    hbc_error error = {0};
    Task task = opened_task(workload, sizes);
    Oracle *oracle = oracle_new(&task, &error);
    ASSERT_OK(error);
    for (size_t i = 0; i < schedules->count; i++) {
        const char *schedule = schedules->items[i];
        Errors errors = {0};
        oracle_poison(oracle, &task.output);
        run_under(&task, schedule);
        oracle_judge(oracle, &task.output, operand_error_of(schedule, sizes.parameter), &errors,
                     &error);
        ck_assert_msg(error.status == HBC_OK, "%s under %s: %s", workload->name, schedule,
                      error.message);
        ck_assert_int_gt(errors.compared, 1000);
    }
    oracle_free(oracle);
    task_close(&task);
}

/* It checks the schedules that can run, and only then skips if one cannot. The hardware check's own
 * tests run the other small cases. */
START_TEST(each_workload_is_within_its_bound_under_each_schedule) {
    char *names[SCHEDULE_COUNT];
    string_list schedules = {names};
    for (int i = 0; i < SCHEDULE_COUNT; i++)
        if (can_run_schedule(i))
            names[schedules.count++] = (char *)schedule_number(i);
    assert_right(workload_at(_i), workload_at(_i)->cases[1], &schedules);
    for (int i = SCHEDULE_COUNT; i-- > 0;)
        schedule_number(i);
}

static const string_list only_avx512 = {(char *[]){"avx512"}, 1};

/* On any other processor the tests of `avx512` take another path, and this is their only sign. */
START_TEST(avx512_multiplies_in_bf16) {
    if (!(hbc_cpu_features() & HBC_CPU_AVX512_BF16))
        skip_test("this processor lacks AVX-512 BF16, so no test ran that path of avx512");
    Case sizes = workload_named("matmul")->cases[1];
    sizes.parameter = (hbc_setting){"terms", 1};
    assert_right(workload_named("matmul"), sizes, &only_avx512);
}

static Task small_typical_task(const Workload *workload) {
    return opened_task(workload, typical_case(workload, (Size){80, 60, 48}, 0));
}

START_TEST(only_an_output_within_its_bound_may_replace_the_usual_one) {
    const Workload *workload = workload_at(_i);
    Task task = small_typical_task(workload);
    run_under(&task, "portable");
    hbc_array usual = copy_of(&task.output);
    ck_assert(may_replace(&task, &usual));
    bool must_be_the_same = !workload->exact && !workload->tolerance_at && workload->tolerance == 0;
    /* This changes the last bit of a float, or a byte by one level. */
    *(uint8_t *)(must_be_the_same ? task.output.data : usual.data) ^= 1;
    ck_assert(may_replace(&task, &usual) != must_be_the_same);
    memset(task.output.data, 0x55, bytes_of(&usual) / 2);
    ck_assert(!may_replace(&task, &usual));
    free(usual.data);
    task_close(&task);
}

/* Both outputs are wrong alike, so only float64 can tell. */
START_TEST(a_product_is_held_to_float64_and_not_to_the_usual_output) {
    static const char *const products[] = {"matmul", "conv-layer", "attention"};
    Task task = small_typical_task(workload_named(products[_i]));
    run_under(&task, "portable");
    ck_assert(task.workload->is_as_good(&task, &task.output));
    for (size_t i = 0; i < bytes_of(&task.output) / sizeof(float); i++)
        ((float *)task.output.data)[i] *= 1.0001F;
    ck_assert(!task.workload->is_as_good(&task, &task.output));
    task_close(&task);
}

/* Otherwise the tuner could never choose them. */
START_TEST(the_matrix_units_denoise_well_enough_to_replace_portable) {
    const Workload *workload = workload_named(_i % 2 ? "denoise-fast" : "denoise");
    const char *schedule = schedule_number(_i / 2 ? TENSORCORE : AMX);
    Task task = small_typical_task(workload);
    run_under(&task, "portable");
    hbc_array usual = copy_of(&task.output);
    run_under(&task, schedule);
    ck_assert(may_replace(&task, &usual));
    free(usual.data);
    task_close(&task);
}

void add_tests(TCase *tests) {
    int count = (int)workload_count();
    tcase_add_loop_test(tests, each_workload_is_within_its_bound_under_each_schedule, 0, count);
    tcase_add_loop_test(tests, the_matrix_units_denoise_well_enough_to_replace_portable, 0, 4);
    tcase_add_loop_test(tests, a_product_is_held_to_float64_and_not_to_the_usual_output, 0, 3);
    tcase_add_test(tests, avx512_multiplies_in_bf16);
    tcase_add_loop_test(tests, only_an_output_within_its_bound_may_replace_the_usual_one, 0, count);
}
