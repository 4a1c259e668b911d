/* The judging and the arithmetic of the hardware check. No time is asserted. */
#include "fakes.h"
#include "files.h"
#include "peers/peers.h"
#include "program.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

enum { PORTABLE, VICTIM };

static CaseResults timed_case(const char *workload, const Case *sizes, const char *fault) {
    enter_temporary_folder();
    add_victim(fault);
    Machine machine = {.schedules = {(char *[]){"portable", "victim"}, 2}};
    CaseResults results = {sizes, true};
    hbc_error error = {0};
    ck_assert_msg(measure_case(&results, workload_named(workload), &machine, NULL, &error), "%s",
                  error.message);
    free_after_test(results.measurements);
    ck_assert_str_eq(results.measurements[PORTABLE].problem.message, "");
    ck_assert_int_gt(results.measurements[PORTABLE].kernel.count, 0);
    return results;
}

static const Case small_resize = {SMALL, {40, 30, 9, 7, 3}}, small_matmul = {SMALL, {7, 40, 27}};
/* Both outputs have 120 rows of 150, and no sampled rectangle covers their middle. */
static const Case large_resize = {LARGE, {70, 90, 50, 120, 3}};
static const Case large_matmul = {LARGE, {120, 40, 150}};
static const Case large_biquad = {LARGE, {3, 5000}}, large_blur = {LARGE, {50, 30, 8}};
/* No rectangle covers the middle row of the second. */
static const Case small_denoise = {SMALL, {9, 7}}, large_denoise = {LARGE, {3, 80}};
/* Their rectangles have 2 rows, so they too leave the middle out. */
static const Case large_layer = {LARGE, {30, 3, 20, 32}}, large_attention = {LARGE, {30, 20}};

START_TEST(a_right_schedule_is_timed_in_every_round) {
    CaseResults results =
        timed_case(_i ? "matmul" : "resize", _i ? &large_matmul : &large_resize, "");
    const Measurement *result = &results.measurements[VICTIM];
    ck_assert_str_eq(result->problem.message, "");
    ck_assert_int_eq(result->errors.compared, 2 * 8 * 19 * 19); /* whole, and in strips */
    ck_assert_int_ge(result->kernel.count, 3);
    ck_assert_int_eq(result->kernel.count, results.measurements[PORTABLE].kernel.count);
    ck_assert(isfinite(mean_speedup(&results, 1, &(Ratio){"victim", "portable"})));
}

static const struct {
    const char *workload;
    const Case *sizes;
    const char *fault, *where, *why;
} faults[] = {
    {"resize", &small_resize, "wrong-middle", "row 3, column 13", "the interpreter"},
    {"resize", &small_resize, "unwritten-middle", "row 3, column 13", "the interpreter"},
    {"resize", &large_resize, "wrong-corner", "row 119, column 149", "the interpreter"},
    {"resize", &large_resize, "wrong-middle", "row 60, column 75", "an earlier run"},
    {"resize", &large_resize, "unwritten-middle", "row 60, column 75", "an earlier run"},
    {"resize", &large_resize, "wrong-strip", "column 0", "in strips: wrong output"},
    {"resize", &large_resize, "fails-later", "", "was lost"},
    {"matmul", &small_matmul, "wrong-middle", "row 3, column 13", "the interpreter"},
    {"matmul", &small_matmul, "unwritten-middle", "row 3, column 13", "nan"},
    {"matmul", &large_matmul, "wrong-corner", "row 119, column 149", "the interpreter"},
    {"matmul", &large_matmul, "wrong-middle", "row 60, column 75", "an earlier run"},
    {"matmul", &large_matmul, "unwritten-middle", "row 60, column 75", "not written"},
    {"biquad", &large_biquad, "wrong-middle", "row 1, column 2501", "float64"},
    {"biquad", &large_biquad, "unwritten-middle", "row 1, column 2501", "nan"},
    {"gaussian", &large_blur, "unwritten-middle", "row 15, column 75", "float64"},
    {"denoise-fast", &small_denoise, "unwritten-middle", "row 3, column 13", "interpreter"},
    {"denoise-fast", &small_denoise, "faint-streak", "", "PSNR"},
    {"denoise-fast", &large_denoise, "faint-streak", "", "PSNR"},
    {"conv-layer", &large_layer, "wrong-corner", "row 29, column 1919", "the interpreter"},
    {"conv-layer", &large_layer, "unwritten-middle", "row 15, column 960", "not written"},
    {"attention", &large_attention, "wrong-corner", "row 29, column 1279", "interpreter"},
    {"attention", &large_attention, "wrong-middle", "row 15, column 640", "an earlier run"},
};

