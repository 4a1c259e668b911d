/* A stream continues where its last run ended. The harness holds streams to the interpreter under
 * every schedule. These tests see what was kept by breaking the promise that inputs stay the same.
 */
#include "harness.h"

enum { HEIGHT = 12, WIDTH = 16 };

static const char pipeline[] = "input in: u8[h, w]\ninput gains: u8[w]\ninput bias: u8\n"
                               "gain(x) = gains(x) + bias\n"
                               "row(y, x) = in(y, x)\n"
                               "output out(y < h, x < w) = (row(y - 1, x) + row(y, x)) * gain(x)\n";

static enum { FOR_THE_RUN, FOR_A_THREAD, OUTSIDE_ALL_LOOPS, IN_TILES_OF_FOUR_ROWS } ring;

static void with_a_ring(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out"), *row = hbc_stage_named(schedule, "row");
    hbc_split(out, "y", "task", "y", 4);
    if (ring == FOR_A_THREAD)
        hbc_parallel(out, "task");
    if (ring != OUTSIDE_ALL_LOOPS)
        hbc_compute_at(row, out, "y");
    hbc_store_at(row, ring == FOR_A_THREAD ? out : NULL, ring == FOR_A_THREAD ? "task" : NULL);
    if (ring == IN_TILES_OF_FOUR_ROWS)
        hbc_vectorize(row, "y", 4);
}

static struct {
    uint8_t in[HEIGHT][WIDTH], gains[WIDTH], bias, out[HEIGHT][WIDTH];
    hbc_array inputs[3];
    hbc_kernel *kernel;
    hbc_stream *stream;
    hbc_workspace *workspace;
} job;

static void set_inputs(uint8_t pixel, uint8_t gain) {
    memset(job.in, pixel, sizeof job.in);
    memset(job.gains, gain, sizeof job.gains);
}

static void start(int kind_of_ring) {
    hbc_error error = {0};
    ring = kind_of_ring;
    hbc_request request = request_for(pipeline, 0, with_a_ring);
    job.kernel = hbc_kernel_load(&request, &error);
    ASSERT_OK(error);
    job.stream = hbc_stream_new(job.kernel, &error);
    job.workspace = hbc_workspace_new(1, &error);
    job.inputs[0] = hbc_dense_array(job.in, HBC_U8, 2, (int64_t[]){HEIGHT, WIDTH});
    job.inputs[1] = hbc_dense_array(job.gains, HBC_U8, 1, (int64_t[]){WIDTH});
    job.inputs[2] = hbc_dense_array(&job.bias, HBC_U8, 0, NULL);
    job.bias = 0;
    set_inputs(1, 1);
}

static void finish(void) {
    hbc_kernel_free(job.kernel);
    hbc_stream_free(job.stream);
    hbc_workspace_free(job.workspace);
}

static hbc_array rows_of_output(int first, int count) {
    hbc_array output = hbc_dense_array(job.out[first], HBC_U8, 2, (int64_t[]){HEIGHT, WIDTH});
    output.dims[0].window = (hbc_span){first, count};
    return output;
}

static hbc_error run_rows(int first, int count) {
    hbc_error error = {0};
    hbc_array output = rows_of_output(first, count);
    hbc_stream_run(job.stream, job.inputs, &output, job.workspace, &error);
    return error;
}

/* Returns the first pixel of those rows. */
static int stream_rows(int first, int count) {
    hbc_error error = run_rows(first, count);
    ASSERT_OK(error);
    return job.out[first][0];
}

START_TEST(rings_and_tables_last_while_the_workspace_does_other_work) {
    start(_i);
    stream_rows(0, 4);
    set_inputs(10, 2);
    hbc_array whole = rows_of_output(0, HEIGHT);
    ck_assert(hbc_kernel_run(job.kernel, job.inputs, &whole, job.workspace, &(hbc_error){0}));
    ck_assert_int_eq(job.out[4][0], (10 + 10) * 2);
    hbc_workspace_trim(job.workspace);
    ck_assert_int_eq(stream_rows(4, 4), (1 + 10) * 1);
    hbc_stream_restart(job.stream);
    set_inputs(20, 3);
    ck_assert_int_eq(stream_rows(8, 4), (20 + 20) * 3);
    finish();
}
END_TEST

START_TEST(rows_from_beyond_a_window_are_not_kept) {
    start(IN_TILES_OF_FOUR_ROWS);
    job.inputs[0].dims[0].window.count = 2;
    stream_rows(0, 2);
    job.inputs[0].dims[0].window.count = 4;
    ck_assert_int_eq(stream_rows(2, 2), 2);
    finish();
}
END_TEST

START_TEST(another_size_or_scalar_is_refused) {
    start(FOR_THE_RUN);
    stream_rows(0, 4);
    job.bias = 1;
    hbc_error error = run_rows(4, 4);
    ASSERT_CONTAINS(error.message, "input 'bias' has another value");
    job.bias = 0;
    hbc_array output = hbc_dense_array(job.out, HBC_U8, 2, (int64_t[]){HEIGHT - 1, WIDTH});
    job.inputs[0] = hbc_dense_array(job.in, HBC_U8, 2, (int64_t[]){HEIGHT - 1, WIDTH});
    error = (hbc_error){0};
    ck_assert(!hbc_stream_run(job.stream, job.inputs, &output, job.workspace, &error));
    ASSERT_CONTAINS(error.message, "input 'in' has another size");
    finish();
}
END_TEST

/* The table is marked as held before its memory is refused. */
START_TEST(a_run_that_passes_the_budget_leaves_nothing_behind) {
    start(FOR_THE_RUN);
    stream_rows(0, 4);
    hbc_stream_restart(job.stream);
    set_inputs(1, 2);
    hbc_budget budget = {.limit = WIDTH - 1};
    hbc_workspace_set_budget(job.workspace, &budget);
    ck_assert_int_eq(run_rows(0, 4).status, HBC_ERROR_SYSTEM);
    hbc_workspace_set_budget(job.workspace, NULL);
    ck_assert_int_eq(stream_rows(0, 4), 2);
    finish();
}
END_TEST

START_TEST(a_stream_counts_once_in_each_budget) {
    start(FOR_THE_RUN);
    hbc_budget budget = {.limit = INT64_MAX};
    hbc_workspace_set_budget(job.workspace, &budget);
    stream_rows(0, 4);
    int64_t used = budget.used;
    ck_assert_int_ge(used, 3 * WIDTH);
    hbc_stream_restart(job.stream);
    stream_rows(0, 4);
    ck_assert_int_eq(budget.used, used);
    budget.used = 0;
    hbc_workspace_set_budget(job.workspace, &budget);
    stream_rows(4, 4);
    ck_assert_int_eq(budget.used, used);
    finish();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_stream_counts_once_in_each_budget);
    tcase_add_loop_test(tests, rings_and_tables_last_while_the_workspace_does_other_work,
                        FOR_THE_RUN, IN_TILES_OF_FOUR_ROWS + 1);
    tcase_add_test(tests, rows_from_beyond_a_window_are_not_kept);
    tcase_add_test(tests, another_size_or_scalar_is_refused);
    tcase_add_test(tests, a_run_that_passes_the_budget_leaves_nothing_behind);
}
