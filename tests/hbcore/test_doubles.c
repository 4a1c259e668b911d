/* The type f64: its numbers, its conversions, and its kernels. */
#include "harness.h"

#include <math.h>

static hbc_pipeline *parse(const char *text, hbc_error *error) {
    return hbc_pipeline_parse(&(hbc_source){.name = "example", .text = text}, error);
}

#define HEAD "input a: f64\n"

static const struct {
    const char *expression;
    double value; /* where a is 3 */
} meanings[] = {
    {"f64(0.1)", 0.1},
    {"a * -0.1", 3 * -0.1},
    {"1.0 / 3 + a", 1.0 / 3 + 3},
    {"a + select(x == 0, 0.1, 2)", 3.1},
    {"f64(f32(0.1))", (double)0.1F},
    {"f64(f32(a / 7))", (double)(float)(3.0 / 7)},
    {"a * -1e300", 3 * -1e300},
    {"a * 1e-320", 3 * 1e-320},
    {"a + 9007199254740989", 0x1p53},
    {"f64(u32(a * 1e10))", UINT32_MAX},
    {"f64(i32(a * 1e10))", INT32_MAX},
    {"f64(i64(a * 1e30))", 0x1p63 - 1024},
    {"f64(i8(a * -0.9))", -2},
    {"f64(i16((a - 3) / 0))", INT16_MIN},
    {"min(a, f64(1) / 0)", 3},
};

START_TEST(f64_expressions_mean_what_the_manual_says) {
    const char *text = text_of(HEAD "output out(x < 1) = %s", meanings[_i].expression);
    hbc_error error = {0};
    hbc_pipeline *pipeline = parse(text, &error);
    ASSERT_OK(error);
    double value = 0;
    hbc_array input = hbc_dense_array(&(double){3}, HBC_F64, 0, NULL);
    hbc_array output = hbc_dense_array(&value, HBC_F64, 1, (int64_t[]){1});
    hbc_interpret(pipeline, &input, &output, &error);
    hbc_pipeline_free(pipeline);
    ASSERT_OK(error);
    ck_assert_msg(value == meanings[_i].value, "%s is %.17g", meanings[_i].expression, value);
}
END_TEST

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"f(x) = a + f32(x)", "convert one, as in f64(...)"},
    {"f(x) = a + x", "one side is f64 and the other i64"},
    {"f(x) = a % 2", "'%' needs integers, not f64"},
    {"f(x) = f32(x) * 1e39", "too large for f32"},
    {"f(x) = -1e39", "too large for f32"},
    {"f(x) = a * 1e309", "too large for f32 or f64"},
    {"input b: u8[n]\nf(x) = b(a)", "expected an integer, not f64"},
    {"input b: f64[n] ascending", "only integers can be ascending"},
};

START_TEST(f64_is_never_converted_in_silence) {
    hbc_error error = {0};
    ck_assert_ptr_null(parse(text_of(HEAD "%s", mistakes[_i].text), &error));
    ASSERT_CONTAINS(error.message, mistakes[_i].message);
}
END_TEST

START_TEST(a_stage_may_still_be_named_f64) {
    hbc_error error = {0};
    hbc_pipeline *pipeline = parse("f64(x) = u8(x) + 7\noutput out(x < 1) = f64(x)", &error);
    ASSERT_OK(error);
    uint8_t value = 0;
    hbc_array output = hbc_dense_array(&value, HBC_U8, 1, (int64_t[]){1});
    ck_assert(hbc_interpret(pipeline, NULL, &output, &error));
    hbc_pipeline_free(pipeline);
    ck_assert_int_eq(value, 7);
}
END_TEST

static hbc_features target_or_gpu(int number) {
    if (number < TARGET_COUNT - 1)
        return target_number(number);
    use_emulators();
    return HBC_GPU_CUDA;
}

/* Its numbers need all their digits, and the sum would be a product if it were in f32. */
static const char recurrence[] =
    "input a: f64[h, w]\ninput b: u32[h, w]\n"
    "mixed(y, x) = sum(r < 5: a(y, r) * a(r, x)) / 7 + f64(b(y, x)) * 1e-300 * 1e290\n"
    "smooth(y, x) = scan(x: a(y, 0), 0.9 * smooth(y, x - 1) + 0.1 * mixed(y, x))\n"
    "output out(y < h, x < w) = min(smooth(y, x), f64(1) / 0) - f64(f32(mixed(y, x)))\n";

START_TEST(f64_kernels_give_the_interpreters_bytes) {
    hbc_request request = request_for(recurrence, target_or_gpu(_i), hbc_schedule_plainly);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

static void fusing(hbc_schedule *schedule) {
    hbc_set_precision(hbc_stage_named(schedule, "out"), HBC_F32, 1);
    hbc_schedule_plainly(schedule);
}

START_TEST(a_stage_with_a_precision_fuses_in_f64) {
    enum { COUNT = 37 };
    double in[COUNT], out[COUNT];
    for (int x = 0; x < COUNT; x++)
        in[x] = sqrt(2) + x * 0x1p-40;
    hbc_features target = target_or_gpu(_i);
    hbc_request request =
        request_for("input a: f64[n]\noutput out(x < n) = a(x) * a(x) + -2", target, fusing);
    hbc_array input = hbc_dense_array(in, HBC_F64, 1, (int64_t[]){COUNT}), output = input;
    output.data = out;
    run_kernel(&request, &input, &output, 1);
    for (int x = 0; x < COUNT; x++) {
        volatile double product = in[x] * in[x];
        ck_assert(out[x] == (target ? fma(in[x], in[x], -2) : product - 2));
    }
}
END_TEST

START_TEST(bound_f64_weights_keep_their_digits) {
    double weights[] = {0.1, 0.1, 1.0 / 3, 0.1, 0.1};
    hbc_binding bound = {"taps", hbc_dense_array(weights, HBC_F64, 1, (int64_t[]){5})};
    hbc_request request =
        request_for("input a: u8[h, w]\ninput taps: f64[5]\n"
                    "output out(y < h, x < w) = sum(r < 5: taps(r) * f64(a(y, x + r)))",
                    best_target_up_to(1), hbc_schedule_plainly);
    request.source.bindings = &bound;
    request.source.binding_count = 1;
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, f64_expressions_mean_what_the_manual_says, 0, HBC_COUNT(meanings));
    tcase_add_loop_test(tests, f64_is_never_converted_in_silence, 0, HBC_COUNT(mistakes));
    tcase_add_test(tests, a_stage_may_still_be_named_f64);
    tcase_add_loop_test(tests, f64_kernels_give_the_interpreters_bytes, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, a_stage_with_a_precision_fuses_in_f64, 0, TARGET_COUNT);
    tcase_add_test(tests, bound_f64_weights_keep_their_digits);
}