START_TEST(a_faulty_schedule_is_caught_and_has_no_time) {
    CaseResults results = timed_case(faults[_i].workload, faults[_i].sizes, faults[_i].fault);
    ASSERT_CONTAINS(results.measurements[VICTIM].problem.message, faults[_i].where);
    ASSERT_CONTAINS(results.measurements[VICTIM].problem.message, faults[_i].why);
    ck_assert_int_eq(results.measurements[VICTIM].kernel.count, 0);
    ck_assert(isnan(mean_speedup(&results, 1, &(Ratio){"victim", "portable"})));
    ck_assert(!results_passed(
        &(Results){.workloads = &(WorkloadResults){NULL, &results, 1}, .count = 1}));
}

/* To the nearest, with 8 significant bits. */
static double as_bf16(double value) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    return ldexp(nearbyint(ldexp(fraction, 8)), exponent - 8);
}

START_TEST(a_long_product_may_round_to_bf16_but_not_lose_a_tile) {
    enum { ROWS = 200, INNER = 4096, TILE = 16 };
    Task task;
    const Workload *matmul = workload_named("matmul");
    ck_assert(task_open(&task, matmul, (Case){LARGE, {ROWS, INNER, 1}}, &(hbc_error){0}));
    const float *a = task.inputs.arrays[0].data, *b = task.inputs.arrays[1].data;
    int beyond_f32 = 0, missed_tiles_seen = 0;
    for (int row = 0; row < ROWS; row++, a += INNER) {
        double rounding = 0, tile = 0;
        for (int k = 0; k < INNER; k++) {
            rounding += as_bf16(a[k]) * as_bf16(b[k]) - (double)a[k] * b[k];
            tile += k < TILE ? a[k] * b[k] : 0;
        }
        double allowed = matmul->tolerance_at(&task, BF16_ERROR, row, 0);
        ck_assert_double_lt(fabs(rounding), allowed);
        missed_tiles_seen += fabs(tile) > allowed;
        beyond_f32 += fabs(rounding) > matmul->tolerance_at(&task, 0, row, 0);
    }
    task_close(&task);
    ck_assert_int_gt(missed_tiles_seen, ROWS / 4);
    ck_assert_int_gt(beyond_f32, 0);
}

START_TEST(long_attention_in_bf16_may_not_lose_a_tile) {
    enum { LENGTH = 4096, DEPTH = 64, TILE = 16 };
    Task task;
    const Workload *attention = workload_named("attention");
    ck_assert(task_open(&task, attention, (Case){LARGE, {1, LENGTH}}, &(hbc_error){0}));
    const float *values = task.inputs.arrays[2].data;
    int missed_tiles_seen = 0;
    for (int d = 0; d < DEPTH; d++) {
        double tile = 0;
        for (int t = 0; t < TILE; t++)
            tile += values[t * DEPTH + d] / LENGTH; /* at the mean weight */
        missed_tiles_seen += fabs(tile) > attention->tolerance_at(&task, BF16_ERROR, 0, d);
    }
    task_close(&task);
    ck_assert_int_gt(missed_tiles_seen, DEPTH / 4);
}

START_TEST(speedups_pair_rounds_and_take_the_geometric_mean_of_cases) {
    Measurement first[] = {{"new", .kernel = {{1, 10, 4}, 3}},
                           {"old", .kernel = {{2, 20, 100}, 3}}};
    Measurement second[] = {{"new", .kernel = {{1}, 1}}, {"old", .kernel = {{8}, 1}}};
    Measurement untimed[] = {{"new"}, {"old"}};
    CaseResults cases[] = {{.measurements = first, .count = 2, .pytorch_seconds = 12},
                           {.measurements = second, .count = 2, .pytorch_seconds = NAN},
                           {.measurements = untimed, .count = 2, .pytorch_seconds = NAN}};
    ck_assert_double_eq_tol(mean_speedup(cases, HBC_COUNT(cases), &(Ratio){"new", "old"}), 4, 1e-9);
    ck_assert_double_eq_tol(mean_speedup(cases, HBC_COUNT(cases), &(Ratio){"new", "pytorch"}), 3,
                            1e-9);
    ck_assert(isnan(mean_speedup(cases, HBC_COUNT(cases), &(Ratio){"absent", "old"})));
}

START_TEST(pytorch_gives_each_timed_case_its_fastest_form) {
    use_fake_torch("working");
    CaseResults cases[] = {{&large_resize, true}, {&large_resize, false}, {&small_resize, true}};
    hbc_error error = {0};
    char *title = time_pytorch(workload_named("resize"), cases, HBC_COUNT(cases), &error);
    ck_assert_msg(title, "%s", error.message);
    ASSERT_CONTAINS((char *)free_after_test(title), "PyTorch 0.fake");
    ck_assert_double_eq_tol(cases[0].pytorch_seconds, 50e-6, 1e-9);
    ck_assert_double_eq_tol(cases[2].pytorch_seconds, 9e-6, 1e-9);
}

