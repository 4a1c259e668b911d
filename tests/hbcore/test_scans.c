/* Scans against plain C, and the schedules that would break their order. */
#include "harness.h"

enum { LENGTH = 60000, CHANNELS = 3, DELAY = 8 }; /* too long for an interpreter that recurses */

static const char rotation[] = "input in: f32[channels, n]\n"
                               "s(c, k, t) = scan(t: f32(c + k - t), in(c, t) + select(k == 0,\n"
                               "    0.6 * s(c, 0, t - 8) - 0.7 * s(c, 1, t - 8), 0.7 * s(c, 0, t - "
                               "8) + 0.6 * s(c, k, t - 8)))\n"
                               "output out(c < channels, t < n) = s(c, 0, t)\n";

static void rotate_in_c(const float *in, float *out, int channel) {
    for (int phase = 0; phase < DELAY; phase++) {
        float x = (float)(channel + DELAY - phase), y = x + 1;
        for (int t = phase; t < LENGTH; t += DELAY) {
            out[t] = in[t] + (0.6F * x - 0.7F * y);
            y = in[t] + (0.7F * x + 0.6F * y);
            x = out[t];
        }
    }
}

static void in_vectors(hbc_schedule *schedule) {
    hbc_stage *s = hbc_stage_named(schedule, "s");
    hbc_vectorize(s, "t", DELAY);
    hbc_vectorize(s, "k", 2);
    hbc_parallel(s, "c");
}

static void interpret(const hbc_source *source, const hbc_array *input, const hbc_array *output) {
    hbc_error error = {0};
    hbc_pipeline *pipeline = hbc_pipeline_parse(source, &error);
    ASSERT_OK(error);
    hbc_interpret(pipeline, input, output, &error);
    hbc_pipeline_free(pipeline);
    ASSERT_OK(error);
}

/* Only the last samples are asked for, so all the earlier states are worked out unasked. */
START_TEST(the_end_of_a_long_recurrence_is_that_of_plain_c) {
    enum { FIRST = LENGTH - 21 };
    static float in[CHANNELS][LENGTH], out[CHANNELS][LENGTH], expected[LENGTH];
    rng random = {1};
    for (int i = 0; i < CHANNELS * LENGTH; i++)
        in[i / LENGTH][i % LENGTH] = (float)random_between(&random, -999, 999) / 7;
    hbc_array input = hbc_dense_array(in, HBC_F32, 2, (int64_t[]){CHANNELS, LENGTH});
    hbc_array output = hbc_dense_array(&out[0][FIRST], HBC_F32, 2, (int64_t[]){CHANNELS, LENGTH});
    output.dims[1].window = (hbc_span){FIRST, LENGTH - FIRST};
    hbc_request request = request_for(rotation, best_target_up_to(TARGET_COUNT - 1), in_vectors);
    if (_i == 0)
        interpret(&request.source, &input, &output);
    else
        run_kernel(&request, &input, &output, 2);
    for (int c = 0; c < CHANNELS; c++) {
        rotate_in_c(in[c], expected, c);
        for (int t = FIRST; t < LENGTH; t++)
            ck_assert_float_eq(out[c][t], expected[t]);
    }
}
END_TEST

START_TEST(a_window_needs_the_input_from_the_start_of_the_scan) {
    hbc_error error = {0};
    hbc_pipeline *pipeline = hbc_pipeline_parse(&(hbc_source){"example", rotation}, &error);
    ASSERT_OK(error);
    hbc_array input = hbc_dense_array(NULL, HBC_F32, 2, (int64_t[]){9, 100}), output = input;
    output.dims[0].window = (hbc_span){4, 2};
    output.dims[1].window = (hbc_span){50, 10};
    hbc_span needed[2];
    hbc_input_needed(pipeline, &input, &output, 0, needed, &error);
    hbc_pipeline_free(pipeline);
    ASSERT_OK(error);
    ck_assert(needed[0].first == 4 && needed[0].count == 2);
    ck_assert(needed[1].first == 0 && needed[1].count == 60);
}
END_TEST

static int which;

/* In the order of `refusals`. */
static void break_the_order(hbc_schedule *schedule) {
    hbc_stage *s = hbc_stage_named(schedule, "s"), *out = hbc_stage_named(schedule, "out");
    switch (which) {
    case 0: hbc_inline(s); break;
    case 1: hbc_stage_work(s, "work"); break;
    case 2: hbc_vectorize(s, "t", DELAY + 1); break;
    case 3: hbc_vectorize(s, "t", 4), hbc_vectorize(s, "t", 4); break;
    case 4: hbc_parallel(s, "t"); break;
    case 5: hbc_parallel(s, "k"); break;
    case 6: hbc_fuse(s, "c", "t", "both"), hbc_parallel(s, "both"); break;
    case 7: hbc_reorder(s, "k, t"); break;
    case 8: hbc_split(s, "t", "t", "step", 4), hbc_reorder(s, "k, step"); break;
    case 9: hbc_compute_at(s, out, "t"), hbc_store_at(s, out, "c"); break;
    case 10: hbc_store_in(s, HBC_IN_AMX_TILES); break;
    default: hbc_gpu_blocks(s, "c"), hbc_gpu_threads(s, "t");
    }
}

static const struct {
    const char *reason;
    hbc_features needs;
} refusals[] = {
    {"so it must keep them"},
    {"use hbc_stage_copy"},
    {"it reads itself 8 back, so 't' can be vectorized by no more"},
    {"can be vectorized by no more"},
    {"along 't', so 't' cannot be marked 'parallel'"},
    {"along 'k', so 'k' cannot be marked 'parallel'"},
    {"along 't', so 'both' cannot be marked 'parallel'"},
    {"at other values of 'k', so 'k' must be inside 't'"},
    {"so 'k' must be inside 'step'"},
    {"cannot be stored in a ring"},
    {"or on a matrix unit", HBC_CPU_AMX},
    {"'t' cannot be marked 'threads'", HBC_GPU_CUDA},
};

START_TEST(a_schedule_that_breaks_the_order_is_refused) {
    which = _i;
    hbc_request request = request_for(rotation, refusals[_i].needs, break_the_order);
    assert_refused(&request, "s", refusals[_i].reason);
}
END_TEST

START_TEST(a_lone_chain_has_a_plain_schedule_on_a_processor_but_not_on_a_gpu) {
    const char *text = "input in: u8[n]\ns(t) = scan(t: 0, s(t - 1) + i32(in(t)))\n"
                       "output out(t < n) = s(t)\n";
    hbc_request request = request_for(text, 0, hbc_schedule_plainly);
    assert_matches_interpreter(&request, &(rng){1}, 100);
    request = request_for(text, HBC_GPU_CUDA, hbc_schedule_plainly);
    assert_refused(&request, "s", "a scan needs a variable whose values are independent");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_end_of_a_long_recurrence_is_that_of_plain_c, 0, 2);
    tcase_add_test(tests, a_window_needs_the_input_from_the_start_of_the_scan);
    tcase_add_loop_test(tests, a_schedule_that_breaks_the_order_is_refused, 0, HBC_COUNT(refusals));
    tcase_add_test(tests, a_lone_chain_has_a_plain_schedule_on_a_processor_but_not_on_a_gpu);
}
