/* The judging and the arithmetic of the hardware check. No time is asserted. */
#include "fakes.h"
#include "files.h"
#include "program.h"
#include "pytorch.h"
#include "results.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

enum { PORTABLE, VICTIM };

static Trial timed_trial(const Subject *subject, const Case *sizes, const char *fault) {
    enter_temporary_folder();
    add_victim(fault);
    Machine machine = {.schedules = {(char *[]){"portable", "victim"}, 2}};
    Trial trial;
    hbc_error error = {0};
    ck_assert_msg(trial_run(&trial, subject, sizes, &machine, NULL, true, &error), "%s",
                  error.message);
    free_after_test(trial.results);
    ck_assert_str_eq(trial.results[PORTABLE].problem.message, "");
    ck_assert_int_gt(trial.results[PORTABLE].kernel.count, 0);
    return trial;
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
    Trial trial =
        timed_trial(_i ? &matmul_subject : &resize_subject, _i ? &large_matmul : &large_resize, "");
    const Result *result = &trial.results[VICTIM];
    ck_assert_str_eq(result->problem.message, "");
    ck_assert_int_eq(result->errors.compared, 2 * 8 * 19 * 19); /* whole, and in strips */
    ck_assert_int_ge(result->kernel.count, 3);
    ck_assert_int_eq(result->kernel.count, trial.results[PORTABLE].kernel.count);
    ck_assert(isfinite(trial_speedup(&trial, &(Ratio){"victim", "portable"})));
}

static const struct {
    const Subject *subject;
    const Case *sizes;
    const char *fault, *where, *why;
} faults[] = {
    {&resize_subject, &small_resize, "wrong-middle", "row 3, column 13", "the interpreter"},
    {&resize_subject, &small_resize, "unwritten-middle", "row 3, column 13", "the interpreter"},
    {&resize_subject, &large_resize, "wrong-corner", "row 119, column 149", "the interpreter"},
    {&resize_subject, &large_resize, "wrong-middle", "row 60, column 75", "an earlier run"},
    {&resize_subject, &large_resize, "unwritten-middle", "row 60, column 75", "an earlier run"},
    {&resize_subject, &large_resize, "wrong-strip", "column 0", "in strips: wrong output"},
    {&resize_subject, &large_resize, "fails-later", "", "was lost"},
    {&matmul_subject, &small_matmul, "wrong-middle", "row 3, column 13", "the interpreter"},
    {&matmul_subject, &small_matmul, "unwritten-middle", "row 3, column 13", "nan"},
    {&matmul_subject, &large_matmul, "wrong-corner", "row 119, column 149", "the interpreter"},
    {&matmul_subject, &large_matmul, "wrong-middle", "row 60, column 75", "an earlier run"},
    {&matmul_subject, &large_matmul, "unwritten-middle", "row 60, column 75", "not written"},
    {&biquad_subject, &large_biquad, "wrong-middle", "row 1, column 2501", "float64"},
    {&biquad_subject, &large_biquad, "unwritten-middle", "row 1, column 2501", "nan"},
    {&gaussian_subject, &large_blur, "unwritten-middle", "row 15, column 75", "float64"},
    {&fast_denoise_subject, &small_denoise, "unwritten-middle", "row 3, column 13", "interpreter"},
    {&fast_denoise_subject, &small_denoise, "faint-streak", "", "PSNR"},
    {&fast_denoise_subject, &large_denoise, "faint-streak", "", "PSNR"},
    {&conv_layer_subject, &large_layer, "wrong-corner", "row 29, column 1919", "the interpreter"},
    {&conv_layer_subject, &large_layer, "unwritten-middle", "row 15, column 960", "not written"},
    {&attention_subject, &large_attention, "wrong-corner", "row 29, column 1279", "interpreter"},
    {&attention_subject, &large_attention, "wrong-middle", "row 15, column 640", "an earlier run"},
};

START_TEST(a_faulty_schedule_is_caught_and_has_no_time) {
    Trial trial = timed_trial(faults[_i].subject, faults[_i].sizes, faults[_i].fault);
    ASSERT_CONTAINS(trial.results[VICTIM].problem.message, faults[_i].where);
    ASSERT_CONTAINS(trial.results[VICTIM].problem.message, faults[_i].why);
    ck_assert_int_eq(trial.results[VICTIM].kernel.count, 0);
    ck_assert(isnan(trial_speedup(&trial, &(Ratio){"victim", "portable"})));
    ck_assert(!study_passed(&(Study){.trials = &trial, .trial_count = 1}));
}

/* To the nearest, with 8 significant bits. */
static double as_bf16(double value) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    return ldexp(nearbyint(ldexp(fraction, 8)), exponent - 8);
}

START_TEST(a_long_product_may_round_to_bf16_but_not_lose_a_tile) {
    enum { ROWS = 200, INNER = 4096, TILE = 16 };
    Inputs inputs;
    const Case sizes = {LARGE, {ROWS, INNER, 1}};
    matmul_subject.make_inputs(&sizes, NULL, &inputs, NULL);
    const float *a = free_after_test(inputs.arrays[0].data);
    const float *b = free_after_test(inputs.arrays[1].data);
    int beyond_f32 = 0, missed_tiles_seen = 0;
    for (int row = 0; row < ROWS; row++, a += INNER) {
        double rounding = 0, tile = 0;
        for (int k = 0; k < INNER; k++) {
            rounding += as_bf16(a[k]) * as_bf16(b[k]) - (double)a[k] * b[k];
            tile += k < TILE ? a[k] * b[k] : 0;
        }
        double allowed = matmul_subject.tolerance("tensorcore", &sizes, &inputs, row, 0);
        ck_assert_double_lt(fabs(rounding), allowed);
        missed_tiles_seen += fabs(tile) > allowed;
        beyond_f32 += fabs(rounding) > matmul_subject.tolerance("cuda", &sizes, &inputs, row, 0);
    }
    ck_assert_int_gt(missed_tiles_seen, ROWS / 4);
    ck_assert_int_gt(beyond_f32, 0);
}