START_TEST(pytorch_blurs_along_both_axes_to_three_sigma) {
    use_fake_torch("working");
    CaseResults results = {&large_blur, true};
    hbc_error error = {0};
    char *title = time_pytorch(workload_named("gaussian"), &results, 1, &error);
    ck_assert_msg(free_after_test(title), "%s", error.message);
    ck_assert_double_eq_tol(results.pytorch_seconds, 2 * (6 * 8 + 1) * 1e-6, 1e-9);
}

START_TEST(pytorch_convolves_at_each_stride) {
    use_fake_torch("working");
    CaseResults cases[] = {{&workload_named("convolve")->cases[1], true},
                           {&workload_named("downsample")->cases[1], true},
                           {&workload_named("upsample")->cases[1], true}};
    hbc_error error = {0};
    free(time_pytorch(workload_named("convolve"), cases, HBC_COUNT(cases), &error));
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
    for (size_t i = 0; i < HBC_COUNT(cases); i++)
        ck_assert_double_eq_tol(cases[i].pytorch_seconds, i ? 128e-6 : 256e-6, 1e-9);
}

START_TEST(pytorch_runs_the_layers_at_their_sizes) {
    use_fake_torch("working");
    const Workload *workload = workload_named(_i ? "attention" : "conv-layer");
    CaseResults results = {_i ? &large_attention : &large_layer, true};
    hbc_error error = {0};
    free(time_pytorch(workload, &results, 1, &error));
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
    ck_assert_double_eq_tol(results.pytorch_seconds, _i ? 30 * 20e-6 : 30 * 3 * 20e-6, 1e-9);
}

START_TEST(a_pytorch_that_cannot_serve_says_why) {
    use_fake_torch(_i ? "broken" : "no-gpu");
    hbc_error error = {0};
    ck_assert_ptr_null(
        time_pytorch(workload_named("resize"), &(CaseResults){&small_resize, true}, 1, &error));
    ASSERT_CONTAINS(error.message, _i ? "libtorch is damaged" : "finds no GPU");
}

START_TEST(a_lesser_run_does_not_replace_the_file_of_a_full_one) {
    Machine machine = {.processor = "Some(R) CPU / 9 @ 2.0GHz"};
    ck_assert_str_eq(free_after_test(results_path("in", &machine, FULL)),
                     "in/hardware-some-r-cpu-9-2-0ghz.json");
    ASSERT_CONTAINS((char *)free_after_test(results_path("in", &machine, QUICK)), "-quick.json");
    ASSERT_CONTAINS((char *)free_after_test(results_path("in", &machine, EMULATED)), "-emulated.");
}

START_TEST(a_derived_name_replaces_only_an_earlier_check) {
    enter_temporary_folder();
    ck_assert(check_replaces_only_results("out.json", &(hbc_error){0}));
    FILE *file = fopen("out.json", "we");
    ck_assert_ptr_nonnull(file);
    write_results(file, &(Results){.mode = QUICK});
    fclose(file);
    ck_assert(check_replaces_only_results("out.json", &(hbc_error){0}));
    write_text("out.json", "{\n \"format\": \"my own notes on this machine\"\n}\n");
    hbc_error error = {0};
    ck_assert(!check_replaces_only_results("out.json", &error));
    ASSERT_CONTAINS(error.message, "out.json is not from an earlier check");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_derived_name_replaces_only_an_earlier_check);
    tcase_add_loop_test(tests, a_right_schedule_is_timed_in_every_round, 0, 2);
    tcase_add_loop_test(tests, a_faulty_schedule_is_caught_and_has_no_time, 0, HBC_COUNT(faults));
    tcase_add_test(tests, a_long_product_may_round_to_bf16_but_not_lose_a_tile);
    tcase_add_test(tests, long_attention_in_bf16_may_not_lose_a_tile);
    tcase_add_test(tests, speedups_pair_rounds_and_take_the_geometric_mean_of_cases);
    tcase_add_test(tests, pytorch_gives_each_timed_case_its_fastest_form);
    tcase_add_test(tests, pytorch_blurs_along_both_axes_to_three_sigma);
    tcase_add_test(tests, pytorch_convolves_at_each_stride);
    tcase_add_loop_test(tests, pytorch_runs_the_layers_at_their_sizes, 0, 2);
    tcase_add_loop_test(tests, a_pytorch_that_cannot_serve_says_why, 0, 2);
    tcase_add_test(tests, a_lesser_run_does_not_replace_the_file_of_a_full_one);
}
