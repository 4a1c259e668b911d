/* What a schedule may change of f32 arithmetic: fused multiply-adds, and denormal numbers. */
#include "harness.h"

#include <float.h>
#include <math.h>

enum { COUNT = 203, FORMS = 5 };

static hbc_array row_of(float *values) {
    return hbc_dense_array(values, HBC_F32, 1, (int64_t[]){COUNT});
}

/* `strict` has no precision, and `out` has, so the permission must not leak between them. */
static const char products[] =
    "input a: f32[n]\ninput b: f32[n]\ninput c: f32[n]\n"
    "strict(x) = a(x) * b(x) + c(x)\n"
    "output out(form < 5, x < n) = select(form == 0, a(x) * b(x) + c(x),\n"
    "    select(form == 1, c(x) - a(x) * b(x), select(form == 2, c(x) - -2.7 * a(x),\n"
    "    select(form == 3, sum(r < 2: a(x + r) * b(x)), strict(x)))))\n";

static float multiply_add(bool fuses, float a, float b, float c) {
    volatile float product = a * b;
    return fuses ? fmaf(a, b, c) : product + c;
}

static void with_precision(hbc_schedule *schedule) {
    hbc_set_precision(hbc_stage_named(schedule, "out"), HBC_F32, 1);
    hbc_schedule_plainly(schedule);
}

static void with_precision_in_scalars(hbc_schedule *schedule) {
    hbc_set_precision(hbc_stage_named(schedule, "out"), HBC_F32, 1);
}

static void assert_forms(hbc_features target, void (*apply)(hbc_schedule *)) {
    float in[3][COUNT + 1] = {0}, out[FORMS][COUNT], *a = in[0], *b = in[1], *c = in[2];
    rng random = {1};
    for (int i = 0; i < 3 * COUNT; i++)
        in[i % 3][i / 3] = (float)random_between(&random, -99999, 99999) / 31415;
    hbc_request request = request_for(products, target, apply);
    hbc_array output = hbc_dense_array(out, HBC_F32, 2, (int64_t[]){FORMS, COUNT});
    run_kernel(&request, (hbc_array[]){row_of(a), row_of(b), row_of(c)}, &output, 1);
    bool fuses = target != 0;
    for (int x = 0; x < COUNT; x++) {
        ck_assert_float_eq(out[0][x], multiply_add(fuses, a[x], b[x], c[x]));
        ck_assert_float_eq(out[1][x], multiply_add(fuses, -a[x], b[x], c[x]));
        ck_assert_float_eq(out[2][x], multiply_add(fuses, 2.7F, a[x], c[x]));
        ck_assert_float_eq(out[3][x], multiply_add(fuses, a[x + 1], b[x], a[x] * b[x]));
        ck_assert_float_eq(out[4][x], multiply_add(false, a[x], b[x], c[x]));
    }
}

START_TEST(only_a_stage_with_a_precision_fuses_and_only_where_the_target_can) {
    assert_forms(target_number(_i), with_precision);
}
END_TEST

START_TEST(scalars_fuse_products_with_additions) {
    assert_forms(target_number(1), with_precision_in_scalars);
}
END_TEST

START_TEST(a_gpu_fuses_products_with_additions) {
    use_emulators();
    assert_forms(HBC_GPU_CUDA, with_precision);
}
END_TEST

#ifdef __x86_64__
enum { FLUSH_MODES = 0x8040, EXCEPTION_FLAGS = 0x3f };

static unsigned float_mode(void) {
    return __builtin_ia32_stmxcsr() & ~EXCEPTION_FLAGS;
}

/* A denormal number arises before the parallel loop, and another within it. Each adds 1. */
static const char tiny[] = "input a: f32[n]\nearly(x) = a(x) * 0.25\n"
                           "output out(x < n) = i32(early(x) * 1e38 * 4) + i32(a(x) * 0.5 * 2e38)";

static void keeping_denormals(hbc_schedule *schedule) {
    hbc_parallel(hbc_stage_named(schedule, "out"), "x");
}

static void flushing_denormals(hbc_schedule *schedule) {
    keeping_denormals(schedule);
    hbc_flush_denormals(schedule);
}

static void assert_tiny_results(void (*apply)(hbc_schedule *), int32_t expected) {
    float in[COUNT];
    int32_t out[COUNT];
    for (int x = 0; x < COUNT; x++)
        in[x] = FLT_MIN;
    hbc_request request = request_for(tiny, 0, apply);
    hbc_array input = row_of(in), output = hbc_dense_array(out, HBC_I32, 1, (int64_t[]){COUNT});
    unsigned mode = float_mode();
    run_kernel(&request, &input, &output, 4);
    ck_assert_uint_eq(float_mode(), mode);
    for (int x = 0; x < COUNT; x++)
        ck_assert_int_eq(out[x], expected);
}

START_TEST(denormals_are_flushed_on_every_thread_and_the_callers_mode_is_kept) {
    assert_tiny_results(flushing_denormals, 0);
    assert_tiny_results(keeping_denormals, 2);
    unsigned mode = float_mode();
    __builtin_ia32_ldmxcsr(mode | FLUSH_MODES);
    assert_tiny_results(flushing_denormals, 0);
    __builtin_ia32_ldmxcsr(mode);
}
END_TEST
#else
START_TEST(denormals_are_flushed_on_every_thread_and_the_callers_mode_is_kept) {
    skip_test("denormal numbers are flushed only on x86-64");
}
#endif

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_a_stage_with_a_precision_fuses_and_only_where_the_target_can, 0,
                        TARGET_COUNT - 1);
    tcase_add_test(tests, scalars_fuse_products_with_additions);
    tcase_add_test(tests, a_gpu_fuses_products_with_additions);
    tcase_add_test(tests, denormals_are_flushed_on_every_thread_and_the_callers_mode_is_kept);
}