START_TEST(long_attention_in_bf16_may_not_lose_a_tile) {
    enum { LENGTH = 4096, DEPTH = 64, TILE = 16 };
    Inputs inputs;
    const Case sizes = {LARGE, {1, LENGTH}};
    attention_subject.make_inputs(&sizes, NULL, &inputs, NULL);
    const float *values = inputs.arrays[2].data;
    int missed_tiles_seen = 0;
    for (int d = 0; d < DEPTH; d++) {
        double tile = 0;
        for (int t = 0; t < TILE; t++)
            tile += values[t * DEPTH + d] / LENGTH; /* at the mean weight */
        missed_tiles_seen +=
            fabs(tile) > attention_subject.tolerance("tensorcore", &sizes, &inputs, 0, d);
    }
    free_inputs(&inputs);
    ck_assert_int_gt(missed_tiles_seen, DEPTH / 4);
}

START_TEST(speedups_pair_rounds_and_take_the_geometric_mean_of_cases) {
    Result first[] = {{"new", .kernel = {{1, 10, 4}, 3}}, {"old", .kernel = {{2, 20, 100}, 3}}};
    Result second[] = {{"new", .kernel = {{1}, 1}}, {"old", .kernel = {{8}, 1}}};
    Result untimed[] = {{"new"}, {"old"}};
    Trial trials[] = {{.results = first, .result_count = 2, .pytorch_seconds = 12},
                      {.results = second, .result_count = 2, .pytorch_seconds = NAN},
                      {.results = untimed, .result_count = 2, .pytorch_seconds = NAN}};
    Study study = {.trials = trials, .trial_count = HBC_COUNT(trials)};
    ck_assert_double_eq_tol(study_speedup(&study, &(Ratio){"new", "old"}), 4, 1e-9);
    ck_assert_double_eq_tol(study_speedup(&study, &(Ratio){"new", "pytorch"}), 3, 1e-9);
    ck_assert(isnan(study_speedup(&study, &(Ratio){"absent", "old"})));
}

START_TEST(pytorch_gives_each_timed_case_its_fastest_form) {
    use_fake_torch("working");
    Trial trials[] = {{&large_resize, true}, {&large_resize, false}, {&small_resize, true}};
    hbc_error error = {0};
    char *title = time_pytorch(resize_subject.pytorch_script, trials, HBC_COUNT(trials), &error);
    ck_assert_msg(title, "%s", error.message);
    ASSERT_CONTAINS((char *)free_after_test(title), "PyTorch 0.fake");
    ck_assert_double_eq_tol(trials[0].pytorch_seconds, 50e-6, 1e-9);
    ck_assert_double_eq_tol(trials[2].pytorch_seconds, 9e-6, 1e-9);
}

START_TEST(pytorch_blurs_along_both_axes_to_three_sigma) {
    use_fake_torch("working");
    Trial trial = {&large_blur, true};
    hbc_error error = {0};
    char *title = time_pytorch(gaussian_subject.pytorch_script, &trial, 1, &error);
    ck_assert_msg(free_after_test(title), "%s", error.message);
    ck_assert_double_eq_tol(trial.pytorch_seconds, 2 * (6 * 8 + 1) * 1e-6, 1e-9);
}

START_TEST(pytorch_convolves_at_each_stride) {
    use_fake_torch("working");
    Trial trials[] = {{&convolve_subject.cases[1], true},
                      {&downsample_subject.cases[1], true},
                      {&upsample_subject.cases[1], true}};
    hbc_error error = {0};
    free(time_pytorch(convolve_subject.pytorch_script, trials, HBC_COUNT(trials), &error));
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
    for (size_t i = 0; i < HBC_COUNT(trials); i++)
        ck_assert_double_eq_tol(trials[i].pytorch_seconds, i ? 128e-6 : 256e-6, 1e-9);
}

START_TEST(pytorch_runs_the_layers_at_their_sizes) {
    use_fake_torch("working");
    const Subject *subject = _i ? &attention_subject : &conv_layer_subject;
    Trial trial = {_i ? &large_attention : &large_layer, true};
    hbc_error error = {0};
    free(time_pytorch(subject->pytorch_script, &trial, 1, &error));
    ck_assert_msg(error.status == HBC_OK, "%s", error.message);
    ck_assert_double_eq_tol(trial.pytorch_seconds, _i ? 30 * 20e-6 : 30 * 3 * 20e-6, 1e-9);
}

START_TEST(a_pytorch_that_cannot_serve_says_why) {
    use_fake_torch(_i ? "broken" : "no-gpu");
    hbc_error error = {0};
    ck_assert_ptr_null(
        time_pytorch(resize_subject.pytorch_script, &(Trial){&small_resize, true}, 1, &error));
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
    write_results(file, &(Machine){0}, QUICK, true, NULL, 0);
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
